package Machine::Vector;

# Vector instructions in one three-operand form, result first, lowered to SSE, VEX or EVEX.
# Either source may be in memory. An instruction that the target lacks stops the build.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp             qw(confess);
use Exporter         qw(import);
use List::Util       qw(any);
use Symbol           qw(qualify_to_ref);
use Perlasm::Unit    qw(pooled_bytes);
use Machine::Operand qw(at_symbol is_memory instruction);
use Machine::Target  qw(target);

# `needs` names the CPU feature that an instruction takes on one lane, and `wide` the one that it
# takes on more. In their EVEX form, some mnemonics get a `suffix`.
my %BINARY = (
    (map { $_ => {commutes => 1, suffix => 'd'} } qw(pxor pand por)),
    (map { $_ => {commutes => 1} } qw(paddb paddd paddq pmullw pcmpeqb)),
    (map { ("punpckl$_" => {}, "punpckh$_" => {}) } qw(bw qdq)),
    (map { $_ => {needs => 'ssse3'} } qw(pshufb palignr)),
    (map { $_ => {needs => 'aes', wide => 'vaes'} } qw(aesenc aesenclast aesdec aesdeclast)),
    pinsrw    => {},
    pandn     => {suffix => 'd'},
    pclmulqdq => {needs  => 'pclmul', wide => 'vpclmul'},
);
my @SHIFTS = qw(pslld psllq pslldq psrlw psrld psrlq psrldq psrad);

