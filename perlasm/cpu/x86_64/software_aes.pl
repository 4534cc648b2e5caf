#!/usr/bin/env perl

# AES for CPUs without AES-NI: vector permutes and bitslicing.
# usage: software_aes.pl ssse3|avx2

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use kernels::SoftwareAes qw(aes_routines);
use Perlasm::Unit        qw(print_unit);
use Machine::Target;

my %TARGETS = (ssse3 => [16, 'ssse3'], avx2 => [32, qw(ssse3 avx avx2)]);

my $variant = $ARGV[0] // q{};
my $target  = Machine::Target->new(($TARGETS{$variant} // die "no target '$variant'\n")->@*);

print_unit('x86_64', aes_routines($variant, $target));
