package ghash::CarrylessPowers;

# The powers of H, each times x. Those in struct carryless_key last as long as the key. What only a
# long message needs is worked out on the stack, which keeps a server's many contexts small.
# G is H to the power of a vector's lanes: the factor between one vector and the next.
# Each sub takes the key as the memory where it starts.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter              qw(import);
use ghash::CarrylessField qw(field_one montgomery_multiply reverse_bytes times_x);
use List::Util            qw(min);
use Machine               qw(:all);
use Machine::Crypto       qw(fold_halves);
use Perlasm::Layout       qw(layout_constant offset_of size_of);
use Perlasm::Scope        qw(scope);

our @EXPORT_OK = qw(
    set_hash_key extend_hash_key power_of_h power_of_g short_bytes copy_powers raise_powers fold_powers
);

my $POWERS = layout_constant('CARRYLESS_VECTOR_POWERS');

# Up to this length, data needs only the powers that a new key has.
sub short_bytes () { return 64 }

# Where a power lies. Both tables descend, so a vector loaded there goes on with lower powers.
sub power_of_h ($key, $exponent) {
    return $key->plus(offset_of('carryless_key.vector_powers') - 16 * ($exponent + 1));
}

sub power_of_g ($key, $exponent) {
    return $key->plus(offset_of('carryless_key.vector_powers') + 16 * ($POWERS - $exponent));
}

sub _set_header ($key, $bytes_used, $max_input_bytes) {
    return explain(
        'Record how much of the key is filled, and for which lengths that is enough.',
        store_word($key->plus(offset_of('hash_key.bytes_used')),      $bytes_used),
        store_word($key->plus(offset_of('hash_key.max_input_bytes')), $max_input_bytes),
    );
}

# Stores H^0 to H^4, from the block in the register $h, which it destroys. Works on single blocks.
sub set_hash_key ($key, $h) {
    my ($square, $result) = vectors('H^2', 'result');
    return (
        explain('H^1', reverse_bytes($h, $h)),
        times_x($h, $result),
        store(power_of_h($key, 1), $h),
        explain('H^2', montgomery_multiply($square, $h, $h)),
        store(power_of_h($key, 2), $square),
        explain('H^4', montgomery_multiply($result, $square, $square)),
        store(power_of_h($key, 4), $result),
        explain('H^3', montgomery_multiply($result, $square, $h)),
        store(power_of_h($key, 3), $result),
        explain('H^0', load($result, field_one())),
        store(power_of_h($key, 0), $result),
        _set_header($key, offset_of('carryless_key.vector_powers'), short_bytes()),
    );
}

# Lane by lane, because one wide load of blocks that were just stored singly would stall.
sub _gather ($vector, $memory, $count) {
    return load_lanes($vector, map { $memory->plus(16 * $_) } 0 .. $count - 1);
}

# Multiplies $count consecutive powers by the one at $factor.
sub _multiply_powers ($to, $from, $count, $factor) {
    my ($in_every_lane, $powers, $result) = vectors('factor', 'powers', 'result');
    my $at_once  = min $count, target->lanes;
    my $multiply = sub ($offset) {
        return (
            _gather($powers, $from->plus($offset), $at_once),
            montgomery_multiply($result, $in_every_lane, $powers),
            store($to->plus($offset)->unaligned, $result->as(16 * $at_once)),
        );
    };
    return (broadcast($in_every_lane, $factor),
        map { $multiply->(16 * $at_once * $_) } reverse 0 .. $count / $at_once - 1);
}

sub _multiply (@arguments) {
    return scope(sub { _multiply_powers(@arguments) });
}

# ghash_extend_fn. A new key has the first powers of G among those of H. Each step then doubles
# their number.
sub extend_hash_key ($key) {
    my ($lanes, $copy) = (target->lanes, vector('power')->as(16));
    my $known = short_bytes() / target->width;
    my $take  = sub ($exponent) {
        (
            load($copy, power_of_h($key, $exponent * $lanes)),
            store(power_of_g($key, $exponent), $copy)
        )
    };
    my $double = sub ($count) {
        my $highest = power_of_g($key, $count);
        explain("Multiply the powers so far by G^$count.",
            _multiply(power_of_g($key, 2 * $count), $highest, $count, $highest));
    };
    return (
        explain(
            "Copy the powers of G = H^$lanes that a new key has.",
            map { $take->($_) } 1 .. $known
        ),
        (map { $double->($_) } grep { $_ >= $known } 1, 2, 4),
        $lanes == 4
        ? explain('Joining four lanes takes powers up to H^7.',
            _multiply(power_of_h($key, 7), power_of_h($key, 3), 4, power_of_h($key, 4)))
        : (),
        _set_header($key, size_of('carryless_key'), -1),
    );
}

# The rest works on rows of eight powers.

sub _offsets ($count) {
    return map { 16 * $_ } grep { $_ % target->lanes == 0 } 0 .. $count - 1;
}

# G^8 down to G^1.
sub copy_powers ($row, $key) {
    my $from = power_of_g($key, $POWERS)->unaligned;
    my $copy = sub ($powers) {
        map { (load($powers, $from->plus($_)), store($row->plus($_), $powers)) } _offsets($POWERS);
    };
    return scope(sub { $copy->(vector('powers')) });
}

# G^16 down to G^9.
sub raise_powers ($row, $key) {
    my $highest = power_of_g($key, $POWERS);
    return _multiply($row, $highest, $POWERS, $highest);
}

sub _fold ($folded, $row) {
    my ($x, $y, $spare) = vectors(qw(x y spare));
    my $pairs = $POWERS / 2;
    my $fold  = sub ($offset) {
        return (
            load($x, $row->plus($offset)->unaligned),
            load($y, $row->plus($offset + 16 * $pairs)->unaligned),
            fold_halves($x, $x, $y, $spare),
            store($folded->plus($offset), $x),
        );
    };
    return map { $fold->($_) } _offsets($pairs);
}

# Karatsuba's third factors: block i gets the XORed halves of a row's powers i and i + 4.
sub fold_powers (@arguments) {
    return explain("XOR each power's halves, for Karatsuba's method.",
        scope(sub { _fold(@arguments) }));
}

1;
