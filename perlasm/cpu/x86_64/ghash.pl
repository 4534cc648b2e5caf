#!/usr/bin/env perl

# GHASH for CPUs without PCLMULQDQ.
# usage: ghash.pl shuffle|masked|table ssse3|avx2

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use kernels::SoftwareGhash qw(ghash_routines);
use Perlasm::Unit          qw(print_unit);
use Machine::Target;

my %TARGETS = (ssse3 => [16, 'ssse3'], avx2 => [32, qw(ssse3 avx avx2)]);

my ($method, $variant) = map { $_ // q{} } @ARGV[0, 1];
my $target = Machine::Target->new(($TARGETS{$variant} // die "no target '$variant'\n")->@*);

print_unit('x86_64', ghash_routines($method, $variant, $target));
