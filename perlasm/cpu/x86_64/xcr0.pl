#!/usr/bin/env perl

# uint32_t fastaes_read_xcr0(void): which register files the operating system saves.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Perlasm::Unit     qw(print_unit);
use Machine::Function qw(function);
use Machine::Operand  qw(instruction);
use Machine::Scalar   qw(mov);
use Machine::Target;

# xgetbv has fixed registers, all of which the caller expects to lose.
print_unit(
    'x86_64',
    function(
        name      => 'fastaes_read_xcr0',
        target    => Machine::Target->new(16),
        arguments => [],
        body      => sub () { (mov('ecx', 0), instruction('xgetbv', [])) },
    )
);
