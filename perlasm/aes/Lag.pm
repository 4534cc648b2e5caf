package aes::Lag;

# Rounds that skip ShiftRows (Hamburg, section 4.2). The state then lags: it would take so many
# ShiftRows to bring its bytes to their true places. The lag is n after n rounds of encryption, and
# -n after n rounds of decryption. MixColumns and the round keys go to where the bytes really are,
# and one shuffle at the end catches up.
#
# A table holds the shuffles for each lag. A pointer walks through it, one entry a round.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Permutation qw(shift_rows_by rotate_columns_by in_turn);
use Exporter         qw(import);
use Machine          qw(:all);

our @EXPORT_OK = qw(point_at_lag step_lag catch_up_shuffle rotation_shuffle);

# Lags repeat after four. A longer table saves the pointer from wrapping.
my ($ENTRIES, $SHUFFLES_PER_ENTRY) = (16, 4);

sub _entry_bytes () { return $SHUFFLES_PER_ENTRY * target->width }

sub _shuffles_for ($lag) {
    my ($catch_up, $fall_behind) = map { shift_rows_by($_) } $lag, -$lag;
    return ($catch_up, map { in_turn($catch_up, rotate_columns_by($_), $fall_behind) } 1 .. 3);
}

# The pointer may step on from here, away from 0, as far as a lag of 15 or -15.
sub point_at_lag ($pointer, $lag) {
    state %table;
    $table{target->width} //= vector_constant('lags', join q{},
        map { pack('C*', $_->@*) x target->lanes } map { _shuffles_for($_) } 0 .. $ENTRIES - 1);
    return lea($pointer, $table{target->width}->plus($lag % $ENTRIES * _entry_bytes()));
}

sub step_lag ($pointer, $step) { return add($pointer, $step * _entry_bytes()) }

# The shuffle that brings the bytes to their true places.
sub catch_up_shuffle ($pointer) { return aligned_at($pointer) }

# The shuffle that replaces each byte by the one 1, 2 or 3 rows below it in its true column.
sub rotation_shuffle ($pointer, $rows) { return aligned_at($pointer, $rows * target->width) }

1;
