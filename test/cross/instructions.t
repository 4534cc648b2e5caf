#!/usr/bin/env perl

# Through EVP, armv8-crypto executes no more instructions than OpenSSL for GCM on 16 KiB, and at
# least a third fewer on 40 bytes. The counts are exact, so nothing here depends on time.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use Test::More;
use lib $FindBin::RealBin;
use CrossTest qw(cross_or_skip);

my $cross = cross_or_skip();

my %GREATEST_SHARE = (40 => 2 / 3, 16_384 => 1);
my %CPUS           = (
    'without EOR3'      => [cpu      => 'neoverse-n1'],
    'with EOR3 and DIT' => [features => [qw(asimd aes pmull sha3 dit)]],
);

my @cases;
for my $bytes (sort keys %GREATEST_SHARE) {
    for my $direction (qw(encrypt decrypt)) {
        push @cases, map { ["AES-$_-GCM", $direction, $bytes] } 128, 192, 256;
    }
}

for my $cpu (sort keys %CPUS) {
    my %counts = map {
        $_ => [map { $_->{instructions} } $cross->trace_records($_, \@cases, $CPUS{$cpu}->@*)]
    } qw(fastaes default);

    for my $index (keys @cases) {
        my ($ours, $theirs) = map { $counts{$_}[$index] } qw(fastaes default);
        my $bytes = $cases[$index][-1];

        # Each block takes ten AESE at the very least, or the trace has missed something.
        ok $ours > 10 * $bytes / 16 && $ours <= $GREATEST_SHARE{$bytes} * $theirs,
            "$cpu, @{$cases[$index]}: $ours against $theirs";
    }
}

done_testing;
