#!/usr/bin/env perl

# GHASH for CPUs without PMULL.
# usage: ghash.pl shuffle|masked|table

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use kernels::SoftwareGhash qw(ghash_routines);
use Machine::Target;
use Perlasm::Unit qw(print_unit);

print_unit('aarch64', ghash_routines($ARGV[0] // q{}, 'neon', Machine::Target->new));
