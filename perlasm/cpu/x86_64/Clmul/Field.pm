package Clmul::Field;

# Multiplication in GHASH's field with carry-less multiplies, after Gueron.
#
# GCM writes its polynomials with the bits reflected. Reverse the bytes of a block, read it as an
# ordinary 128-bit polynomial, and GCM's product of A and B becomes A * B * x^-127 modulo the
# reflected polynomial P = x^128 + x^127 + x^126 + x^121 + 1. With every power of H stored times x,
# that is a Montgomery product, A * B * x^-128, and no bit needs to be shifted.
#
# A sum of products is kept unreduced, as low + middle * x^64 + high * x^128.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter        qw(import);
use Perlasm::Scope  qw(scope);
use Machine::Target qw(target);
use Machine::Vector qw(:all);

our @EXPORT_OK = qw(
    new_sum field_one times_x schoolbook_multiply schoolbook_accumulate fold_halves
    karatsuba_accumulate karatsuba_finish montgomery_reduce montgomery_multiply
);

# Which half of the first and of the second factor pclmulqdq takes.
my ($LOW_LOW, $HIGH_LOW, $LOW_HIGH, $HIGH_HIGH) = (0x00, 0x01, 0x10, 0x11);

sub _polynomial (@exponents) {
    my $bits = "\0" x 16;
    vec($bits, $_, 1) = 1 for @exponents;
    return $bits;
}

my @P_BELOW_X128 = (127, 126, 121, 0);

# x^128 modulo P, which is the 1 of Montgomery products.
sub field_one () { return lane_constant('field_one', _polynomial(@P_BELOW_X128)) }

sub new_sum () {
    my %sum;
    @sum{qw(low middle high)} = vectors(qw(low middle high));
    return \%sum;
}

# Doubles each half. Bit 63 then carries into x^64, and bit 127 comes back as x^128 modulo P.
sub times_x ($value, $carries) {
    return (
        pshufd($carries, $value, 3, 3, 1, 3),
        psrad($carries, $carries, 31),
        pand($carries, $carries, lane_constant('carries', _polynomial(@P_BELOW_X128, 64))),
        paddq($value, $value, $value),
        pxor($value, $value, $carries),
    );
}

# $sum = $x * $y. $y may be in memory.
sub schoolbook_multiply ($sum, $x, $y) {
    my $factor = $sum->{high};
    return (
        copy($factor, $y),
        pclmulqdq($sum->{low},    $x, $factor, $LOW_LOW),
        pclmulqdq($sum->{middle}, $x, $factor, $LOW_HIGH),
        scope(
            sub {
                my $cross = vector('cross product')->as($x->bytes);
                return (
                    pclmulqdq($cross, $x, $factor, $HIGH_LOW),
                    pxor($sum->{middle}, $sum->{middle}, $cross)
                );
            }
        ),
        pclmulqdq($sum->{high}, $factor, $x, $HIGH_HIGH),
    );
}

# $sum += $x * $y, where $y is aligned memory on SSE.
sub schoolbook_accumulate ($sum, $x, $y) {
    my @terms =
        ([low => $LOW_LOW], [middle => $LOW_HIGH], [middle => $HIGH_LOW], [high => $HIGH_HIGH]);
    return scope(
        sub {
            my $product = vector('product');
            return map {
                (pclmulqdq($product, $x, $y, $_->[1]), pxor(($sum->{$_->[0]}) x 2, $product))
            } @terms;
        }
    );
}

# $result = [low ^ high of $x, low ^ high of $y]: three instructions for two vectors.
sub fold_halves ($result, $x, $y, $spare) {
    return (punpcklqdq($spare, $x, $y), punpckhqdq($result, $x, $y),
        pxor($result, $result, $spare));
}

