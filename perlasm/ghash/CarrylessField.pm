package ghash::CarrylessField;

# Multiplication in GHASH's field with carry-less multiplies, after Gueron.
#
# GCM writes its polynomials with the bits reflected. Reverse the bytes of a block, read it as an
# ordinary 128-bit polynomial, and GCM's product of A and B becomes A * B * x^-127 modulo the
# reflected polynomial P = x^128 + x^127 + x^126 + x^121 + 1. With every power of H stored times x,
# that is a Montgomery product, A * B * x^-128, and no bit needs to be shifted.
#
# A sum of products is kept unreduced, as low + middle * x^64 + high * x^128. The schoolbook product
# of two elements takes four multiplies of 64-bit halves. Karatsuba's (in each CPU's Machine::Crypto)
# takes three: low, high, and (x.low + x.high)(y.low + y.high), which is low + middle + high.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter        qw(import);
use Machine         qw(:all);
use Machine::Crypto qw(multiply_halves);
use Perlasm::Memory qw(is_memory);
use Perlasm::Scope  qw(scope);

our @EXPORT_OK = qw(
    new_sum clear_sum reversal reverse_bytes field_one times_x schoolbook_multiply schoolbook_accumulate
    karatsuba_accumulate_one montgomery_reduce montgomery_multiply
);

my @P_BELOW_X128 = (127, 126, 121, 0);

sub _polynomial ($name, @exponents) {
    my $bits = "\0" x 16;
    vec($bits, $_, 1) = 1 for @exponents;
    return lane_constant($name, $bits);
}

# x^128 modulo P, which is the 1 of Montgomery products.
sub field_one () { return _polynomial('field_one', @P_BELOW_X128) }

sub new_sum () {
    return {map { $_ => vector($_) } qw(low middle high)};
}

sub clear_sum ($sum) {
    return map { clear($sum->{$_}) } qw(low middle high);
}

sub reversal () { return lane_constant('reversal', pack 'C*', reverse 0 .. 15) }

# From a block to a field element, and back.
sub reverse_bytes ($result, $source) { return lookup($result, $source, reversal()) }

# Doubles each half. Bit 63 then carries into x^64, and bit 127 comes back as x^128 modulo P.
sub times_x ($value, $carries) {
    return explain(
        'Multiply by x.',
        lookup(
            $carries, $value,
            lane_constant('top_words', pack 'C*', (12 .. 15) x 2, 4 .. 7, 12 .. 15)
        ),
        spread_word_signs($carries, $carries),
        and_bytes($carries, $carries, _polynomial('carries', @P_BELOW_X128, 64)),
        shift_halves_left($value, $value, 1),
        xor_bytes($value, $value, $carries),
    );
}

sub _cross_products ($middle, $x, $y) {
    my $cross = vector('cross product')->as($x->bytes);
    return (
        multiply_halves($middle, $x, $y, 'low',  'high'),
        multiply_halves($cross,  $x, $y, 'high', 'low'),
        xor_bytes($middle, $middle, $cross),
    );
}

# $sum = $x * $y. $y may be in memory. In a square, the two cross products cancel.
sub schoolbook_multiply ($sum, $x, $y) {
    my $factor = $sum->{high};
    return (
        copy($factor, $y),
        multiply_halves($sum->{low}, $x, $factor, 'low', 'low'),
        $x->is($y)
        ? clear($sum->{middle})
        : scope(sub { _cross_products($sum->{middle}, $x, $factor) }),
        multiply_halves($sum->{high}, $factor, $x, 'high', 'high'),
    );
}

sub _accumulate ($sum, $x, $y) {
    my $product = vector('product');
    my $factor  = is_memory($y) && !machine()->{reads_memory} ? vector('factor') : $y;
    my $add     = sub ($third, @halves) {
        return (
            multiply_halves($product, $x, $factor, @halves),
            xor_bytes(($sum->{$third}) x 2, $product)
        );
    };
    return (
        is_memory($factor) ? () : copy($factor, $y),
        $add->(low    => qw(low low)),
        $add->(middle => qw(low high)),
        $add->(middle => qw(high low)),
        $add->(high   => qw(high high)),
    );
}

# $sum += $x * $y. $y may be in memory, which SSE needs aligned.
sub schoolbook_accumulate (@arguments) {
    return scope(sub { _accumulate(@arguments) });
}

sub _karatsuba_one ($sum, $x, $y) {
    my ($factor, $spare) = vectors('factor', 'product');
    my $add = sub ($third, $half) {
        return (multiply_halves($spare, $x, $factor, $half, $half),
            xor_bytes(($sum->{$third}) x 2, $spare));
    };
    return (
        broadcast($factor, $y),
        $add->(low  => 'low'),
        $add->(high => 'high'),

        # Eight bytes earlier, the factor's low half lies where its high half is now.
        broadcast($spare, $y->plus(-8)->unaligned),
        xor_bytes($factor, $factor, $spare),
        swap_halves($spare, $x),
        xor_bytes($x, $x, $spare),
        $add->(middle => 'high'),
    );
}

# As karatsuba_accumulate of Machine::Crypto, for one vector $x times the block at $y. Destroys $x,
# and reads the eight bytes before $y too.
sub karatsuba_accumulate_one (@arguments) {
    return scope(sub { _karatsuba_one(@arguments) });
}

# P is 1 modulo x^64, so adding P times the lowest 64 bits clears them, and they can be dropped.
# Those bits reappear at x^128, which a swap of halves arranges, and times x^127 + x^126 + x^121.
sub _divide_by_x64 ($lower, $upper, $product) {
    my $top_of_p = _polynomial('top_of_p', map { $_ - 64 } grep { $_ >= 64 } @P_BELOW_X128);
    return (
        multiply_halves($product, $lower, $top_of_p, 'low', 'low'),
        swap_halves($lower, $lower),
        xor3($upper, $lower, $product),
    );
}

# Leaves $sum * x^-128 modulo P in its `high` register.
sub montgomery_reduce ($sum) {
    return scope(
        sub {
            my $product = vector('product');
            return explain(
                'Reduce the sum: divide by x^64 twice, modulo the polynomial.',
                _divide_by_x64($sum->@{qw(low middle)},  $product),
                _divide_by_x64($sum->@{qw(middle high)}, $product)
            );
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
