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

my @SAMPLE = (qw(routines guard-pages residue), $cross->has_openssl ? qw(vectors contract) : ());
my $is_sampled = $ENV{FASTAES_TEST_CROSS_SAMPLE};

# The cross build lists its tests, so a new one in these suites joins by itself.
sub wanted_tests () {
    $cross->build;
    my @tests        = decode_json(read_file($cross->folder . '/meson-info/intro-tests.json'))->@*;
    my $suites       = $cross->has_openssl ? qr/:(?:kernels|evp)\z/xms : qr/:kernels\z/xms;
    my %is_in_sample = map { $_ => 1 } @SAMPLE;
    return grep {
        $is_in_sample{$_->{name}}
            || !$is_sampled && any { $_ =~ $suites }
            $_->{suite}->@*
    } @tests;
}

# In place of a test that it cannot build, the build has a command that prints the reason.
my (%targets, %reason_to_skip);
for my $test (wanted_tests()) {
    my ($name, $folder) = ($test->{name}, $cross->folder);
    my $program = first { index($_, "$folder/") == 0 } $test->{cmd}->@*;
    $targets{$name}        = File::Spec->abs2rel($program, $folder) if $program;
    $reason_to_skip{$name} = $1 if $test->{cmd}[-1] =~ /[#][ ]SKIP[ ]([^"]+)/xms;
}
my %programs;
@programs{keys %targets} = $cross->build(values %targets);

my %light = (FASTAES_TEST_LIGHT => $ENV{FASTAES_TEST_LIGHT} // 1);

# This kernel runs vperm-altivec's routines too.
%light = (%light, FASTAES_TEST_KERNEL => 'bytesliced-altivec', FASTAES_TEST_GHASH => 'auto')
    if $is_sampled && $ARGV[0] eq 'ppc64';

ok $programs{$_} || $reason_to_skip{$_}, "the cross build has the test '$_'" for @SAMPLE;
Test::More->builder->skip("$_: $reason_to_skip{$_}") for sort keys %reason_to_skip;
Test::More->builder->skip('the other programs run in tools/test --suite cross') if $is_sampled;
program_passes($cross->emulate([$programs{$_}], env => \%light), $_) for sort keys %programs;

# There armv8-crypto names the variant without EOR3, and any instruction after Armv8.0 is fatal.
if ($ARGV[0] eq 'aarch64') {
    program_passes($cross->emulate([$programs{$_}], env => \%light, cpu => 'cortex-a72'),
        "$_ on Cortex-A72")
        for grep { $programs{$_} } qw(vectors sequences);
}

done_testing;
