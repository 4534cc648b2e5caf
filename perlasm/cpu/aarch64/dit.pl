#!/usr/bin/env perl

# Switches the DIT bit, for provider/kernels/timing_mode.h. Only for CPUs that have it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::Flow         qw(only_if);
use Machine::Function qw(function);
use Machine::Operand  qw(instruction);
use Machine::Scalar   qw(test_bits);
use Machine::Target;
use Perlasm::Unit qw(print_unit);

my %common = (target => Machine::Target->new('dit'));

sub write_dit ($bit) { return instruction('msr', ['dit', $bit]) }

print_unit(
    'aarch64',

    # Returns nonzero if the bit was set already. Writing it may stall the core, so that is spared.
    function(
        %common,
        name      => 'fastaes_dit_set',
        arguments => [result => 'number'],
        body      => sub ($was_set) {
            (
                instruction('mrs', [$was_set, 'dit']),
                test_bits($was_set, $was_set),
                only_if('z', 'setting_dit', write_dit(1))
            )
        },
    ),
    function(
        %common,
        name      => 'fastaes_dit_clear',
        arguments => [],
        body      => sub () { write_dit(0) }
    ),
);
