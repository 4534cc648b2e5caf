package CrossTest;

# What the tests in this folder share. Each takes the architecture as its argument.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cross;
use Exporter qw(import);
use TAP::Parser;
use Test::More;

our @EXPORT_OK = qw(cross_or_skip program_passes);

sub cross_or_skip () {
    my $architecture = $ARGV[0] // 'aarch64';
    my $obstacle     = Cross->obstacle($architecture);
    plan skip_all => $obstacle if $obstacle;
    return Cross->new($architecture);
}

# One test for the result of a program that speaks TAP, and one skip for each reason that it gives.
sub program_passes ($result, $name) {
    my $parser = TAP::Parser->new({tap => "$result->{output}\n"});
    my %reasons;
    while (my $line = $parser->next) {
        $reasons{$line->explanation} = 1 if $line->is_test && $line->has_skip;
    }
    Test::More->builder->skip("$name: $_") for sort keys %reasons;

    my $checks = $parser->passed - $parser->skipped;
    my $passes = $result->{status} == 0 && !$parser->has_problems;
    return if $passes && !$checks && %reasons;
    return ok($passes && $checks, "$name: $checks checks")
        || diag($result->{output} =~ s/^ok[^\n]*\n//grxms,
        $result->{errors}, "status $result->{status}");
}

1;
