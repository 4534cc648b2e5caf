package cpu::ppc64::Instructions;

# What each instruction of 64-bit POWER does. Perlasm::Formula explains the rows, and
# test/proof/instructions.t runs every form that a generator uses against its row. Only instructions
# that a G5 has may get a row.
#
# The flags are field 0 of the condition register, and `link` is the link register. A vector starts
# with its least significant byte, which AltiVec calls element 15. Loads and stores are those of a
# little-endian CPU, so for a big-endian one they serve only for secrecy and bounds.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Perlasm::Formula qw(row_of same_row);

our @EXPORT_OK = qw(row_for);

my %CONDITION = qw(eq e ne ne gt a ge ae lt b le be ns unknown);

my %ROW = (
    same_row('memory = registers:8', qw(std stdu)),
    ld     => 'registers = memory:8',
    lwz    => 'registers = memory:4',
    lvx    => 'registers = memory:16',
    lbz    => 'r = x:1',
    stb    => 'memory = registers:1',
    stw    => 'memory = registers:4',
    stvx   => 'memory = registers:16',
    stwbrx => 'memory = reverse_bytes(registers:4)',

    same_row('r = x',                  qw(li mr)),
    same_row('r = add(x, y)',          qw(add addi)),
    same_row('flags = subtract(x, y)', qw(cmpld cmpldi)),
    neg     => 'r = negate(x)',
    and     => 'r = and(x, y)',
    'andi.' => 'r, flags = and(x, y)',
    sldi    => 'r = shift_left(x, y)',
    srdi    => 'r = shift_right(x, y)',

    vxor     => 'r = xor(x, y)',
    vand     => 'r = and(x, y)',
    vor      => 'r = or(x, y)',
    lvsl     => 'r = reverse_bytes(count_from(address(x)))',
    vperm    => 'r = lookup_modulo_32(reverse_bytes(join(y, x)), z)',
    vsldoi   => 'r = high_half(shift_left(join(y, x), times(n, 8)))',
    vmrghb   => 'r = high_half(interleave(y, x, 1))',
    vmrglb   => 'r = low_half(interleave(y, x, 1))',
    vspltb   => 'r = repeat(piece(x, difference(15, n), 1))',
    vspltw   => 'r = repeat(piece(x, difference(3, n), 4))',
    vspltisb => 'r = repeat(bytes_of(n, 1))',

    vaddubs  => 'each 1: r = add_saturated(x, y)',
    vaddsbs  => 'each 1: r = add_signed_saturated(x, y)',
    vadduwm  => 'each 4: r = add(x, y)',
    vcmpequb => 'each 1: r = is_equal(x, y)',
    vslb     => 'each 1: r = shift_left(x, distance_modulo(y, 8))',
    vslw     => 'each 4: r = shift_left(x, distance_modulo(y, 32))',
    vsrb     => 'each 1: r = shift_right(x, distance_modulo(y, 8))',
    vsraw    => 'each 4: r = shift_right_signed(x, distance_modulo(y, 32))',

    b   => 'jump',
    blr => 'return',
    (map { ("b$_" => "jump if $CONDITION{$_}(flags)") } keys %CONDITION),

    # These find the constants. The only bcl is to the next instruction, to learn its address, and
    # adding the last part of a label's distance gives that label's address.
    bcl               => 'link = unknown()',
    mflr              => 'r = unknown(link)',
    mtlr              => 'link = unknown(x)',
    addis             => 'r = unknown(x, y)',
    'addi of a label' => 'r = address(x)',

    sc => 'gpr3, flags = unknown(gpr0, gpr3, gpr4, gpr5, gpr6, gpr7, gpr8)',
);

sub row_for ($mnemonic, @operands) {
    return row_of(\%ROW, (grep { $_->{symbol} } @operands) ? "$mnemonic of a label" : $mnemonic);
}

# What else the proofs of bounds and results need to know of this CPU.
sub isa_description ($class) {
    return {
        alignment            => sub ($instruction) { $instruction->mnemonic eq 'stvx' ? 16 : 1 },
        layout               => sub (@) { (bytes => 16) },
        rounds_address_down  => {lvx => 1, stvx => 1},    # see Machine::Transfer
        vector_bytes         => 16,
        pointer_bytes        => 8,
        stack_alignment      => 16,
        return_address_bytes => 0,
        red_zone_bytes       => 288,
        has_one_pool         => 1,
        preserved => {(map { ("gpr$_" => 8) } 2, 13 .. 31), map { ("vector$_" => 16) } 20 .. 31},
    };
}

1;
