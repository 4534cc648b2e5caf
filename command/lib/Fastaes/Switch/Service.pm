package Fastaes::Switch::Service;

# `--service UNIT`: a drop-in points one service at a config of its own. That includes the system's,
# so that later changes there reach the service too.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Fastaes::File qw(is_same_file output_of read_file replace_file);
use Fastaes::Switch::Holder;
use Fastaes::Process          qw(all_processes environment_value service_of);
use Fastaes::Process::Program qw(find_command);
use Fastaes::Switch::Syntax   qw(included_path quoted recorded);
use Fastaes::Switch::Unit     qw(find_unit unit_values variables_of);
use File::Basename            qw(basename dirname);
use List::Util                qw(any first);
use Text::ParseWords          qw(shellwords);

# Where systemd looks for a program that has no path.
my $SEARCH_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

# With `may_be_gone`, a drop-in is enough: it can outlast its unit.
sub new ($class, $name, %options) {
    my $self = bless find_unit($name), $class;

    # systemd reads this variable too.
    ($self->{scratch}) = grep { length } split /:/x, $ENV{SYSTEMD_UNIT_PATH} // q{};
    $self->{drop_in} =
        ($self->{scratch} // '/etc/systemd/system') . "/$self->{name}.d/fastaes.conf";
    die "systemd has no unit $self->{name}\n"
        if !$self->{file} && !($options{may_be_gone} && -e $self->{drop_in});

    $self->{old} = read_file($self->{drop_in});
    $self->_check_drop_in;
    return $self;
}

# A drop-in that was installed by hand has the same name, and its config may have a policy of its own.
sub _check_drop_in ($self) {
    my ($name, $drop_in) = $self->@{qw(name drop_in)};
    my %variables = variables_of($name, $drop_in);
    my $config    = $self->{config} = delete $variables{OPENSSL_CONF};
    die "$drop_in sets OPENSSL_CONF=$config, and `fastaes enable --service` did not write it: "
        . "remove it first, or give that config to --config without --service\n"
        if defined $config && basename($config) ne $self->_config_name;
    die "$drop_in has settings that fastaes did not write: move them to another file\n"
        if %variables || grep { !/\A \s* (?: [#;] | \[Service\] | Environment= | \z )/x }
        split /\n/x, $self->{old} // q{};

    my $template = $name =~ s/[@].+/\@.service/xr;
    die "$name gets fastaes from its template: give $template to --service\n"
        if $template ne $name && any { m{/\Q$template\E[.]d/fastaes[.]conf\z}x }
        $self->{drop_ins}->@*;
    return;
}

sub _config_name ($self) {
    return "fastaes-$self->{name}.cnf";
}

sub name ($self) {
    return $self->{name};
}

sub drop_in ($self) {
    return $self->{drop_in};
}

# The service's config. It lies beside the system's, where the service may read.
sub holder ($self, $site) {
    $self->_check_unit;
    my $path = dirname($site->path) . q{/} . $self->_config_name;
    my $old  = read_file($path);
    die "$path exists, and `fastaes enable --service` did not write it: remove it first\n"
        if defined $old && !defined recorded($old, 'service');

    # Lines that were added to it stay where they are. A config that is missing may come later.
    my @lines = split /^/xm, Fastaes::Switch::Holder->new($path)->own // q{};
    my $index =
        first { _includes($lines[$_], $site->name, recorded($old, 'includes') // ()) } keys @lines;
    splice @lines, $index // 0, defined $index ? 1 : 0, '.include = ' . quoted($site->name) . "\n";
    return Fastaes::Switch::Holder->new(
        $path,
        own     => join(q{}, @lines),
        records => [$self->_records($site->name)]
    );
}

sub _includes ($line, @paths) {
    my ($included) = included_path($line) or return 0;
    return any { is_same_file($included, $_) } @paths;
}

sub _check_unit ($self) {
    my $name  = $self->{name};
    my @files = ($self->{file}, grep { $_ ne $self->{drop_in} } $self->{drop_ins}->@*);
    die "$name is masked\n" if !-s $self->{file};
    die "$name has a root of its own: enable fastaes in there\n"
        if grep { unit_values($_, @files) } qw(RootDirectory RootImage);

    my %variables = variables_of($name, @files);
    die "$name sets OPENSSL_CONF=$variables{OPENSSL_CONF} itself: give that file to --config, "
        . "without --service\n"
        if defined $variables{OPENSSL_CONF};
    die "$name has OPENSSL_CONF in its $_, which would override the drop-in\n"
        for grep {
        any { /\bOPENSSL_CONF\b/x }
            unit_values($_, @files)
        } qw(ExecStart UnsetEnvironment);

    # A path with a specifier is not checked.
    my ($start)   = shellwords((unit_values('ExecStart', @files))[-1] // q{});
    my ($program) = ($start // q{}) =~ /\A [-\@:+!]* ([^%]+) \z/x or return;
    local $ENV{PATH} = join q{:}, unit_values('ExecSearchPath', @files), $SEARCH_PATH;
    die "$name cannot use fastaes: $_\n" for find_command($program)->{error} // ();
    return;
}

# The edit that points the service at $config.
sub addition ($self, $config) {
    my $value = $config =~ s/(["\\])/\\$1/gxr =~ s/%/%%/gxr;
    return $self->_edit(<<~"END");
        # Written by `fastaes enable --service`, and removed by `fastaes disable --service`.
        [Service]
        Environment="OPENSSL_CONF=$value"
        END
}

# Returns `edits`, and perhaps `notes` or `warnings`. Without its config a program would lose the
# system's policy. So the drop-in goes first, and while the service runs and may start programs, the
# config stays without fastaes.
sub removal ($self) {
    my $config = $self->{config};
    return (edits => [$self->_edit(undef)])
        if !defined $config || !-f $config || !defined recorded(read_file($config), 'service');

    my $holder = Fastaes::Switch::Holder->new($config);
    my %reason = $self->_reason_to_keep($holder);
    my $rest   = join "\n", $self->_records(recorded($holder->old, 'includes')), $holder->own;
    return (%reason, edits => [$self->_edit(undef), $holder->removal(%reason ? $rest : undef)]);
}

sub _reason_to_keep ($self, $holder) {
    my $config   = $holder->path;
    my @settings = $holder->own =~ /^\h*[^#\s]/gxm;
    return (warnings => ["$config stays, but the lines that you added no longer reach the service"])
        if @settings > 1;
    return if !$self->_is_running($config);
    my $note = "$config stays, since the running service reads it: delete it after the restart";
    return (notes => [$note]);
}

sub _is_running ($self, $config) {
    for my $pid (map { $_->{pid} } all_processes()) {
        my (undef, $chosen) = environment_value($pid, 'OPENSSL_CONF');
        return 1 if ($chosen // q{}) eq $config || (service_of($pid) // q{}) eq $self->{name};
    }
    return 0;
}

sub _records ($self, $included) {
    return ('fastaes_enable::service = ' . quoted($self->{name}),
        defined $included ? 'fastaes_enable::includes = ' . quoted($included) : ());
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

# Complaints about the rest of the unit are not ours to act on.
sub verify ($self) {
    my $instance = $self->{name} =~ s/[@](?=[.]service\z)/\@fastaes/xr;
    my $output   = output_of(qw(systemd-analyze verify --man=no --), $instance);
    die "systemd rejects the drop-in: $_\n" for $output =~ /^(\Q$self->{drop_in}\E:.*)/xm;
    return;
}

sub reload ($self) {
    return if $self->{scratch} || !-d '/run/systemd/system';
    my $output = output_of(qw(systemctl daemon-reload));
    print {*STDERR} "fastaes: run `systemctl daemon-reload`, which failed here: $output" if $? != 0;
    return;
}

# In the form of Fastaes::Process::Restart::find_restarts.
sub restarts ($self, $has_changed) {
    return {programs => [$has_changed ? {name => $self->{name}, unit => $self->{name}} : ()]};
}

1;
