package Fastaes::Process::Prometheus;

# `fastaes status --prometheus`: the machine's processes, for node_exporter's text files.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(pairmap);

use Fastaes::Process::Status qw(survey);

our @EXPORT_OK = qw(prometheus_status);

sub prometheus_status () {
    my ($processes, $hidden) = survey();
    my %in_state =
        ((map { $_ => 0 } qw(used idle replaced not-loaded)), 'no-permission' => $hidden);
    $in_state{$_->{state}}++ for $processes->@*;
    my @families = _one_of_each_family(grep { $_->{module} } $processes->@*);

    _print_metric(
        'fastaes_processes', 'gauge',
        'Processes that have libcrypto, and those that could not be inspected.',
        map { [$in_state{$_}, state => $_] } sort keys %in_state
    );
    _print_metric(
        'fastaes_used',
        'gauge',
        'Whether a program or one of its workers has given fastaes a key.',
        map { [$_->{used} || $_->{family_used} ? 1 : 0, _labels($_), $_->%{qw(version kernel)}] }
            @families
    );
    _print_metric(
        'fastaes_keys_total', 'counter',
        'Keys set up by a program and its workers.',
        map { _counts($_, 'keys') } @families
    );
    _print_metric(
        'fastaes_bytes_total', 'counter',
        'Bytes encrypted or decrypted by a program and its workers.',
        map { _counts($_, 'bytes') } @families
    );
    return 0;
}

# A family shares its counters, so one member speaks for it: the one that forked the others.
sub _one_of_each_family (@processes) {
    my %family_of = map { $_->{pid} => $_->{family} // "process $_->{pid}" } @processes;
    my %seen;
    return grep { !$seen{$family_of{$_->{pid}}}++ }
        grep { ($family_of{$_->{parent}} // q{}) ne $family_of{$_->{pid}} } @processes;
}

sub _labels ($process) {
    return (program => $process->{name}, unit => $process->{unit} // q{}, pid => $process->{pid});
}

sub _counts ($process, $kind) {
    my $counters = $process->{counters} // {};
    return map { [$counters->{$_}{$kind}, _labels($process), mode => $_] } sort keys $counters->%*;
}

# A sample is its value, then the names and values of its labels. These are all printable ASCII.
sub _print_metric ($name, $type, $help, @samples) {
    say "# HELP $name $help";
    say "# TYPE $name $type";
    for my $sample (@samples) {
        my ($value, @labels) = $sample->@*;
        my $labels = join q{,}, pairmap { sprintf '%s="%s"', $a, $b =~ s/(["\\])/\\$1/gxr } @labels;
        say "$name\{$labels} $value";
    }
    return;
}

1;