# With 32 registers, the multiplies stand side by side: Zen 5 dispatches nothing else in the same
# cycle as one. Each loads only the half that it needs, since on Zen that takes no vector unit,
# which a broadcast of whole blocks does.
sub _karatsuba_in_pairs ($sum, $x, $y, $factors) {
    my $folded = vector('folded');
    my @terms  = (
        [$x,      $factors->{x},      0], [$y,      $factors->{y},      0],    # low
        [$x,      $factors->{x},      1], [$y,      $factors->{y},      1],    # high
        [$folded, $factors->{folded}, 0], [$folded, $factors->{folded}, 1],    # middle
    );
    my @products = vectors(('product') x @terms);
    my (@loads, @multiplies);
    for my $i (keys @terms) {
        my ($value, $factor, $half) = $terms[$i]->@*;
        push @loads,      broadcast_half($products[$i], $factor->plus(8 * $half));
        push @multiplies, pclmulqdq($products[$i], $value, $products[$i], $half);
    }
    return (fold_halves($folded, $x, $y, $products[0]),
        @loads, @multiplies, map { xor3($sum->{$_}, splice @products, 0, 2) } qw(low high middle));
}

# With 16, one spare register has to do, until $y has been folded.
sub _karatsuba_singly ($sum, $x, $y, $factors) {
    my $product  = vector('product');
    my $multiply = sub ($result, $value, $name, $halves) {
        my $factor = $factors->{$name};
        return pclmulqdq($result, $value, $factor, $halves)
            if target->lanes == 1 && target->has('avx');
        return (broadcast($result, $factor), pclmulqdq($result, $result, $value, $halves));
    };
    my $add = sub ($part, @factors) {
        return ($multiply->($product, @factors), pxor($sum->{$part}, $sum->{$part}, $product));
    };
    my @one          = $multiply->($product, $x, 'folded', $LOW_LOW);
    my @other        = $multiply->($y,       $x, 'folded', $HIGH_HIGH);
    my @side_by_side = (pop @one, pop @other);
    return (
        $add->(low  => $x, 'x', $LOW_LOW),
        $add->(high => $x, 'x', $HIGH_HIGH),
        $add->(low  => $y, 'y', $LOW_LOW),
        $add->(high => $y, 'y', $HIGH_HIGH),
        fold_halves($x, $x, $y, $product),
        @one,
        @other,
        @side_by_side,
        xor3($sum->{middle}, $product, $y),
    );
}

# Adds two products in three multiplies each, and destroys $x and $y. The factors are the blocks in
# memory for `x` and `y`, and those two `folded`. The middle lacks karatsuba_finish.
sub karatsuba_accumulate ($sum, $x, $y, %factors) {
    my $method = target->registers == 32 ? \&_karatsuba_in_pairs : \&_karatsuba_singly;
    return scope(sub { $method->($sum, $x, $y, \%factors) });
}

sub karatsuba_finish ($sum) { return xor3($sum->@{qw(middle low high)}) }

# P is 1 modulo x^64, so adding P times the lowest 64 bits clears them, and they can be dropped.
# Those bits reappear at x^128, which a swap of halves arranges, and times x^127 + x^126 + x^121.
sub _divide_by_x64 ($lower, $upper, $product) {
    return (
        pclmulqdq($product, $lower, field_one(), $LOW_HIGH),
        pshufd($lower, $lower, 2, 3, 0, 1),
        xor3($upper, $lower, $product),
    );
}

# Leaves $sum * x^-128 modulo P in its high part.
sub montgomery_reduce ($sum) {
    return scope(
        sub {
            my $product = vector('product');
            return map { _divide_by_x64($sum->@{$_->@*}, $product) } [qw(low middle)],
                [qw(middle high)];
        }
    );
}

# $result = $x * $y * x^-128. $result is not $x.
sub montgomery_multiply ($result, $x, $y) {
    return scope(
        sub {
            my %sum = (high => $result, low => vector('low'), middle => vector('middle'));
            return (schoolbook_multiply(\%sum, $x, $y), montgomery_reduce(\%sum));
        }
    );
}

1;
