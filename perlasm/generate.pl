#!/usr/bin/env perl

# Runs a generator for the build, and tells ninja which files it read.
# usage: generate.pl OUTPUT DEPFILE GENERATOR [ARGUMENT...]

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Basename qw(dirname);
use File::Glob     qw(bsd_glob);
use File::Spec;

my ($output, $depfile, $generator) = splice @ARGV, 0, 3;
my @layouts = bsd_glob(dirname(__FILE__) . '/../include/layout/*.h');

local $SIG{__WARN__} = sub ($warning) { die "a warning stops the build: $warning\n" };
local $0             = File::Spec->rel2abs($generator);    # for the generator's FindBin

open STDOUT, '>', $output or die "cannot write $output: $!\n";
require $0;
close STDOUT or die "cannot write $output: $!\n";

my @inputs = map { s/([ \#])/\\$1/grxms } @layouts, grep { defined && -f } sort values %INC;
open my $dependencies, '>', $depfile or die "cannot write $depfile: $!\n";
say {$dependencies} "$output: @inputs" or die "cannot write $depfile: $!\n";
close $dependencies                    or die "cannot write $depfile: $!\n";
