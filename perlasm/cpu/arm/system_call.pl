#!/usr/bin/env perl

# Enters Linux with no C library. See provider/host/system_call.h.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Machine          qw(function gpr mov);
use Machine::Operand qw(instruction);
use Machine::Target;
use Perlasm::Unit qw(print_unit);

# Linux wants the number in r7, and leaves its result in r0. The arguments have taken r0 to r5.
print_unit(
    'arm',
    function(
        name      => 'system_call',
        target    => Machine::Target->new,
        arguments => [map { $_ => 'number' } qw(a b c d e number)],
        body      => sub ($, $, $, $, $, $number) {
            my (undef, $r7) = map { gpr($_) } qw(r6 r7);
            return (mov($r7, $number), mov($number, 0), instruction('svc', [0]));
        },
    )
);
