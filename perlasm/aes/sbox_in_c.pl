#!/usr/bin/env perl

# Prints a circuit as the body of a C function on `slice bits[8]`, for the portable kernel.
# usage: sbox_in_c.pl sbox|inverse_sbox

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Sbox        qw(substitute);
use Perlasm::Circuit qw(source circuit_text);

my @inputs = map { source() } 0 .. 7;
my @gates  = split /\n/xms, circuit_text(\@inputs, substitute($ARGV[0], @inputs));

print map { "$_;\n" } (map { "slice x$_ = bits[$_]" } 0 .. 7), (map { "slice $_" } @gates),
    (map { "bits[$_] = y$_" } 0 .. 7)
    or die "cannot write: $!\n";
