#!/usr/bin/env perl

# The one module passes the EVP tests under every release, and builds against the newest.
# usage: releases.t EVP-TEST...

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Cwd qw(abs_path);
use File::Spec;
use Test::More;

use Harness::Build qw(build_again compile_for_release passes);
use Harness::OpenSSL
    qw(build_folder for_each_release release_prefix releases with_fastaes without_fastaes);
use Harness::Process qw(must_run);

my @evp_tests = map { File::Spec->abs2rel(abs_path($_), build_folder()) } @ARGV;
die "usage: releases.t EVP-TEST...\n" if !@evp_tests;

sub check_evp ($prefix, $release, $programs, %settings) {
    $settings{LD_LIBRARY_PATH} = "$prefix/lib";
    for my $test (@evp_tests) {
        my $libraries = must_run(['ldd', "$programs/$test"], env => \%settings);
        die "$test would not run on $release:\n$libraries\n"
            if $libraries !~ m{\Q$prefix\E/lib/libcrypto}x;
        passes("$release: $test", ["$programs/$test"], without_fastaes(%settings));
    }
    return;
}

sub check_secret_keys ($prefix, $label, %settings) {
    my $program = compile_for_release($prefix, qw(programs/secret_key.c support/tap.c));
    return passes("$label: EVP_SKEY", [$program], with_fastaes(%settings));
}

# The newest release has another soname, so the test programs must be built for it.
sub check_newest ($prefix, $release) {
    my $build = build_again(['provider/fastaes.so', @evp_tests],
        PKG_CONFIG_PATH => "$prefix/lib/pkgconfig");
    my @new_module = (OPENSSL_MODULES => "$build/provider");

    check_evp($prefix, $release, $build);
    check_secret_keys($prefix, "a module built against $release", @new_module);
    passes(
        "that module under the system's release: $_",
        [build_folder() . "/$_"],
        without_fastaes(@new_module)
    ) for $evp_tests[0];
    return;
}

for_each_release(
    '3.0',
    sub ($prefix, $release) {
        if ($release eq (releases())[-1]) { check_newest($prefix, $release) }
        else                              { check_evp($prefix, $release, build_folder()) }
        check_secret_keys($prefix, $release) if $release >= 3.5;
    }
);

# Ubuntu 22.04 has this one. It lacks too much for all of the rules, such as a copy of GCM.
if (my $prefix = release_prefix('3.0.2')) {
    my @on_it = without_fastaes(LD_LIBRARY_PATH => "$prefix/lib");
    for my $test (['contract', 'older_releases'], ['sequences'], ['sharing']) {
        my ($program, @arguments) = @$test;
        passes("3.0.2: $program", [build_folder() . "/test/evp/$program", @arguments], @on_it);
    }
}

done_testing;
