package aes::Bitsliced;

# Käsper and Schwabe's bitsliced AES in both directions, on eight blocks in each lane: a method for
# modes::Batches.
#
# Take a lane for 128 processors of one bit each, and AES is a circuit of XORs and ANDs, with no table.
# Eight blocks have 128 bytes, so eight vectors hold them: vector i has bit i of every byte, and the
# eight bits of one of its bytes belong to the eight blocks. In the paper's order, byte 4r + c of a
# lane is row r of column c.
#
#     _transpose      from blocks to slices and back, by exchanging bits between pairs of vectors
#     SubBytes        the circuit of aes::Sbox, once for all 128 bytes
#     ShiftRows       one byte shuffle of each vector
#     _mix_columns    a row is a 32-bit word, so the byte below is one word rotation away. Doubling
#                     renames the vectors, and adds the top one to three others
#
# Where shuffling bytes costs no more than rotating words, the bytes stay in the standard's order
# instead, and ShiftRows is skipped; see aes::Lag.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent qw(aes::SoftwareRounds);

use aes::Field       qw(times_x);
use aes::Lag         qw(rotation_shuffle);
use aes::Permutation qw(shift_rows_by transposition in_turn);
use aes::Sbox        qw(substitute);
use aes::Wiring
    qw(with_wide_window update run_to_memory hold_in_registers constant each_byte add_sbox_constant);
use Machine                   qw(:all);
use Perlasm::Circuit          qw(gate gate_with shuffle);
use Perlasm::Circuit::Compile qw(kept in_memory);
use Perlasm::Layout           qw(layout_constant);
use Perlasm::Scope            qw(scope);

my @BITS = 0 .. 7;

# What the S-box needs beside the state, if it is to spill nothing.
my $TEMPORARIES = 20;

sub form_of_state ($self) { return 'slices: state i holds bit i - 1 of every byte' }
sub lags          ($self) { return machine()->{shuffles_cheaply} }
sub key_bytes     ($self) { return @BITS * target->width }

# Sliced keys are several times as large as the rest of a context, so each call makes its own. They
# lie on the stack, unless `new` was given other memory as `sliced_keys`.
sub inner_keys ($self) {
    return $self->{sliced_keys} //=
        stack_slot(layout_constant('MAX_INNER_ROUNDS') * $self->key_bytes);
}

sub _by_rows () { return constant('by_rows', transposition()->@*) }

# A comparison spreads each bit of a round key over a byte, for all eight blocks.
sub _slice_key ($self, $plain, $fall_behind, $sliced) {
    my $bytes = vector('round key');
    my $order = $self->lags ? $fall_behind : _by_rows();
    my $slice = sub ($bit) {
        my $mask = each_byte(1 << $bit);
        return run_to_memory($sliced->plus($bit * target->width),
            gate('equal_bytes', kept($bytes) & $mask, $mask));
    };
    return (
        broadcast($bytes, $plain),
        update([$bytes], sub ($wire) { shuffle(add_sbox_constant($wire), $order) }),
        map { $slice->($_) } @BITS
    );
}

sub start ($self) {
    my $slice_keys = sub () {
        $self->convert_keys(sub (@places) { $self->_slice_key(@places) });
    };
    return scope(
        sub {
            hold_in_registers([map { each_byte(1 << $_) } @BITS], 3, $slice_keys);
        }
    );
}

# Exchanges the bits of $high under the mask with those of $low that lie $distance higher.
sub _swap_bits ($low, $high, $distance) {
    my $mask       = each_byte(0xff / (2**$distance + 1));
    my $difference = (gate_with($distance, 'shift_right', $low) ^ $high) & $mask;
    $high = $high ^ $difference;
    return ($low ^ gate_with($distance, 'shift_left', $difference), $high);
}

# Bit i of a byte of vector j changes places with bit j of that byte of vector i.
sub _transpose (@vectors) {
    for my $distance (1, 2, 4) {
        @vectors[$_, $_ + $distance] = _swap_bits(@vectors[$_, $_ + $distance], $distance)
            for grep { !($_ & $distance) } @BITS;
    }
    return @vectors;
}

