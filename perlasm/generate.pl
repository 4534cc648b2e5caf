#!/usr/bin/env perl

# Runs a generator for the build, and tells ninja which files it read.
# usage: generate.pl OUTPUT DEPFILE CPU GENERATOR [ARGUMENT...]

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Basename qw(dirname);
use File::Glob     qw(bsd_glob);
use File::Spec;

my ($output, $depfile, $cpu, $generator) = splice @ARGV, 0, 4;
my $perlasm = dirname(File::Spec->rel2abs(__FILE__));
my @layouts = bsd_glob("$perlasm/../include/layout/*.h");

# Each CPU has its own package Machine, so the search path chooses the CPU.
local @INC           = ($perlasm, "$perlasm/lib", "$perlasm/cpu/$cpu", @INC);
local $SIG{__WARN__} = sub ($warning) { die "a warning stops the build: $warning\n" };
local $0             = File::Spec->rel2abs($generator);    # for the generator's FindBin

open STDOUT, '>', $output or die "cannot write $output: $!\n";
require $0;
close STDOUT or die "cannot write $output: $!\n";

my @inputs = map { s/([ \#])/\\$1/grxms } @layouts, grep { defined && -f } sort values %INC;
open my $dependencies, '>', $depfile or die "cannot write $depfile: $!\n";
say {$dependencies} "$output: @inputs" or die "cannot write $depfile: $!\n";
close $dependencies                    or die "cannot write $depfile: $!\n";
