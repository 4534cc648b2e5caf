#!/usr/bin/env perl

# The ELF note that leads to the usage record (provider/host/usage.h), on any CPU.
# usage: usage_note.pl ARCHITECTURE

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Perlasm::Unit qw(elf_note print_unit);

print_unit(
    $ARGV[0],
    elf_note(
        section   => '.note.fastaes',
        alignment => 4,
        owner     => 'fastaes',
        type      => 1,
        words     => ['fastaes_usage_record-.']
    )
);
