package Fastaes::Switch::Unit;

# Asks systemd about a service. Where none is running, as while an image is built, systemd-analyze
# loads the unit in its place.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Fastaes::File    qw(output_of read_file);
use File::Glob       qw(bsd_glob);
use List::Util       qw(first);
use Text::ParseWords qw(shellwords);

our @EXPORT_OK = qw(
    assignments_in describe_unit manager_variables reload_units unit_folder unit_name variables_in
);

# A template cannot be loaded, so this instance stands for it.
my $INSTANCE = 'fastaes';

sub unit_name ($given) {
    my $name = $given =~ /[.]service\z/x ? $given : "$given.service";
    die "\"$given\" is not the name of a service\n"
        if $name  !~ /\A [\w:\\] [\w:.\\-]* (?:[@][\w:.\\\@-]*)? [.]service \z/xa
        || $given =~ /[.](?:socket|target|timer|mount|path|slice|scope)\z/x;
    return $name;
}

# systemd reads this variable too.
sub _other_folder () {
    return first { length } split /:/x, $ENV{SYSTEMD_UNIT_PATH} // q{};
}

# Where drop-ins go.
sub unit_folder () {
    return _other_folder() // '/etc/systemd/system';
}

sub _is_running () {
    return !defined _other_folder() && -d '/run/systemd/system';
}

# Returns what went wrong, if anything.
sub reload_units () {
    return if !_is_running();
    my $output = output_of(qw(systemctl daemon-reload));
    return $? != 0 ? "`systemctl daemon-reload` failed: $output" =~ s/\n\z//xr : ();
}

# What every service inherits.
sub manager_variables () {
    return _is_running() ? output_of(qw(systemctl show-environment)) =~ /^(\w+)=(.*)$/gxm : ();
}

# Returns undef if there is no such unit, and otherwise:
#   name               its own, if $name is an alias
#   state              "loaded", "masked" and so on
#   files              its file, and then its drop-ins in the order in which they apply
#   variables          the result of its Environment= lines
#   variable_files     those of EnvironmentFile=, which override them
#   unset              the entries of UnsetEnvironment=
#   commands           each ExecStart=, as a list of words
#   user, has_own_root
#   parts              the units that stop and start with it
sub describe_unit ($name) {
    my $is_template = (my $instance = $name) =~ s/[@](?=[.]service\z)/\@$INSTANCE/x;
    my $unit        = (_is_running() && _from_manager($instance)) || _from_files($instance);
    return if $unit->{state} eq 'not-found';

    $unit->{name} =~ s/[@]$INSTANCE(?=[.]service\z)/@/x if $is_template;
    $unit->{variables} = {map { split /=/x, $_, 2 } $unit->{variables}->@*};
    $unit->{variable_files} =
        [map { bsd_glob($is_template ? s/\b$INSTANCE(?=[^\/]*\z)/*/xr : $_) }
            $unit->{variable_files}->@*];
    return $unit;
}

# Nothing if the files have changed since it read them.
sub _from_manager ($name) {
    my $output = output_of(qw(systemctl show --), $name);
    die "systemd does not answer: ", $output =~ s/\n\z//xr, "\n" if $? != 0;
    my $all   = sub ($key) { $output =~ /^$key=(.+)$/gxm };
    my $words = sub ($key) {
        map { shellwords($_) } $all->($key);
    };
    return if grep { $_ eq 'yes' } $all->('NeedDaemonReload');
    return {
        name           => ($all->('Id'))[0],
        state          => ($all->('LoadState'))[0],
        files          => [$all->('FragmentPath'), $words->('DropInPaths')],
        variables      => [$words->('Environment')],
        variable_files => [map { s/[ ][(]ignore_errors=\w+[)]\z//xr } $all->('EnvironmentFiles')],
        unset          => [$words->('UnsetEnvironment')],
        commands       => [
            map { /path=(.*?)[ ];[ ]argv\[\]=\S*(.*?)[ ];/x ? [$1, split q{ }, $2] : () }
                $all->('ExecStart')
        ],
        user         => ($all->('User'))[0] // q{},
        has_own_root => scalar(grep { $_ ne q{/} } $all->('Root(?:Directory|Image)')),
        parts        => [$words->('ConsistsOf')],
    };
}

# At this level of logging it prints the unit. It also looks for units in the working folder.
sub _from_files ($name) {
    my $output = output_of(qw(env -C / SYSTEMD_LOG_LEVEL=debug SYSTEMD_LOG_TARGET=console),
        qw(systemd-analyze verify --man=no --), $name);
    die "--service needs systemd, and systemd-analyze cannot be run\n" if $? >> 8 >= 125;
    my ($id, $dump) = $output =~ /^\t(?:->|\xe2\x86\x92)[ ]Unit[ ](\S+):$ (.*)/xms
        or return {
        name => $name,
        state => $output =~ /\Q$name\E[ ]is[ ]masked/x ? 'masked'
        : $output =~ /\Q$name\E[ ]has[ ]a[ ]bad/x ? 'bad-setting'
        : 'not-found',
        map { $_ => [] } qw(files variables variable_files)
        };
    my $all = sub ($key, $text = $dump) { $text =~ /^\t+$key:[ ](.+)$/gxm };
    my ($starts) = $dump =~ /[ ]ExecStart:\n((?:\t+Command[ ]Line:.*\n)*)/x;
    return {
        name           => $id,
        state          => 'loaded',
        files          => [$all->('(?:Fragment|DropIn)[ ]Path')],
        variables      => [$all->('Environment')],
        variable_files => [map { s/\A-//xr } $all->('EnvironmentFile')],
        unset          => [$all->('UnsetEnvironment')],
        commands       => [map { [shellwords($_)] } $all->('Command[ ]Line', $starts // q{})],
        user           => ($all->('User'))[0] // q{},
        has_own_root   => scalar(grep { $_ ne q{/} } $all->('Root(?:Directory|Image)')),
        parts          => [],
    };
}

# The assignments in the Environment= lines of a unit's text, with their specifiers unexpanded. An
# empty one stands for a line that discards those before it. systemd tells only the sum of all files.
sub assignments_in ($text) {
    my $joined = ($text // q{}) =~ s/\r\n?/\n/gxr =~ s/^\s*[#;].*\n//gxmr =~ s/\\\n/ /gxr;
    return map { length ? shellwords($_) : q{} } $joined =~ /^\h*Environment\h*=\h*(.*?)\h*$/gxm;
}

# The variables of an EnvironmentFile=.
sub variables_in ($path) {
    my %variables = (-f $path && -r _ ? read_file($path) : q{}) =~ /^\h*(\w+)\h*=\h*(.*?)\s*?$/gxm;
    return map { $_ => $variables{$_} =~ s/\A(["'])(.*)\1\z/$2/xr } keys %variables;
}

1;
