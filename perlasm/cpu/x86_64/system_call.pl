#!/usr/bin/env perl

# Enters Linux with no C library. See provider/host/system.h.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Machine::Function qw(function);
use Machine::Operand  qw(instruction);
use Machine::Scalar   qw(mov);
use Machine::Target;
use Perlasm::Unit qw(print_unit);

# Linux wants the number in rax and the fourth argument in r10, and leaves its result in rax.
print_unit(
    'x86_64',
    function(
        name      => 'system_call',
        target    => Machine::Target->new(16),
        arguments => [map { $_ => 'number' } qw(a b c d e number)],
        body      => sub ($, $, $, $fourth, $, $number) {
            (mov('rax', $number), mov('r10', $fourth), mov($number, 0), instruction('syscall', []))
        },
    )
);
