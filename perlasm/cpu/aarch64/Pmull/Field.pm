package Pmull::Field;

# Multiplication in GHASH's field with PMULL. As on x86-64, where Clmul::Field derives it, blocks
# are byte-reversed, powers of H are stored times x, and a product is A * B * x^-128 modulo
# P = x^128 + x^127 + x^126 + x^121 + 1.
#
# NEON reverses bytes only within halves, so a field element lies in its register high half first.
# A sum of products is kept unreduced, as low + middle * x^64 + high * x^128, each part as PMULL
# leaves it: low half first.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter        qw(import);
use Machine::Vector qw(:all);
use Perlasm::Layout qw(offset_of);
use Perlasm::Scope  qw(scope);

our @EXPORT_OK = qw(
    new_sum reverse_bytes field_one times_x schoolbook_multiply schoolbook_accumulate half_pickers
    karatsuba_accumulate karatsuba_toggle montgomery_reduce montgomery_multiply
);

# P without its x^128, as [high half, low half].
my @P_HALVES = (1 << 63 | 1 << 62 | 1 << 57, 1);

# x^128 modulo P, which is the 1 of Montgomery products.
sub field_one () { return lane_constant('field_one', pack 'Q<2', @P_HALVES) }

sub new_sum () {
    return {map { $_ => vector($_) } qw(low middle high)};
}

# From a block to a field element, and back.
sub reverse_bytes ($result, $source) { return neon('rev64.16b', $result, $source) }

# Doubles each half. Bit 63 then carries into x^64, and bit 127 comes back as x^128 modulo P.
sub times_x ($value, $carries) {
    my ($top_of_high, $top_of_low) = (7, 15);
    return (
        tbl(
            $carries, $value,
            lane_constant('top_bytes', pack 'C*', $top_of_low, ($top_of_high) x 15)
        ),
        neon('cmlt.16b', $carries, $carries, 0),
        neon(
            'and.16b', $carries,
            $carries,  lane_constant('carries', pack 'Q<2', $P_HALVES[0] | 1, $P_HALVES[1])
        ),
        neon('add.2d', $value, $value, $value),
        eor($value, $value, $carries),
    );
}

# The four products of $x and the pmull_power in memory.
sub _schoolbook ($x, $power, $low, $high, @crosses) {
    return (
        load_pair($low, $crosses[1], $power),
        pmull($high,       $x, $low),
        pmull($crosses[0], $x, $crosses[1]),
        pmull2($low,        $x, $low),
        pmull2($crosses[1], $x, $crosses[1]),
    );
}

# $sum = $x * $power, a pmull_power in memory. $x is no part of $sum.
sub schoolbook_multiply ($sum, $x, $power) {
    return scope(
        sub {
            my $cross = vector('cross product');
            return (_schoolbook($x, $power, $sum->@{qw(low high middle)}, $cross),
                eor($sum->{middle}, $sum->{middle}, $cross));
        }
    );
}

# $sum += $x * $power
sub schoolbook_accumulate ($sum, $x, $power) {
    return scope(
        sub {
            my ($low, $high, @crosses) = vectors('low', 'high', ('cross product') x 2);
            return (
                _schoolbook($x, $power, $low, $high, @crosses),
                eor($sum->{low},  $sum->{low},  $low),
                eor($sum->{high}, $sum->{high}, $high),
                xor3($sum->{middle}, @crosses),
            );
        }
    );
}

# Looked up in two blocks, these give their reversed high halves, and their reversed low halves.
sub half_pickers () {
    return map {
        lane_constant('half_picker', pack 'C*', map { reverse $_ .. $_ + 7 } $_, $_ + 16)
    } 0, 8;
}

sub _karatsuba ($sum, $blocks, $pair, $pickers) {
    my ($lows, $product) = $blocks->@*;
    my ($highs, $high_factors, $low_factors) = vectors('highs', 'factors', 'factors');
    my $add = sub ($part, $halves, $factors) {
        return (
            pmull($product, $halves, $factors),
            pmull2($factors, $halves, $factors),
            xor3($sum->{$part}, $product, $factors),
        );
    };
    return (
        load_pair($high_factors, $low_factors, $pair),
        tbl($highs, $blocks, $pickers->[0]),
        tbl($lows,  $blocks, $pickers->[1]),
        $add->(high => $highs, $high_factors),
        load($high_factors, $pair->plus(offset_of('pmull_pair.folded'))),
        eor($highs, $highs, $lows),
        $add->(low    => $lows,  $low_factors),
        $add->(middle => $highs, $high_factors),
    );
}

# Adds two blocks times a pmull_pair, in three multiplies each, and destroys the blocks. Two lookups
# both reverse and regroup them, which would otherwise take four instructions.
sub karatsuba_accumulate (@arguments) {
    return scope(sub { _karatsuba(@arguments) });
}

# Karatsuba's middle includes the low and high parts. This converts to that form, and back.
sub karatsuba_toggle ($sum) { return xor3($sum->@{qw(middle low high)}) }

# P is 1 modulo x^64, so adding P times the lowest 64 bits clears them, and they can be dropped.
# Those bits reappear at x^128, which a swap of halves arranges, and times P's high half.
sub _divide_by_x64 ($lower, $upper, $modulus, $product) {
    return (
        pmull($product, $lower, $modulus),
        swap_halves($lower, $lower),
        xor3($upper, $lower, $product)
    );
}

# $result = $sum * x^-128 modulo P. Destroys $sum.
sub montgomery_reduce ($result, $sum) {
    return scope(
        sub {
            my ($modulus, $product) = vectors('modulus', 'product');
            return (
                load($modulus, field_one()),
                _divide_by_x64($sum->@{qw(low middle)},  $modulus, $product),
                _divide_by_x64($sum->@{qw(middle high)}, $modulus, $product),
                swap_halves($result, $sum->{high}),
            );
        }
    );
}

# $result = $x * $power * x^-128
sub montgomery_multiply ($result, $x, $power) {
    return scope(
        sub {
            my $sum = new_sum();
            return (schoolbook_multiply($sum, $x, $power), montgomery_reduce($result, $sum));
        }
    );
}

1;
