package Harness::Proof;

# Shows whether a process has keyed a cipher of fastaes, from the record in its memory.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(first);
use Test::More;

use Harness::OpenSSL qw(source_folder);
use Harness::Process qw(find_program start);

use lib source_folder() . '/command/lib';
use Fastaes::Process::Usage qw(process_usage);

our @EXPORT_OK = qw(needed_program run_inspected usage_is usage_of);

sub needed_program ($name) {
    return find_program($name) // plan skip_all => "$name is missing; try tools/setup programs";
}

# The furthest state that any of these processes has reached. Use by a relative does not count.
sub usage_of (@pids) {
    my %seen = map { ($_->{state} eq 'used' && !$_->{used} ? 'idle' : $_->{state}) => 1 }
        map { process_usage($_) } @pids;
    return (first { $seen{$_} } qw(used no-permission replaced idle not-loaded)) // 'exited';
}

sub usage_is ($state, $expected, $name) {
    local $Test::Builder::Level = $Test::Builder::Level + 1;    ## no critic (ProhibitPackageVars)
SKIP: {
        skip "$name: no permission to read its memory", 1 if $state eq 'no-permission';
        is $state, $expected, $name;
    }
    return;
}

# Like run, with `usage` too: the state at the first output, which must overflow a pipe.
sub run_inspected ($command, %options) {
    my $process = start($command, %options, held => 1);
    $process->await_held_output;
    my $usage  = usage_of($process->pid);
    my $result = $process->finish;
    diag "@$command: $result->{errors}" if $result->{status} != 0;
    return {$result->%*, usage => $usage};
}

1;
