#!/usr/bin/env perl

# Shows that tests fail on a faulty copy of the module, where the fault lies above the kernels.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/lib", "$FindBin::RealBin/../lib";

use Test::More;

use Harness::OpenSSL qw(build_folder);
use Harness::Process qw(find_program);
use Safety::Check    qw(finds kernel_settings passes planted under_valgrind);

my $build = build_folder();
my ($fastest) = kernel_settings();

sub is_caught ($name, $fault, $program, $check, %variables) {
    return finds($name, qr/^not[ ]ok[^\n]*\Q$check\E/xms,
        ["$build/test/$program"], planted($build, $fault), %variables);
}

local $ENV{FASTAES_TEST_KERNEL} = $fastest->[0];
passes('with nothing planted, the copy is sound', ["$build/test/evp/hosting"],
    planted($build, q{}));
is_caught('a pool of random bytes that a fork copies', 'random-pool', 'evp/hosting', 'fork');
is_caught('an IV that was never drawn', 'undrawn-iv',    'evp/hosting', 'no randomness');
is_caught('a length cut to 32 bits',    '32-bit-length', 'evp/huge',    'CTR');
is_caught(
    'a context that is never freed', 'leak', 'safety/endurance', 'contexts',
    FASTAES_TEST_LIGHT => 1
);

SKIP: {
    skip 'needs Valgrind', 2 if !find_program('valgrind') || !-x "$build/test/safety/taint";
    local @ENV{qw(FASTAES_TEST_KERNEL FASTAES_TEST_GHASH FASTAES_TEST_MODE FASTAES_TEST_LIGHT)} =
        qw(portable auto cbc 1);
    my $taint = under_valgrind("$build/test/safety/taint");
    passes('with nothing planted, taint finds nothing', $taint, planted($build, q{}));
    finds(
        q{an early exit from the check of a CBC record's padding},
        qr/^not[ ]ok[^\n]*neither[ ]branches .* __wrap_tls_padding_length/xms,
        $taint, planted($build, 'early-exit')
    );
}
done_testing;
