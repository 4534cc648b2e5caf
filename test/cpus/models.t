#!/usr/bin/env perl

# Older x86-64 CPUs and the odd mixes of hypervisors, under qemu-user.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib $FindBin::RealBin, "$FindBin::RealBin/../lib";
use POSIX qw(SIGILL);
use Test::More;

use Harness::OpenSSL qw(build_folder);
use Harness::Process qw(find_program must_run run);
use Load             qw(loads refuses);

my $qemu = find_program('qemu-x86_64') or plan skip_all => 'qemu-user is not installed';

# glibc 2.41 has a routine for AVX2 that also uses BMI2 unchecked, which one model below lacks.
local $ENV{GLIBC_TUNABLES} = 'glibc.cpu.hwcaps=-AVX2';

sub on ($model) { return (emulator => [$qemu, '-cpu', $model]) }

my @AUTO = (
    ['qemu64',        'kernel=portable ghash=multiply'],
    ['qemu64,+aes',   q{kernel=none ghash=none (no kernel can use this CPU's AES instructions)}],
    ['Conroe',        'kernel=bitsliced-ssse3 ghash=shuffle'],
    ['Westmere',      'kernel=aesni-sse ghash=pclmul'],
    ['Westmere,-aes', 'kernel=bitsliced-ssse3 ghash=pclmul'],
    ['Westmere,-pclmulqdq',     'kernel=aesni-sse ghash=shuffle'],
    ['Haswell',                 'kernel=aesni-avx ghash=pclmul'],
    ['Haswell,-aes',            'kernel=bitsliced-avx2 ghash=pclmul'],
    ['Haswell,-pclmulqdq',      'kernel=aesni-avx ghash=shuffle'],
    ['Haswell,-aes,-pclmulqdq', 'kernel=bitsliced-avx2 ghash=shuffle'],

    # CPUID offers AVX, but the operating system has not enabled it.
    ['Haswell,-xsave', 'kernel=aesni-sse ghash=pclmul'],
);
loads $_->[0], $_->[1], on($_->[0]) for @AUTO;

# Each kernel, its GHASH, and a CPU with only the features that the manual lists for it.
my $SSSE3 = 'qemu64,+ssse3';
my $AVX   = '+xsave,+avx';
my $AESNI = "$SSSE3,+sse4.1,+aes,+pclmulqdq";
my %LEAST = (
    'portable'        => [multiply => 'qemu64,-pni'],
    'vperm-ssse3'     => [shuffle  => $SSSE3],
    'bitsliced-ssse3' => [shuffle  => $SSSE3],
    'bitsliced-avx2'  => [shuffle  => "$SSSE3,+sse4.1,$AVX,+avx2"],
    'aesni-sse'       => [pclmul   => $AESNI],
    'aesni-avx'       => [pclmul   => "$AESNI,$AVX"],
);
for my $kernel (sort keys %LEAST) {
    my ($ghash, $model) = $LEAST{$kernel}->@*;
    my $with_masked = $ghash eq 'pclmul' ? $ghash : 'masked';
    loads "forced on $model", "kernel=$kernel ghash=$ghash", on($model), kernel => $kernel;
    loads "forced on $model, with ghash=masked", "kernel=$kernel ghash=$with_masked", on($model),
        kernel => $kernel,
        ghash  => 'masked';
    loads 'forced on Haswell', "kernel=$kernel ghash=$ghash", on('Haswell'), kernel => $kernel;

    # The routines' own test reaches the tails and short paths too.
    my $routines = run(
        [$qemu, '-cpu', $model, build_folder() . '/test/kernels/routines'],
        env => {FASTAES_TEST_KERNEL => $kernel, FASTAES_TEST_LIGHT => 1}
    );
    ok(
        $routines->{status} == 0
            && $routines->{output} =~ /^ok[ ]\d+[ ]-[ ]\Q$kernel with $ghash\E:/mx,
        "the routines of $kernel are right on $model"
    ) or diag $routines->{output}, $routines->{errors};
}
my @untried = grep { !$LEAST{$_} && !/\Avaes/x }
    must_run([build_folder() . '/test/list-kernels']) =~ /^(\S+)[ ]auto$/gmx;
is "@untried", q{}, 'every kernel that qemu can run has a least CPU above';

my $CONROE_CHOICES = 'the choices on this CPU are auto, bitsliced-ssse3, vperm-ssse3, portable';
refuses "Conroe refuses $_", qq{kernel "$_" cannot run here; $CONROE_CHOICES}, on('Conroe'),
    kernel => $_
    for qw(aesni-sse bitsliced-avx2);

# qemu 7.2 offers VAES without VPCLMULQDQ, and computes it wrongly.
loads 'max', 'kernel=aesni-avx ghash=pclmul', on('max');
my $fallback = run([$qemu, '-cpu', 'max', build_folder() . '/test/cpus/fallback']);
ok(
    $fallback->{status} == 0 && $fallback->{output} =~ /^ok[ ].*vaes/mx,
    q{the self-test gives the right verdict on qemu's VAES}
) or diag $fallback->{output};

my $next_best = 'kernel=aesni-avx ghash=shuffle (vaes256 failed its self-test)';
my $is_wrong  = $fallback->{output} =~ /vaes[ ]failed/x;
loads 'max,-pclmulqdq', $is_wrong ? $next_best : 'kernel=vaes256 ghash=shuffle',
    on('max,-pclmulqdq');

# The control for all of the above: qemu does stop an instruction that its model lacks.
for my $kernel (grep { $_ ne 'portable' } sort keys %LEAST) {
    my $model  = $LEAST{$kernel}[1] =~ s/,[^,]+\z//rx;
    my $result = run([$qemu, '-cpu', $model, build_folder() . '/test/cpus/unchecked', $kernel]);
    is $result->{status} & 0x7f, SIGILL, "run regardless, $kernel dies on $model";
}

done_testing;
