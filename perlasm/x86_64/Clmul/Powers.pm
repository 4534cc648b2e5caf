package Clmul::Powers;

# Fills struct clmul_key with powers of H, each times x, only as far as messages need them.
# G is H to the power of a vector's lanes: the factor between one vector and the next.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter              qw(import);
use AesNi::Shape          qw(chunk_bytes chunk_vectors field reverse_bytes short_bytes);
use Clmul::Field          qw(field_one fold_halves montgomery_multiply times_x);
use Perlasm::Layout       qw(offset_of size_of);
use Perlasm::Scope        qw(scope);
use Perlasm::X86::Operand qw(aligned_at);
use Perlasm::X86::Scalar  qw(:all);
use Perlasm::X86::Target  qw(target);
use Perlasm::X86::Vector  qw(:all);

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

sub _header ($key, $name) { return field($key, "key_header.$name")->sized(8) }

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
        mov(_header($key, 'extent'), offset_of('clmul_key.tail_powers')),
        mov(_header($key, 'reach'),  short_bytes()),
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

# Vector j holds the powers from H^(j * lanes) up, so that its last lane is G^j. Each is a lower
# vector times the greatest G^(2^i) at hand, which keeps the chain of multiplications short.
sub _fill_tail_powers ($key) {
    my $lanes = target->lanes;
    my ($factor, $result) = vectors('factor', 'result');
    my $vector = sub ($j) { tail_power($key, ($j + 1) * $lanes - 1) };
    my $make   = sub ($j, $step) {
        return (montgomery_multiply($result, $factor, $vector->($j - $step)),
            store($vector->($j), $result));
    };
    my @code = (
        clear($result),
        store($vector->(-1), $result),
        _gather($result, sub ($lane) { short_power($key, $lanes - 1 - $lane) }),
        store($vector->(0), $result),
        broadcast($factor, short_power($key, $lanes)),
        $make->(1, 1),
        $make->(2, 1),
    );
    for my $step (2, 4) {
        push @code, broadcast($factor, tail_power($key, $step * $lanes)),
            map { $make->($_, $step) } $step + 1 .. 2 * $step;
    }
    return (
        @code,
        mov(_header($key, 'extent'), offset_of('clmul_key.groups')),
        mov(_header($key, 'reach'),  chunk_bytes())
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
sub _later_group ($key, $group) {
    my ($factor, $result) = vectors('G^8', 'result');
    my $previous = $group->plus(-size_of('clmul_group'));
    return (
        broadcast($factor, tail_power($key, chunk_vectors() * target->lanes)),
        map {
            (
                montgomery_multiply($result, $factor, group_power($previous, $_)),
                store(group_power($group, $_), $result)
            )
        } _vector_starts(chunk_vectors())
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
    my $end   = gpr('end of the key');
    my $group = aligned_at($key, $end);
    return (
        mov($end, _header($key, 'extent')),
        compare($end, offset_of('clmul_key.groups')),
        either(
            'e',
            [scope(sub { _first_group($key, $group) })],
            [scope(sub { _later_group($key, $group) })]
        ),
        scope(sub { _fold_group($group) }),
        add($end, size_of('clmul_group')),
        mov(_header($key, 'extent'), $end),
        add(_header($key, 'reach'), chunk_bytes()),
        compare($end, size_of('clmul_key')),
        only_if('e', mov(_header($key, 'reach'), -1)),
    );
}

# ghash_extend_fn
sub extend_hash_key ($key, $bytes) {
    my @falls_short = compare(_header($key, 'reach'), $bytes);
    return (
        compare(_header($key, 'reach'), short_bytes()),
        only_if('e', scope(sub { _fill_tail_powers($key) })),
        @falls_short, only_if('b', repeat_while('b', _add_group($key), @falls_short)),
    );
}

1;
