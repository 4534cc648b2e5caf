#!/usr/bin/env perl

# The hardware kernels: AES-NI and PCLMULQDQ, at every register width.
# usage: aesni.pl KERNEL

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use AesNi::KeySchedule qw(expand_key);
use AesNi::Routines    qw(crypt_functions absorb_functions tag);
use Clmul::Powers      qw(set_hash_key extend_hash_key);
use Perlasm::Unit      qw(print_unit);
use Machine::Function  qw(function);
use Machine::Target;

my @sse     = qw(ssse3 sse41 aes pclmul);
my @vaes    = (@sse, qw(avx avx2 vaes vpclmul));
my %TARGETS = (
    aesni_sse => [16, @sse],
    aesni_avx => [16, @sse, 'avx'],
    vaes256   => [32, @vaes],
    vaes512   => [64, @vaes, 'avx512'],
);

my $kernel = $ARGV[0] // q{};
my $target = Machine::Target->new(($TARGETS{$kernel} // die "no kernel '$kernel'\n")->@*);

sub routine ($name, $its_target, $body, @arguments) {
    return function(
        name      => "fastaes_${kernel}_$name",
        target    => $its_target,
        arguments => \@arguments,
        body      => $body
    );
}

print_unit(
    'x86_64',
    routine('expand_key',    $target->one_lane, \&expand_key,      qw(key material bytes)),
    routine('ghash_set_key', $target->one_lane, \&set_hash_key,    qw(key h)),
    routine('ghash_extend',  $target,           \&extend_hash_key, qw(key bytes)),
    routine('tag',           $target->one_lane, \&tag,             qw(aes_key message tag)),
    absorb_functions("fastaes_${kernel}_ghash_absorb", $target),
    map { crypt_functions("fastaes_${kernel}_$_", $target, $_) } qw(encrypt decrypt ctr),
);
