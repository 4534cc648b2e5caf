package aes::Vperm;

# Hamburg's AES by vector permutes (vperm), in both directions and on any number of vectors: a method
# for modes::Batches.
#
# A byte shuffle is a lookup in a table of 16 bytes that lies in a register, so no address depends on
# its index. Any function of one nibble is thus constant-time, and the task is to write AES with
# nothing else but XOR. The S-box is an inversion in GF(256) followed by an affine map, and
# aes::NestedInversion does the inversion in that way.
#
#     enter             two lookups change each byte to the basis in which it can be inverted
#     inverse_of        five lookups give two nibbles, p and q
#     from_inverse      all else in a round is linear. So one lookup of p and one of q do the affine
#                       map, a factor of MixColumns, and the change of basis for the next round
#     _mix_columns      two such pairs, and three shuffles that rotate the columns. Its inverse
#                       takes four pairs
#
# ShiftRows is skipped; see aes::Lag. The affine map's constant passes through ShiftRows and
# MixColumns unchanged, so the round keys carry it. Every table is computed from aes::Field.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent qw(aes::SoftwareRounds);

use aes::Field qw(sbox_affine undo_sbox_affine);
use aes::Lag   qw(rotation_shuffle);
use aes::NestedInversion
    qw(in_tower nibbles linear_map invert inversion_constants output_tables map_inverse);
use aes::Wiring               qw(update hold_in_registers);
use Machine                   qw(:all);
use Perlasm::Circuit          qw(shuffle);
use Perlasm::Circuit::Compile qw(kept);

# The length of one vector's round, and the registers that it needs beside its state.
my ($GATES_PER_ROUND, $TEMPORARIES) = (26, 4);

# The S-box is an inversion and then an affine map, and its inverse goes the other way. `factors`
# are those of MixColumns or its inverse that need tables, and `rotations` count rows.
my %STEPS = (
    encrypt => {
        before_inversion => sub ($byte) { $byte },
        after_inversion  => \&sbox_affine,
        factors          => [1, 2],
        rotations        => [1, 3],
        mix              => \&_mix_columns,
    },
    decrypt => {
        before_inversion => \&undo_sbox_affine,
        after_inversion  => sub ($byte) { $byte },
        factors          => [9, 13, 11, 14],
        rotations        => [1, 2],
        mix              => \&_inverse_mix_columns,
    },
);

sub _steps ($self) { return $STEPS{$self->{direction}} }

sub form_of_state ($self) { return 'bytes in the basis for inverting' }
sub lags          ($self) { return 1 }
sub inner_keys    ($self) { return $self->key_field('vperm_keys') }
sub key_bytes     ($self) { return 16 }

# The function that takes a byte to $factor times that byte, in the form of the state.
sub _to_state ($self, $factor = 1) {
    my $before = $self->_steps->{before_inversion};
    return sub ($byte) { in_tower($before->(aes::Field::multiply($factor, $byte))) };
}

# The function that takes an inverse to $factor times the S-box's output, in the form of the state.
sub from_inverse ($self, $factor) {
    my ($after, $to_state) = ($self->_steps->{after_inversion}, $self->_to_state($factor));
    return sub ($inverse) { $to_state->($after->($inverse)) };
}

# With a' for the byte below a, and t = 2a + a', the result is t + t' + a''' (section 4.2).
sub _mix_columns ($times, $key, $by_one, $by_three) {
    my ($once, $twice) = map { $times->($_) } 1, 2;
    my $sum     = shuffle($once, $by_one) ^ $twice;
    my $above   = shuffle($once, $by_three) ^ $key;
    my $rotated = shuffle($sum,  $by_one);
    return $rotated ^ ($above ^ $sum);
}

# The result is (14a + 11a') + (13a + 9a')''. No factor is a sum of the others, so each takes its
# own pair of lookups (section 6).
sub _inverse_mix_columns ($times, $key, $by_one, $by_two) {
    my $far  = shuffle(shuffle($times->(9), $by_one) ^ $times->(13), $by_two);
    my $near = shuffle($times->(11),                                 $by_one);
    my $own  = $times->(14);
    return ($key ? $own ^ $key : $own) ^ $near ^ $far;
}

sub enter ($self, @blocks) {
    return map { linear_map($self->_to_state, nibbles($_)) } @blocks;
}

# Inverts the state. The result takes a linear function, and gives its value on that inverse.
sub inverse_of ($self, $state) {
    my @p_and_q = invert($state);
    return sub ($function) { map_inverse($function, @p_and_q) };
}

# The constants that this takes for these functions, the busiest first.
sub tables_for ($self, @functions) {
    my @tables = map { output_tables($_) } @functions;
    return (inversion_constants(), @tables);
}

sub _round ($self, $state, @key_and_rotations) {
    my $inverse = $self->inverse_of($state);
    my $times   = sub ($factor) { $inverse->($self->from_inverse($factor)) };
    return $self->_steps->{mix}->($times, @key_and_rotations);
}

sub inner_round ($self, $states, $round_key, $lag, $loop) {
    my ($key, @rotations) = vectors('round key', 'rotation', 'rotation');
    my @rows   = $self->_steps->{rotations}->@*;
    my @tables = $self->tables_for(map { $self->from_inverse($_) } $self->_steps->{factors}->@*);
    my $rounds = sub (@wires) {
        map {
            $self->_round($_, map { kept($_) } $key, @rotations)
        } @wires;
    };
    my $build = sub () {
        $loop->(
            explain(
                "Fetch this round's key, and the rotations that allow for the skipped ShiftRows.",
                broadcast($key, $round_key)
            ),
            (map { load($rotations[$_], rotation_shuffle($lag, $rows[$_])) } keys @rows),
            explain(
                'Invert each byte by lookups of nibbles, mix the columns, and add the key.',
                update($states, $rounds)
            ),
        );
    };

    # With a window of one gate, each vector's round ends before the next one starts.
    my $window      = machine()->{window};
    my $overlapping = $window == 1 ? 1 : 2 + int($window / $GATES_PER_ROUND);
    return hold_in_registers(\@tables, $overlapping * $TEMPORARIES, $build);
}

# SubBytes or its inverse, without the constant, from the form of the state to plain bytes.
sub substitute ($self, $state) {
    return $self->inverse_of($state)->($self->_steps->{after_inversion});
}

sub leave ($self, $catch_up, @states) {
    return map { shuffle($self->substitute($_), $catch_up) } @states;
}

# A round key in the form of the state, but for its lag. Decryption adds the key after its
# InvMixColumns, so the key goes through that too (FIPS 197, section 5.3.5).
sub round_key ($self, $plain_key, @rotations) {
    my @nibbles = nibbles($plain_key);
    my $times   = sub ($factor) { linear_map($self->_to_state($factor), @nibbles) };
    return $self->decrypts ? _inverse_mix_columns($times, undef, @rotations) : $times->(1);
}

1;
