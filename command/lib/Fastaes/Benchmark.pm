package Fastaes::Benchmark;

# Has the benchmark (command/bench) time fastaes against OpenSSL's own code.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use JSON::PP qw(decode_json);

our @EXPORT_OK = qw(benchmark);

# A case is CIPHER:OPERATION:SIZE. Returns the report of `fastaes bench --json`, or dies.
sub benchmark ($bench, $module, $seconds_each, @cases) {
    my @options =
        ('--json', '--trial=' . join(q{,}, @cases), '--seconds=' . $seconds_each * @cases);

    # OpenSSL looks for any other module in its own folder, as the benchmark does by default.
    push @options, "--module=$module" if $module =~ m{\A/}x;

    no warnings qw(exec);    ## no critic (ProhibitNoWarnings)
    open my $pipe, q{-|}, $bench, @options or die "cannot run $bench: $!\n";
    my $json = join q{}, readline $pipe;
    close $pipe or die "the benchmark failed\n";
    return decode_json($json);
}

1;
