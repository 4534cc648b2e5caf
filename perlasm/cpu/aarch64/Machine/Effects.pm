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

use Carp             qw(confess);
use Exporter         qw(import);
use Perlasm::Effects qw(effects_from_row);

our @EXPORT_OK = qw(effects_of updates_result);

sub _each ($row, @mnemonics) {
    return map { $_ => $row } @mnemonics;
}

my %ROW = (
    ldr  => 'loads, copies',
    ldrb => 'loads, 1 byte',
    ldrh => 'loads, 2 bytes',
    str  => 'stores, copies',
    strb => 'stores, 1 byte',
    strh => 'stores, 2 bytes',
    _each('loads',  qw(ldp ld1)),
    _each('stores', qw(stp st1)),
    prfm => 'reads, 1 byte',
    adr  => 'writes, takes address',

    # For general registers, and where NEON has the same name, for vectors too.
    mov  => 'writes, copies',
    add  => 'writes, adds',
    adds => 'writes, sets flags, adds',
    sub  => 'writes, subtracts',
    subs => 'writes, sets flags, subtracts',
    cmp  => 'reads, sets flags, subtracts',
    tst  => 'reads, sets flags',
    ands => 'writes, sets flags',
    eor  => 'writes, cancels',
    movk => 'updates',
    csel => 'writes, reads flags',
    udiv => 'writes, variable time',
    _each('writes', qw(and orr bic mvn neg lsl lsr asr ror ubfx mul madd)),
    _each('writes', qw(rev rev16 rev32 rev64 rbit clz)),

    _each('writes',  qw(movi dup ins umov fmov ext tbl zip1 zip2 uzp1 uzp2 trn1 trn2)),
    _each('writes',  qw(shl ushr sshr ushl cmeq cmhi cmhs cmgt cmlt cmtst eor3 bcax)),
    _each('writes',  qw(aesmc aesimc pmul pmull pmull2 umull umull2 xtn)),
    _each('updates', qw(aese aesd bif bit bsl sli sri tbx xtn2)),

    b      => 'jumps',
    ret    => 'returns',
    'b.eq' => 'branches, reads flags, if zero',
    'b.ne' => 'branches, reads flags, unless zero',
    _each('branches, reads flags', qw(b.hi b.hs b.lo b.ls)),
    _each('branches',              qw(cbz cbnz tbz tbnz)),

    # Only for the landing pad and the DIT bit, which is public.
    hint => 'reads',
    mrs  => 'writes',
    msr  => 'reads',

    svc => 'reads, also reads gpr0 gpr1 gpr2 gpr3 gpr4 gpr5 gpr8, also writes gpr0',
);

sub _row ($mnemonic) {
    return $ROW{$mnemonic}
        // confess "'$mnemonic' has no row: add one to perlasm/cpu/aarch64/Machine/Effects.pm";
}

sub updates_result ($mnemonic) { return scalar _row($mnemonic) =~ /\Aupdates/xms }

sub effects_of ($mnemonic, @operands) {
    my $row = _row($mnemonic);

    # With a vector and a number, these change the vector in place.
    $row = 'updates'
        if $mnemonic =~ /\A(?:orr|bic)\z/xms
        && defined $operands[1]{number}
        && !$operands[0]{is_whole};
    return effects_from_row($row, @operands);
}

1;
