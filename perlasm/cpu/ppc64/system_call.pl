#!/usr/bin/env perl

# Enters Linux with no C library. See provider/host/system_call.h.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Machine          qw(function mov);
use Machine::Operand qw(line named);
use Machine::Target;
use Perlasm::Unit qw(new_label place print_unit);

# Linux wants the number in r0. It reports a failure by the overflow flag, and a positive errno.
print_unit(
    'ppc64',
    function(
        name      => 'system_call',
        target    => Machine::Target->new,
        arguments => [map { $_ => 'number' } qw(a b c d e number)],
        body      => sub ($result, $, $, $, $, $number) {
            my $done = new_label('done');
            return (
                mov(named('r0'), $number),
                mov($number,     0),
                line('sc'),
                line('bns', $done),
                line('neg', $result, $result),
                place($done),
            );
        },
    )
);
