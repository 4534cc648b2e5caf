package Machine::Crypto;

# AES-NI and PCLMULQDQ at every width.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter        qw(import);
use Machine::Target qw(target);
use Machine::Vector qw(:all);
use Perlasm::Scope  qw(scope vector vectors);

our @EXPORT_OK = qw(
    key_comes_first aes_round aes_last_round inverse_mix_columns is_aes
    multiply_halves is_multiply fold_halves karatsuba_accumulate
);

# Whether a round adds its key before the S-boxes, as on Arm. Here it adds it at the end.
sub key_comes_first () { return 0 }

sub aes_round ($direction, $state, $key) {
    return ($direction eq 'encrypt' ? \&aesenc : \&aesdec)->($state, $state, $key);
}

sub aes_last_round ($direction, $state, $key) {
    return ($direction eq 'encrypt' ? \&aesenclast : \&aesdeclast)->($state, $state, $key);
}

sub inverse_mix_columns ($block) { return aesimc($block, $block) }

sub is_aes      ($instruction) { return scalar $instruction->mnemonic =~ /aes/xms }
sub is_multiply ($instruction) { return scalar $instruction->mnemonic =~ /pclmul/xms }

# The carry-less product of the 'low' or 'high' half of $x and that of $y, in each lane.
sub multiply_halves ($product, $x, $y, $half_of_x, $half_of_y) {
    return pclmulqdq($product, $x, $y, ($half_of_x eq 'high') + 16 * ($half_of_y eq 'high'));
}

# $result = [low ^ high of $x, low ^ high of $y]: three instructions for two vectors.
sub fold_halves ($result, $x, $y, $spare) {
    return (punpcklqdq($spare, $x, $y), punpckhqdq($result, $x, $y),
        pxor($result, $result, $spare));
}

# For 32 registers. The six multiplies run back to back, because Zen 5 dispatches nothing else in
# the same cycle as a multiply. Each loads only the half of its factor that it needs: on Zen,
# broadcasting eight bytes takes no vector unit, while broadcasting a whole block does.
sub _karatsuba_in_pairs ($sum, $x, $y, $factors) {
    my ($add, $folded) = ($factors->{starts_sum} ? \&pxor : \&xor3, vector('folded'));
    my @terms = (
        [$x,      $factors->{x},      'low'],
        [$y,      $factors->{y},      'low'],
        [$x,      $factors->{x},      'high'],
        [$y,      $factors->{y},      'high'],
        [$folded, $factors->{folded}, 'low'],
        [$folded, $factors->{folded}, 'high'],
    );
    my @products = vectors(('product') x @terms);
    my (@loads, @multiplies);
    for my $i (keys @terms) {
        my ($value, $factor, $half) = $terms[$i]->@*;
        push @loads,      broadcast_half($products[$i], $factor->plus($half eq 'high' ? 8 : 0));
        push @multiplies, multiply_halves($products[$i], $value, $products[$i], $half, 'low');
    }
    return (fold_halves($folded, $x, $y, $products[0]),
        @loads, @multiplies,
        map { $add->($sum->{$_}, splice @products, 0, 2) } qw(low high middle));
}

# For 16 registers, which leave room for two products at a time. Each pair shares one load, because
# loads are scarce on Zen 3.
sub _karatsuba_by_factor ($sum, $x, $y, $factors) {
    my ($low, $high) = vectors('product', 'factor');
    my $multiply = sub ($value, $name, $low_product, $high_product) {
        return (
            broadcast($high_product, $factors->{$name}),
            multiply_halves($low_product,  $high_product, $value, 'low',  'low'),
            multiply_halves($high_product, $high_product, $value, 'high', 'high'),
        );
    };
    my $add = sub ($value, $name, $for_low, $for_high) {
        return (
            $multiply->($value, $name, $low, $high),
            pxor($sum->{$for_low},  $sum->{$for_low},  $low),
            pxor($sum->{$for_high}, $sum->{$for_high}, $high),
        );
    };
    my $middle = $sum->{middle};
    return (
          $factors->{starts_sum} ? $multiply->($x, 'x', $sum->@{qw(low high)})
        : $add->($x, 'x', qw(low high)),
        $add->($y, 'y', qw(low high)),
        fold_halves($x, $x, $y, $low),
        $factors->{starts_sum}
        ? ($multiply->($x, 'folded', $middle, $high), pxor($middle, $middle, $high))
        : $add->($x, 'folded', qw(middle middle)),
    );
}

# Adds $x times the factor `x`, and $y times the factor `y`, to the `low`, `high` and `middle` of
# $sum, in three multiplies each. The factors are in memory, and `folded` is their fold_halves.
# Karatsuba's last step, which XORs low and high into the middle, is left to the caller. Destroys $x
# and $y. With `starts_sum`, the sum is taken to be zero.
sub karatsuba_accumulate ($sum, $x, $y, %factors) {
    my $method = target->registers == 32 ? \&_karatsuba_in_pairs : \&_karatsuba_by_factor;
    return scope(sub { $method->($sum, $x, $y, \%factors) });
}

1;
