#!/usr/bin/env perl

# tools/lint runs its checks side by side. One that fails must still fail the whole.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::Process qw(find_program must_run run);

plan skip_all => 'needs git and shellcheck' if grep { !find_program($_) } qw(git shellcheck);

# The tools check the project that they are in.
my $root = scratch_folder();
must_run(['git', 'init', '--quiet', $root]);
mkdir "$root/$_" or die "cannot create $root/$_: $!\n" for qw(tools include);
chmod 0755,
    map { write_file("$root/tools/$_", read_file("$FindBin::RealBin/../../tools/$_")) }
    qw(lint layers);

sub lint ($script) {
    return run(["$root/tools/lint", write_file("$root/it's a script", "#!/bin/sh\n$script\n")]);
}

is lint('echo "$1"')->{status}, 0, 'a sound script with an awkward name passes';

my $result = lint('echo $1');
isnt $result->{status}, 0, 'a careless one fails';
like $result->{output}, qr/SC2086 .* FAILED/xms, 'with the complaint of the linter';

write_file("$root/include/$_->[0].h", qq{#include "$_->[1].h"\n}) for [qw(a b)], [qw(b a)];
like lint('true')->{output}, qr/a[ ]circle .* FAILED/xms, 'a circle anywhere in the tree fails too';

done_testing;
