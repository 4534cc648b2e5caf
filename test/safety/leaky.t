#!/usr/bin/env perl

# `ghash = table` really does leak, so the check of constant time must flag it. It takes a build of
# its own, and the other checks hold for it as for any kernel.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/lib", "$FindBin::RealBin/../lib";

use File::Path qw(remove_tree);
use Test::More;

use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(must_run);
use Safety::Check    qw(modules_of needs_programs passes under_valgrind);

my $folder   = build_folder() . '/test/safety/leaky';
my @programs = @ARGV or die "usage: leaky.t PROGRAM...\n";

needs_programs('valgrind');
remove_tree($folder);
must_run([qw(meson setup -Dleaky_ghash_table=true), $folder, source_folder()]);
must_run([qw(ninja -j1 -C), $folder, 'provider/fastaes.so', map { "test/safety/$_" } @programs]);

for my $program (@programs) {
    my $path   = "$folder/test/safety/$program";
    my $output = passes(
        "$program on the table method",
        $program eq 'taint' ? under_valgrind($path) : [$path],
        modules_of($folder), FASTAES_TEST_GHASH => 'table'
    );
    like($output, qr/^ok[ ]\d+[ ]-[ ]control:/xms, "$program flags it")
        if $program eq 'taint';
}
done_testing;
