#!/usr/bin/env perl

# Plants faults that random tests would miss in the real generators (see sabotage.pl). The proof must
# refuse each, and say where and at what length. Without the fault it must accept the routine.
# usage: faults.t [FAULT]

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(lib ../../perlasm ../../perlasm/lib);
use Test::More;

use Proof::Units   qw(sabotaged);
use verify::Prover qw(generate prove_routine);

my @HARDWARE = qw(x86_64/vaes512 x86_64/aesni_sse aarch64/armv8);
my @SOFTWARE = qw(x86_64/aes_ssse3 arm/aes_neon ppc64le/aes_altivec);
my $CTR      = '(?:\d|sse|vperm)_ctr_little_endian';

# What is wrong, its name in sabotage.pl, the files, the routines, and the complaint.
my @FAULTS = (
    [
        'an over-read of one byte at one length',
        over_read => [@HARDWARE, @SOFTWARE],
        $CTR, 'bytes = 37): it reads in from 37 to 38'
    ],
    [
        'a store 4 KiB beyond the output',
        far_store => [@HARDWARE, @SOFTWARE],
        $CTR, 'bytes = 1): it writes out from 4097'
    ],
    ['a store to the key', store_to_key => [$HARDWARE[0]], $CTR, 'which it may only read'],
    [
        'an over-read after 2^20 turns',
        late_over_read => [$HARDWARE[0], $SOFTWARE[1]],
        $CTR, 'it reads in from'
    ],
    [
        'a counter cache that is not wiped at some lengths',
        late_wipe => \@HARDWARE,
        '_ctr(?!_little)', 'a secret is left'
    ],
    [
        'a counter cache that is wiped too early at some lengths',
        early_wipe => [$HARDWARE[0]],
        '_ctr(?!_little)', 'that it has wiped'
    ],
    [
        "a counter cache that is wrong for one value of the counter's last byte",
        wrong_epoch => [@HARDWARE[0, 2]],
        '_ctr(?!_little)', 'by induction): a counter from the cache is not'
    ],
    [
        'a counter cache that is wrong for AES-128 alone',
        key_size_epoch => [$HARDWARE[0]],
        '_ctr(?!_little)', 'by induction)'
    ],
    [
        "a last vector that is wrong for AES-192 alone, at one length of GCM's last batch",
        key_size_tail => [$HARDWARE[0]],
        'gcm_encrypt(?!_public|_cached)', 'rounds = 12'
    ],
    [
        'a replayed counter cache that counts wrongly',
        wrong_replay => ['x86_64/aes_avx2'],
        'sliced_ctr_cached', 'of out is not what the specification gives'
    ],
    [
        'a wrong gate in a bitsliced S-box',
        wrong_gate => [$SOFTWARE[0]],
        'sliced_ecb_encrypt', 'of out is not what the specification gives'
    ],
    [
        'a read of input that the output may have replaced',
        late_read => [$HARDWARE[0]],
        'cbc_decrypt', 'which it may have overwritten'
    ],
    [
        "a carry out of GCM-SIV's counter",
        wide_carry => [@HARDWARE[0, 1], $SOFTWARE[0]],
        $CTR, 'is not what the specification gives'
    ],
    [
        'a wrong constant for AES-128 alone',
        tenth_round_constant => [@HARDWARE, @SOFTWARE, 'ppc64/aes_altivec'],
        'expand_key', '(bytes = 16'
    ],
    [
        "a wrong bit in GHASH's modulus",
        wrong_modulus => [@HARDWARE[0, 2]],
        'gcm_tag', 'of tag is not what the specification gives'
    ],
    [
        'a wrong bit in a table of software GHASH',
        wrong_carries => [qw(x86_64/ghash_ssse3_shuffle arm/ghash_neon_shuffle)],
        'multiply', 'of hash is not what the specification gives'
    ],
    [
        'the same, where it folds long messages',
        wrong_carries => ['x86_64/ghash_ssse3_shuffle'],
        'fold', 'of streams is not what the specification gives'
    ],
    [
        'a wrong bit after 2^20 turns, with no branch',
        late_wrong_bit => [@HARDWARE[0, 2]],
        '_ctr_little_endian|v8_ecb_encrypt', 'by induction): byte'
    ],
);

# The complaints about the entry points.
sub refusals ($file, $routines, $fault) {
    my $program = generate(sabotaged($file, $routines, $fault));
    my @entries = $program->entry_points or die "$file has no routine like $routines\n";
    return grep { defined } map {
        eval { prove_routine($program, $_) }
            ? undef
            : $@
    } @entries;
}

is join(q{}, refusals($_, 'vperm_cbc_encrypt|\d_cbc_encrypt', 'none')), q{},
    "$_: a routine without a fault is accepted"
    for $HARDWARE[0], @SOFTWARE;
for my $row (grep { !@ARGV || $_->[1] eq $ARGV[0] } @FAULTS) {
    my ($what, $fault, $files, $routines, $complaint) = $row->@*;
    my $place = $fault eq 'late_wipe' ? qr//xms : qr/\n.*[.]p[lm][ ]line[ ]\d+/xms;
    like join(q{}, refusals($_, $routines, $fault)), qr/\Q$complaint\E.*$place/xms, "$_: $what"
        for $files->@*;
}
done_testing;
