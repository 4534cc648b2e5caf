package Pmull::Powers;

# Fills struct pmull_key with powers of H, each times x, only as far as messages need them.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Crypto::Shape    qw(chunk_blocks chunk_bytes field short_blocks short_bytes);
use Machine::Operand qw(at);
use Machine::Scalar  qw(:all);
use Machine::Vector  qw(:all);
use Perlasm::Layout  qw(offset_of size_of);
use Perlasm::Scope   qw(scope);
use Pmull::Field     qw(field_one montgomery_multiply reverse_bytes times_x);

our @EXPORT_OK = qw(set_hash_key extend_hash_key power);

# Where H^$exponent lies.
sub power ($key, $exponent) {
    return field($key, 'pmull_key.powers')->plus(size_of('pmull_power') * ($exponent - 1));
}

sub _store_power ($memory, $value) {
    return scope(
        sub {
            my $swapped = vector('low half first');
            return (swap_halves($swapped, $value), store_pair($memory, $value, $swapped));
        }
    );
}

# With H^1 to H^$known in the key, and the last of them in $top, adds as many again.
sub _double_powers ($key, $top, $known) {
    my $result = vector('power');
    return (
        (
            map {
                (
                    montgomery_multiply($result, $top, power($key, $_)),
                    _store_power(power($key, $known + $_), $result)
                )
            } 1 .. $known
        ),
        copy($top, $result),
    );
}

# ghash_set_key_fn
sub set_hash_key ($key, $h) {
    my ($top,    $spare) = vectors('top power', 'spare');
    my ($extent, $reach) = map { gpr($_) } qw(extent reach);
    return (
        reverse_bytes($top, at($h)),
        times_x($top, $spare),
        _store_power(power($key, 1), $top),
        (
            map {
                scope(sub { _double_powers($key, $top, $_) })
            } 1,
            2
        ),
        mov($extent, power($key, short_blocks() + 1)->offset),
        mov($reach,  short_bytes()),
        _store_header($key, $extent, $reach),
    );
}

sub _store_header ($key, $extent, $reach) {
    return (
        mov(field($key, 'hash_key.bytes_used'),      $extent->as(4)),
        mov(field($key, 'hash_key.max_input_bytes'), $reach->as(4))
    );
}

# The powers of a group are its lowest, in $base, times H^0 to H^7. Leaves the next group's.
sub _fill_group ($key, $group, $base) {
    my ($even, $odd, $highs, $lows) = vectors(qw(even odd highs lows));
    my $pairs     = chunk_blocks() / 2;
    my $fill_pair = sub ($index) {
        my $pair = at($group, size_of('pmull_pair') * ($pairs - 1 - $index));
        return (
            $index
            ? montgomery_multiply($even, $base, power($key, 2 * $index))
            : copy($even, $base),
            montgomery_multiply($odd, $base, power($key, 2 * $index + 1)),
            neon('zip1.2d', $highs, $odd, $even),
            neon('zip2.2d', $lows,  $odd, $even),
            store_pair($pair, $highs, $lows),
            eor($highs, $highs, $lows),
            store($pair->plus(offset_of('pmull_pair.folded')), $highs),
        );
    };
    return (
        (map { $fill_pair->($_) } 0 .. $pairs - 1),
        montgomery_multiply($base, $base, power($key, chunk_blocks())),
        _store_power(field($group, 'pmull_group.next'), $base),
    );
}

# Each group lets a message have one more chunk. With all of them, they are used over and over.
sub _add_group ($key, $extent, $reach, $base) {
    my $group = gpr('group');
    return (
        lea($group, at($key, $extent)),
        load($base, at($group, -size_of('pmull_power'))),
        compare($extent, offset_of('pmull_key.groups')),
        only_if('e', load($base, field_one())),
        _fill_group($key, $group, $base),
        add($extent, size_of('pmull_group')),
        add($reach,  chunk_bytes()),
        compare($extent, size_of('pmull_key')),
        only_if('e', mov($reach, -1)),
    );
}

# ghash_extend_fn
sub extend_hash_key ($key, $bytes) {
    my ($extent, $reach) = map { gpr($_) } qw(extent reach);
    my $top         = vector('top power');
    my @falls_short = compare($reach, $bytes);
    return (
        mov($extent->as(4), field($key, 'hash_key.bytes_used')),
        mov($reach->as(4),  field($key, 'hash_key.max_input_bytes')),
        compare($reach, short_bytes()),
        only_if(
            'e',
            load($top, power($key, short_blocks())),
            scope(sub { _double_powers($key, $top, short_blocks()) }),
            mov($extent, offset_of('pmull_key.groups')),
            mov($reach,  chunk_bytes()),
        ),
        @falls_short,
        only_if('b', repeat_while('b', _add_group($key, $extent, $reach, $top), @falls_short)),
        _store_header($key, $extent, $reach),
    );
}

1;
