package aes::Bitsliced;

# Käsper and Schwabe's AES rounds, on eight blocks in each lane. This is a method for aes::Ctr.
#
# Vector i holds bit i of every byte. Within a lane, byte 4r + c belongs to row r and column c, and
# its bits to the eight blocks. So ShiftRows shuffles bytes, and MixColumns rotates 32-bit words.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Field       qw(times_x);
use Aes::Machine     qw(:all);
use aes::Permutation qw(shift_rows_by transposition in_turn);
use aes::Sbox        qw(substitute);
use aes::Wiring
    qw(update run_to_memory hold_in_registers constant each_byte add_sbox_constant key_field count_down);
use Perlasm::Circuit          qw(gate gate_with shuffle);
use Perlasm::Circuit::Compile qw(kept in_memory);
use Perlasm::Layout           qw(layout_constant offset_of size_of);

my @BITS = 0 .. 7;

# What the S-box needs beside the state, if it is to spill nothing.
my $TEMPORARIES = 20;

sub new ($class) { return bless {}, $class }

sub vectors    ($self) { return layout_constant('BITSLICED_VECTORS') }
sub byte_order ($self) { return transposition() }

sub first_round_key ($self, $key) { return aligned_at($key, size_of('software_aes_key')) }
sub round_key_bytes ($self)       { return @BITS * target->width }

# Exchanges the bits of $high under the mask with those of $low that lie $distance higher.
sub _swap_bits ($low, $high, $distance) {
    my $mask       = each_byte(0xff / (2**$distance + 1));
    my $difference = (gate_with($distance, 'shift_right', $low) ^ $high) & $mask;
    $high = $high ^ $difference;
    return ($low ^ gate_with($distance, 'shift_left', $difference), $high);
}

# Bit i of a byte of vector j changes places with bit j of that byte of vector i.
sub transpose (@vectors) {
    for my $distance (1, 2, 4) {
        @vectors[$_, $_ + $distance] = _swap_bits(@vectors[$_, $_ + $distance], $distance)
            for grep { !($_ & $distance) } @BITS;
    }
    return @vectors;
}

# The result's bytes are in the order that @reordering makes of the standard's.
sub _shift_rows_shuffle (@reordering) {
    return constant('shift_rows', in_turn(transposition(), shift_rows_by(1), @reordering)->@*);
}

sub shift_rows (@bits) {
    return map { shuffle($_, _shift_rows_shuffle(transposition())) } @bits;
}

# With a' for the byte below a, and t = a + a', the result is 2t + a' + t''. The round key is added
# to a' on the way, while t is not yet there.
sub mix_columns_and_add_key ($bits, $key) {
    my (@result, @sums);
    my $finish = sub ($bit) { $result[$bit] ^= gate_with(2, 'rotate_words', $sums[$bit]) };
    for my $bit (7, 0 .. 6) {
        my $below = gate_with(1, 'rotate_words', $bits->[$bit]);
        $sums[$bit]   = $bits->[$bit] ^ $below;
        $result[$bit] = $below ^ $key->[$bit];

        # Doubling moves each bit up, and the top one to wherever the field's modulus says.
        $result[$bit] ^= $sums[7] if times_x(0x80) >> $bit & 1;
        next                      if $bit == 0 || $bit == 7;
        $result[$bit] ^= $sums[$bit - 1];
        $finish->($bit - 1);
    }
    $result[7] ^= $sums[6];
    $finish->($_) for 6, 7;
    return @result;
}

sub round ($bits, $key) {
    return mix_columns_and_add_key([shift_rows(substitute('sbox', $bits->@*))], $key);
}

sub enter ($self, @blocks) { return transpose(@blocks) }

# Runs $count rounds from the key that $round points at.
sub inner_rounds ($self, $states, $round, $count) {
    my @key  = map { in_memory(aligned_at($round, $_ * target->width)) } @BITS;
    my $loop = sub () {
        count_down(
            $count,
            update($states, sub (@bits) { round(\@bits, \@key) }),
            add($round, $self->round_key_bytes)
        );
    };
    return hold_in_registers([_shift_rows_shuffle(transposition())], $TEMPORARIES, $loop);
}

# All of the last round but its key.
sub leave ($self, $states, $) {
    my $finish = sub (@bits) {
        transpose(map { shuffle($_, _shift_rows_shuffle()) } substitute('sbox', @bits));
    };
    return update($states, $finish);
}

# Appends the inner rounds' keys, with each bit spread over a byte by a comparison.
sub slice_round_keys ($self, $key) {
    my ($plain, $round, $count) = map { gpr($_) } 'plain key', 'round', 'rounds left';
    my $bytes = vector('round key');
    my $by_row =
        sub ($wire) { shuffle(add_sbox_constant($wire), constant('by_row', transposition()->@*)) };
    my $spread = sub ($mask) { gate('equal_bytes', kept($bytes) & $mask, $mask) };
    return (
        lea($plain, key_field($key, 'schedule')),
        lea($round, $self->first_round_key($key)),
        mov($count, key_field($key, 'inner_rounds')),
        count_down(
            $count,
            add($plain, 16),
            broadcast($bytes, aligned_at($plain)),
            update([$bytes], $by_row),
            (
                map {
                    run_to_memory(aligned_at($round, $_ * target->width),
                        $spread->(each_byte(1 << $_)))
                } @BITS
            ),
            add($round, $self->round_key_bytes),
        ),
        subtract($round, $key),
        mov(at($key, offset_of('aes_key.bytes_used')), $round->as(4)),
    );
}

1;
