#!/usr/bin/env perl

# What the linked module and its generated routines must say of themselves on x86-64. This reads the
# files, so it covers the kernels that this CPU cannot run as well.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/lib", "$FindBin::RealBin/../lib";

use Test::More;

use Harness::Files   qw(scratch_folder write_file);
use Harness::OpenSSL qw(build_folder);
use Harness::Process qw(must_run);

sub readelf ($option, $file) {
    return must_run(['readelf', '--wide', $option, $file], env => {LC_ALL => 'C'});
}

# The generators give their symbols this prefix, and the C code does not.
sub routines ($file) {
    my @routines;
    for (split /\n/xms, must_run([qw(nm --defined-only --print-size), $file])) {
        my ($start, $size, $name) = /\A(\w+)[ ](\w+)[ ][tT][ ](fastaes_\w+)\z/xms or next;
        push @routines, {name => $name, start => hex $start, end => hex($start) + hex $size};
    }
    return @routines;
}

sub names_unless ($file, $is_sound) {
    my @routines = routines($file) or return 'there are no routines';
    return map { $_->{name} } grep { !$is_sound->($_) } @routines;
}

# Each returns what is wrong.
my %CHECKS = (
    'every routine starts with endbr64' => sub ($file) {
        my %has_pad =
            map { hex() => 1 }
            must_run([qw(objdump --disassemble --no-show-raw-insn), $file]) =~
            /^[ ]*(\w+):\s+endbr64/gxms;
        names_unless($file, sub ($routine) { $has_pad{$routine->{start}} });
    },
    'unwind data spans every routine' => sub ($file) {
        my %end_of =
            map { hex } readelf('--debug-dump=frames', $file) =~ /[ ]pc=(\w+)[.][.](\w+)/gxms;
        names_unless($file,
            sub ($routine) { ($end_of{$routine->{start}} // 0) == $routine->{end} });
    },
    'the note promises IBT and a shadow stack' => sub ($file) {
        readelf('--notes', $file) =~ /x86[ ]feature:[ ]IBT,[ ]SHSTK/xms ? () : 'no note';
    },
    'the stack is not executable' => sub ($file) {
        readelf('--segments', $file) =~ /GNU_STACK[^\n]*[ ]RW[ ]/xms ? () : 'executable';
    },
    'symbols are bound at load' => sub ($file) {
        readelf('--dynamic', $file) =~ /BIND_NOW/xms ? () : 'lazy';
    },
);

my $scratch = scratch_folder();
my $source  = write_file("$scratch/bare.s",
    ".type fastaes_bare, \@function\nfastaes_bare: ret\n.size fastaes_bare, 1\n");
must_run([qw(cc -shared -nostdlib -z lazy -z execstack -o), "$scratch/bare.so", $source]);

for my $name (sort keys %CHECKS) {
    is_deeply([$CHECKS{$name}->(build_folder() . '/provider/fastaes.so')], [], $name);
    my @complaints = $CHECKS{$name}->("$scratch/bare.so");
    ok(scalar @complaints, "planted: a bare routine fails it (@complaints)");
}
done_testing;
