package Machine::Crypto;

# Arm's AES and PMULL instructions. The version for x86-64 says what each sub means.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::OneLane     qw(swap_halves);
use Exporter         qw(import);
use Machine::Operand qw(bundle);
use Machine::Target  qw(target);
use Machine::Vector  qw(:all);
use Perlasm::Scope   qw(scope vectors);

our @EXPORT_OK = qw(
    key_comes_first aes_round aes_last_round inverse_mix_columns is_aes
    multiply_halves is_multiply fold_halves karatsuba_accumulate
);

sub key_comes_first () { return 1 }

# AddRoundKey, SubBytes and ShiftRows, or their inverses.
sub aes_last_round ($direction, $state, $key) {
    target->need('aes', 'a round');
    return neon($direction eq 'encrypt' ? 'aese.16b' : 'aesd.16b', $state, $key);
}

sub inverse_mix_columns ($block) { return neon('aesimc.16b', $block, $block) }

# Cores fuse the two instructions only if they are adjacent.
sub aes_round ($direction, $state, $key) {
    return bundle(aes_last_round($direction, $state, $key),
        $direction eq 'encrypt' ? neon('aesmc.16b', $state, $state) : inverse_mix_columns($state));
}

sub is_aes      ($instruction) { return scalar $instruction->text =~ /\baes/xms }
sub is_multiply ($instruction) { return scalar $instruction->text =~ /\bpmull/xms }

# PMULL pairs a half only with the same half. Across them, $product is not $x.
sub multiply_halves ($product, $x, $y, $half_of_x, $half_of_y) {
    my $multiply = $half_of_x eq 'low' ? \&pmull : \&pmull2;
    return $multiply->($product, $x, $y) if $half_of_x eq $half_of_y;
    return (swap_halves($product, $y), $multiply->($product, $x, $product));
}

sub fold_halves ($result, $x, $y, $spare) {
    return (
        neon('zip1.2d', $spare,  $x, $y),
        neon('zip2.2d', $result, $x, $y),
        eor($result, $result, $spare)
    );
}

sub _karatsuba ($sum, $x, $y, $factors) {
    my ($add, @products) = ($factors->{starts_sum} ? \&eor : \&xor3, vectors(('product') x 4));
    my $multiply = sub ($value, $name, $low, $high) {
        return (
            load($high, $factors->{$name}),
            pmull($low, $value, $high),
            pmull2($high, $value, $high)
        );
    };
    return (
        $multiply->($x, 'x', @products[0, 1]),
        $multiply->($y, 'y', @products[2, 3]),
        $add->($sum->{low}, @products[0, 2]),
        fold_halves($x, $x, $y, $products[0]),
        $add->($sum->{high}, @products[1, 3]),
        $multiply->($x, 'folded', @products[0, 1]),
        $add->($sum->{middle}, @products[0, 1]),
    );
}

sub karatsuba_accumulate ($sum, $x, $y, %factors) {
    return scope(sub { _karatsuba($sum, $x, $y, \%factors) });
}

1;
