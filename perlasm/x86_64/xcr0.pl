#!/usr/bin/env perl

# uint32_t fastaes_read_xcr0(void): which register files the operating system saves.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::Bin/../lib";
use Perlasm::Unit          qw(print_unit);
use Perlasm::X86::Function qw(function);
use Perlasm::X86::Operand  qw(instruction);
use Perlasm::X86::Scalar   qw(mov);
use Perlasm::X86::Target;

# xgetbv has fixed registers, all of which the caller expects to lose.
print_unit(
    'x86_64',
    function(
        name      => 'fastaes_read_xcr0',
        target    => Perlasm::X86::Target->new(16),
        arguments => [],
        body      => sub () { (mov('ecx', 0), instruction('xgetbv', [])) },
    )
);
