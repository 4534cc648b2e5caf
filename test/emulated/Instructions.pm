package Instructions;

# What each vector and mask instruction does, in terms of 16-byte AVX instructions.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

use Registers
    qw(at check_alignment emit lanes mask_at masked_source parse_operand source write_result);

our @EXPORT_OK = qw(translate);

my %SUFFIX = (1 => 'b', 2 => 'w', 4 => 'd', 8 => 'q');

# Mnemonic => [how it works, the bytes that one mask bit governs or 0 for no masks, a detail].
#<<<
my %INSTRUCTIONS = (
    (map { $_ => [\&each_lane, 0] } qw(vaesenc vaesenclast vaesdec vaesdeclast vaesimc)),
    (map { $_ => [\&each_lane, 0] } qw(vaeskeygenassist vpclmulqdq vpslldq vpsrldq)),
    (map { $_ => [\&each_lane, 0] } qw(vpxor vpand vpandn vpor vpcmpeqb vpcmpeqd vpcmpeqq)),
    (map { $_ => [\&each_lane, 0] } qw(vpcmpgtb vpcmpgtd vpcmpgtq)),
    (map { $_ => [\&each_lane, 1] } qw(vpaddb vpsubb vpshufb vpalignr)),
    (map { $_ => [\&each_lane, 2] } qw(vpmullw)),
    (map { $_ => [\&each_lane, 4] } qw(vpaddd vpsubd vpshufd vshufps vxorps vpsllvd vpsrlvd)),
    (map { $_ => [\&each_lane, 4] } qw(vpunpckldq vpunpckhdq)),
    (map { $_ => [\&each_lane, 8] } qw(vpaddq vpsubq vpsllvq vpsrlvq vpunpcklqdq vpunpckhqdq)),
    (map { ("${_}d" => [\&each_lane, 4, $_], "${_}q" => [\&each_lane, 8, $_]) }
        qw(vpxor vpand vpandn vpor)),
    (map { $_ => [\&shift_by_constant, 2] } qw(vpsllw vpsrlw vpsraw)),
    (map { $_ => [\&shift_by_constant, 4] } qw(vpslld vpsrld vpsrad)),
    (map { $_ => [\&shift_by_constant, 8] } qw(vpsllq vpsrlq)),
    (map { $_ => [\&xmm_only, 0] } qw(vmovd vmovq vmovhps vmovlps vmovhlps vmovlhps)),
    (map { ("vpinsr$_" => [\&xmm_only, 0], "vpextr$_" => [\&xmm_only, 0]) } qw(b w d q)),
    vmovdqu         => [\&move, 0],
    vmovdqu8        => [\&move, 1],
    vmovdqu16       => [\&move, 2],
    vmovdqu32       => [\&move, 4],
    vmovdqu64       => [\&move, 8],
    vmovups         => [\&move, 4],
    vmovdqa         => [\&aligned_move, 0],
    vmovdqa32       => [\&aligned_move, 4],
    vmovdqa64       => [\&aligned_move, 8],
    vmovaps         => [\&aligned_move, 4],
    vpbroadcastb    => [\&broadcast, 1, 1],
    vpbroadcastd    => [\&broadcast, 4, 4],
    vpbroadcastq    => [\&broadcast, 8, 8],
    vbroadcasti128  => [\&broadcast, 0, 16],
    vbroadcasti32x4 => [\&broadcast, 4, 16],
    vbroadcasti64x2 => [\&broadcast, 8, 16],
    vbroadcasti64x4 => [\&broadcast, 8, 32],
    vinserti128     => [\&insert, 0, 16],
    vinserti32x4    => [\&insert, 4, 16],
    vinserti64x2    => [\&insert, 8, 16],
    vinserti64x4    => [\&insert, 8, 32],
    vextracti128    => [\&extract, 0, 16],
    vextracti32x4   => [\&extract, 4, 16],
    vextracti64x2   => [\&extract, 8, 16],
    vextracti64x4   => [\&extract, 8, 32],
    valignd         => [\&align, 4],
    valignq         => [\&align, 8],
    vshufi32x4      => [\&shuffle_lanes, 4],
    vshufi64x2      => [\&shuffle_lanes, 8],
    vperm2i128      => [\&permute_lanes, 0],
    vpermq          => [\&permute_quadwords, 8],
    vpblendd        => [\&blend_doublewords, 0],
    vpternlogd      => [\&ternary_logic, 4],
    vpternlogq      => [\&ternary_logic, 8],
    kmovw           => [\&move_to_mask, 0, 2],
    kmovd           => [\&move_to_mask, 0, 4],
    kmovq           => [\&move_to_mask, 0, 8],
    kshiftrq        => [\&shift_mask, 0, 'vpsrlq'],
    kshiftlq        => [\&shift_mask, 0, 'vpsllq'],
    vzeroupper      => [\&zero_low_registers, 0, 16],
    vzeroall        => [\&zero_low_registers, 0, 0],
);
#>>>

