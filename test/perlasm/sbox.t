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

use aes::Field       qw(multiply inverse sbox_affine sbox_constant);
use Aes::Machine     qw(vector);
use aes::Sbox        qw(substitute check_sbox);
use aes::Wiring      qw(routine update);
use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::Perlasm qw(refuses);
use Harness::Process qw(must_run);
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
}

my $gates = gate_count('sbox');
my $sbox;
routine(
    'sbox',
    Machine::Target->new(16, 'ssse3'),
    sub () {
        my @code =
            update([map { vector("bit $_") } 0 .. 7], sub (@bits) { substitute('sbox', @bits) });
        $sbox = @code;
        return @code;
    }
);
ok $sbox >= $gates && $sbox < $PAPER_SBOX, "the S-box takes $sbox SSE instructions";

# The vector instructions of the innermost loop in the routine.
sub round_length ($variant) {
    my $assembly = must_run(
        [
            $^X,
            (map { "-I$perlasm/$_" } qw(. lib cpu/x86_64)),
            "$perlasm/cpu/x86_64/software_aes.pl", $variant
        ]
    );
    my ($routine) = $assembly =~ /^fastaes_aes_${variant}_bitsliced: (.*?) [.]cfi_endproc/xms;
    my ($loop)    = $routine  =~ /^([.]L\w+): ([^:]*) \tjne\t\1$/xms ? $2 : q{};
    return scalar grep { /mm\d/xms } split /\n/xms, $loop;
}

for my $variant (qw(ssse3 avx2)) {
    my $round = round_length($variant);
    ok $round > $gates && $round < $PAPER_ROUND, "a round takes $round instructions with $variant";
}

done_testing;
