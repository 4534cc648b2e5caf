#!/usr/bin/env perl

# Runs the kernel, vector, EVP, guard-page and residue tests under qemu-user, on every kernel.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Spec;
use FindBin;
use JSON::PP   qw(decode_json);
use List::Util qw(any first);
use Test::More;
use lib $FindBin::RealBin, "$FindBin::RealBin/../lib";
use CrossTest      qw(cross_or_skip program_passes);
use Harness::Files qw(read_file);

my $cross = cross_or_skip();

my $has_residue = $ARGV[0] ne 's390x';
my @SAMPLE      = (
    qw(routines guard-pages),
    $has_residue        ? 'residue'            : (),
    $cross->has_openssl ? qw(vectors contract) : ()
);
my $is_sampled = $ENV{FASTAES_TEST_CROSS_SAMPLE};

# The cross build lists its tests, so a new one in these suites joins by itself.
sub programs () {
    $cross->build;
    my $folder = $cross->folder;
    my %target;
    for my $test (decode_json(read_file("$folder/meson-info/intro-tests.json"))->@*) {
        next if !$cross->has_openssl && any { /:evp\z/xms } $test->{suite}->@*;
        my $is_wanted = $test->{name} =~ /\A(?:guard-pages|residue)\z/xms
            || any { /:(?:kernels|evp)\z/xms } $test->{suite}->@*;
        my $program = first { index($_, "$folder/") == 0 } $test->{cmd}->@*;
        $target{$test->{name}} = File::Spec->abs2rel($program, $folder) if $is_wanted && $program;
    }
    %target = %target{grep { $target{$_} } @SAMPLE} if $is_sampled;
    my %path;
    @path{keys %target} = $cross->build(values %target);
    return %path;
}

my %programs = programs();
my %light    = (FASTAES_TEST_LIGHT => $ENV{FASTAES_TEST_LIGHT} // 1);

# This kernel runs vperm-altivec's routines too.
%light = (%light, FASTAES_TEST_KERNEL => 'bytesliced-altivec', FASTAES_TEST_GHASH => 'auto')
    if $is_sampled && $ARGV[0] eq 'ppc64';

ok $programs{$_}, "the cross build has the test '$_'" for @SAMPLE;
Test::More->builder->skip('residue has no code to read the registers of s390x') if !$has_residue;
Test::More->builder->skip('the other programs run in tools/test --suite cross') if $is_sampled;
program_passes($cross->emulate([$programs{$_}], env => \%light), $_) for sort keys %programs;

# There armv8-crypto names the variant without EOR3, and any instruction after Armv8.0 is fatal.
if ($ARGV[0] eq 'aarch64') {
    program_passes($cross->emulate([$programs{$_}], env => \%light, cpu => 'cortex-a72'),
        "$_ on Cortex-A72")
        for grep { $programs{$_} } qw(vectors sequences);
}

done_testing;