sub translate ($mnemonic, @operands) {
    my ($method, $element, $detail) = @{$INSTRUCTIONS{$mnemonic} // die "unknown instruction\n"};
    return $method->(
        {mnemonic => $mnemonic, element => $element, detail => $detail},
        map { parse_operand($_) } @operands
    );
}

sub is_number ($operand) { return $operand->{text} =~ /\A-?\d/x }

sub number ($operand) {
    die "'$operand->{text}' should be a number\n" if !is_number($operand);
    return $operand->{text} =~ /\A0x/x ? hex $operand->{text} : $operand->{text} % 256;
}

sub width ($operand) {
    return $operand->{bytes} // die "'$operand->{text}' is no vector register\n";
}

# The operand, cut into pieces of `size` bytes.
sub pieces ($operand, $bytes, $size) {
    my $address = source($operand, $bytes);
    return map { at($address, $size * $_) } 0 .. $bytes / $size - 1;
}

# The result is these pieces of `size` bytes, in order. Most instructions only choose pieces.
sub join_pieces ($op, $target, $size, @pieces) {
    for my $i (keys @pieces) {
        my $lane = 'xmm' . int($i * $size / 16);
        if ($size == 16) { emit('vmovdqu', $lane, $pieces[$i]) }
        else { emit("vpinsr$SUFFIX{$size}", $lane, $lane, $pieces[$i], $i % (16 / $size)) }
    }
    return write_result($target, $size * @pieces, $op->{element});
}

# No lane of the result depends on another lane. The detail is the mnemonic in AVX, if it differs.
sub each_lane ($op, $target, @operands) {
    my $bytes     = width($target);
    my @constants = map { number($_) } grep { is_number($_) } @operands;
    my ($first, @others) = map { source($_, $bytes) } grep { !is_number($_) } @operands;

    for my $lane (lanes($bytes)) {
        emit('vmovdqu', "xmm$lane", at($first, 16 * $lane));
        emit(
            $op->{detail} // $op->{mnemonic},
            ("xmm$lane") x 2,
            (map { at($_, 16 * $lane) } @others), @constants
        );
    }
    return write_result($target, $bytes, $op->{element});
}

sub shift_by_constant ($op, $target, $from, $count) {
    die "the count should be a number\n" if !is_number($count);
    return each_lane($op, $target, $from, $count);
}

# Runs the instruction itself, on real registers.
sub xmm_only ($op, @operands) {
    my @real = map { $operands[$_]{bytes} ? "xmm$_" : $operands[$_]{text} } keys @operands;

    emit('vmovdqu', $real[$_], at(source($operands[$_], 16)))
        for grep { $operands[$_]{bytes} } keys @operands;
    emit($op->{mnemonic}, @real);
    return $operands[0]{bytes} ? write_result($operands[0], 16, 0) : ();
}

sub move ($op, $target, $from) {
    my $bytes = $target->{bytes} // width($from);
    my $address =
        $target->{mask} && $from->{is_memory}
        ? masked_source($from, $target, $op->{element})
        : source($from, $bytes);
    return join_pieces($op, $target, 16, map { at($address, 16 * $_) } lanes($bytes));
}

sub aligned_move ($op, $target, $from) {
    check_alignment($_->{address}, $target->{bytes} // width($from))
        for grep { $_->{is_memory} } $target, $from;
    return move($op, $target, $from);
}

# The detail is the size of what is repeated, as it is of what is inserted or extracted below.
sub broadcast ($op, $target, $from) {
    my $size   = $op->{detail};
    my $copies = width($target) / $size;
    return join_pieces($op, $target, 16, (pieces($from, $size, 16)) x $copies) if $size >= 16;
    return join_pieces($op, $target, $size,
        ($from->{address} ? at($from->{address}) : $from->{text}) x $copies);
}

sub insert ($op, $target, $whole, $part, $place) {
    my @lanes = pieces($whole, width($target), 16);
    my @new   = pieces($part,  $op->{detail},  16);
    splice @lanes, number($place) * @new % @lanes, scalar @new, @new;
    return join_pieces($op, $target, 16, @lanes);
}

sub extract ($op, $target, $whole, $place) {
    my @lanes = pieces($whole, width($whole), 16);
    my $count = $op->{detail} / 16;
    return join_pieces($op, $target, 16, splice @lanes, number($place) * $count % @lanes, $count);
}

sub align ($op, $target, $high, $low, $count) {
    my @both     = map { pieces($_, width($target), $op->{element}) } $low, $high;
    my $elements = @both / 2;
    return join_pieces($op, $target, $op->{element}, splice @both, number($count) % $elements,
        $elements);
}

# The lower half of the result comes from one source, and the upper half from the other.
sub shuffle_lanes ($op, $target, $lower, $upper, $choices) {
    my @sources = map { [pieces($_, width($target), 16)] } $lower, $upper;
    my $count   = width($target) / 16;
    my @lanes =
        map { $sources[2 * $_ / $count][number($choices) / $count**$_ % $count] } 0 .. $count - 1;
    return join_pieces($op, $target, 16, @lanes);
}

sub permute_lanes ($op, $target, $lower, $upper, $choices) {
    my @lanes = map { pieces($_, 32, 16) } $lower, $upper;
    for my $lane (0, 1) {
        my $choice = number($choices) >> 4 * $lane;
        if   ($choice & 8) { emit('vpxor', ("xmm$lane") x 3) }
        else               { emit('vmovdqu', "xmm$lane", $lanes[$choice & 3]) }
    }
    return write_result($target, 32, $op->{element});
}

# The same choices apply within each 32 bytes.
sub permute_quadwords ($op, $target, $from, $choices) {
    my @words = pieces($from, width($target), 8);
    return join_pieces($op, $target, 8,
        map { $words[$_ - $_ % 4 + (number($choices) >> 2 * ($_ % 4) & 3)] } keys @words);
}

sub blend_doublewords ($op, $target, $if_clear, $if_set, $choices) {
    my @sources = map { [pieces($_, width($target), 4)] } $if_clear, $if_set;
    return join_pieces($op, $target, 4,
        map { $sources[number($choices) >> $_ & 1][$_] } keys @{$sources[0]});
}

# Any truth table is an XOR of products of the inputs. A product is named by three bits, one for
# each input, and is in the sum if an odd number of the table's true rows lie within those bits.
sub ternary_logic ($op, $target, $middle, $lowest, $table) {
    my $bytes    = width($target);
    my @inputs   = map  { source($_, $bytes) } $lowest, $middle, $target;
    my @rows     = grep { number($table) >> $_ & 1 } 0 .. 7;
    my @products = grep {
        my $bits = $_;
        (grep { ($_ | $bits) == $bits } @rows) % 2
    } 0 .. 7;

    for my $lane (lanes($bytes)) {
        emit('vpxor', ("xmm$lane") x 3);
        for my $product (@products) {
            emit('vpcmpeqd', ('xmm4') x 3);
            emit('vpand', ('xmm4') x 2, at($inputs[$_], 16 * $lane))
                for grep { $product >> $_ & 1 } 0 .. 2;
            emit('vpxor', ("xmm$lane") x 2, 'xmm4');
        }
    }
    return write_result($target, $bytes, $op->{element});
}

sub mask ($operand) {
    return $operand->{text} =~ /\Ak([0-7])\z/x
        ? mask_at($1)
        : die "'$operand->{text}' is no mask\n";
}

sub move_to_mask ($op, $target, $from) {
    emit('vpxor', ('xmm0') x 3);
    emit("vpinsr$SUFFIX{$op->{detail}}",
        'xmm0', 'xmm0', $from->{text} =~ /\Ak/x ? mask($from) : $from->{text}, 0);
    return emit('vmovq', mask($target), 'xmm0');
}

sub shift_mask ($op, $target, $from, $count) {
    emit('vmovq', 'xmm0', mask($from));
    emit($op->{detail}, 'xmm0', 'xmm0', number($count));
    return emit('vmovq', mask($target), 'xmm0');
}

# Registers 16 to 31 are left alone. The detail is the number of bytes that each register keeps.
sub zero_low_registers ($op) {
    for my $register (map { parse_operand("xmm$_") } 0 .. 15) {
        emit('vmovdqu', 'xmm0', at($register->{address}));
        write_result($register, $op->{detail}, 0);
    }
    return;
}

1;
