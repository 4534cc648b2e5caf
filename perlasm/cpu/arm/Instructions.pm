package cpu::arm::Instructions;

# What each instruction of 32-bit Arm does. Perlasm::Formula explains the rows, and
# test/proof/instructions.t runs every form that a generator uses against its row.
#
# The places of NEON are its 32 halves, d0 to d31.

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
    same_row('registers = memory', qw(ldr pop vpop vld1.8)),
    same_row('memory = registers', qw(str push vpush vst1.8)),
    ldrb => 'r = x:1',
    strb => 'memory = registers:1',

    same_row('r = x', qw(mov movw vmov vmov.32)),
    movt => 'r = unknown(x, y)',
    add  => 'r = add(x, y)',
    sub  => 'r = subtract(x, y)',
    subs => 'r, flags = subtract(x, y)',
    cmp  => 'flags = subtract(x, y)',
    and  => 'r = and(x, y)',
    tst  => 'flags = and(x, y); keeps flags',
    bic  => 'r = and_not(x, y)',
    lsl  => 'r = shift_left(x, y)',
    lsr  => 'r = shift_right(x, y)',

    # Adding the program counter to a label's distance gives that label's address.
    'add of a label' => 'r = address(x)',

    veor     => 'r = xor(x, y)',
    vand     => 'r = and(x, y)',
    vbic     => 'r = and_not(x, y)',
    vorr     => 'r = or(x, y)',
    'vmov.i' => 'r = repeat(bytes_of(n, element))',
    'vdup.'  => 'r = repeat(piece(x, 0, element))',
    'vadd.i' => 'each element: r = add(x, y)',
    'vceq.i' => 'each element: r = is_equal(x, y)',
    'vshl.i' => 'each element: r = shift_left(x, n)',
    'vshr.u' => 'each element: r = shift_right(x, n)',
    'vshr.s' => 'each element: r = shift_right_signed(x, n)',
    'vext.8' => 'r = shift_right(join(x, y), times(n, 8))',
    'vzip.8' => 'x, y = interleave(x, y, 1)',
    'vtbl.8' => 'r = lookup(x, y)',

    b  => 'jump',
    bx => 'return',
    (map { ("b$_" => "jump if $CONDITION{$_}(flags)") } keys %CONDITION),

    svc => 'gpr0 = unknown(gpr0, gpr1, gpr2, gpr3, gpr4, gpr5, gpr7)',
);

# A row may leave out the bits of the type, as vshr.u does for vshr.u16.
sub row_for ($mnemonic, @operands) {
    return row_of(\%ROW, "$mnemonic of a label") if grep { $_->{symbol} } @operands;
    return row_of(\%ROW, $mnemonic, $mnemonic =~ s/[.]\D?\K\d+\z//rxms);
}

# Where an operand lies in its register. The mnemonic gives the size of the elements.
sub _layout ($operand, $mnemonic) {
    my ($bits)  = $mnemonic        =~ /[.]\D?(\d+)\z/xms;
    my ($index) = $operand->{text} =~ /\[(\d)\]/xms;
    return ($bits ? (element => $bits / 8) : (),
        defined $index ? (start => 4 * $index, bytes => 4, keeps_rest => 1) : ());
}

# What else the proofs of bounds and results need to know of this CPU.
sub isa_description ($class) {
    return {
        alignment            => sub ($) { 1 },
        layout               => \&_layout,
        vector_bytes         => 8,
        pointer_bytes        => 4,
        stack_alignment      => 8,
        return_address_bytes => 0,
        red_zone_bytes       => 0,
        walking_register     => 'gpr12',
        has_one_pool         => 1,
        preserved => {(map { ("gpr$_" => 4) } 4 .. 11, 14), map { ("vector$_" => 8) } 8 .. 15},
    };
}

1;
