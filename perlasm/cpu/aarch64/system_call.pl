#!/usr/bin/env perl

# Enters Linux with no C library. See provider/host/system.h.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Machine::Function qw(function);
use Machine::Operand  qw(instruction);
use Machine::Target;
use Perlasm::Unit qw(print_unit);

# Linux wants the number in x8, and leaves its result in x0.
print_unit(
    'aarch64',
    function(
        name      => 'system_call',
        target    => Machine::Target->new,
        arguments => [map { $_ => 'number' } qw(a b c d e number)],
        body      => sub ($, $, $, $, $, $number) {
            (
                instruction('mov', ['x8',    $number]),
                instruction('mov', [$number, 0]),
                instruction('svc', [0])
            )
        },
    )
);
