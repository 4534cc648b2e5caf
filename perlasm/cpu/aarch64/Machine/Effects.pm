package Machine::Effects;

# What each AArch64 instruction does. Perlasm::Effects explains the rows, and test/proof/effects.t
# runs every form that a generator uses against its row.
#
# Writing one element of a vector keeps the others, whatever the row says. Any other write clears
# the rest of its register. Memory is as large as the registers together, unless the row says.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Perlasm::Effects qw(effects_from_row row_of same_row);

our @EXPORT_OK = qw(effects_of updates_result);

my %ROW = (
    ldr  => 'loads, copies',
    ldrb => 'loads, 1 byte',
    ldrh => 'loads, 2 bytes',
    str  => 'stores, copies',
    strb => 'stores, 1 byte',
    strh => 'stores, 2 bytes',
    ldp  => 'loads',
    stp  => 'stores',
    adr  => 'writes, takes address',

    # For general registers, and where NEON has the same name, for vectors too.
    mov  => 'writes, copies',
    add  => 'writes, adds',
    sub  => 'writes, subtracts',
    subs => 'writes, sets flags, subtracts',
    cmp  => 'reads, sets flags, subtracts',
    tst  => 'reads, sets flags',
    ands => 'writes, sets flags',
    eor  => 'writes, cancels',
    udiv => 'writes, variable time',
    same_row('writes', qw(and orr bic lsl lsr asr mul rbit clz)),

    same_row('writes',  qw(movi dup fmov ext tbl zip1 zip2)),
    same_row('writes',  qw(shl ushr cmeq cmhi cmlt eor3)),
    same_row('writes',  qw(aesmc aesimc pmull pmull2)),
    same_row('updates', qw(aese aesd)),

    b      => 'jumps',
    ret    => 'returns',
    'b.eq' => 'branches, reads flags, if zero',
    'b.ne' => 'branches, reads flags, unless zero',
    same_row('branches, reads flags', qw(b.hi b.hs b.lo b.ls)),
    cbz => 'branches',

    # Only for the landing pad and the DIT bit, which is public.
    hint => 'reads',
    mrs  => 'writes',
    msr  => 'reads',

    svc => 'reads, also reads gpr0 gpr1 gpr2 gpr3 gpr4 gpr5 gpr8, also writes gpr0',
);

sub updates_result ($mnemonic) { return scalar row_of(\%ROW, $mnemonic) =~ /\Aupdates/xms }

sub effects_of ($mnemonic, @operands) {
    my $row = row_of(\%ROW, $mnemonic);

    # With a vector and a number, these change the vector in place.
    $row = 'updates'
        if $mnemonic =~ /\A(?:orr|bic)\z/xms
        && defined $operands[1]{number}
        && !$operands[0]{is_whole};
    return effects_from_row($row, @operands);
}

1;
