#!/usr/bin/env perl

# A build with -Dleaky_ghash_table=true: its tables give the right bytes, and buildinfo owns up.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib $FindBin::RealBin, "$FindBin::RealBin/../lib";
use List::Util qw(uniq);
use Test::More;

use Harness::Files   qw(scratch_folder);
use Harness::OpenSSL qw(source_folder);
use Harness::Process qw(must_run run);
use Load             qw(loads refuses);

my $build    = scratch_folder();
my @programs = map { "test/kernels/$_" } qw(routines modes);
must_run(['meson', 'setup', '-Dleaky_ghash_table=true', '-Dwerror=true', $build, source_folder()]);
must_run(['ninja', '-C', $build, 'provider/fastaes.so', 'test/list-kernels', @programs]);

my @leaky   = (modules => "$build/provider");
my $listing = must_run(["$build/test/list-kernels"]);
my @kernels = uniq $listing =~ /^(\S+)[ ]table$/gmx;
is_deeply \@kernels, [uniq $listing =~ /^(\S+)[ ]masked$/gmx], 'every software kernel has tables';

for my $kernel (@kernels) {
    loads 'asked for',
        "kernel=$kernel ghash=table (not constant-time: the tables leak the hash key)", @leaky,
        kernel => $kernel,
        ghash  => 'table';
}
loads 'not asked for', 'kernel=portable ghash=multiply', @leaky, kernel => 'portable';
refuses 'the choices include table', 'ghash "x" is unknown; the choices are auto, masked, table',
    @leaky, ghash => 'x';
for my $kernel (grep { $listing !~ /^\Q$_\E[ ]masked$/mx } uniq $listing =~ /^(\S+)[ ]auto$/gmx) {
    loads 'ignored by hardware', "kernel=$kernel ghash=pclmul", @leaky,
        kernel => $kernel,
        ghash  => 'table';
}

for my $program (@programs) {
    my $result = run(["$build/$program"]);
    my @tested = uniq $result->{output} =~ /^ok[ ]\d+[ ]-[ ](\S+)[ ]with[ ]table:/gmx;
    ok($result->{status} == 0 && @tested > 0, "$program passes with the tables of @tested")
        or diag $result->{output} =~ s/^ok.*\n//grmx, $result->{errors};
}

done_testing;
