package Harness::Statistics;

# Sums up the rounds of a measurement.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(quantile);

sub quantile ($fraction, @values) {
    my @sorted = sort { $a <=> $b } @values;
    return $sorted[$fraction * $#sorted + 0.5];
}

1;
