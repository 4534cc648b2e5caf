#!/usr/bin/env perl

# Enters Linux with no C library. See provider/host/system_call.h.
# usage: system_call.pl ARCHITECTURE

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Machine qw(enter_linux function);
use Machine::Target;
use Perlasm::Unit qw(print_unit);

my ($architecture) = @ARGV;

print_unit(
    $architecture,
    function(
        name      => 'system_call',
        target    => Machine::Target->new,
        arguments => [map { $_ => 'number' } qw(a b c d e number)],
        body      => \&enter_linux,
    )
);
