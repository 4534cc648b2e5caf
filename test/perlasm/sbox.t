#!/usr/bin/env perl

# The S-box circuit, the search behind it, and the length of the SSE code that it becomes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } '../lib', map { "../../perlasm/$_" } qw(. lib cpu/x86_64);
use Test::More;

use aes::Bitsliced;
use aes::Field       qw(multiply inverse sbox_affine sbox_constant);
use aes::Sbox        qw(substitute check_sbox);
use aes::Wiring      qw(with_spill_slots with_wide_window update);
use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::Perlasm qw(refuses);
use Harness::Process qw(must_run);
use Machine          qw(function vectors aligned_at);
use Perlasm::Circuit qw(source gates_behind);
use Machine::Target;

my $perlasm = "$FindBin::RealBin/../../perlasm";
my $search  = "$FindBin::RealBin/../../tools/sbox";
my $scratch = scratch_folder();

# Käsper and Schwabe's figures.
my ($PAPER_SBOX, $PAPER_ROUND) = (163, 222);

is multiply(0x57, 0x83), 0xc1, 'the product in FIPS 197, section 4.2';
is sbox_affine(inverse(0x53)) ^ sbox_constant(), 0xed,
    'the substitution in FIPS 197, section 5.1.1';

sub lines ($text) { return scalar(() = $text =~ /^[^#\n]/gxms) }

sub gate_count ($name) {
    return scalar gates_behind(substitute($name, map { source() } 0 .. 7));
}

must_run([qw(cc -O1 -o), "$scratch/refine", (map { "$search/$_.c" } qw(refine circuit)), '-lm']);
for my $name (qw(sbox inverse_sbox)) {
    cmp_ok gate_count($name), '<=', 115, "the $name circuit has ${\ gate_count($name)} gates";
    refuses 'circuit is wrong on input',
        sub { check_sbox($name, read_file("$perlasm/aes/$name.txt") =~ s/[ ]&[ ]/ | /rxms) };

    my $derived = must_run([$^X, "$search/derive.pl", $name, 1, 1]);
    write_file("$scratch/derived", $derived);
    my $refined = must_run(["$scratch/refine", qw(1 30000 0.1 0.1 0)], input => "$scratch/derived");
    is check_sbox($name, $refined), $refined, 'the search derives one, and keeps it right';
    cmp_ok lines($refined), '<', lines($derived), 'and shortens it';

    my $for_arm = must_run(["$scratch/refine", qw(1 30000 0.1)], input => "$perlasm/aes/$name.txt");
    is check_sbox($name, $for_arm), $for_arm, 'so does the search for 32-bit Arm';
}

# The instructions that $build makes of eight vectors, with the registers `key` and `lag` at hand.
sub instructions_for ($target, $build) {
    my @code;
    my $body = sub (@arguments) { @code = $build->([vectors(('bit') x 8)], @arguments) };
    my %spec =
        (name => 'counted', target => $target, arguments => [key => 'number', lag => 'number']);
    with_spill_slots(sub { function(%spec, body => $body) });
    return scalar @code;
}

sub round_length ($target, $direction) {
    my $round = sub ($bits, $key, $lag) {
        my $method = aes::Bitsliced->new(key => $key, direction => $direction);
        my $once   = sub (@code) { @code };
        return with_wide_window(sub { $method->inner_round($bits, aligned_at($key), $lag, $once) });
    };
    return instructions_for($target, $round);
}

sub sbox_length ($target, $name) {
    my $circuit = sub (@wires) { substitute($name, @wires) };
    return instructions_for($target, sub ($bits, @) { update($bits, $circuit) });
}

my %target = (
    SSE  => Machine::Target->new(16, 'ssse3'),
    AVX2 => Machine::Target->new(32, qw(ssse3 avx avx2)),
);
for my $name (qw(sbox inverse_sbox)) {
    my $length = sbox_length($target{SSE}, $name);
    ok $length >= gate_count($name) && $length < $PAPER_SBOX,
        "$name takes $length SSE instructions";
}

# The paper has no decryption, whose InvMixColumns takes about twenty more XORs.
for my $variant (sort keys %target) {
    for my $direction (qw(encrypt decrypt)) {
        my $length = round_length($target{$variant}, $direction);
        my $bound  = $PAPER_ROUND + ($direction eq 'decrypt' ? 20 : 0);
        ok $length > gate_count('sbox') && $length < $bound,
            "a round takes $length $variant instructions to $direction";
    }
}

done_testing;
