package Machine::Effects;

# What each instruction of 32-bit Arm does. Perlasm::Effects explains the rows, and
# test/proof/effects.t runs every form that a generator uses against its row.
#
# The places of NEON are its 32 halves, d0 to d31. A type such as .8 makes no difference here.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Perlasm::Effects qw(effects_from_row row_of same_row);

our @EXPORT_OK = qw(effects_of);

my %ROW = (
    ldr  => 'loads, copies',
    ldrb => 'loads, 1 byte',
    str  => 'stores, copies',
    strb => 'stores, 1 byte',
    same_row('loads',  qw(pop vpop vld1)),
    same_row('stores', qw(push vpush vst1)),

    same_row('writes, copies', qw(mov movw)),
    movt => 'updates',
    add  => 'writes, adds',
    sub  => 'writes, subtracts',
    subs => 'writes, sets flags, subtracts',
    cmp  => 'reads, sets flags, subtracts',
    tst  => 'reads, updates flags',
    udiv => 'writes, variable time',
    same_row('writes', qw(and bic lsl lsr mul rbit clz)),

    veor => 'writes, cancels',
    same_row('writes', qw(vmov vdup vand vbic vorr vadd vmul vshl vshr vceq vext vtbl)),

    b   => 'jumps',
    bx  => 'returns',
    beq => 'branches, reads flags, if zero',
    bne => 'branches, reads flags, unless zero',
    same_row('branches, reads flags', qw(bhi bhs blo bls)),

    svc => 'reads, also reads gpr0 gpr1 gpr2 gpr3 gpr4 gpr5 gpr7, also writes gpr0',
);

sub effects_of ($mnemonic, @operands) {
    my $name = $mnemonic =~ s/[.].*//rxms;

    # This one changes both of its operands.
    return effects_from_row("updates, also writes @{$operands[1]{places}}", @operands)
        if $name eq 'vzip';

    # Adding the program counter to a label's distance gives that label's address.
    return effects_from_row('writes, takes address', @operands)
        if $name eq 'add' && $operands[1]{symbol};
    return effects_from_row(row_of(\%ROW, $name), @operands);
}

1;
