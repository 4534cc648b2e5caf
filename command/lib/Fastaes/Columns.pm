package Fastaes::Columns;

# Lines up a table for a terminal.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(max);

our @EXPORT_OK = qw(columns);

# $alignment has a `<` or a `>` for each column. Each row is a list of cells.
sub columns ($alignment, @rows) {
    my @formats;
    for my $side (split //x, $alignment) {
        my $width = max map { length $_->[@formats] } @rows;
        push @formats, $side eq '<' ? "%-${width}s" : "%${width}s";
    }
    return join q{}, map { sprintf(join(q{  }, @formats), $_->@*) =~ s/[ ]*\z/\n/xr } @rows;
}

1;
