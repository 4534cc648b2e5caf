#!/usr/bin/env perl

# A generator becomes an assembly file, with its constants, notes and dependencies.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(../lib ../../perlasm/lib);
use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::Process qw(run);
use Perlasm::Unit    qw(new_label pooled_bytes);

my $perlasm = "$FindBin::RealBin/../../perlasm";
my $scratch = scratch_folder();

isnt new_label('loop'),            new_label('loop'),              'labels are unique';
is pooled_bytes('one', 'abc', 16), pooled_bytes('two', 'abc', 16), 'equal constants share a label';
isnt pooled_bytes('one', 'abc', 16), pooled_bytes('one', 'abd', 16), 'different ones do not';
isnt pooled_bytes('one', 'abc', 16), pooled_bytes('one', 'abc', 64), 'nor those of two alignments';

sub generate ($code) {
    my $generator = write_file("$scratch/generator.pl",
        "use warnings; use Perlasm::Unit qw(pooled_bytes print_unit); $code");
    return run(
        [$^X, "$perlasm/generate.pl", "$scratch/out.s", "$scratch/out.d", "x86_64", $generator]);
}

sub assembly ($code) {
    my $result = generate($code);
    return $result->{status} == 0 ? read_file("$scratch/out.s") =~ tr/\t\n/ /sr : $result->{errors};
}

sub contains ($text, $part, $name) { return like $text, qr/\Q$part\E/xms, $name }

my $x86 = assembly(
    q{pooled_bytes('small', 'ab', 16); pooled_bytes('wide', 'c', 64); print_unit('x86_64')});
contains $x86, '.rodata .balign 64 .Lwide_2: .byte 99 .balign 16 .Lsmall_1: .byte 97, 98 ',
    'constants are read-only, the widest first';
contains $x86, '.long 3221225474 .long 4 .long 3 ', 'x86-64 claims IBT and shadow stacks';
contains assembly(q{print_unit('aarch64')}), '.long 3221225472 .long 4 .long 3 ',
    'AArch64 claims BTI and PAC';
unlike assembly(q{print_unit('generic')}), qr/property|intel/xms, 'other CPUs claim nothing';
contains read_file("$scratch/out.s"), '.note.GNU-stack, ""', 'the stack is not executable';
contains read_file("$scratch/out.d"), $_, "the build depends on $_"
    for qw(generator.pl Perlasm/Unit.pm layout/keys.h);

for my $fault ('my $unset; print "$unset"', 'die "on purpose"') {
    isnt generate("$fault; print_unit('generic')")->{status}, 0, "the build stops at: $fault";
}

like assembly(q{print "\tret\n"; print_unit('x86_64')}), qr/one[ ]call[ ]of[ ]print_unit/xms,
    'assembly cannot get past the secrecy check as plain text';

done_testing;
