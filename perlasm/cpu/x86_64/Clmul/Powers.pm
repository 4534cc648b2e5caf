package Clmul::Powers;

# Fills struct clmul_key with powers of H, each times x, only as far as messages need them.
# G is H to the power of a vector's lanes: the factor between one vector and the next.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use AesNi::Shape     qw(chunk_bytes chunk_vectors field reverse_bytes short_bytes);
use Clmul::Field     qw(field_one fold_halves montgomery_multiply times_x);
use Perlasm::Layout  qw(offset_of size_of);
use Perlasm::Scope   qw(scope);
use Machine::Operand qw(aligned_at);
use Machine::Scalar  qw(:all);
use Machine::Target  qw(target);
use Machine::Vector  qw(:all);

our @EXPORT_OK = qw(set_hash_key extend_hash_key short_power tail_power group_power group_folded);

# Where H^$exponent lies. Both tables descend, so a vector loaded there goes on with lower powers.
sub short_power ($key, $exponent) {
    return field($key, 'clmul_key.short_powers')->plus(short_bytes() - 16 * $exponent);
}

sub tail_power ($key, $exponent) {
    return field($key, 'clmul_key.tail_powers')
        ->plus(chunk_bytes() + target->width - 16 * ($exponent + 1));
}

sub group_power ($group, $index) {
    return $group->plus(offset_of('clmul_group.powers') + 16 * $index);
}

sub group_folded ($group, $index) {
    return $group->plus(offset_of('clmul_group.folded') + 16 * $index);
}

sub _header ($key, $name) { return field($key, "hash_key.$name")->sized(4) }

# ghash_set_key_fn
sub set_hash_key ($key, $h) {
    my ($power, $square, $result) = vectors('H', 'H^2', 'result');
    return (
        load($power, aligned_at($h)),
        reverse_bytes($power, $power),
        times_x($power, $result),
        store(short_power($key, 1), $power),
        montgomery_multiply($square, $power, $power),
        store(short_power($key, 2), $square),
        montgomery_multiply($result, $square, $power),
        store(short_power($key, 3), $result),
        montgomery_multiply($result, $square, $square),
        store(short_power($key, 4), $result),
        load($result, field_one()),
        store(short_power($key, 0), $result),
        clear($result),
        (map { store(short_power($key, -$_), $result) } 1 .. 3),
        mov(_header($key, 'bytes_used'),      offset_of('clmul_key.tail_powers')),
        mov(_header($key, 'max_input_bytes'), short_bytes()),
    );
}

sub _vector_starts ($blocks) {
    return grep { $_ % target->lanes == 0 } 0 .. $blocks - 1;
}

# Lane by lane, because one wide load of blocks that were just stored singly would stall.
sub _gather ($vector, $block_for_lane) {
    return (load($vector->as(16), $block_for_lane->(0)),
        map { insert_lane($vector, $vector, $block_for_lane->($_), $_) } 1 .. target->lanes - 1);
}

# Multiplies $count vectors by the power at $factor, and stores each $distance bytes further on.
sub _multiply_vectors ($from, $count, $factor, $distance) {
    my $generate = sub () {
        my ($in_every_lane, $result) = vectors('factor', 'result');
        my $multiply = sub ($vector) {
            return (montgomery_multiply($result, $in_every_lane, $vector),
                store($vector->plus($distance), $result));
        };
        my $last_offset = ($count - 1) * target->width;
        return (broadcast($in_every_lane, $factor), $multiply->($from)) if $count == 1;

        my $cursor = gpr('cursor');
        return (
            broadcast($in_every_lane, $factor),
            mov($cursor->as(4), $last_offset),
            repeat_while('ae', $multiply->($from->plus($cursor)), subtract($cursor, target->width)),
        );
    };
    return scope($generate);
}

# Vector j holds the powers from H^(j * lanes) up, so that its last lane is G^j. Each is a lower
# vector times the greatest G^(2^i) at hand, which keeps the chain of multiplications short.
sub _fill_tail_powers ($key) {
    my ($lanes, $powers) = (target->lanes, vector('powers'));
    my $vector = sub ($j) { tail_power($key, ($j + 1) * $lanes - 1) };
    my $double = sub ($j) {
        _multiply_vectors($vector->($j), $j, tail_power($key, $j * $lanes), -$j * target->width);
    };
    return (
        clear($powers),
        store($vector->(-1), $powers),
        _gather($powers, sub ($lane) { short_power($key, $lanes - 1 - $lane) }),
        store($vector->(0), $powers),
        _multiply_vectors($vector->(0), 1, short_power($key, $lanes), -target->width),
        _multiply_vectors($vector->(1), 1, short_power($key, $lanes), -target->width),
        (map { $double->($_) } 2, 4),
        mov(_header($key, 'bytes_used'),      offset_of('clmul_key.groups')),
        mov(_header($key, 'max_input_bytes'), chunk_bytes())
    );
}

sub _first_group ($key, $group) {
    my $powers = vector('powers');
    my $copy   = sub ($start) {
        my $power_of_g =
            sub ($lane) { tail_power($key, (chunk_vectors() - $start - $lane) * target->lanes) };
        return (_gather($powers, $power_of_g), store(group_power($group, $start), $powers));
    };
    return map { $copy->($_) } _vector_starts(chunk_vectors());
}

# Each later group is the one before it, times G^8.
sub _later_group ($group, $g_to_the_8) {
    my $step = size_of('clmul_group');
    return _multiply_vectors(
        group_power($group->plus(-$step), 0),
        chunk_vectors() / target->lanes,
        $g_to_the_8, $step
    );
}

sub _fold_group ($group) {
    my ($x, $y, $spare) = vectors(qw(x y spare));
    my $pairs = chunk_vectors() / 2;
    return map {
        (
            load($x, group_power($group, $_)),
            load($y, group_power($group, $_ + $pairs)),
            fold_halves($x, $x, $y, $spare),
            store(group_folded($group, $_), $x)
        )
    } _vector_starts($pairs);
}

# Each group lets a message have one more chunk. With all of them, they are used over and over.
sub _add_group ($key) {
    my ($end, $address) = (gpr('end of the key'), gpr('group'));
    my $group = aligned_at($address);
    return (
        mov($end->as(4), _header($key, 'bytes_used')),
        lea($address, aligned_at($key, $end)),
        compare($end, offset_of('clmul_key.groups')),
        either(
            'e',
            [scope(sub { _first_group($key, $group) })],
            [_later_group($group, tail_power($key, chunk_vectors() * target->lanes))]
        ),
        scope(sub { _fold_group($group) }),
        add($end, size_of('clmul_group')),
        mov(_header($key, 'bytes_used'), $end->as(4)),
        add(_header($key, 'max_input_bytes'), chunk_bytes()),
        compare($end, size_of('clmul_key')),
        only_if('e', mov(_header($key, 'max_input_bytes'), -1)),
    );
}

# ghash_extend_fn
sub extend_hash_key ($key, $bytes) {
    my @falls_short = compare(_header($key, 'max_input_bytes'), $bytes->as(4));
    return (
        compare(_header($key, 'max_input_bytes'), short_bytes()),
        only_if('e', scope(sub { _fill_tail_powers($key) })),
        @falls_short,
        only_if('b', repeat_while('b', _add_group($key), @falls_short)),
    );
}

1;
