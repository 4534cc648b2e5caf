package ghash::CarrylessPowers;

# Fills struct carryless_key with powers of H, each times x, only as far as messages need them.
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

our @EXPORT_OK = qw(set_hash_key extend_hash_key power_of_h power_of_g group short_bytes);

my $GROUP_POWERS = layout_constant('CARRYLESS_GROUP_POWERS');

# Up to this length, data needs only the powers that a new key has.
sub short_bytes () { return 64 }

sub group ($key, $number) {
    return $key->plus(offset_of('carryless_key.groups') + $number * size_of('carryless_group'));
}

# Where a power lies. Both tables descend, so a vector loaded there goes on with lower powers.
sub power_of_h ($key, $exponent)   { return group($key, 0)->plus(-16 * ($exponent + 1)) }
sub power_of_g ($group, $exponent) { return $group->plus(16 * ($GROUP_POWERS - $exponent)) }

sub _set_header ($key, $groups, $max_input_bytes) {
    my $bytes_used = offset_of('carryless_key.groups') + $groups * size_of('carryless_group');
    return (
        store_word($key->plus(offset_of('hash_key.bytes_used')),      $bytes_used),
        store_word($key->plus(offset_of('hash_key.max_input_bytes')), $max_input_bytes),
    );
}

# Stores H^0 to H^4, from the block in the register $h, which it destroys. Works on single blocks.
sub set_hash_key ($key, $h) {
    my ($square, $result) = vectors('H^2', 'result');
    return (
        reverse_bytes($h, $h),
        times_x($h, $result),
        store(power_of_h($key, 1), $h),
        montgomery_multiply($square, $h, $h),
        store(power_of_h($key, 2), $square),
        montgomery_multiply($result, $square, $square),
        store(power_of_h($key, 4), $result),
        montgomery_multiply($result, $square, $h),
        store(power_of_h($key, 3), $result),
        load($result, field_one()),
        store(power_of_h($key, 0), $result),
        _set_header($key, 0, short_bytes()),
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

sub _fold_group ($group) {
    my ($x, $y, $spare) = vectors(qw(x y spare));
    my $pairs = $GROUP_POWERS / 2;
    my $fold  = sub ($index) {
        return (
            _gather($x, $group->plus(16 * $index),            target->lanes),
            _gather($y, $group->plus(16 * ($index + $pairs)), target->lanes),
            fold_halves($x, $x, $y, $spare),
            store($group->plus(offset_of('carryless_group.folded') + 16 * $index)->unaligned, $x),
        );
    };
    return map { $fold->($_) } grep { $_ % target->lanes == 0 } 0 .. $pairs - 1;
}

# A new key has the first powers of G among those of H. Each step then doubles their number.
sub _first_group ($key) {
    my ($group, $lanes, $copy) = (group($key, 0), target->lanes, vector('power')->as(16));
    my $known  = short_bytes() / target->width;
    my $double = sub ($count) {
        _multiply(
            power_of_g($group, 2 * $count),
            power_of_g($group, $count),
            $count, power_of_g($group, $count)
        );
    };
    return (
        (
            map {
                (load($copy, power_of_h($key, $_ * $lanes)), store(power_of_g($group, $_), $copy))
            } 1 .. $known
        ),
        (map { $double->($_) } grep { $_ >= $known } 1, 2, 4),

        # Joining four lanes takes powers up to H^7.
        $lanes == 4
        ? _multiply(power_of_h($key, 7), power_of_h($key, 3), 4, power_of_h($key, 4))
        : (),
        _fold_group($group),
    );
}

sub _second_group ($key) {
    my ($first, $group) = map { group($key, $_) } 0, 1;
    return (_multiply($group, $first, $GROUP_POWERS, power_of_g($first, $GROUP_POWERS)),
        _fold_group($group));
}

# ghash_extend_fn. One group serves one whole chunk and the last. Two are used over and over.
sub extend_hash_key ($key, $bytes) {
    my $two_chunks = 2 * $GROUP_POWERS * target->width;
    return (
        compare($key->plus(offset_of('hash_key.max_input_bytes'))->sized(4), short_bytes()),
        only_if('e', scope(sub { _first_group($key) }), _set_header($key, 1, $two_chunks)),
        compare($bytes, $two_chunks),
        only_if('a', scope(sub { _second_group($key) }), _set_header($key, 2, -1)),
    );
}

1;
