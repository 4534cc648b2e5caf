package cpu::x86_64::Instructions;

# What each x86-64 instruction does. Perlasm::Formula explains the rows, and test/proof/instructions.t
# runs every form that a generator uses against its row.
#
# 'vector3' is xmm3, and 'upper3' the rest of ymm3 or zmm3. 'flags' are carry, zero and sign: no row
# reads another. A flag that an instruction leaves undefined may keep its old value. Memory is as
# wide as its `sized` or else as the widest register, unless the row says otherwise.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Perlasm::Formula qw(row_of same_row);

our @EXPORT_OK = qw(row_for);

my %ROW = (
    same_row('r = x', qw(mov movzx kmovq)),
    lea  => 'r = address(x)',
    push => 'memory = registers',
    pop  => 'registers = memory',
    add  => 'r, flags = add(x, y)',
    sub  => 'r, flags = subtract(x, y)',
    cmp  => 'flags = subtract(x, y)',
    and  => 'r, flags = and(x, y)',
    test => 'flags = and(x, y)',
    xor  => 'r, flags = xor(x, y)',
    shl  => 'r, flags = shift_left(x, y)',
    shr  => 'r, flags = shift_right(x, y)',
    bzhi => 'r, flags = keep_low_bits(x, y)',
    imul => 'r, flags = multiply(x, y); keeps flags',
    bsf  => 'r, flags = trailing_zeros(x, y); keeps flags; variable time',

    jmp => 'jump',
    ret => 'return',
    (map { ("j$_" => "jump if $_(flags)") } qw(e ne a ae b be)),
    jz      => 'jump if e(flags)',
    jnz     => 'jump if ne(flags)',
    endbr64 => 'nothing',
    xgetbv  => 'gpr0, gpr2 = unknown(gpr1)',
    syscall => 'gpr0, gpr1, gpr11 = unknown(gpr0, gpr2, gpr6, gpr7, gpr8, gpr9, gpr10)',

    # These rows also serve the forms with a `v` in front.
    same_row('r = x', qw(movdqa movdqu movaps movdqa64 movdqu64 movdqu8)),
    movd               => 'r = x:4',
    movq               => 'r = x:8',
    movhps             => 'r = join(x:8, y:8)',
    'movhps to memory' => 'r:8 = high_half(x)',
    pinsrw             => 'r = insert(x, y:2, n)',
    pextrw             => 'r:2 = piece(x, n, 2)',

    pxor    => 'each 16: r = xor(x, y)',
    pand    => 'each 16: r = and(x, y)',
    pandn   => 'each 16: r = and(not(x), y)',
    por     => 'each 16: r = or(x, y)',
    paddb   => 'each 1: r = add(x, y)',
    paddd   => 'each 4: r = add(x, y)',
    paddq   => 'each 8: r = add(x, y)',
    pmullw  => 'each 2: r = multiply(x, y)',
    pcmpeqb => 'each 1: r = is_equal(x, y)',
    pslld   => 'each 4: r = shift_left(x, n)',
    psllq   => 'each 8: r = shift_left(x, n)',
    pslldq  => 'each 16: r = shift_left(x, times(n, 8))',
    psrlw   => 'each 2: r = shift_right(x, n)',
    psrld   => 'each 4: r = shift_right(x, n)',
    psrlq   => 'each 8: r = shift_right(x, n)',
    psrldq  => 'each 16: r = shift_right(x, times(n, 8))',
    psrad   => 'each 4: r = shift_right_signed(x, n)',

    palignr    => 'each 16: r = shift_right(join(y, x), times(n, 8))',
    pshufb     => 'each 16: r = lookup_unless_negative(x, y)',
    pshufd     => 'each 16: r = shuffle_words(x, n)',
    punpcklbw  => 'each 16: r = low_half(interleave(x, y, 1))',
    punpckhbw  => 'each 16: r = high_half(interleave(x, y, 1))',
    punpcklqdq => 'each 16: r = low_half(interleave(x, y, 8))',
    punpckhqdq => 'each 16: r = high_half(interleave(x, y, 8))',

    aesenc     => 'each 16: r = xor(mix_columns(shift_rows(sub_bytes(x))), y)',
    aesenclast => 'each 16: r = xor(shift_rows(sub_bytes(x)), y)',
    aesdec     => 'each 16: r = xor(inv_mix_columns(inv_sub_bytes(inv_shift_rows(x))), y)',
    aesdeclast => 'each 16: r = xor(inv_sub_bytes(inv_shift_rows(x)), y)',
    aesimc     => 'each 16: r = inv_mix_columns(x)',
    pclmulqdq  => 'each 16: r = carryless_product(piece(x, n, 8), piece(y, quotient(n, 16), 8))',

    same_row('r = repeat(x:16)',       qw(vbroadcasti128 vbroadcasti32x4)),
    same_row('r = insert(x, y:16, n)', qw(vinserti128 vinserti32x4)),
    same_row('r:16 = piece(x, n, 16)', qw(vextracti128 vextracti32x4)),
    vextracti64x4 => 'r:32 = piece(x, n, 32)',
    vpbroadcastq  => 'r = repeat(x:8)',
    valignq       => 'r = shift_right(join(y, x), times(n, 64))',
    vpermq        => 'r = permute(x, y, 8)',
    vpsllvq       => 'each 8: r = shift_left(x, distance(y))',
    vpsrlvd       => 'each 4: r = shift_right(x, distance(y))',
    vpsrlvq       => 'each 8: r = shift_right(x, distance(y))',
    vpternlogd    => 'each 16: r = truth_table(x, y, z, n)',
    vzeroupper    => join(', ', map { "upper$_" } 0 .. 15) . ' = 0',
);

# With EVEX, the logic names a size of element, which matters only to a mask.
sub row_for ($mnemonic, @operands) {
    my $name = $mnemonic =~ s/\Av//rxms =~ s/\A(pxor|pandn?|por)d\z/$1/rxms;
    return row_of(\%ROW, $mnemonic, @operands && $operands[0]{terms} ? "$name to memory" : (),
        $name);
}

sub _alignment ($instruction) {
    my ($mnemonic, $bytes) = ($instruction->mnemonic, $instruction->{effects}{bytes});
    return $bytes if $mnemonic =~ /mov(?:dqa|aps)/xms;
    return $bytes == 16 && $mnemonic !~ /\A(?:v|movdqu)/xms ? 16 : 1;
}

# Where an operand lies in its register, and whether writing it keeps the rest, as SSE does.
sub _layout ($operand, $) {
    return (keeps_rest => !$operand->{zeroes} && $operand->{places}->@* == 1);
}

# What else the proofs of bounds and results need to know of this CPU.
sub isa_description ($class) {
    return {
        alignment            => \&_alignment,
        layout               => \&_layout,
        masks_bytes          => {vmovdqu8 => 1},
        vector_bytes         => 64,
        pointer_bytes        => 8,
        stack_alignment      => 16,
        return_address_bytes => 8,
        red_zone_bytes       => 128,
        preserved            => {map { ("gpr$_" => 8) } 3, 5, 12 .. 15},
    };
}

1;
