package Fastaes::Process::Status;

# `fastaes status PID` and `status --all`: which running processes have used fastaes?

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(any first);

use Fastaes::Columns        qw(columns);
use Fastaes::Json           qw(boolean print_json);
use Fastaes::Process        qw(all_processes service_of);
use Fastaes::Process::Usage qw(tree_usage with_usage);

our @EXPORT_OK = qw(machine_status process_status survey);

my $HOW_TO_LOOK = 'Run this as root; in a container, with CAP_SYS_PTRACE.';

my %STATES = (
    'replaced' => {
        exit    => 1,
        label   => 'running a replaced module',
        summary =>
            'The module has been replaced or removed since it was loaded. Restart the program.',
    },
    'used'          => {exit => 0, label => 'used', summary => 'fastaes has been used.'},
    'no-permission' => {
        exit    => 3,
        label   => 'no permission to look',
        summary => "There is no permission to look. $HOW_TO_LOOK",
    },
    'idle' => {
        exit    => 1,
        label   => 'loaded but idle',
        summary => 'fastaes is loaded but idle: it has been given no key yet.',
    },
    'not-loaded' => {
        exit    => 1,
        label   => 'not loaded',
        summary => 'fastaes is not loaded. A program reads the OpenSSL config only when it starts.',
    },
);

my $NO_LIBCRYPTO = 'fastaes is not loaded, and neither is the libcrypto of OpenSSL 3 or later. '
    . 'Unless the program has that built in, or loads it later, fastaes cannot serve it.';

# The first of these that any process is in stands for the whole tree.
my @PRECEDENCE = qw(replaced used no-permission idle not-loaded);

# Prints the report and returns the exit status.
sub process_status ($pid, $as_json) {
    my @processes = tree_usage($pid) or die "there is no process $pid\n";
    my %seen      = map { $_->{state} => 1 } @processes;
    my $state     = first { $seen{$_} } @PRECEDENCE;

    if ($as_json) {
        print_json({pid => 0 + $pid, state => $state, processes => _for_json(@processes)});
    }
    else {
        my $is_out_of_reach = $state eq 'not-loaded' && !any { $_->{libcrypto} } @processes;
        print columns('<<', map { _tree_row($_) } @processes);
        say $is_out_of_reach ? $NO_LIBCRYPTO : $STATES{$state}{summary};
    }
    return $STATES{$state}{exit};
}

# Returns the processes that have libcrypto, each with its `unit`, and how many could not be read.
sub survey () {
    my @processes = with_usage(all_processes());
    my @listed    = grep { $_->{libcrypto} } @processes;
    $_->{unit} = service_of($_->{pid}) for @listed;
    return (\@listed, scalar grep { $_->{state} eq 'no-permission' } @processes);
}

sub machine_status ($as_json) {
    my ($processes, $hidden) = survey();
    if ($as_json) {
        print_json({processes => _for_json($processes->@*), hidden => $hidden});
        return 0;
    }
    my @rows = map { _machine_row($_) } $processes->@*;
    print @rows
        ? columns('><<<<', [qw(PID Program State Unit Version)], @rows)
        : "No process that can be inspected has the libcrypto of OpenSSL 3 or later.\n";
    say "There is no permission to look at $hidden more. $HOW_TO_LOOK" if $hidden;
    return 0;
}

sub _label ($process) {
    my $label = $STATES{$process->{state}}{label};
    return $process->{state} eq 'used' && !$process->{used} ? "$label by its family" : $label;
}

sub _tree_row ($process) {
    my $module = ($process->{module} // q{}) =~ tr/\0-\x1f\x7f/?/r;
    return [
        q{  } x $process->{depth} . "$process->{pid} $process->{name}",
        _label($process) . ($module ? " (kernel $process->{kernel}, $module)" : q{})
    ];
}

sub _machine_row ($process) {
    return [
        $process->@{qw(pid name)}, _label($process),
        map { $_ // q{-} } $process->@{qw(unit version)}
    ];
}

sub _for_json (@processes) {
    for my $process (@processes) {
        $process->{$_} = boolean($process->{$_}) for qw(used libcrypto);
        $process->{family_used} = boolean($process->{family_used}) if $process->{family};
    }
    return \@processes;
}

1;
