#!/usr/bin/env perl

# Proves the bounds and the results of the generated routines, and prints what holds for each file.
# usage: kernels.t [--quick | --thorough] [FILES [ROUTINES]]
#
# FILES and ROUTINES are patterns: `kernels.t x86_64/vaes512 xts` takes a few seconds.
# --thorough adds results that take too long for the suite: those of the sliced routines, of vperm's
# counter cache, and of little-endian POWER.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(lib ../../perlasm ../../perlasm/lib);

use Getopt::Long qw(GetOptions);
use List::Util   qw(sum0);
use Test::More;

use Proof::Units   qw(all_units);
use verify::Prover qw(generate prove_routine);

GetOptions(\my %flag, qw(quick thorough))
    or die "usage: $0 [--quick | --thorough] [FILES [ROUTINES]]\n";
my ($files, $routines) = map { $_ // q{} } @ARGV[0, 1];

# The sample has each kind of tail, and leaves out the long work of the counter cache.
($files, $routines) = ('x86_64/(vaes|aesni_sse)', '^(?!.*_public)') if $flag{quick};

# Of these only the bounds are proven: the tables describe no big-endian loads, and the longest
# messages are too much for the slowest methods.
my $OUT_OF_REACH = qr{\Appc64/|(?:sliced|altivec).*cached}xms;

sub options_for ($unit, $routine) {
    my $name    = "$unit->{name} $routine->{name}";
    my $is_slow = $name =~ /ppc|sliced|cached/xms;
    return if !$routine->{entry}{signature}->computes || $name =~ $OUT_OF_REACH;
    return (results => scalar $name =~ /vaes512/xms) if $flag{quick};
    return (results => $flag{thorough})              if $is_slow;
    return (results => 1, all_lengths => 1, every_length_to => $name =~ /ocb/xms ? 1024 : 0);
}

sub verdict ($summary) {
    return 'results not proven'                              if !$summary->{cases};
    return 'right at all lengths'                            if $summary->{is_complete};
    return 'right at some lengths, which cover every branch' if !$summary->{complete_to};
    return
        "right at all lengths up to $summary->{complete_to}, and at some beyond, which cover every branch";
}

sub prove_unit ($unit) {
    my $program = generate($unit->%*);
    my @entries = grep { $_->{name} =~ /$routines/xms } $program->entry_points or return;
    my ($file)  = $unit->{name} =~ m{/(ghash_[^_]+|.+)}xms;
    my (%names_by_verdict, @refusals, @summaries);
    for my $routine (@entries) {
        my $summary =
            eval { prove_routine($program, $routine, options_for($unit, $routine)) };
        push @refusals, $@ if !$summary;
        push $names_by_verdict{verdict($summary // next)}->@*,
            $routine->{name} =~ s/\Afastaes_(?:${file}_)?//rxms;
        push @summaries, $summary;
    }
    ok !@refusals,
        sprintf '%s: %d entry points stay in bounds at all lengths; %d cases of results',
        $unit->{name}, scalar @entries, sum0 map { $_->{cases} // () } @summaries;
    diag $_ for @refusals;
    note "    $_: @{$names_by_verdict{$_}}" for sort keys %names_by_verdict;
    return;
}

prove_unit($_) for grep { $_->{name} =~ /$files/xms } all_units();
done_testing;
