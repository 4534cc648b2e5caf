package ghash::Transpose;

# Transposes 16 vectors as a 16 by 16 matrix of bytes, in each lane.
#
# Interleaving two vectors moves one bit of the vector's number into the byte's number, and one bit
# back. Four rounds move all four. They go two at a time on quartets of vectors, which fit in any
# register file.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter       qw(import);
use Machine        qw(:all);
use Perlasm::Scope qw(scope);

our @EXPORT_OK = qw(transpose start_transpose finish_transpose);

# Fetches the vectors with these numbers, does two rounds, and hands the results to $use.
sub _two_rounds ($fetch, $use, @numbers) {
    my ($spare, @quartet) = vectors('spare', ('quartet') x 4);
    my @code = map { $fetch->($quartet[$_], $numbers[$_]) } keys @quartet;
    for my $pair ([0, 2], [1, 3], [0, 1], [2, 3]) {
        my ($first, $other) = @quartet[$pair->@*];
        push @code, interleave_bytes($first, $other, $spare);
        ($quartet[$pair->[1]], $spare) = ($spare, $other);
    }
    return (@code, $use->(@quartet));
}

sub _store_as ($place, @numbers) {
    return sub (@quartet) {
        map { store($place->($numbers[$_]), $quartet[$_]) } keys @quartet;
    };
}

# $fetch->($register, $n) gets vector n. $place->($n) is the memory for it between the two halves.
sub start_transpose ($fetch, $place) {
    my $quartet = sub (@numbers) {
        scope(sub { _two_rounds($fetch, _store_as($place, @numbers), @numbers) });
    };
    return map { $quartet->($_, $_ + 4, $_ + 8, $_ + 12) } 0 .. 3;
}

# Hands $use the registers of transposed vectors 4 * $quarter to 4 * $quarter + 3.
sub finish_transpose ($place, $quarter, $use) {
    my $fetch = sub ($register, $number) { load($register, $place->($number)) };
    return scope(sub { _two_rounds($fetch, $use, 4 * $quarter .. 4 * $quarter + 3) });
}

# Leaves transposed vector n at $place->($n).
sub transpose ($fetch, $place) {
    return (start_transpose($fetch, $place),
        map { finish_transpose($place, $_, _store_as($place, 4 * $_ .. 4 * $_ + 3)) } 0 .. 3);
}

1;
