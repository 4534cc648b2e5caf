package aes::Sbox;

# The S-box and its inverse as Boolean circuits, which tools/sbox/search found. Both leave out the
# S-box's constant: it passes through ShiftRows and MixColumns unchanged, so the round keys carry it.
# tools/sbox/derive.pl explains how they arise. `meson test -C build sbox --verbose` counts their
# gates and instructions.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Field       qw(inverse sbox_affine undo_sbox_affine);
use Carp             qw(confess);
use Exporter         qw(import);
use File::Basename   qw(dirname);
use Perlasm::Circuit qw(source evaluate read_circuit);
use Perlasm::Unit    qw(read_input);

our @EXPORT_OK = qw(substitute sbox_values check_sbox);

my %FUNCTION = (
    sbox         => sub ($byte) { sbox_affine(inverse($byte)) },
    inverse_sbox => sub ($byte) { inverse(undo_sbox_affine($byte)) },
);

# The 256 values of 'sbox' or 'inverse_sbox'.
sub sbox_values ($name) {
    my $function = $FUNCTION{$name} // confess "'$name' is neither sbox nor inverse_sbox";
    return map { $function->($_) } 0 .. 255;
}

# Refuses a circuit, given as text, that is wrong on any of the 256 inputs.
sub check_sbox ($name, $text) {
    my @inputs   = map { source() } 0 .. 7;
    my @tables   = evaluate(\@inputs, read_circuit($text, @inputs));
    my @expected = sbox_values($name);
    for my $byte (0 .. 255) {
        my $output = 0;
        $output |= vec($tables[$_], $byte, 1) << $_ for keys @tables;
        confess "the $name circuit is wrong on input $byte" if $output != $expected[$byte];
    }
    return $text;
}

# Applies 'sbox' or 'inverse_sbox'. Takes and returns eight wires, the lowest bit first.
# With '_for_arm' after the name, the gates are those that spill least from 16 NEON registers.
sub substitute ($name, @bits) {
    state %circuit;
    $circuit{$name} //=
        check_sbox($name =~ s/_for_arm\z//rxms, read_input(dirname(__FILE__) . "/$name.txt"));
    return read_circuit($circuit{$name}, @bits);
}

1;
