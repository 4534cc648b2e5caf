#!/usr/bin/env perl

# Fastaes::Process::Program finds what the shell would run, and refuses what the environment cannot reach.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Copy qw(cp);
use Test::More;

use Fastaes::Process::Program qw(find_command);
use Fleet                     qw(compile);
use Harness::Files            qw(scratch_folder write_file);

my ($early, $late) = (scratch_folder(), scratch_folder());
my $dynamic = compile('plain');
my $static  = compile('plain', '-static');
my $pie     = compile('plain', '-static-pie');
my $foreign = compile('plain', '-Wl,--dynamic-linker=/lib/ld-other.so');

sub copy_as ($path, $mode) {
    cp($dynamic, $path) or die "cannot create $path: $!\n";
    chmod oct $mode, $path;
    return $path;
}

sub script ($name, $text) {
    chmod 0755, write_file("$early/$name", $text);
    return "$early/$name";
}

sub is_refused ($name, $exit, $words) {
    my $found = find_command($name);
    like "$found->{exit} $found->{error}", qr/\A$exit[ ].*\Q$words\E/x, $words;
    return;
}

local $ENV{PATH} = "$early:$late:";
copy_as("$_/both",   '755') for $early, $late;
copy_as("$early/$_", '644') for qw(shadowed locked);
copy_as("$late/$_",  '755') for qw(shadowed folder);
mkdir "$early/folder";

is find_command('both')->{path}, "$early/both", 'the first on the PATH wins';
is find_command($_)->{path}, "$late/$_", "$_: what cannot run is passed over"
    for qw(shadowed folder);
is find_command($dynamic)->{path}, $dynamic, 'a path is not searched for';
is find_command($_)->{path}, $_, 'a script stands for itself'
    for script(shell => "#! /bin/sh -e\n"), script(bare => "true\n");

chdir $dynamic =~ s{/[^/]+\z}{}xr or die "cannot change folder: $!\n";
is find_command('plain')->{path}, './plain', 'an empty entry is the working folder';
chdir q{/} or die "cannot change folder: $!\n";

is_refused('absent',                         127, 'no program "absent" on the PATH');
is_refused(q{},                              127, 'no program ""');
is_refused("$early/absent",                  127, "no program $early/absent");
is_refused('locked',                         126, 'no permission to run');
is_refused($early,                           126, 'not a program file');
is_refused($_,                               126, 'statically linked') for $static, $pie;
is_refused(copy_as("$early/user", '4755'),   126, 'is setuid');
is_refused(copy_as("$early/group", '2755'),  126, 'is setgid');
is_refused(script(wrapped => "#!$static\n"), 126, "(the interpreter of $early/wrapped) is static");
is_refused(script(windows => "#!/bin/sh\r\n"), 127, 'no program /bin/sh\r');
is_refused(script(loop => "#!$early/loop\n"),  126, 'chain of interpreters');
is_refused($foreign,                           126, 'there is no /lib/ld-other.so');

done_testing;
