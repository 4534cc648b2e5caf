#!/usr/bin/env perl

# Runs the libFuzzer targets under ASan and UBSan: a short seeded round, or for so many minutes each.
# What makes a target fail is saved under build/test/safety.
# usage: test/safety/fuzz.t [--minutes N] [calls|settings...]

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/lib", "$FindBin::RealBin/../lib";

use Getopt::Long qw(GetOptions);
use Test::More;

use Harness::Files   qw(scratch_folder write_file);
use Harness::OpenSSL qw(build_folder);
use Safety::Check
    qw(finds fixed_addresses kernel_settings modules_of needs_programs passes planted);
use Safety::Rebuild qw(rebuild);

my %TARGETS = (
    calls    => {runs => 20_000, bytes => 600, fault => 'any-tag'},
    settings => {runs => 20_000, bytes => 200, fault => 'any-ghash'},
);

sub new_corpus ($target) {
    my $corpus = scratch_folder();
    return $corpus if $target ne 'settings';
    for my $pair (kernel_settings(), [qw(auto auto)], [qw(auto table)]) {
        my $lines = join q{}, map { "$_\n" } $pair->@*;
        write_file("$corpus/file-@$pair",      "$lines\n\n\0\0\2\4\377\0");
        write_file("$corpus/variables-@$pair", "\n\n$lines");
    }
    return $corpus;
}

# The calls are shared out among the kernels. The settings choose their own.
sub environments ($target) {
    return {} if $target ne 'calls';
    return map { {FASTAES_KERNEL => $_->[0], FASTAES_GHASH => $_->[1]} } kernel_settings();
}

sub fuzz ($folder, $target, $minutes) {
    my ($runs, $bytes, $fault) = $TARGETS{$target}->@{qw(runs bytes fault)};
    my @environments = environments($target);
    my @command      = fixed_addresses("$folder/test/safety/fuzz-$target",
        "-max_len=$bytes", '-len_control=0', new_corpus($target));
    my @extent =
        $minutes
        ? '-max_total_time=' . int(1 + 60 * $minutes / @environments)
        : ('-seed=1', '-runs=' . int($runs / @environments));
    my $keep_failure = '-artifact_prefix=' . build_folder() . "/test/safety/$target-";

    for my $variables (@environments) {
        my $name = join q{ }, $target, map { "$_=$variables->{$_}" } sort keys $variables->%*;
        my $log =
            passes($name, [@command, @extent, $keep_failure], modules_of($folder), $variables->%*);
        note($log =~ /^([#]\d+\s+DONE[^\n]*)/xms);
    }
    finds(
        $fault,
        qr/deadly[ ]signal/xms,
        [@command, '-seed=1', '-runs=1000000', '-artifact_prefix=' . scratch_folder() . q{/}],
        planted($folder, $fault)
    );
    return;
}

my $is_understood = GetOptions('minutes=f' => \my $minutes);
my @targets       = @ARGV ? @ARGV : sort keys %TARGETS;
die "usage: fuzz.t [--minutes N] [calls|settings...]\n"
    if !$is_understood || grep { !$TARGETS{$_} } @targets;

needs_programs('clang');
my $folder = rebuild(
    name     => join(q{-}, 'fuzz', @targets),
    compiler => 'clang',
    flags    => [
        '-O1',                                         '-gline-tables-only',
        '-fsanitize=fuzzer-no-link,address,undefined', '-fno-sanitize-recover=all'
    ],
    program_flags => ['-fsanitize=fuzzer'],
    targets       => [
        qw(provider/fastaes.so test/safety/planted/fastaes.so),
        map { "test/safety/fuzz-$_" } @targets
    ],
);
fuzz($folder, $_, $minutes) for @targets;
done_testing;
