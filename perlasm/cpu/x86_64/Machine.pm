package Machine;

# The words of cpu::Vocabulary on x86-64.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::Flow         qw(:all);
use cpu::Vocabulary   qw(vocabulary);
use Exporter          qw(import);
use Machine::Function qw(function stack_slot);
use Machine::Operand  qw(at aligned_at instruction);
use Machine::Scalar   qw(:all);
use Machine::Tail;
use Machine::Target qw(target);
use Machine::Vector qw(:all);
use Perlasm::Scope  qw(vector vectors);

our @EXPORT_OK   = vocabulary();
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# Shifts move bits within 64-bit words. Other words have 32 bits.
my %GATES = (
    xor          => \&pxor,
    and          => \&pand,
    or           => \&por,
    and_not      => sub ($result, $x, $y) { pandn($result, $y, $x) },
    shuffle      => \&pshufb,
    shift_left   => \&psllq,
    shift_right  => \&psrlq,
    add_words    => \&paddd,
    equal_bytes  => \&pcmpeqb,
    rotate_words => sub ($result, $x, $count) {
        pshufd($result, $x, map { ($_ + $count) % 4 } 0 .. 3);
    },
);

# A wider window costs spills and, with SSE, copies. Only a circuit as long as the S-box gains by it.
sub machine () {
    return {
        overwrites_operand => !target->has('avx'),
        reads_memory       => 1,
        shifts_bytes       => 0,
        shuffles_cheaply   => target->has('avx'),
        window             => target->has('avx') ? 3 : 1,
        wide_window        => target->has('avx') ? 6 : 3,
        units              => 4,
        latency            => 2,
        gate               => sub ($op, @operands) { $GATES{$op}->(@operands) },
    };
}

sub handy    ($constant)  { return $constant }
sub new_tail (@arguments) { return Machine::Tail->new(@arguments) }

sub load_byte ($register, $memory) { return movzx($register->as(4), $memory->sized(1)) }
sub load_word ($register, $memory) { return mov($register->as(4), $memory) }

sub store_word ($memory, $value) {
    return mov($memory->sized(4), ref $value ? $value->as(4) : $value);
}

# bsf keeps its old result for an input of zero, so the old result counts as an input.
sub count_trailing_zeros ($result, $value) {
    return ($result->is($value) ? () : mov($result, $value),
        instruction('bsf', [$result, $result]));
}

sub load_all ($memory, @vectors) {
    return map { load($vectors[$_], $memory->plus($_ * $vectors[$_]->bytes)) } keys @vectors;
}

sub store_all ($memory, @vectors) {
    return map { store($memory->plus($_ * $vectors[$_]->bytes), $vectors[$_]) } keys @vectors;
}

sub load_half      ($vector, $memory)   { return movq($vector, $memory) }
sub move_to_vector ($vector, $register) { return movd($vector, $register->as(4)) }

sub load_lanes ($vector, $first, @others) {
    return (load($vector->as(16), $first),
        map { insert_lane($vector, $vector, $others[$_], $_ + 1) } keys @others);
}

sub xor_bytes          (@operands) { return pxor(@operands) }
sub and_bytes          (@operands) { return pand(@operands) }
sub equal_bytes        (@operands) { return pcmpeqb(@operands) }
sub add_bytes          (@operands) { return paddb(@operands) }
sub add_words          (@operands) { return paddd(@operands) }
sub multiply_shorts    (@operands) { return pmullw(@operands) }
sub shift_shorts_right (@operands) { return psrlw(@operands) }
sub shift_words_left   (@operands) { return pslld(@operands) }
sub shift_words_right  (@operands) { return psrld(@operands) }
sub lookup             (@operands) { return pshufb(@operands) }
sub shift_bytes_up     (@operands) { return pslldq(@operands) }
sub shift_bytes_down   (@operands) { return psrldq(@operands) }
sub low_halves         (@operands) { return punpcklqdq(@operands) }

sub interleave_bytes ($x, $y, $high) { return (punpckhbw($high, $x, $y), punpcklbw($x, $x, $y)) }

sub double_words      ($result, $x)         { return paddd($result, $x, $x) }
sub spread_word_signs ($result, $x)         { return psrad($result, $x, 31) }
sub swap_halves       ($result, $x)         { return pshufd($result, $x, 2, 3, 0, 1) }
sub broadcast_word    ($result, $x, $index) { return pshufd($result, $x, ($index) x 4) }

sub rotate_words_up ($result, $x, $words) {
    return pshufd($result, $x, map { ($_ - $words) % 4 } 0 .. 3);
}

sub shift_bytes_in ($result, $x, $lower, $bytes) {
    return palignr($result, $x, $lower, 16 - $bytes);
}

# More units can add than can shift.
sub shift_halves_left ($result, $x, $bits) {
    return $bits == 1 ? paddq($result, $x, $x) : psllq($result, $x, $bits);
}

sub shift_each_half_left  (@operands) { return instruction('vpsllvq', \@operands) }
sub shift_each_half_right (@operands) { return instruction('vpsrlvq', \@operands) }

sub rotate_lanes_down ($result, $x, $lanes) {
    return instruction('valignq', [$result, $x, $x, 2 * $lanes]);
}

sub shift_lane_in ($result, $x, $lower) {
    return instruction('valignq', [$result, $x, $lower, 2 * (target->lanes - 1)]);
}

sub split_nibbles ($bytes, $high, $mask) {
    return (psrlw($high, $bytes, 4), pand($bytes, $bytes, $mask), pand($high, $high, $mask));
}

sub spread_nibbles ($vectors, $block, $mask) {
    my ($first, $other) = $vectors->@*;
    return (load($first, $block), split_nibbles($first, $other, $mask)) if target->lanes == 1;
    my $shifts = vector_constant('nibble_shifts', pack 'L<*', (0) x 4, (4) x 4);
    return (
        broadcast($first, $block),
        instruction('vpsrlvd', [$first, $first, $shifts]),
        pand($first, $first, $mask)
    );
}

# Linux wants the number in rax and the fourth argument in r10, and leaves its result in rax.
sub enter_linux (@arguments) {
    my ($fourth, $number) = @arguments[3, -1];
    return (mov('rax', $number), mov('r10', $fourth), mov($number, 0), instruction('syscall', []));
}

1;
