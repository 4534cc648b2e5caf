#!/usr/bin/env perl

# Proves the bounds and the results of the generated routines, and prints what holds for each file.
# usage: kernels.t [--quick | FILES [ROUTINES]]
#
# FILES and ROUTINES are patterns: `kernels.t x86_64/vaes512 xts` takes a few seconds.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(lib ../../perlasm ../../perlasm/lib);

use Test::More;

use Proof::Units   qw(all_units);
use verify::Prover qw(generate prove_routine);

my $is_quick = ($ARGV[0] // q{}) eq '--quick';

# The sample has each kind of tail, and leaves out the long work of the counter cache.
my ($files, $routines) =
    $is_quick ? ('x86_64/(vaes|aesni_sse)', '^(?!.*_public)') : map { $_ // q{} } @ARGV[0, 1];

my $NO_KERNEL = qr{/(?:xcr0|dit|system_call)\z}xms;

sub verdict ($routine, $summary) {
    return 'no result proven' if !$summary->{cases};
    my $alignments = $routine->{sees_alignment} ? ', at some alignments' : q{};
    return $summary->{all_lengths}
        ? "right at all lengths$alignments"
        : "right at some lengths, which cover every branch$alignments";
}

sub prove_unit ($unit) {
    my $program = generate($unit->%*);
    my @entries = grep { $_->{name} =~ /$routines/xms } $program->entry_points or return;
    my ($file)  = $unit->{name} =~ m{/(ghash_[^_]+|.+)}xms;
    my ($cases, %names_by_verdict, @refusals) = (0);
    for my $routine (@entries) {
        my $summary = eval {
            prove_routine($program, $routine,
                only_bounds => $is_quick && $unit->{name} !~ /vaes512/xms);
        };
        push @refusals, $@ if !$summary;
        push @refusals, "$routine->{name} does not say what it computes"
            if $unit->{name} !~ $NO_KERNEL && !$routine->{entry}{signature}->computes;
        push $names_by_verdict{verdict($routine, $summary // next)}->@*,
            $routine->{name} =~ s/\Afastaes_(?:${file}_)?//rxms;
        $cases += $summary->{cases} // 0;
    }
    my $verdicts = join '; ', map { "$_: @{$names_by_verdict{$_}}" } sort keys %names_by_verdict;
    ok !@refusals, "$unit->{name} stays in bounds at all lengths; $verdicts ($cases cases)";
    diag $_ for @refusals;
    return;
}

prove_unit($_) for grep { $_->{name} =~ /$files/xms } all_units();
fail "no routine matches '$files' and '$routines'" if !Test::More->builder->current_test;
done_testing;