sub _substitute ($self, @bits) {
    my $name = $self->decrypts ? 'inverse_sbox' : 'sbox';
    return substitute($name . (machine()->{sbox_suffix} // q{}), @bits);
}

# ShiftRows or its inverse, from the paper's order to the standard's and then through @reordering.
sub _shift_rows_shuffle ($self, @reordering) {
    my $shift = shift_rows_by($self->decrypts ? -1 : 1);
    return constant('shift_rows', in_turn(transposition(), $shift, @reordering)->@*);
}

# Doubling moves each bit up, and adds the top one wherever the field's modulus says.
sub _takes_top_bit ($bit) { return times_x(0x80) >> $bit & 1 }

# With a' for the byte below a, and t = a + a', the result is 2t + a' + t''. The round key is added
# to a' while t is being computed. The order of the bits keeps few sums alive at a time.
sub _mix_columns ($bits, $key, $rotate) {
    my (@result, @sums);
    my $finish = sub ($bit) { $result[$bit] ^= $rotate->($sums[$bit], 2) };
    for my $bit (7, 0 .. 6) {
        my $below = $rotate->($bits->[$bit], 1);
        $sums[$bit]   = $bits->[$bit] ^ $below;
        $result[$bit] = $below ^ $key->[$bit];
        $result[$bit] ^= $sums[7] if _takes_top_bit($bit);
        next                      if $bit == 0 || $bit == 7;
        $result[$bit] ^= $sums[$bit - 1];
        $finish->($bit - 1);
    }
    $result[7] ^= $sums[6];
    $finish->($_) for 6, 7;
    return @result;
}

# A byte as a function from a bit's number to its wire. Gates are made when they are first needed,
# which keeps few wires alive at a time.
sub _lazy_byte ($make_bit) {
    my @wires;
    return sub ($bit) { $wires[$bit] //= $make_bit->($bit) };
}

sub _doubled ($byte) {
    return _lazy_byte(
        sub ($bit) {
            return $byte->(7) if $bit == 0;
            return _takes_top_bit($bit) ? $byte->($bit - 1) ^ $byte->(7) : $byte->($bit - 1);
        }
    );
}

# Here the key comes first. With t = a + a', m = a + 2t and s = 4m + t, the result is m + s + s''.
# That takes no more rotations than MixColumns does.
sub _inverse_mix_columns ($bits, $key, $rotate) {
    my $keyed   = _lazy_byte(sub ($bit) { $bits->[$bit] ^ $key->[$bit] });
    my $t       = _lazy_byte(sub ($bit) { $keyed->($bit) ^ $rotate->($keyed->($bit), 1) });
    my $twice_t = _doubled($t);
    my $m       = _lazy_byte(sub ($bit) { $t->($bit); $keyed->($bit) ^ $twice_t->($bit) });
    my $four_m  = _doubled(_doubled($m));
    my $result  = sub ($bit) {
        my $s = $four_m->($bit) ^ $t->($bit);
        return $m->($bit) ^ $s ^ $rotate->($s, 2);
    };
    return map { $result->($_) } @BITS;
}

sub early_rounds ($self, @arguments) {
    return with_wide_window(sub { $self->SUPER::early_rounds(@arguments) });
}

sub last_round ($self, @arguments) {
    return with_wide_window(sub { $self->SUPER::last_round(@arguments) });
}

sub enter ($self, @blocks) {
    return _transpose($self->lags ? @blocks : map { shuffle($_, _by_rows()) } @blocks);
}

sub inner_round ($self, $states, $round_key, $lag, $loop) {
    my @key        = map { in_memory($round_key->plus($_ * target->width)) } @BITS;
    my @shift_rows = $self->lags     ? () : $self->_shift_rows_shuffle(transposition());
    my $mix        = $self->decrypts ? \&_inverse_mix_columns : \&_mix_columns;
    my $rotate     = sub ($bits, $rows) {
        return shuffle($bits, in_memory(rotation_shuffle($lag, $rows))) if $self->lags;
        return gate_with($rows, 'rotate_words', $bits);
    };
    my $round = sub (@bits) {
        @bits = $self->_substitute(@bits);
        @bits = map { shuffle($_, @shift_rows) } @bits if @shift_rows;
        return $mix->(\@bits, \@key, $rotate);
    };
    return hold_in_registers(
        \@shift_rows,
        $TEMPORARIES,
        sub () {
            $loop->(
                explain(
                    'The circuits of the S-box and of mixing the columns, scheduled as one.',
                    update($states, $round)
                )
            );
        }
    );
}

sub leave ($self, $catch_up, @bits) {
    my $order = $self->lags ? $catch_up : $self->_shift_rows_shuffle;
    return _transpose(map { shuffle($_, $order) } $self->_substitute(@bits));
}

1;
