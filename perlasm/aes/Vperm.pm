package aes::Vperm;

# Hamburg's AES rounds, on any number of vectors at once. This is a method for aes::Ctr.
#
# The state stays in the tower basis, and ShiftRows is left out of the round (section 4.2): the
# rotations of MixColumns and the round keys follow the bytes to where they really are.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Aes::Machine         qw(:all);
use aes::NestedInversion qw(to_tower invert sbox_output inversion_constants output_tables);
use aes::Permutation     qw(shift_rows_by rotate_columns_by);
use aes::Wiring
    qw(run update run_to_memory hold_in_registers constant add_sbox_constant key_field count_down);
use Perlasm::Circuit          qw(shuffle);
use Perlasm::Circuit::Compile qw(kept in_memory);
use Perlasm::Layout           qw(offset_of size_of);

# One vector's round, and the registers that it needs beside its state.
my ($GATES_PER_ROUND, $TEMPORARIES) = (26, 4);

sub new ($class, $vectors) { return bless {vectors => $vectors}, $class }

sub vectors    ($self) { return $self->{vectors} }
sub byte_order ($self) { return [0 .. 15] }

sub first_round_key ($self, $key) { return key_field($key, 'rounds') }
sub round_key_bytes ($self)       { return size_of('vperm_round') }

sub _round_field ($round, $name) { return aligned_at($round, offset_of("vperm_round.$name")) }

# With a' for the byte below a, and t = 2a + a', the result is t + t' + the byte above.
sub mix_columns ($once, $twice, $key, $from_below, $from_above) {
    my $above = shuffle($once, $from_above) ^ $key;
    my $sum   = shuffle($once, $from_below) ^ $twice;
    my $rest  = $above ^ $sum;
    return shuffle($sum, $from_below) ^ $rest;
}

sub round ($state, @round_key) {
    my @denominators = invert($state);
    return mix_columns((map { sbox_output(@denominators, times => $_, in_tower => 1) } 1, 2),
        @round_key);
}

sub enter ($self, @blocks) {
    return map { to_tower($_) } @blocks;
}

# Runs $count rounds from the key that $round points at.
sub inner_rounds ($self, $states, $round, $count) {
    my @names     = qw(key from_below from_above);
    my @registers = map { vector($_) } @names;
    my @round_key = map { kept($_) } @registers;
    my @constants = (inversion_constants(), map { output_tables(times => $_, in_tower => 1) } 1, 2);
    my $loop      = sub () {
        count_down(
            $count,
            (map { broadcast($registers[$_], _round_field($round, $names[$_])) } keys @names),
            update(
                $states,
                sub (@wires) {
                    map { round($_, @round_key) } @wires;
                }
            ),
            add($round, $self->round_key_bytes),
        );
    };
    my $overlapping = 2 + int(machine()->{window} / $GATES_PER_ROUND);
    return hold_in_registers(\@constants, $overlapping * $TEMPORARIES, $loop);
}

# All of the last round but its key.
sub leave ($self, $states, $key) {
    my $shifts = vector('missed shifts');
    my $finish = sub (@wires) {
        map { shuffle(sbox_output(invert($_)), kept($shifts)) } @wires;
    };
    return (broadcast($shifts, key_field($key, 'missed_shifts')), update($states, $finish));
}

# Fills in key.rounds from key.schedule, on single blocks. After n rounds, a rotation of the columns
# is ShiftRows n times, the plain rotation, and ShiftRows undone n times.
sub prepare_round_keys ($key) {
    my ($shift, $unshift) = map { constant('shift_rows', shift_rows_by($_)->@*) } 1, -1;
    my ($plain, $round, $count) = map { gpr($_) } 'plain key', 'round', 'rounds left';
    my @shuffles = map { vector($_) } 'undo shifts', 'from below', 'from above';
    my $follow   = sub ($rotation) { shuffle(shuffle($shift, $rotation), $unshift) };
    my $in_tower = to_tower(add_sbox_constant(in_memory(aligned_at($plain))));
    return (
        lea($plain, key_field($key, 'schedule')),
        lea($round, key_field($key, 'rounds')),
        mov($count, key_field($key, 'inner_rounds')),
        run(\@shuffles, map { constant('rotate_columns', rotate_columns_by($_)->@*) } 0, 1, -1),
        count_down(
            $count,
            add($plain, 16),
            update(
                \@shuffles,
                sub ($undo, @rotations) {
                    (shuffle($undo, $unshift), map { $follow->($_) } @rotations);
                }
            ),
            run_to_memory(_round_field($round, 'key'), shuffle($in_tower, kept($shuffles[0]))),
            store(_round_field($round, 'from_below'), $shuffles[1]),
            store(_round_field($round, 'from_above'), $shuffles[2]),
            add($round, size_of('vperm_round')),
        ),
    );
}

1;
