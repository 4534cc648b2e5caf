package Machine::Effects;

# What each instruction of 64-bit POWER does. Perlasm::Effects explains the rows, and
# test/proof/effects.t runs every form that a generator uses against its row. Only instructions that
# a G5 has may get a row.
#
# The flags are field 0 of the condition register, and `link` is the link register. lvx and stvx
# round their address down to a vector, which the rows leave out: see Machine::Transfer.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Perlasm::Effects qw(effects_from_row row_of same_row);

our @EXPORT_OK = qw(effects_of);

my %ROW = (
    ld  => 'loads, copies, 8 bytes',
    lwz => 'loads, 4 bytes',
    lbz => 'loads, 1 byte',
    lvx => 'loads, 16 bytes',
    same_row('stores, copies, 8 bytes', qw(std stdu)),
    same_row('stores, 4 bytes',         qw(stw stwbrx)),
    stb  => 'stores, 1 byte',
    stvx => 'stores, 16 bytes',
    lvsl => 'writes, takes address',

    same_row('writes, copies',               qw(li mr)),
    same_row('writes, adds',                 qw(add addi)),
    same_row('reads, sets flags, subtracts', qw(cmpld cmpldi)),
    sub     => 'writes, subtracts',
    'andi.' => 'writes, sets flags',
    mulli   => 'writes, variable time',
    same_row('writes', qw(addis and xori neg sldi srdi cntlzd)),

    vxor => 'writes, cancels',
    same_row('writes', qw(vand vandc vor vperm vsldoi vmrghb vmrglb vspltb vspltw vspltisb)),
    same_row(
        'writes', qw(vaddubm vaddubs vaddsbs vadduwm vmladduhm vslb vsrb vsrh vslw vsrw vsraw)
    ),

    b   => 'jumps',
    blr => 'returns',
    beq => 'branches, reads flags, if zero',
    bne => 'branches, reads flags, unless zero',
    same_row('branches, reads flags', qw(bgt bge blt ble bns)),

    # The only bcl is to the next instruction, to learn its address.
    bcl  => 'reads, also writes link',
    mflr => 'writes, also reads link',
    mtlr => 'reads, also writes link',

    sc => 'reads, sets flags, also reads gpr0 gpr3 gpr4 gpr5 gpr6 gpr7 gpr8, also writes gpr3',
);

sub effects_of ($mnemonic, @operands) {

    # Adding the last part of a label's distance gives that label's address.
    return effects_from_row('writes, takes address', @operands)
        if $mnemonic eq 'addi' && $operands[1]{symbol};
    return effects_from_row(row_of(\%ROW, $mnemonic), @operands);
}

1;
