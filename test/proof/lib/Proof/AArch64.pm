package Proof::AArch64;

# What the tests of the proof need to know of AArch64. Proof::Observer explains the methods.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

# x30 points at the machine's state, and no generator uses it.
my @GPRS = 0 .. 29;
my @KEPT = ((map { "x$_" } 19 .. 30), map { "d$_" } 8 .. 15);

sub preamble      ($class) { return '.arch armv8.4-a+aes+sha3' }
sub pointer_bytes ($class) { return 8 }
sub jump          ($class) { return 'b' }
sub cannot_run    ($class) { return (svc => 'it would call Linux at random') }

sub flag_bits ($class) {
    return (zero => 1 << 30, negative => 1 << 31, carry => 1 << 29, overflow => 1 << 28);
}

sub places ($class) {
    return ((map { ("vector$_" => 16) } 0 .. 31), map { ("gpr$_" => 8) } @GPRS, 31);
}

sub harness ($class, $offset) {
    my $at = sub ($place) { "[x30, $offset->{$place}]" };
    my @registers =
        ((map { "q$_, " . $at->("vector$_") } 0 .. 31), (map { "x$_, " . $at->("gpr$_") } @GPRS));
    return (
        'run_form:',
        (map { "str $_, [sp, -16]!" } @KEPT),
        'adr x1, saved',
        'mov x2, sp',
        'stp x2, x0, [x1]',
        'adr x30, machine_state',
        'ldr x0, ' . $at->('flags'),
        'msr nzcv, x0',
        'ldr x0, ' . $at->('gpr31'),
        'mov sp, x0',
        (map { "ldr $_" } @registers),
        'ldr x30, saved+8',
        'br x30',
        'taken:',
        'adr x30, machine_state',
        'str x30, ' . $at->('taken'),
        'finished:',
        'adr x30, machine_state',
        (map { "str $_" } @registers),
        'mrs x0, nzcv',
        'str x0, ' . $at->('flags'),
        'mov x0, sp',
        'str x0, ' . $at->('gpr31'),
        'ldr x0, saved',
        'mov sp, x0',
        (map { "ldr $_, [sp], 16" } reverse @KEPT),
        'ret',
    );
}

1;
