package Proof::Arm;

# What the tests of the proof need to know of 32-bit Arm. Proof::Observer explains the methods.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

sub preamble      ($class) { return ('.syntax unified', '.arch armv7-a', '.fpu neon', '.arm') }
sub jump          ($class) { return 'b' }
sub pointer_bytes ($class) { return 4 }

sub cannot_run ($class) {
    return (
        svc => 'it would call Linux at random',
        bx  => 'a return would leave the harness',
        map { $_ => "it finds the constants, which is binary.t's to check" } "movw\tlr, #:",
        "movt\tlr, #:", "add\tlr, pc"
    );
}

sub flag_bits ($class) {
    return (zero => 1 << 30, negative => 1 << 31, carry => 1 << 29, overflow => 1 << 28);
}

sub places ($class) {
    return ((map { ("vector$_" => 8) } 0 .. 31), map { ("gpr$_" => 4) } 0 .. 14);
}

# The instruction may use any general register, so none is free to point at the state. To make one
# free, r0 waits in the thread's spare ID register (c13).
sub harness ($class, $offset) {
    my $point = sub ($register, $symbol) {
        ("movw $register, #:lower16:$symbol", "movt $register, #:upper16:$symbol");
    };
    my $at      = sub ($place) { "[r0, #$offset->{$place}]" };
    my @gprs    = map { "r$_, " . $at->("gpr$_") } 1 .. 14;
    my @vectors = map { "d$_, " . $at->("vector$_") } 0 .. 31;
    my @enter   = ('mcr p15, 0, r0, c13, c0, 2', $point->('r0', 'machine_state'));
    return (
        '.section .forms, "awx"',    # the destination is kept beside the code
        '.type run_form, %function',
        'run_form:',
        'push {r4-r11, lr}',
        'vpush {d8-d15}',
        $point->('r1', 'saved'),
        'str sp, [r1]',
        'adr r1, destination',
        'str r0, [r1]',
        $point->('r0', 'machine_state'),
        'ldr r1, ' . $at->('flags'),
        'msr APSR_nzcvq, r1',
        (map { "vldr $_" } @vectors),
        (map { "ldr $_" } @gprs, 'r0, ' . $at->('gpr0')),
        'ldr pc, destination',
        'destination: .word 0',
        'taken:', @enter,
        'str r0, ' . $at->('taken'),
        'b store_state',
        'finished:', @enter,
        'store_state:',
        (map { "vstr $_" } @vectors),
        (map { "str $_" } @gprs),
        'mrc p15, 0, r1, c13, c0, 2',
        'str r1, ' . $at->('gpr0'),
        'mrs r1, APSR',
        'str r1, ' . $at->('flags'),
        $point->('r1', 'saved'),
        'ldr sp, [r1]',
        'vpop {d8-d15}',
        'pop {r4-r11, pc}',
    );
}

# A routine computes the address of the first constant once, and reaches the others from there.
sub has_one_pool ($class) { return 1 }

sub resolve_constants ($class, @code) {
    for my $index (grep { $code[$_]{text} =~ /\Aadd\tlr,[ ]pc,[ ]lr/xms } keys @code) {
        my @halves = @code[$index - 2, $index - 1];
        my ($low, $high) = map { $_->{text} =~ s/[#](\d+).*//xms ? $1 : 0 } @halves;
        $_->{refers_to} = ($code[$index]{address} + 8 + $low + ($high << 16)) % 2**32 for @halves;
    }
    return;
}

1;
