#!/usr/bin/env perl

# salsa20.c on the NEON routines, under QEMU. The program is small enough to need no cross build.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files   qw(scratch_folder);
use Harness::OpenSSL qw(source_folder);
use Harness::Process qw(find_program must_run run);

my @PORTS = ({cpu => 'aarch64', compiler => 'aarch64-linux-gnu-gcc', emulator => 'qemu-aarch64'});

chdir source_folder() or die "cannot enter the project: $!\n";
for my $port (@PORTS) {
    my ($cpu, $compiler, $emulator) = $port->@{qw(cpu compiler emulator)};
SKIP: {
        skip "$_ is missing; try tools/setup cross", 1
            for grep { !find_program($_) } $compiler, $emulator;
        my $folder = scratch_folder();
        my @files  = ("$folder/salsa20.s", "$folder/dependencies");
        must_run([$^X, 'perlasm/generate.pl', @files, $cpu, 'perlasm/baselines/salsa20.pl', $cpu]);
        must_run(
            [
                $compiler,
                qw(-O1 -static -Icommand/bench/baselines -Itest/support -o),
                "$folder/test",
                $files[0],
                qw(test/bench/salsa20.c command/bench/baselines/salsa20.c test/support/tap.c)
            ]
        );
        my $result = run([$emulator, "$folder/test"]);
        is $result->{status}, 0, "every check passes on $cpu" or diag $result->@{qw(output errors)};
    }
}

done_testing;
