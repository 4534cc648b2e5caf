#!/usr/bin/env perl

# AES for CPUs without the AES instructions: vector permutes and bitslicing.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use kernels::SoftwareAes qw(aes_routines);
use Machine::Target;
use Perlasm::Unit qw(print_unit);

print_unit('aarch64', aes_routines('neon', Machine::Target->new));
