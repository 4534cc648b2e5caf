package Machine::Effects;

# What each x86-64 instruction does. Perlasm::Effects explains the rows, and test/proof/effects.t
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

use Carp             qw(confess);
use Exporter         qw(import);
use Perlasm::Effects qw(effects_from_row row_of same_row);

our @EXPORT_OK = qw(effects_of);

my %SCALAR = (
    mov   => 'writes, copies',
    movzx => 'writes',
    lea   => 'writes, takes address',
    push  => 'stores, copies',
    pop   => 'loads, copies',
    add   => 'updates, sets flags, adds',
    sub   => 'updates, sets flags, subtracts',
    cmp   => 'reads, sets flags, subtracts',
    test  => 'reads, sets flags',
    and   => 'updates, sets flags, rounds down',
    xor   => 'updates, sets flags, cancels',
    bzhi  => 'writes, sets flags',
    imul  => 'updates, updates flags',
    bsf   => 'updates, updates flags, variable time',
    div   => 'reads, also reads gpr0 gpr2, also writes gpr0 gpr2, updates flags, variable time',
    same_row('updates, sets flags',    qw(or neg shl shr sar)),
    same_row('updates, updates flags', qw(rol ror)),
    same_row('updates',                qw(not bswap)),
    same_row('updates, reads flags',   qw(cmova cmovae cmovb cmovbe cmove cmovne cmovz cmovnz)),
    same_row('reads, 1 byte',          qw(prefetcht0 prefetcht1 prefetchw)),

    jmp => 'jumps',
    ret => 'returns',
    same_row('branches, reads flags',              qw(ja jae jb jbe)),
    same_row('branches, reads flags, if zero',     qw(je jz)),
    same_row('branches, reads flags, unless zero', qw(jne jnz)),
    endbr64 => 'reads',
    xgetbv  => 'reads, also reads gpr1, also writes gpr0 gpr2',
    syscall => 'reads, also reads gpr0 gpr2 gpr6 gpr7 gpr8 gpr9 gpr10, also writes gpr0 gpr1 gpr11',
);

# Each of these also has a form with a `v` in front, which writes its first operand without reading.
my %SSE = (
    same_row('writes',           qw(movdqa movdqu movaps movups pshufd pshuflw pshufhw aesimc)),
    same_row('updates, cancels', qw(pxor pcmpeqb pcmpeqd pcmpgtb pcmpgtd)),
    same_row('updates', qw(pand pandn por paddb paddw paddd paddq psubb psubd psubq pmuludq)),
    same_row('updates', qw(psllw pslld psllq pslldq psrlw psrld psrlq psrldq psraw psrad)),
    same_row('updates', qw(pshufb palignr shufps shufpd pblendw)),
    same_row('updates', map { ("punpckl$_", "punpckh$_") } qw(bw wd dq qdq)),
    same_row('updates', qw(aesenc aesenclast aesdec aesdeclast pclmulqdq pmullw)),
    movd   => 'writes, 4 bytes',
    movq   => 'writes, 8 bytes',
    movhps => 'merges, 8 bytes',
    pinsrb => 'updates, 1 byte',
    pinsrw => 'updates, 2 bytes',
    pinsrd => 'updates, 4 bytes',
    pinsrq => 'updates, 8 bytes',
    pextrb => 'writes, 1 byte',
    pextrw => 'writes, 2 bytes',
    pextrd => 'writes, 4 bytes',
    pextrq => 'writes, 8 bytes',
);

my %AVX = (
    (map { ("v$_" => $SSE{$_} =~ s/\A(?:updates|merges)/writes/rxms) } keys %SSE),
    same_row('writes',           qw(vmovdqa64 vmovdqu64 vmovdqu8 vpandd vpandnd vpord kmovq)),
    same_row('writes',           qw(vpsllvd vpsrlvd vpsllvq vpsrlvq vpblendd)),
    same_row('writes',           qw(vperm2i128 vpermq vshufi32x4 vshufi64x2 valignd valignq)),
    same_row('writes, 16 bytes', qw(vbroadcasti128 vinserti128 vextracti128)),
    same_row('writes, 16 bytes', qw(vbroadcasti32x4 vinserti32x4 vextracti32x4)),
    same_row('writes, 32 bytes', qw(vinserti64x4 vextracti64x4)),
    vpbroadcastb => 'writes, 1 byte',
    vpbroadcastd => 'writes, 4 bytes',
    vpbroadcastq => 'writes, 8 bytes',
    vpxord       => 'writes, cancels',
    vpternlogd   => 'updates',
    vpternlogq   => 'updates',
    vpmaskmovd   => 'writes, masked by operand 2',
    vzeroupper   => join(q{ }, 'reads, zeroes', map { "upper$_" } 0 .. 15),
);

my %ROW = (%SCALAR, %SSE, %AVX);

sub _is_register ($operand) { return $operand && $operand->{places} }

# Where the operands change what the mnemonic does.
sub _row_for ($mnemonic, $row, @operands) {
    my $count = $operands[-1];
    if ($mnemonic =~ /\A(?:shl|shr|sar)\z/xms) {
        my $may_be_zero = _is_register($count) || $count->{number} % 32 == 0;
        return $may_be_zero ? 'updates, updates flags' : $row;
    }
    return 'writes, updates flags'             if $mnemonic eq 'imul' && @operands == 3;
    confess 'imul with one operand has no row' if $mnemonic eq 'imul' && @operands == 1;
    return $row;
}

sub effects_of ($mnemonic, @operands) {
    my $row = row_of(\%ROW, $mnemonic);
    return effects_from_row(_row_for($mnemonic, $row, @operands), @operands);
}

1;
