#!/usr/bin/env perl

# Changes one instruction at random, many times over. Each mutant must be refused, or else be proven
# right for all lengths, which makes it equivalent. It takes minutes, so the suite leaves it out.
# usage: mutants.t [COUNT [FIRST-SEED]]

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(lib ../lib ../../perlasm ../../perlasm/lib);
use Test::More;

use Harness::Files qw(read_file scratch_folder);
use Proof::Units   qw(sabotaged);
use verify::Prover qw(generate prove_routine);

my ($count, $first_seed) = ($ARGV[0] // 300, $ARGV[1] // 1);

my @FILES    = qw(x86_64/vaes512 x86_64/vaes256 x86_64/aesni_sse aarch64/armv8);
my @ROUTINES = (
    qw(gcm_set_keys ghash_extend gcm_tag ghash_set_key expand_key invert_key ctr_little_endian),
    'ghash_absorb(?!_reversed)',
    (map { "$_(?!_public|_cached|_little)" } qw(ctr gcm_encrypt gcm_decrypt)),
    (map { "${_}_cached" } qw(ctr gcm_encrypt gcm_decrypt)),
    map { ("${_}_encrypt", "${_}_decrypt") } qw(ecb cbc cfb xts ocb wrap)
);

local $ENV{FASTAES_MUTATION_FILE} = scratch_folder() . '/mutation';

sub fate_of ($file, $routines, $seed) {
    open my $errors, '>&', \*STDERR                             or die "cannot keep stderr: $!\n";
    open STDERR,     '>',  "$ENV{FASTAES_MUTATION_FILE}.errors" or die "cannot divert stderr: $!\n";
    my $program = eval { generate(sabotaged($file, $routines, $seed)) };
    open STDERR, '>&', $errors or die "cannot restore stderr: $!\n";
    close $errors or die "cannot restore stderr: $!\n";
    if (!$program) {
        my $complaint = read_file("$ENV{FASTAES_MUTATION_FILE}.errors");
        return $complaint =~ /\Afastaes_\w+:/xms
            ? 'refused by the secrecy check'
            : "no mutant: $complaint";
    }
    for my $routine ($program->entry_points) {
        my $summary = eval { prove_routine($program, $routine) };
        return $@ =~ /[ ]at[ ]\S+[ ]line[ ]\d+[.]/xms ? "a crash: $@" : 'refused by the proof'
            if !$summary;
        return 'accepted, but not for all lengths' if !$summary->{all_lengths};
    }
    return 'equivalent';
}

my %tally;
for my $seed ($first_seed .. $first_seed + $count - 1) {
    my ($file, $routines) = ($FILES[$seed % @FILES], $ROUTINES[$seed / @FILES % @ROUTINES]);
    my $fate = fate_of($file, $routines, $seed);
    like $fate, qr/\A(?:refused|equivalent)/xms,
        "$seed, $file, @{[$routines =~ s/[(].*//rxms]}, $fate: "
        . read_file($ENV{FASTAES_MUTATION_FILE});
    $tally{$fate}++;
}
note "$tally{$_} $_" for sort keys %tally;
done_testing;