our @EXPORT_OK = (
    keys %BINARY, @SHIFTS, qw(
        vector_constant lane_constant
        load store copy clear broadcast broadcast_half pshufd xor3 movd movq load_high_half store_high_half pextrw
        aesimc insert_lane extract_upper_half xor_lanes_together
    )
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# These bytes, one vector long or more, as an operand.
sub vector_constant ($name, $bytes) { return at_symbol(pooled_bytes($name, $bytes, target->width)) }

# These 16 bytes in every lane.
sub lane_constant ($name, $bytes) {
    confess "constant '$name' is not 16 bytes long" if length $bytes != 16;
    return vector_constant($name, $bytes x target->lanes);
}

sub _is_vector ($operand) {
    return ref $operand && !is_memory($operand) && $operand->file eq 'vector';
}

sub _needs_evex (@operands) {
    return any { _is_vector($_) && ($_->bytes == 64 || $_->number >= 16) } @operands;
}

sub _spell ($name) { return target->has('avx') ? "v$name" : $name }

sub _check_widths ($name, $result, @sources) {
    confess "$name mixes registers of different widths"
        if any { _is_vector($_) && $_->bytes != $result->bytes } @sources;
    return;
}

sub _move ($to, $from) {
    my $name = (any { is_memory($_) && !$_->is_aligned } $to, $from) ? 'movdqu' : 'movdqa';
    return instruction(_spell($name) . (_needs_evex($to, $from) ? '64' : q{}), [$to, $from]);
}

sub load  ($register, $memory) { return _move($register, $memory) }
sub store ($memory, $register) { return _move($memory,   $register) }

# From a register or from memory. Copying a register onto itself costs nothing.
sub copy ($to, $from) {
    _check_widths('copy', $to, $from);
    return $to->is($from) ? () : _move($to, $from);
}

sub _is_unaligned ($operand) { return is_memory($operand) && !$operand->is_aligned }

sub _binary ($name, $result, $one, $other, @immediate) {
    my $kind    = $BINARY{$name};
    my $has_avx = target->has('avx');

    target->need(($result->bytes > 16 ? $kind->{wide} : $kind->{needs}) // 'sse2', $name);
    _check_widths($name, $result, $one, $other);
    ($one, $other) = ($other, $one)
        if $kind->{commutes}
        && ($has_avx ? is_memory($one) : $result->is($other) || _is_unaligned($other));

    confess "SSE's $name needs aligned memory: `load` the operand first"
        if !$has_avx && $result->is($other) && _is_unaligned($one);

    my $starts_as_copy = !$result->is($one) && (!$has_avx || is_memory($one));
    confess "$name would overwrite its second source" if $starts_as_copy && $result->is($other);
    return (copy($result, $one), _binary($name, $result, $result, $other, @immediate))
        if $starts_as_copy;

    if ($has_avx) {
        my $suffix = _needs_evex($result, $one, $other) ? $kind->{suffix} // q{} : q{};
        return instruction("v$name$suffix", [$result, $one, $other, @immediate]);
    }
    confess "SSE's $name needs aligned memory: `load` the operand first"
        if _is_unaligned($other) && $name ne 'pinsrw';
    return instruction($name, [$result, $other, @immediate]);
}

sub _shift ($name, $result, $source, $count) {
    _check_widths($name, $result, $source);
    return instruction("v$name", [$result, $source, $count])
        if target->has('avx') && !is_memory($source);
    return (copy($result, $source), _shift($name, $result, $result, $count))
        if !$result->is($source);
    return instruction($name, [$result, $count]);
}

for my $name (keys %BINARY) {
    *{qualify_to_ref($name)} = sub (@operands) { return _binary($name, @operands) };
}
for my $name (@SHIFTS) {
    *{qualify_to_ref($name)} = sub (@operands) { return _shift($name, @operands) };
}

# Dword i of each lane of the result is dword $order[i] of the source's.
sub pshufd ($result, $source, @order) {
    confess "SSE's pshufd needs aligned memory" if !target->has('avx') && _is_unaligned($source);
    my $selector = $order[0] | $order[1] << 2 | $order[2] << 4 | $order[3] << 6;
    return instruction(_spell('pshufd'), [$result, $source, $selector]);
}

sub aesimc ($result, $block) {
    target->need('aes', 'aesimc');
    return instruction(_spell('aesimc'), [$result, $block]);
}

# With AVX, a write to one lane clears the others.
sub clear ($register) { return pxor(($register->as(16)) x 3) }

# $sum ^= $one ^ $other
sub xor3 ($sum, $one, $other) {
    my $odd_parity = 0x96;
    return (pxor($sum, $sum, $one), pxor($sum, $sum, $other)) if !target->has('avx512');
    return instruction('vpternlogd', [$sum, $one, $other, $odd_parity]);
}

# One block from memory into every lane.
sub broadcast ($register, $memory) {
    return load($register, $memory) if $register->bytes == 16;
    return instruction(_needs_evex($register) ? 'vbroadcasti32x4' : 'vbroadcasti128',
        [$register, $memory]);
}

# Eight bytes from memory into both halves of every lane.
sub broadcast_half ($register, $memory) {
    target->need('avx2', 'vpbroadcastq');
    return instruction('vpbroadcastq', [$register, $memory]);
}

sub _first_lane (@operands) {
    return map { _is_vector($_) ? $_->as(16) : $_ } @operands;
}

# Between the first lane and memory or a general-purpose register.
sub movd ($to, $from) { return instruction(_spell('movd'), [_first_lane($to, $from)]) }
sub movq ($to, $from) { return instruction(_spell('movq'), [_first_lane($to, $from)]) }

sub pextrw ($to, $from, $word) {
    return instruction(_spell('pextrw'), [_first_lane($to, $from), $word]);
}

sub load_high_half ($register, $memory) {
    my @registers = ($register->as(16)) x (target->has('avx') ? 2 : 1);
    return instruction(_spell('movhps'), [@registers, $memory]);
}

sub store_high_half ($memory, $register) {
    return instruction(_spell('movhps'), [$memory, $register->as(16)]);
}

# $result = $others, with $block (one lane, or memory) as lane number $lane.
sub insert_lane ($result, $others, $block, $lane) {
    return copy($result, $block) if $result->bytes == 16;
    my $name = _needs_evex($result, $others, $block) ? 'vinserti32x4' : 'vinserti128';
    return instruction($name, [$result, $others, _first_lane($block), $lane]);
}

sub extract_upper_half ($result, $source) {
    my $name =
          $source->bytes == 64          ? 'vextracti64x4'
        : _needs_evex($result, $source) ? 'vextracti32x4'
        :                                 'vextracti128';
    return instruction($name, [$result->as($source->bytes / 2), $source, 1]);
}

# Leaves the XOR of all lanes of $sum in its first.
sub xor_lanes_together ($sum, $spare) {
    return if $sum->bytes == 16;
    my ($half, $upper) = map { $_->as($sum->bytes / 2) } $sum, $spare;
    return (
        extract_upper_half($upper, $sum),
        pxor($half, $half, $upper),
        xor_lanes_together($half, $upper)
    );
}

1;
