#!/usr/bin/env perl

# The hardware kernel: Arm's AES and PMULL instructions, with or without the EOR3 of SHA3.
# usage: armv8_crypto.pl armv8|armv8_eor3

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Crypto::KeySchedule qw(expand_key);
use Crypto::Routines    qw(crypt_functions absorb tag);
use Machine::Function   qw(function);
use Machine::Target;
use Perlasm::Unit qw(print_unit);
use Pmull::Powers qw(set_hash_key extend_hash_key);

my %EXTRAS = (armv8 => [], armv8_eor3 => ['sha3']);

my $variant = $ARGV[0]          // q{};
my $extras  = $EXTRAS{$variant} // die "no variant '$variant'\n";

# The AES part is also used alone, on CPUs without PMULL.
sub target_with (@features) { return Machine::Target->new(@features, $extras->@*) }

sub routine ($name, $target, $body, @arguments) {
    return function(
        name      => "fastaes_${variant}_$name",
        target    => $target,
        arguments => \@arguments,
        body      => $body
    );
}

my ($aes, $pmull, $both) = (target_with('aes'), target_with('pmull'), target_with(qw(aes pmull)));

print_unit(
    'aarch64',
    routine('expand_key',    $aes,   \&expand_key,      qw(key material bytes)),
    routine('ghash_set_key', $pmull, \&set_hash_key,    qw(key h)),
    routine('ghash_extend',  $pmull, \&extend_hash_key, qw(key bytes)),
    routine('ghash_absorb',  $pmull, \&absorb,          qw(key hash in bytes)),
    routine('tag',           $both,  \&tag,             qw(aes_key message tag)),
    crypt_functions("fastaes_${variant}_ctr", $aes, 'ctr'),
    map { crypt_functions("fastaes_${variant}_$_", $both, $_) } qw(encrypt decrypt),
);
