package verify::Meaning::Rows;

# Makes the rows for vector instructions that several CPUs have. A row is a sub that takes `$how` and
# the words of the inputs, and gives the result's word. `$how` has the instruction's `numbers`, the
# `bytes` of its result, and on Arm those of one `element`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter               qw(import);
use verify::Symbolic::Word qw(:all);

our @EXPORT_OK   = qw(plainly on_elements shifting comparing interleaved);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# A row that needs nothing but the inputs.
sub plainly ($code) {
    return sub ($, @words) { $code->(@words) };
}

# $code takes one element of each input. They have so many bytes, unless the instruction says.
sub on_elements ($code, $bytes = undef) {
    return sub ($how, @words) {
        my @lists = map { [pieces($_, $bytes // $how->{element})] } @words;
        return join q{}, map {
            $code->(map { shift $_->@* } @lists)
        } 1 .. $lists[0]->@*;
    };
}

# Up (1) or down (-1), by the instruction's number.
sub shifting ($direction, $bytes = undef, $is_signed = 0) {
    return sub ($how, $word) {
        join q{},
            map { shifted($_, $direction * $how->{numbers}[0], $is_signed) }
            pieces($word, $bytes // $how->{element});
    };
}

# Each byte becomes all ones where the test holds.
sub comparing ($test) {
    my $mask = sub ($x, $y) { $test->($x, $y) ? 0xff : 0 };
    return sub ($how, $x, $y) {
        die "only bytes can be compared\n" if ($how->{element} // 1) != 1;
        return bytewise($mask, $x, $y);
    };
}

# The elements of the low (0) or the high (1) halves of two lanes, in turn.
sub interleaved ($half, $bytes = undef) {
    return sub ($how, @lanes) {
        my $pair = sub (@elements) { join q{}, @elements };
        return on_elements($pair, $bytes)->($how, map { excerpt($_, 8 * $half, 8) } @lanes);
    };
}

1;
