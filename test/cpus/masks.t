#!/usr/bin/env perl

# `auto` uses no instruction that OPENSSL_ia32cap hides from OpenSSL.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib $FindBin::RealBin, "$FindBin::RealBin/../lib";
use List::Util qw(any);
use Test::More;

use Harness::OpenSSL qw(build_folder);
use Harness::Process qw(must_run);
use Load             qw(loads);

my @runs_here = must_run([build_folder() . '/test/list-kernels']) =~ /^(\S+)[ ]auto$/gmx;

# What is hidden, the mask, the result, and a kernel that the CPU must be able to run.
my @CASES = (
    ['nothing',                 ':~0',                     'vaes512 ghash=pclmul',    'vaes512'],
    ['AVX-512F',                '~0:~0x10000',             'vaes256 ghash=pclmul',    'vaes256'],
    ['VAES',                    ':~0X20000000000',         'aesni-avx ghash=pclmul',  'aesni-avx'],
    ['the missing second word', '~0',                      'aesni-avx ghash=pclmul',  'aesni-avx'],
    ['AVX, in decimal',         '~1152921504606846976:~0', 'aesni-sse ghash=pclmul',  'aesni-sse'],
    ['PCLMULQDQ, in octal',     '~0100000000000',          'aesni-avx ghash=shuffle', 'aesni-avx'],
    ['AES-NI',                  '~0x200000000000000:~0', 'bitsliced-avx2 ghash=pclmul', 'vaes256'],
    ['AES-NI and PCLMULQDQ', '~0x200000200000000', 'bitsliced-ssse3 ghash=shuffle', 'vperm-ssse3'],
    [
        'the same, but not AVX2',       '~0x200000200000000:~0',
        'bitsliced-avx2 ghash=shuffle', 'bitsliced-avx2'
    ],
    ['FXSR',          '~0x1000000:~0', 'bitsliced-ssse3 ghash=shuffle',            'vperm-ssse3'],
    ['all but SSSE3', '0x2000F8bfBff', 'bitsliced-ssse3 ghash=shuffle',            'vperm-ssse3'],
    ['everything',    '0',             'portable ghash=multiply',                  'portable'],
    ['everything, by a word that is no number', 'none', 'portable ghash=multiply', 'portable'],
    [
        'SSSE3',                                                            '~0x20000000000',
        q{none ghash=none (no kernel can use this CPU's AES instructions)}, 'aesni-sse'
    ],
);

for my $case (@CASES) {
    my ($hidden, $mask, $choice, $needed) = @$case;
    if (any { $_ eq $needed } @runs_here) {
        loads "$mask hides $hidden", "kernel=$choice", mask => $mask;
    }
    else { Test::More->builder->skip("this CPU cannot run $needed") }
}

loads 'a kernel that is named runs all the same', 'kernel=vperm-ssse3 ghash=shuffle',
    mask   => '0',
    kernel => 'vperm-ssse3'
    if any { $_ eq 'vperm-ssse3' } @runs_here;

done_testing;
