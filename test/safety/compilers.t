#!/usr/bin/env perl

# Whether C code branches on a secret, and where it leaves one, is up to the compiler. So the module
# is built by gcc and clang at each level, and checked for taint and for residue.
# usage: compilers.t [COMPILER LEVEL]...      by default, all of them

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/lib", "$FindBin::RealBin/../lib";

use List::Util qw(pairs);
use Test::More;

use Harness::OpenSSL qw(build_folder);
use Safety::Check    qw(modules_of needs_programs passes under_valgrind);
use Safety::Rebuild  qw(rebuild);

my $programs = build_folder() . '/test/safety';

needs_programs(qw(gcc clang valgrind));
for my $choice (pairs @ARGV ? @ARGV : map { (gcc => $_, clang => $_) } qw(-O1 -O2 -O3 -Os)) {
    my ($compiler, $level) = $choice->@*;
    my $folder = rebuild(
        name     => "$compiler$level",
        compiler => $compiler,
        flags    => [$level, '-g0'],           # Valgrind 3.19 cannot read clang's DWARF 5
        targets  => ['provider/fastaes.so'],
    );
    my %variables = (modules_of($folder), FASTAES_TEST_LIGHT => 1);
    passes("$compiler $level: taint",   under_valgrind("$programs/taint"), %variables);
    passes("$compiler $level: residue", ["$programs/residue"],             %variables);
}
done_testing;
