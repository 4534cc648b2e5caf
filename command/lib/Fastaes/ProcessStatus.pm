package Fastaes::ProcessStatus;

# `fastaes status PID`: has this process, or one of its descendants, used fastaes?

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter       qw(import);
use Fastaes::Usage qw(tree_usage);
use JSON::PP;
use List::Util qw(any first max);

our @EXPORT_OK = qw(process_status);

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
        summary =>
            'There is no permission to look. Run this as root; in a container, with CAP_SYS_PTRACE.',
    },
    'idle' => {
        exit    => 1,
        label   => 'loaded but idle',
        summary => 'fastaes is loaded but idle: it has been given no AES-GCM or AES-CTR key yet.',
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
        for my $process (@processes) {
            $_ = $_ ? JSON::PP::true : JSON::PP::false for $process->@{qw(used libcrypto)};
        }
        print JSON::PP->new->canonical->pretty->encode(
            {pid => 0 + $pid, state => $state, processes => \@processes});
    }
    else {
        _print_tree(@processes);
        my $is_out_of_reach = $state eq 'not-loaded' && !any { $_->{libcrypto} } @processes;
        say $is_out_of_reach ? $NO_LIBCRYPTO : $STATES{$state}{summary};
    }
    return $STATES{$state}{exit};
}

sub _print_tree (@processes) {
    my @titles = map     { q{  } x $_->{depth} . "$_->{pid} $_->{name}" } @processes;
    my $width  = max map { length } @titles;
    for my $process (@processes) {
        printf "%-*s  %s%s\n", $width, shift @titles, $STATES{$process->{state}}{label},
            $process->{module} ? " (kernel $process->{kernel}, $process->{module})" : q{};
    }
    return;
}

1;
