package aes::ClassicalVperm;

# vperm with the classical inversion, for CPUs that shuffle 32 bytes. It takes two instructions fewer
# than the nested one, but is slower on one block alone, and its tables take twice the registers.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent qw(aes::Vperm);

use aes::ClassicalInversion qw(invert inversion_constants output_tables map_inverse);

sub inverse_of ($self, $state) {
    my @quotients = invert($state);
    return sub ($function) { map_inverse($function, @quotients) };
}

sub tables_for ($self, @functions) {
    return (inversion_constants(), map { output_tables($_) } @functions);
}

1;
