package Fastaes::Race;

# Has the benchmark (command/bench) time fastaes against OpenSSL's own code.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use JSON::PP qw(decode_json);

our @EXPORT_OK = qw(race);

# A trial is CIPHER:OPERATION:SIZE. Returns the report of `fastaes bench --json`, or dies.
sub race ($bench, $module, $seconds_each, @trials) {
    my @options =
        ('--json', '--trial=' . join(q{,}, @trials), '--seconds=' . $seconds_each * @trials);

    # OpenSSL looks for any other module in its own folder, as the benchmark does by default.
    push @options, "--module=$module" if $module =~ m{\A/}x;

    no warnings qw(exec);    ## no critic (ProhibitNoWarnings)
    open my $pipe, q{-|}, $bench, @options or die "cannot run $bench: $!\n";
    my $json = join q{}, readline $pipe;
    close $pipe or die "the benchmark failed\n";
    return decode_json($json);
}

1;
