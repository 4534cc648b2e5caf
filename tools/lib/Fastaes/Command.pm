package Fastaes::Command;

# The command line of `fastaes`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Fastaes::ProcessStatus qw(process_status);

sub main ($tree, @arguments) {
    my $json = grep { $_ eq '--json' } @arguments;
    my ($command, $pid) = grep { $_ ne '--json' } @arguments;
    die "usage: fastaes status [--json] PID\n" if ($command // q{}) ne 'status' || !$pid;
    return process_status($pid, $json);
}

1;
