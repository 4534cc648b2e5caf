#!/usr/bin/env perl

# Through EVP, the Arm kernels execute fewer instructions than OpenSSL, on 40, 1500 and 16,384 bytes.
# The counts are exact, so nothing here depends on time.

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

# OpenSSL 3.5 spends less on a call than 3.0 does.
my $SHORT_SHARE    = $cross->openssl_release =~ /\A3[.]0[.]/xms ? 2 / 3 : 0.7;
my %GREATEST_SHARE = (40 => $ARGV[0] eq 'aarch64' ? $SHORT_SHARE : 1, 1500 => 1, 16_384 => 1);
my %CPUS =
    $ARGV[0] eq 'aarch64'
    ? (
    'without EOR3'      => [cpu      => 'neoverse-n1'],
    'with EOR3 and DIT' => [features => [qw(asimd aes pmull sha3 dit)]],
    )
    : ('with NEON' => []);

my @cases;
for my $bytes (sort keys %GREATEST_SHARE) {
    for my $bits (128, 192, 256) {
        push @cases, map { ["AES-$bits-$_->[0]", $_->[1], $bytes] } [qw(GCM encrypt)],
            [qw(GCM decrypt)], [qw(CTR encrypt)];
    }
}

for my $cpu (sort keys %CPUS) {
    my %counts = map {
        $_ => [map { $_->{instructions} } $cross->trace_records($_, \@cases, $CPUS{$cpu}->@*)]
    } qw(fastaes default);

    for my $index (keys @cases) {
        my ($ours, $theirs) = map { $counts{$_}[$index] } qw(fastaes default);
        my $bytes = $cases[$index][-1];

        # Each block takes ten instructions at the very least, or the trace has missed something.
        ok $ours > 10 * $bytes / 16 && $ours <= $GREATEST_SHARE{$bytes} * $theirs,
            "$cpu, @{$cases[$index]}: $ours against $theirs";
    }
}

done_testing;
