package Harness::SubtestComments;

# Loading this turns the indented lines of subtests into comments. meson reads only their summaries,
# and would complain of each other line.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::Builder;

binmode Test::Builder->new->output, ':via(Harness::SubtestComments)'
    or die "cannot filter TAP: $!\n";

sub PUSHED ($class, @) { return bless {}, $class }

sub WRITE ($, $text, $below) {
    my $is_written = print {$below} $text =~ s/^(?=[ ])/#/gxmr;
    return $is_written && $below->flush ? length $text : -1;
}

1;
