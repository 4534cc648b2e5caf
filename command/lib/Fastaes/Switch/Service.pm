package Fastaes::Switch::Service;

# `--service UNIT`: a drop-in gives one service the preload library. The service goes on reading the
# config that it would have read. The drop-in sorts first, so that the administrator's own win.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Fastaes::File             qw(is_same_file lock_folder_of read_file replace_file);
use Fastaes::Process          qw(all_processes service_of);
use Fastaes::Process::Program qw(find_command);
use Fastaes::Process::Usage   qw(process_usage);
use Fastaes::Switch::Edits    qw(apply_edits effective);
use Fastaes::Switch::Preload
    qw(is_ours libraries_in preload_library preload_trial settings_variables with_library);
use Fastaes::Switch::Settings;
use Fastaes::Switch::Unit qw(
    assignments_in describe_unit manager_variables reload_units unit_folder unit_name variables_in
);
use File::Basename qw(basename dirname);
use File::Glob     qw(bsd_glob);
use File::Spec;
use List::Util qw(all any first);

my $DROP_IN = '00-fastaes.conf';
my $HEADING =
    "# Written by `fastaes enable --service`, and removed by `fastaes disable --service`.\n";

# We write LD_PRELOAD last, so a config that is named after it is someone else's choice.
my $PRELOAD_LINE = qr/Environment="?LD_PRELOAD=/x;
my $OUR_CONFIG   = qr/^Environment="OPENSSL_CONF=.*\n(?=$PRELOAD_LINE)/xm;
my $OUR_LINE     = qr/$OUR_CONFIG | ^(?:$PRELOAD_LINE|Environment="?FASTAES_\w+=).*\n?/xm;

# Where systemd looks for a program that has no path.
my $SEARCH_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

# With `may_be_gone`, neither the unit nor systemd is needed: a drop-in can outlast them.
sub inspect ($class, $tree, $given, %options) {
    my $name      = unit_name($given);
    my $unit      = $options{may_be_gone} ? eval { describe_unit($name) } : describe_unit($name);
    my $has_files = any { -e } _drop_in_of($name), dirname(_drop_in_of($name)) . '/fastaes.conf';
    die "systemd has no unit $name\n" if !$unit && !$options{may_be_gone};

    $name = $unit->{name} if $unit && !($options{may_be_gone} && $has_files);
    my $drop_in = _drop_in_of($name);
    return bless {
        tree    => $tree,
        name    => $name,
        unit    => $unit,
        drop_in => $drop_in,
        old     => scalar read_file($drop_in)
    }, $class;
}

sub _drop_in_of ($name) {
    return unit_folder() . "/$name.d/$DROP_IN";
}

sub is_gone ($self) {
    return !$self->{unit};
}

sub name ($self) {
    return $self->{name};
}

# Takes {module, settings, config}. What it leaves out stays as the drop-in has it.
sub plan ($self, $wish) {
    my ($tree, $unit) = $self->@{qw(tree unit)};
    _check_unit($unit);

    my %old    = map { split /=/x, s/%%/%/gxr, 2 } grep { length } assignments_in($self->_our_text);
    my $module = $wish->{module} // $old{FASTAES_MODULE} // $tree->{module};
    my %settings = (
        (map { $_ => $old{"FASTAES_\U$_"} } Fastaes::Switch::Settings::module_settings()),
        ($wish->{settings} // {})->%*
    );
    my %variables = (
        settings_variables($tree, $module, %settings),
        map { (OPENSSL_CONF => $_) } $self->_config_to_set($wish->{config}) // $old{OPENSSL_CONF}
            // ()
    );
    my %lines = (
        (map { $_ => $variables{$_} =~ s/%/%%/gxr } keys %variables),
        LD_PRELOAD => with_library(scalar $self->_own_preload, preload_library($tree) =~ s/%/%%/gxr)
    );
    $self->_check_overrides(keys %lines);

    my %effective = (_variables_of($unit), %variables);
    return {
        config    => $self->{drop_in},
        module    => $module,
        variables => \%variables,
        settings  => {
            modes => 'auto',
            map { /\AFASTAES_(?!MODULE)(\w+)/x ? (lc $1 => $effective{$_}) : () } keys %effective
        },
        edits    => [$self->_edit($self->_text(%lines))],
        warnings => [_warnings($unit)],
        notes    => [_notes($unit)],
    };
}

sub _our_text ($self) {
    return join q{}, "[Service]\n", ($self->{old} // q{}) =~ /($OUR_LINE)/gx;
}

# Only --config asks for this, and only a config that the service does not read anyway needs it.
sub _config_to_set ($self, $config) {
    return if !defined $config;
    my %variables = _variables_of($self->{unit});
    my $own       = $variables{OPENSSL_CONF};
    return if is_same_file($config, $own // $self->{tree}{probe}->system_config);
    die "it has OPENSSL_CONF=$own, which --config would replace: leave that option out\n"
        if defined $own && $self->_our_text !~ $OUR_CONFIG;
    return File::Spec->rel2abs($config);
}

sub _variables_of ($unit) {
    return manager_variables(), $unit->{variables}->%*,
        map { variables_in($_) } $unit->{variable_files}->@*;
}

# The unit's files that apply before our drop-in, and those that apply after it.
sub _files_around ($self) {
    my ($file, @drop_ins) = $self->{unit}{files}->@*;
    return [$file // (), grep { basename($_) lt $DROP_IN } @drop_ins],
        [grep { basename($_) gt $DROP_IN } @drop_ins];
}

# systemd cannot add to a variable, so the drop-in repeats the value that it replaces.
sub _own_preload ($self) {
    my ($earlier) = $self->_files_around;
    my $latest = first { /\A(?:LD_PRELOAD=|\z)/x }
        reverse map { assignments_in(read_file($_)) } $earlier->@*;
    return $latest
        ? $latest =~ s/\A\w+=//xr
        : ({manager_variables()}->{LD_PRELOAD} // q{}) =~ s/%/%%/gxr;
}

sub _check_unit ($unit) {
    die "it is $unit->{state}\n"                              if $unit->{state} eq 'masked';
    die "systemd cannot load it: $unit->{state}\n"            if $unit->{state} ne 'loaded';
    die "it has a root of its own: enable fastaes in there\n" if $unit->{has_own_root};

    my @commands = grep { basename($_->[0]) ne 'true' } $unit->{commands}->@*
        or die 'it starts no program of its own: name the service that does',
        (map { ", such as $_" } (first { /[.]service\z/x } $unit->{parts}->@*) // ()), "\n";
    die "LD_PRELOAD is set or cleared in its ExecStart=: put `fastaes run --` before the program\n"
        if all { "@$_" =~ m{\bLD_PRELOAD= | -u[ ]?LD_PRELOAD | \A(?:\S*/)?env[ ]-i?[ ]}x }
        @commands;

    my @causes = map { scalar _obstacle($unit, $_->[0]) } @commands;
    die "$causes[0]\n" if all { defined } @causes;
    return;
}

# A program may also be found through ExecSearchPath=, or by the name of an instance.
sub _obstacle ($unit, $program) {
    local $ENV{PATH} = $SEARCH_PATH;
    my $found = find_command($program, scalar $unit->{user} =~ /\A(?:root|0|)\z/x);
    return if ($found->{exit} // 0) == 127 && ($program !~ m{\A/}x || $unit->{name} =~ /[@][.]/x);
    return $found->{error} // $found->{obstacle};
}

# Dies if something would take one of these variables away again.
sub _check_overrides ($self, @names) {
    my (undef, $later) = $self->_files_around;
    my (%overrider, %value);
    for my $file ($later->@*) {
        for my $assignment (assignments_in(read_file($file))) {
            my ($name, $value) = split /=/x, $assignment, 2;
            ($overrider{$_}, $value{$_}) = ($file, $value) for $name // @names;
        }
    }
    for my $file ($self->{unit}{variable_files}->@*) {
        my %variables = variables_in($file);
        ($overrider{$_}, $value{$_}) = ($file, $variables{$_}) for keys %variables;
    }
    my $library = preload_library($self->{tree});
    delete $overrider{LD_PRELOAD} if any { $_ eq $library } libraries_in($value{LD_PRELOAD});

    for my $name (sort @names) {
        die "it has $name in UnsetEnvironment=\n" if any { $_ eq $name } $self->{unit}{unset}->@*;
        my $file = $overrider{$name} // next;
        die "$file ", (defined $value{$name} ? "sets $name" : 'resets Environment='),
            ', which overrides the drop-in: ',
            $name eq 'LD_PRELOAD' ? "add $library to LD_PRELOAD there" : "set $name there", "\n";
    }
    return;
}

sub _runs ($unit, $program) {
    return any { basename($_->[0]) eq $program } $unit->{commands}->@*;
}

sub _warnings ($unit) {
    return if !_runs($unit, 'sshd');
    return 'clients choose ChaCha20 by default, so sshd gains only if `Ciphers` in sshd_config '
        . 'lists AES alone, such as aes256-gcm@openssh.com';
}

sub _notes ($unit) {
    return if !_runs($unit, 'nginx');
    return 'nginx keeps fastaes through a binary upgrade only with `env LD_PRELOAD;` in nginx.conf';
}

# Lines that someone has added to the drop-in stay.
sub _text ($self, %lines) {
    my $others =
        ($self->{old} // q{}) =~ s/$OUR_LINE//gxr =~ s/\A(?:\Q$HEADING\E)?(?:\[Service\]\n)?//xr;
    return if !%lines && $others !~ /^\h*\w+\h*=/xm;

    die "a unit cannot hold a path or a setting with a line break\n"
        if any { /[\r\n]/x } values %lines;
    return join q{}, %lines ? $HEADING : (), "[Service]\n",
        (
        map  { qq{Environment="$_=} . $lines{$_} =~ s/(["\\])/\\$1/gxr . qq{"\n} }
        sort { ($a eq 'LD_PRELOAD') <=> ($b eq 'LD_PRELOAD') || $a cmp $b } keys %lines
        ),
        $others;
}

# The trial has the service's own config, and nothing of this shell's.
sub try ($self, $plan) {    ## no critic (ProhibitBuiltinHomonyms)
    my $probe     = $self->{tree}{probe};
    my %variables = (_variables_of($self->{unit}), $plan->{variables}->%*);
    delete local $ENV{LD_PRELOAD};
    die "$_\n"
        for preload_trial(
        $probe,
        $variables{OPENSSL_CONF} // $probe->system_config,
        (map { ("FASTAES_\U$_" => $plan->{settings}{$_}) } keys $plan->{settings}->%*),
        FASTAES_MODULE => $plan->{module},
        LD_PRELOAD     => preload_library($self->{tree})
        );
    return;
}

# Returns the restarts, in the form of Fastaes::Process::Restart.
sub apply ($self, $plan) {
    return {programs => []} if !effective($plan->{edits}->@*);
    my $lock  = lock_folder_of(dirname($self->{drop_in}));
    my $check = sub {
        print {*STDERR} "fastaes: $_\n" for reload_units();
        $self->_verify if $plan->{module};
    };
    if (!eval { apply_edits($plan->{edits}, $check); 1 }) {
        chomp(my $cause = $@);
        reload_units();
        die "$cause\n";
    }
    return {programs => [{name => $self->{name}, unit => $self->{name}}]};
}

# The last word is systemd's.
sub _verify ($self) {
    my %before = _variables_of($self->{unit});
    my %after  = _variables_of(describe_unit($self->{name}) // die "systemd has lost the unit\n");
    my %has    = map { $_ => 1 } libraries_in($after{LD_PRELOAD});
    my @needed = (
        preload_library($self->{tree}),
        defined $self->{old} ? () : grep { !is_ours($_) } libraries_in($before{LD_PRELOAD})
    );
    die "with the drop-in, systemd would not preload $_\n" for grep { !$has{$_} } @needed;
    return;
}

sub removal ($self) {
    my @others = grep { $_ ne $self->{drop_in} }
        map { $self->{unit} ? $self->{unit}{$_}->@* : () } qw(files variable_files);
    return {
        config   => $self->{drop_in},
        edits    => [$self->_edit(scalar $self->_text)],
        notes    => [],
        warnings => [
            map  { "$_ still gives fastaes to the service" }
            grep { -f && -r && read_file($_) =~ /^[^#;\n]*fastaes-preload[.]so/xm } @others
        ],
    };
}

sub _edit ($self, $text) {
    return {path => $self->{drop_in}, old => $self->{old}, new => $text, write => \&_write_drop_in};
}

sub _write_drop_in ($path, $text) {
    my $folder = dirname($path);
    if (defined $text) {
        -d $folder or mkdir $folder and chmod 0755, $folder or die "cannot create $folder: $!\n";
        return replace_file($path, $text);
    }
    unlink $path or die "cannot remove $path: $!\n";
    rmdir $folder;    # if it is empty
    return;
}

# Each enabled service as {unit, running, with_fastaes, warning}: how many processes it has, how many
# of them have loaded fastaes (undef if there is no permission to look), and perhaps what to mend.
sub list ($tree) {
    return map { +{unit => $_, process_counts($_), warning => scalar _staleness($tree, $_)} }
        map    { basename(dirname($_)) =~ s/[.]d\z//xr }
        bsd_glob(quotemeta(unit_folder()) . "/*.service.d/$DROP_IN");
}

sub process_counts ($name) {
    my $is_member = sub ($unit) { $unit eq $name || $unit =~ s/[@].*/\@.service/xr eq $name };
    my @states    = map { process_usage($_)->{state} }
        grep { $is_member->(service_of($_) // q{}) } map { $_->{pid} } all_processes();
    my $loaded = grep { $_ ne 'not-loaded' && $_ ne 'exited' } @states;
    return (
        running      => scalar @states,
        with_fastaes => (any { $_ eq 'no-permission' } @states) ? undef : $loaded
    );
}

sub _staleness ($tree, $name) {
    my $self = eval { __PACKAGE__->inspect($tree, $name) } or return;
    return $@ =~ s/\n\z//xr if !eval { $self->_check_overrides('LD_PRELOAD'); 1 };

    my ($earlier) = $self->_files_around;
    return
        "$name has an OPENSSL_CONF of its own, which the drop-in replaces: disable the service, and enable it without --config"
        if $self->_our_text =~ $OUR_CONFIG
        && any { /\AOPENSSL_CONF=/x } map { assignments_in(read_file($_)) } $earlier->@*;

    my ($repeated) = map { /\ALD_PRELOAD=(.*)/xs } assignments_in($self->{old});
    my ($was, $is) = map {
        join q{:},
            grep { !is_ours($_) }
            libraries_in($_)
    } $repeated, scalar $self->_own_preload;
    return if $was eq $is;
    return "the LD_PRELOAD of $name has changed, and the drop-in hides that: run "
        . "`fastaes enable --service $name` again";
}

1;
