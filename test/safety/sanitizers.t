#!/usr/bin/env perl

# Runs the C tests under AddressSanitizer and UBSan, and the test of threads under ThreadSanitizer.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/lib", "$FindBin::RealBin/../lib";

use File::Spec;
use JSON::PP   qw(decode_json);
use List::Util qw(any);
use Test::More;

use Harness::Files   qw(read_file);
use Harness::OpenSSL qw(build_folder);
use Safety::Check    qw(finds fixed_addresses modules_of needs_programs passes planted);
use Safety::Rebuild  qw(rebuild);

my @MODULES = qw(provider/fastaes.so test/safety/planted/fastaes.so);
my ($GUARD_PAGES, $THREADS) = map { "test/safety/$_" } qw(guard-pages threads);

# The other programs of this folder replace malloc or take over signals, as sanitizers do.
sub is_sanitizable ($test) {
    return index($test->{cmd}[0], build_folder() . q{/}) == 0
        && any { /:(?:kernels|evp|cpus|sanitizable)\z/xms } $test->{suite}->@*;
}

sub check_addresses_and_behaviour () {
    my %arguments_of =
        map  { File::Spec->abs2rel($_->[0], build_folder()) => [$_->@[1 .. $_->$#*]] }
        map  { $_->{cmd} }
        grep { is_sanitizable($_) }
        decode_json(read_file(build_folder() . '/meson-info/intro-tests.json'))->@*;
    my $folder = rebuild(
        name     => 'asan',
        compiler => 'gcc',
        flags    => ['-O1',    '-g1', '-fsanitize=address,undefined', '-fno-sanitize-recover=all'],
        targets  => [@MODULES, keys %arguments_of],
    );

    # Most of a full run's time goes on assembly, and on the references, which are no part of the module.
    local $ENV{FASTAES_TEST_LIGHT} = 1;

    # It runs gigabytes through assembly, where sanitizers see nothing.
    delete $arguments_of{'test/evp/huge'};

    # OpenSSL 3.0 leaks its wrapper of a PEM password when the default library context changes.
    my %options_of = ('test/evp/inner-callers' => 'detect_leaks=0');
    passes(
        "ASan and UBSan: $_",
        [fixed_addresses("$folder/$_", $arguments_of{$_}->@*)],
        modules_of($folder), ASAN_OPTIONS => $options_of{$_} // q{}
    ) for sort keys %arguments_of;

    my %report_of = (
        'use-after-free'  => qr/heap-use-after-free/xms,
        'leak'            => qr/LeakSanitizer/xms,
        'signed-overflow' => qr/signed[ ]integer[ ]overflow/xms,
    );
    finds($_, $report_of{$_}, [fixed_addresses("$folder/$GUARD_PAGES")], planted($folder, $_))
        for sort keys %report_of;
    return;
}

sub check_threads () {
    my $folder = rebuild(
        name     => 'tsan',
        compiler => 'gcc',
        flags    => ['-O1',    '-g1', '-fsanitize=thread'],
        targets  => [@MODULES, $THREADS],
    );
    my $command = [fixed_addresses("$folder/$THREADS")];
    local $ENV{TSAN_OPTIONS} = 'halt_on_error=1';
    passes('TSan: threads', $command, modules_of($folder));
    finds('a race', qr/data[ ]race.*keys_copy/xms, $command, planted($folder, 'race'));
    return;
}

needs_programs('gcc');
check_addresses_and_behaviour();
check_threads();
done_testing;
