package aes::Permutation;

# Rearrangements of a block, as the 16 indices of a shuffle. Byte 4c + r is row r of column c.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(reduce);

our @EXPORT_OK = qw(shift_rows_by rotate_columns_by transposition in_turn);

sub _permutation ($source_of) {
    return [map { $source_of->($_ % 4, $_ >> 2) } 0 .. 15];
}

sub _index ($row, $column) { return $row % 4 + 4 * ($column % 4) }

# ShiftRows so many times, which may be negative.
sub shift_rows_by ($times) {
    return _permutation(sub ($row, $column) { _index($row, $column + $times * $row) });
}

# Each byte is replaced by the one so many rows below it.
sub rotate_columns_by ($rows) {
    return _permutation(sub ($row, $column) { _index($row + $rows, $column) });
}

sub transposition () {
    return _permutation(sub ($row, $column) { _index($column, $row) });
}

# The one shuffle that does these, from left to right.
sub in_turn (@permutations) {
    return reduce { [$a->@[$b->@*]] } @permutations;
}

1;
