package aes::Bytesliced;

# Hamburg's byte-sliced encryption (sections 5.2 and 5.3): a method for modes::Batches.
#
# Sixteen blocks are transposed, so that vector i holds byte i of each. ShiftRows and MixColumns
# then shuffle nothing: they only choose vectors. The tables and the slices do not both fit in
# registers, so during the rounds the tables take the states' registers, and the slices go back and
# forth between two places on the stack. The round keys are those of vperm.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent qw(aes::ClassicalVperm);

use aes::Lag                  qw(catch_up_shuffle);
use aes::Permutation          qw(shift_rows_by);
use aes::Wiring               qw(hold_in with_narrow_window run);
use Machine                   qw(:all);
use Perlasm::Circuit          qw(gate gate_with);
use Perlasm::Circuit::Compile qw(in_memory kept);
use Perlasm::Scope            qw(scope);

my ($COLUMN_BYTES, $BATCH_BYTES) = (4 * 16, 16 * 16);

# Each interleaving moves one bit of a vector's number into its bytes' numbers, and one bit back.
sub _transpose (@wires) {
    for my $bit (8, 4, 2, 1) {
        for my $low (grep { !($_ & $bit) } keys @wires) {
            my @pair = @wires[$low, $low + $bit];
            @wires[$low, $low + $bit] = map { gate($_, @pair) } qw(interleave_low interleave_high);
        }
    }
    return @wires;
}

sub form_of_state ($self)          { return 'slices: state i holds byte i - 1 of every block' }
sub enter         ($self, @blocks) { return _transpose($self->SUPER::enter(@blocks)) }

sub leave ($self, $, @slices) {
    return _transpose(map { $self->substitute($_) } @slices[shift_rows_by(1)->@*]);
}

# Double-triple mixing. With s(i) = 3 a(i) + 2 a(i + 1), byte i of the result is the sum of the
# three other s, which takes ten XORs in all.
sub _mix_column ($self, @slices) {
    my @s;
    for my $row (0 .. 3) {
        my $inverse = $self->inverse_of($slices[$row]);
        for my $factor (2, 3) {
            my ($term, $i) = ($inverse->($self->from_inverse($factor)), ($row + $factor - 3) % 4);
            $s[$i] = defined $s[$i] ? $s[$i] ^ $term : $term;
        }
    }
    my $first_two = $s[0] ^ $s[1];
    my $all_but_3 = $first_two ^ $s[2];
    my $all_but_2 = $first_two ^ $s[3];
    my $all_but_1 = $all_but_2 ^ ($all_but_3 ^ $s[0]);
    return ($first_two ^ $all_but_1, $all_but_1, $all_but_2, $all_but_3);
}

# $from and $to each give the memory of a slice by its number.
sub _column ($self, $column, $key, $from, $to) {
    my @numbers = map { 4 * $column + $_ } 0 .. 3;
    my @results = vectors(('result') x 4);
    my @mixed   = $self->_mix_column(map { in_memory($from->($_)) } shift_rows_by(1)->@[@numbers]);
    return explain(
        "Column $column: invert its four slices, mix them, and add the key.",
        run(
            \@results,
            map { $mixed[$_] ^ gate_with($numbers[$_], 'spread_byte', kept($key)) } 0 .. 3
        ),
        map { store($to->($numbers[$_]), $results[$_]) } 0 .. 3
    );
}

# A slice's address is the sum of two registers, one for its column and one for its row.
sub inner_round ($self, $states, $round_key, $lag, $loop) {
    my $slices = $self->{slices} //= stack_slot(2 * $BATCH_BYTES);
    my ($key, $spare) = (vector('round key'), gpr('spare'));
    my @columns = map { gpr('column') } 0 .. 7;
    my @rows    = (0, map { gpr('row') } 1 .. 3);
    my $from    = sub ($number) { aligned_at($columns[$number >> 2], $rows[$number % 4]) };
    my $to      = sub ($number) { $from->($number + 16) };
    my $swap    = sub ($x, $y) { (mov($spare, $x), mov($x, $y), mov($y, $spare)) };
    my $column  = sub ($number) {
        with_narrow_window(
            sub {
                scope(sub { $self->_column($number, $key, $from, $to) });
            }
        );
    };
    my $rounds = sub () {
        $loop->(
            lookup($key, $round_key, catch_up_shuffle($lag)),
            (map { $column->($_) } 0 .. 3),
            explain(
                "This round's output is the next one's input.",
                map { $swap->(@columns[$_, $_ + 4]) } 0 .. 3
            )
        );
    };
    return (
        (map { lea($columns[$_], $slices->plus($_ * $COLUMN_BYTES)) } keys @columns),
        (map { mov($rows[$_], 16 * $_) } 1 .. 3),
        (map { store($from->($_), $states->[$_]) } keys $states->@*),
        hold_in($states, [$self->tables_for(map { $self->from_inverse($_) } 2, 3)], $rounds),
        map { load($states->[$_], $from->($_)) } keys $states->@*,
    );
}

1;
