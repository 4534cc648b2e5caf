#!/usr/bin/env perl

# Prints aes_operations.h, which include/kernel.h includes: modes::Operations for C.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin qw($RealBin);
use lib $RealBin, "$RealBin/lib";

use modes::Operations qw(aes_operations);
use Perlasm::C        qw(c_comment);

my @operations = aes_operations();
my $required   = grep { $_->{is_required} } @operations;
my $backwards  = join " ||\n           ",
    map { "operation == $_->{constant}" } grep { $_->{runs_backwards} } @operations;

sub enumerator ($row) {
    return (c_comment($row->{summary}) . "$row->{constant},\n") =~ s/^/    /grxms;
}

sub macro_row ($row) {
    return sprintf qq{ \\\n    ROW(%s, "%s", %s, %d)}, $row->{constant}, $row->{name} =~ tr/_/-/r,
        $row->{undoes} // $row->{constant}, $row->{mode} ? 16 : 1;
}

print <<~"END" or die "cannot write the header: $!\n";
    /* Generated from perlasm/modes/Operations.pm. */
    #ifndef FASTAES_AES_OPERATIONS_H
    #define FASTAES_AES_OPERATIONS_H

    #include <stdbool.h>

    enum aes_operation {
    @{[join q{}, map { enumerator($_) } @operations]}    AES_OPERATIONS
    };

    /* Every part has the operations below this number. */
    enum { AES_REQUIRED_OPERATIONS = $required };

    static inline bool aes_needs_inverted_key(enum aes_operation operation)
    {
        return $backwards;
    }

    /* ROW(constant, name, the operation that it undoes or else itself, the unit of its lengths) */
    #define EACH_AES_OPERATION(ROW)@{[join q{}, map { macro_row($_) } @operations]}

    #endif
    END
