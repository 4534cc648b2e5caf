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
use Machine               qw(:all);
use Machine::Crypto       qw(fold_halves);
use Perlasm::Layout       qw(field layout_constant offset_of size_of);
use Perlasm::Scope        qw(scope);
use Perlasm::Target       qw(with_target);

our @EXPORT_OK = qw(
    hash_key_type gcm_key_type hash_key_in set_hash_key extend_hash_key power_of_h power_of_g short_bytes
    copy_powers raise_powers fold_powers
);

my $POWERS = layout_constant('CARRYLESS_VECTOR_POWERS');

# The structs that a kernel for this target has for its keys.
sub _width_prefix ($target) { return $target->all_lanes == 4 ? 'wide_' : q{} }
sub hash_key_type ($target) { return _width_prefix($target) . 'carryless_key' }
sub gcm_key_type  ($target) { return _width_prefix($target) . 'hardware_gcm_key' }

# Takes the register that points at both of GCM's keys.
sub hash_key_in ($keys) { return field($keys, gcm_key_type(target) . '.hash') }

sub _vector_powers_at () { return offset_of(hash_key_type(target) . '.vector_powers') }

# Up to this length, data needs only the powers that a new key has.
sub short_bytes () { return 64 }

# Where a power lies. Both tables descend, so a vector loaded there goes on with lower powers.
sub power_of_h ($key, $exponent) {
    return $key->plus(_vector_powers_at() - 16 * ($exponent + 1));
}

sub power_of_g ($key, $exponent) {
    return $key->plus(_vector_powers_at() + 16 * ($POWERS - $exponent));
}

sub _set_header ($key, $bytes_used, $max_input_bytes) {
    return explain(
        'Record how much of the key is filled, and for which lengths that is enough.',
        store_word($key->plus(offset_of('hash_key.bytes_used')),      $bytes_used),
        store_word($key->plus(offset_of('hash_key.max_input_bytes')), $max_input_bytes),
    );
}

# Stores the first four powers of the register $x, which is a single block. $place says where.
sub _four_powers ($x, $place) {
    my ($square, $result) = vectors('square', 'result');
    return (
        store($place->(1), $x),
        montgomery_multiply($square, $x, $x),
        store($place->(2), $square),
        montgomery_multiply($result, $square, $square),
        store($place->(4), $result),
        montgomery_multiply($result, $square, $x),
        store($place->(3), $result),
    );
}

# Stores H^0 to H^4, from the block in the register $h, which it destroys. Works on single blocks.
sub set_hash_key ($key, $h) {
    return explain(
        'Store H^1 to H^4, each times x, and then H^0.',
        reverse_bytes($h, $h),
        scope(sub { times_x($h, vector('carries')) }),
        scope(
            sub {
                _four_powers($h, sub ($exponent) { power_of_h($key, $exponent) });
            }
        ),
        load($h, field_one()),
        store(power_of_h($key, 0), $h),
        _set_header($key, _vector_powers_at(), short_bytes()),
    );
}

# Where each vector of so many powers starts.
sub _offsets ($count) {
    return map { 16 * $_ } grep { $_ % target->lanes == 0 } 0 .. $count - 1;
}

# Multiplies $count consecutive powers by the one at $factor. If they are `just_stored`, they are
# loaded lane by lane, because one wide load would have to wait for the narrow stores.
sub _multiply_powers ($to, $from, $count, $factor, %option) {
    my ($in_every_lane, $powers, $result) = vectors('factor', 'powers', 'result');
    my $multiply = sub ($offset) {
        my @lanes = map { $from->plus($offset + 16 * $_) } 0 .. target->lanes - 1;
        return (
            $option{just_stored}
            ? load_lanes($powers, @lanes)
            : load($powers, $lanes[0]->unaligned),
            montgomery_multiply($result, $in_every_lane, $powers),
            store($to->plus($offset)->unaligned, $result),
        );
    };
    return (broadcast($in_every_lane, $factor), map { $multiply->($_) } reverse _offsets($count));
}

sub _multiply (@arguments) {
    return scope(sub { _multiply_powers(@arguments) });
}

# G^1 to G^4. In one lane, a new key has them already as powers of H.
sub _lowest_powers_of_g ($key, $lanes) {
    my $power = vector('G');
    return map { (load($power, power_of_h($key, $_)), store(power_of_g($key, $_), $power)) } 1 .. 4
        if $lanes == 1;
    return (load($power, power_of_h($key, $lanes)),
        _four_powers($power, sub ($exponent) { power_of_g($key, $exponent) }));
}

# ghash_extend_fn
sub extend_hash_key ($key) {
    my ($lanes, $g_to_the_4) = (target->lanes, power_of_g($key, 4));
    my $lowest = sub () {
        scope(sub { _lowest_powers_of_g($key, $lanes) });
    };
    return (
        explain('Store G^1 to G^4.', with_target(target->one_lane, $lowest)),
        explain(
            'Times G^4, they are G^5 to G^8.',
            _multiply(power_of_g($key, 8), $g_to_the_4, 4, $g_to_the_4, just_stored => 1)
        ),
        $lanes == 4
        ? explain(
            'Two vectors of four lanes take powers up to H^8.',
            _multiply(
                power_of_h($key, 8),
                power_of_h($key, 4),
                4,
                power_of_h($key, 4),
                just_stored => 1
            )
            )
        : (),
        _set_header($key, size_of(hash_key_type(target)), -1),
    );
}

# The rest works on rows of eight powers.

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
