package aes::Sbox;

# The S-box as a Boolean circuit, short of its constant: that passes through ShiftRows and
# MixColumns unchanged, so the round keys carry it. perlasm/sbox/ derives the circuit.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Field       qw(inverse skew);
use Carp             qw(confess);
use Exporter         qw(import);
use File::Basename   qw(dirname);
use Perlasm::Circuit qw(source evaluate read_circuit);
use Perlasm::Unit    qw(read_input);

our @EXPORT_OK = qw(sub_bytes check_sbox);

# Refuses a circuit, given as text, that is wrong on any of the 256 inputs.
sub check_sbox ($text) {
    my @inputs = map { source() } 0 .. 7;
    my @tables = evaluate(\@inputs, read_circuit($text, @inputs));
    for my $byte (0 .. 255) {
        my $output = 0;
        $output |= vec($tables[$_], $byte, 1) << $_ for keys @tables;
        confess "the S-box circuit is wrong on input $byte" if $output != skew(inverse($byte));
    }
    return $text;
}

# Takes and returns eight wires, the lowest bit first.
sub sub_bytes (@bits) {
    state $circuit = check_sbox(read_input(dirname(__FILE__) . '/../sbox/circuit.txt'));
    return read_circuit($circuit, @bits);
}

1;
