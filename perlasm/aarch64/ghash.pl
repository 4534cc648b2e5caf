#!/usr/bin/env perl

# GHASH for CPUs without PMULL.
# usage: ghash.pl shuffle|masked|table

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib $FindBin::Bin, "$FindBin::Bin/../common", "$FindBin::Bin/../lib";
use Ghash::Routines qw(ghash_routines);
use Perlasm::AArch64::Target;
use Perlasm::Unit qw(print_unit);

print_unit('aarch64', ghash_routines($ARGV[0] // q{}, 'neon', Perlasm::AArch64::Target->new));
