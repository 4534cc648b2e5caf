package verify::Meaning::X86_64;

# What each x86-64 instruction computes. Which operands it reads and writes is in Machine::Effects.
# test/proof/meanings.t holds every form that a generator uses against the CPU itself.
#
#   scalar       for general registers, an operation of verify::Scalar, or 'transfer' for a plain
#                load or store
#   conditions   what a branch tests, of unsigned numbers
#   in_lanes     rows (see verify::Meaning::Rows) that work on each 16 bytes alone
#   whole        rows that take whole registers. A result that is too long is cut, and one that is
#                too short gets zeros

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use verify::Meaning::Rows   qw(:all);
use verify::Specification   qw(:all);
use verify::Symbolic::Field qw(carryless_product);
use verify::Symbolic::Word  qw(:all);

my %SCALAR = (
    (map { $_ => 'copy' } qw(mov movzx lea kmovq)),
    (map { $_ => 'transfer' } qw(push pop)),
    (map { $_ => $_ } qw(add and or xor)),
    sub   => 'subtract',
    cmp   => 'subtract',
    test  => 'and',
    imul  => 'multiply',
    neg   => 'negate',
    shl   => 'shift_left',
    shr   => 'shift_right',
    sar   => 'shift_right_signed',
    bzhi  => 'keep_low_bits',
    bsf   => 'trailing_zeros',
    bswap => 'reverse_bytes',
);

my %CONDITIONS = (jz => 'e', jnz => 'ne', map { ("j$_" => $_) } qw(e ne a ae b be));

sub _shuffle_place ($index) { return $index & 0x80 ? 16 : $index & 15 }

sub _number ($how) { return $how->{numbers}[0] }

sub _shift_each ($direction, $bytes) {
    my $shift = sub ($x, $count) {
        my $bits = to_number($count) // die "a vector is shifted by data\n";
        return $bits < 0 || $bits >= 8 * $bytes ? zeros($bytes) : shifted($x, $direction * $bits);
    };
    return on_elements($shift, $bytes);
}

my %ELEMENT_BYTES = (b  => 1, w  => 2, d  => 4, q   => 8);
my %UNPACKED      = (bw => 1, wd => 2, dq => 4, qdq => 8);

my %IN_LANES = (
    pxor     => plainly(\&xor_words),
    pand     => plainly(\&and_words),
    por      => plainly(\&or_words),
    pandn    => sub ($,    $x, $y) { and_words(not_word($x), $y) },
    pternlog => sub ($how, @words) {
        _number($how) == 0x96 ? xor_words(@words) : die "vpternlog has a meaning only as XOR\n";
    },
    (map { ("padd$_" => on_elements(\&add_words, $ELEMENT_BYTES{$_})) } qw(b d q)),
    pmullw  => on_elements(\&multiply_words, 2),
    pcmpeqb => comparing(sub ($x, $y) { $x == $y }),

    (
        map {
            (
                "psll$_" => shifting(1,  $ELEMENT_BYTES{$_}),
                "psrl$_" => shifting(-1, $ELEMENT_BYTES{$_})
            )
        } qw(w d q)
    ),
    (
        map {
            (
                "psllv$_" => _shift_each(1,  $ELEMENT_BYTES{$_}),
                "psrlv$_" => _shift_each(-1, $ELEMENT_BYTES{$_})
            )
        } qw(d q)
    ),
    psrad   => shifting(-1, 4, 'signed'),
    pslldq  => sub ($how, $x) { shifted($x, 8 * _number($how)) },
    psrldq  => sub ($how, $x) { shifted($x, -8 * _number($how)) },
    palignr => sub ($how, $high, $low) {
        pick($low . $high, map { _number($how) + $_ } 0 .. 15);
    },
    pshufb => sub ($,    $table, $indexes) { lookup($table, $indexes, \&_shuffle_place) },
    pshufd => sub ($how, $x) {
        join q{}, (pieces($x, 4))[map { _number($how) >> 2 * $_ & 3 } 0 .. 3];
    },
    (
        map {
            (
                "punpckl$_" => interleaved(0, $UNPACKED{$_}),
                "punpckh$_" => interleaved(1, $UNPACKED{$_})
            )
        } keys %UNPACKED
    ),

    aesenc     => sub ($, $x, $key) { xor_words(mix_columns(shift_rows(sub_bytes($x))), $key) },
    aesenclast => sub ($, $x, $key) { xor_words(shift_rows(sub_bytes($x)),              $key) },
    aesdec     =>
        sub ($, $x, $key) { xor_words(inv_mix_columns(inv_sub_bytes(inv_shift_rows($x))), $key) },
    aesdeclast => sub ($, $x, $key) { xor_words(inv_sub_bytes(inv_shift_rows($x)), $key) },
    aesimc     => plainly(\&inv_mix_columns),
    pclmulqdq  => sub ($how, $x, $y) {
        carryless_product(
            excerpt($x, 8 * (_number($how) & 1),      8),
            excerpt($y, 8 * (_number($how) >> 4 & 1), 8)
        );
    },
);

