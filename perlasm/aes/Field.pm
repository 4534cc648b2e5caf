package aes::Field;

# The field of AES, GF(2)[x] / (x^8 + x^4 + x^3 + x + 1). Its elements are bytes, and ^ adds them.
# GF(16) and GF(4) are the subfields inside it, so a tower needs no arithmetic of its own.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(reduce);

our @EXPORT_OK = qw(
    times_x multiply power inverse subfield trace sbox_affine undo_sbox_affine sbox_constant
);

my $MODULUS = 1 << 8 | 1 << 4 | 1 << 3 | 1 << 1 | 1;

sub times_x ($element) { return $element << 1 ^ ($element >> 7) * $MODULUS }

# x + 1 generates the 255 elements other than zero.
my @EXPONENTIAL = (1);
push @EXPONENTIAL, times_x($EXPONENTIAL[-1]) ^ $EXPONENTIAL[-1] for 1 .. 254;
my @LOGARITHM;
@LOGARITHM[@EXPONENTIAL] = keys @EXPONENTIAL;

sub multiply ($x, $y) { return $x && $y && $EXPONENTIAL[($LOGARITHM[$x] + $LOGARITHM[$y]) % 255] }
sub power ($base, $exponent) { return $base && $EXPONENTIAL[$LOGARITHM[$base] * $exponent % 255] }

# As in AES, zero is its own inverse.
sub inverse ($element) { return power($element, -1) }

# The elements of GF($size): zero, and then the powers of a generator from 1 onwards.
sub subfield ($size) {
    return (0, map { $EXPONENTIAL[$_ * 255 / ($size - 1)] } 0 .. $size - 2);
}

# The sum of the conjugates of an element of GF($from) over GF($to): a linear map onto GF($to).
sub trace ($element, $from, $to) {
    my $sum = 0;
    for (my $exponent = 1; $exponent < $from; $exponent *= $to) {
        $sum ^= power($element, $exponent);
    }
    return $sum;
}

# The S-box is sbox_affine(inverse(byte)) ^ sbox_constant() (FIPS 197, section 5.1.1).
sub sbox_affine ($byte) {
    return reduce { $a ^ $b } map { ($byte << $_ | $byte >> 8 - $_) & 0xff } 0 .. 4;
}

sub undo_sbox_affine ($byte) {
    state $preimage = {map { sbox_affine($_) => $_ } 0 .. 255};
    return $preimage->{$byte};
}

sub sbox_constant () { return 0x63 }

1;
