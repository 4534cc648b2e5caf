package cpu::aarch64::Instructions;

# What each AArch64 instruction does. Perlasm::Formula explains the rows, and test/proof/instructions.t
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
use Perlasm::Formula qw(row_of same_row);

our @EXPORT_OK = qw(row_for);

my %CONDITION = qw(eq e ne ne hi a hs ae lo b ls be);

my %ROW = (
    same_row('registers = memory', qw(ldr ldp)),
    same_row('memory = registers', qw(str stp)),
    ldrb => 'r = x:1',
    adr  => 'r = address(x)',

    # For general registers, and where NEON has the same name, for vectors too.
    same_row('r = x', qw(mov fmov)),
    add  => 'each element: r = add(x, y)',
    mul  => 'each element: r = multiply(x, y)',
    sub  => 'r = subtract(x, y)',
    subs => 'r, flags = subtract(x, y)',
    cmp  => 'flags = subtract(x, y)',
    and  => 'r = and(x, y)',
    ands => 'r, flags = and(x, y)',
    tst  => 'flags = and(x, y)',
    bic  => 'r = and_not(x, y)',
    orr  => 'r = or(x, y)',
    eor  => 'r = xor(x, y)',
    lsl  => 'r = shift_left(x, y)',
    lsr  => 'r = shift_right(x, y)',
    asr  => 'r = shift_right_signed(x, y)',
    clz  => 'r = leading_zeros(x)',
    rbit => 'r = reverse_bits(x)',

    movi => 'r = repeat(bytes_of(n, element))',
    dup  => 'r = repeat(piece(x, 0, element))',
    eor3 => 'r = xor(x, y, z)',
    cmeq => 'each element: r = is_equal(x, y)',
    cmhi => 'each element: r = is_above(x, y)',
    cmlt => 'each element: r = is_less(x, n)',
    shl  => 'each element: r = shift_left(x, n)',
    ushr => 'each element: r = shift_right(x, n)',
    ext  => 'r = shift_right(join(x, y), times(n, 8))',
    tbl  => 'r = lookup(x, y)',
    zip1 => 'r = low_half(interleave(x, y, element))',
    zip2 => 'r = high_half(interleave(x, y, element))',

    aese   => 'r = shift_rows(sub_bytes(xor(x, y)))',
    aesd   => 'r = inv_sub_bytes(inv_shift_rows(xor(x, y)))',
    aesmc  => 'r = mix_columns(x)',
    aesimc => 'r = inv_mix_columns(x)',
    pmull  => 'r = carryless_product(x, y)',
    pmull2 => 'r = carryless_product(high_half(x), high_half(y))',

    b   => 'jump',
    ret => 'return',
    cbz => 'jump if e(x)',
    (map { ("b.$_" => "jump if $CONDITION{$_}(flags)") } keys %CONDITION),

    # Only for the landing pad and the DIT bit, which is public.
    same_row('nothing', qw(hint msr)),
    mrs => 'r = unknown(x)',

    svc => 'gpr0 = unknown(gpr0, gpr1, gpr2, gpr3, gpr4, gpr5, gpr8)',
);

sub row_for ($mnemonic, @) { return row_of(\%ROW, $mnemonic) }

my %BYTES = (b => 1, h => 2, s => 4, d => 8, q => 16);

# Where an operand lies in its register. A shape is like '1x4s' or '1xs[3]'.
sub _layout ($operand, $) {
    my ($letter, $index) = $operand->{shape} =~ /([bhsdq])(?:\[(\d+)\])?\z/xms;
    return (
        element    => $BYTES{$letter},
        start      => ($index // 0) * $BYTES{$letter},
        keeps_rest => defined $index
    );
}

# What else the proofs of bounds and results need to know of this CPU.
sub isa_description ($class) {
    return {
        alignment            => sub ($) { 1 },
        layout               => \&_layout,
        key_comes_first      => 1,
        vector_bytes         => 16,
        pointer_bytes        => 8,
        stack_alignment      => 16,
        return_address_bytes => 0,
        red_zone_bytes       => 0,
        preserved => {(map { ("gpr$_" => 8) } 18 .. 30), map { ("vector$_" => 8) } 8 .. 15},
    };
}

1;
