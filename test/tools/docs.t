#!/usr/bin/env perl

# Every link in the docs leads to a file and a heading, and the manual stays short.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use File::Basename qw(dirname);
use List::Util     qw(sum);

use Harness::Files qw(read_file scratch_folder write_file);

my $MOST_WORDS = 13_000;

sub anchors ($page) {
    my $prose = read_file($page) =~ s/^```.*?^```//grxms;
    return map { lc(s/[^\w -]//grx) =~ tr/ /-/r } $prose =~ /^[#]+[ ](.*)$/gxm;
}

sub leads_somewhere ($page, $link) {
    my ($file, $anchor) = split /[#]/x, $link;
    $file = $file eq q{} ? $page : dirname($page) . "/$file";
    return -e $file && (!defined $anchor || grep { $_ eq $anchor } anchors($file));
}

sub broken_links ($page) {
    return [grep { !/\Ahttps?:/x && !leads_somewhere($page, $_) }
            read_file($page) =~ /\][(]([^)\s]+)[)]/gx];
}

my $planted =
    write_file(scratch_folder() . '/a.md', "# It's `so`\n[a](a.md#its-so) [b](#no) [c](no.md)\n");
is_deeply broken_links($planted), ['#no', 'no.md'], 'planted: a missing heading and a missing file';

chdir "$FindBin::RealBin/../.." or die "cannot enter the project: $!\n";
my @pages = glob '*.md docs/*.md';
is_deeply broken_links($_), [], "the links of $_" for @pages;

my $readme = read_file('README.md');
is_deeply [grep { $_ ne 'README.md' && index($readme, "]($_)") < 0 } @pages], [],
    'the README lists every page';

my $words = sum map { scalar(() = read_file($_) =~ /\S+/gx) } @pages, 'command/fastaes.1';
cmp_ok $words, '<=', $MOST_WORDS, "the manual has $words words";

done_testing;