sub _insert ($bytes) {
    return sub ($how, $into, $piece) {
        my @pieces = pieces($into, $bytes);
        $pieces[_number($how) % @pieces] = excerpt($piece, 0, $bytes);
        return join q{}, @pieces;
    };
}

sub _extract ($bytes) {
    return sub ($how, $from) { excerpt($from, _number($how) * $bytes % size($from), $bytes) };
}

my %WHOLE = (
    (
        map {
            $_ => sub ($, $x) { $x }
        } qw(movdqa movdqu movaps movups movdqa64 movdqu64 movdqu8)
    ),
    movd   => sub ($, $x) { excerpt($x, 0, 4) },
    movq   => sub ($, $x) { excerpt($x, 0, 8) },
    movhps =>
        sub ($, $x, $loaded = undef) { $loaded ? excerpt($x, 0, 8) . $loaded : excerpt($x, 8, 8) },
    (
        map {
            ("pinsr$_" => _insert($ELEMENT_BYTES{$_}), "pextr$_" => _extract($ELEMENT_BYTES{$_}))
        } qw(b w d q)
    ),
    (
        map {
            (
                "insert$_"    => _insert(16),
                "extract$_"   => _extract(16),
                "broadcast$_" => sub ($, $x) { $x x 4 }
            )
        } qw(i128 i32x4)
    ),
    inserti64x4  => _insert(32),
    extracti64x4 => _extract(32),
    pbroadcastq  => sub ($, $x) { excerpt($x, 0, 8) x 8 },
    alignq => sub ($how, $high, $low) { excerpt($low . $high, 8 * _number($how) % size($low)) },
);

# The forms with VEX and EVEX compute the same, and logic does not care for its elements' size.
sub _row_name ($mnemonic) {
    return $mnemonic =~ s/\Av//rxms =~ s/\A(pxor|pandn?|por|pternlog)[dq]\z/$1/rxms;
}

sub _alignment ($instruction) {
    my ($mnemonic, $bytes) = ($instruction->mnemonic, $instruction->{effects}{bytes});
    return $bytes if $mnemonic =~ /mov(?:dqa|aps)/xms;
    return $bytes == 16 && $mnemonic !~ /\A(?:v|movdqu|movups)/xms ? 16 : 1;
}

sub isa_description ($class) {
    return {
        scalar      => \%SCALAR,
        conditions  => \%CONDITIONS,
        in_lanes    => \%IN_LANES,
        whole       => \%WHOLE,
        row_name    => \&_row_name,
        alignment   => \&_alignment,
        masks_bytes => {vmovdqu8 => 1},

        # Where an operand lies in its register, and whether writing it keeps the rest, as SSE does.
        layout =>
            sub ($operand, $) { (keeps_rest => !$operand->{zeroes} && $operand->{places}->@* == 1) }
        ,

        vector_bytes         => 64,
        pointer_bytes        => 8,
        stack_alignment      => 16,
        return_address_bytes => 8,
        red_zone_bytes       => 128,
        preserved            => {map { ("gpr$_" => 8) } 3, 5, 12 .. 15},
    };
}

1;
