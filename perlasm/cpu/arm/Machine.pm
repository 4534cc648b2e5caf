package Machine;

# The words of cpu::Vocabulary on 32-bit Arm with NEON. A vector is one lane.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::BytewiseTail;
use cpu::Vocabulary   qw(vocabulary);
use Exporter          qw(import);
use Machine::Function qw(function stack_slot);
use Machine::Operand  qw(at aligned_at element half instruction);
use Machine::Scalar   qw(:all);
use Machine::Vector   qw(:all);
use Perlasm::Scope    qw(scope);
use Perlasm::Target   qw(target);

our @EXPORT_OK   = vocabulary();
our %EXPORT_TAGS = (all => \@EXPORT_OK);

my %INSTRUCTION_FOR = (
    xor               => 'veor',
    and               => 'vand',
    or                => 'vorr',
    and_not           => 'vbic',
    shift_left        => 'vshl.i64',
    shift_right       => 'vshr.u64',
    shift_bytes_right => 'vshr.u8',
    add_words         => 'vadd.i32',
    equal_bytes       => 'vceq.i8',
);

sub _gate ($op, $result, @operands) {
    return lookup($result, @operands) if $op eq 'shuffle';
    return neon('vext.8', $result, @operands[0, 0], 4 * $operands[1]) if $op eq 'rotate_words';
    return neon($INSTRUCTION_FOR{$op}, $result, @operands);
}

# These cores reorder little, but a wider window would cost more in spills than it gains.
sub machine () {
    return {
        overwrites_operand => 0,
        reads_memory       => 0,
        shifts_bytes       => 1,
        lookup_keeps_table => 1,
        window             => 3,
        wide_window        => 3,
        shuffles_cheaply   => 0,
        units              => 1,
        latency            => 3,
        gate               => \&_gate,
    };
}

sub handy    ($constant)  { return $constant }
sub new_tail (@arguments) { return cpu::BytewiseTail->new(@arguments) }

sub load_all ($memory, @vectors) {
    return map { load($vectors[$_], $memory->plus(16 * $_)) } keys @vectors;
}

sub store_all ($memory, @vectors) {
    return map { store($memory->plus(16 * $_), $vectors[$_]) } keys @vectors;
}

sub load_half   ($vector, $memory)      { return (clear($vector), load(half($vector, 0), $memory)) }
sub broadcast   ($vector, $memory)      { return load($vector, $memory) }
sub load_lanes  ($vector, $memory)      { return load($vector, $memory) }
sub insert_lane ($result, $, $block, $) { return copy($result, $block) }
sub xor_lanes_together (@) { return }

sub move_to_vector ($vector, $register) {
    return (clear($vector), instruction('vmov.32', [element($vector, 0), $register]));
}

sub xor_bytes          (@operands) { return neon('veor',     @operands) }
sub and_bytes          (@operands) { return neon('vand',     @operands) }
sub add_bytes          (@operands) { return neon('vadd.i8',  @operands) }
sub add_words          (@operands) { return neon('vadd.i32', @operands) }
sub multiply_shorts    (@operands) { return neon('vmul.i16', @operands) }
sub shift_shorts_right (@operands) { return neon('vshr.u16', @operands) }
sub shift_words_left   (@operands) { return neon('vshl.i32', @operands) }
sub shift_words_right  (@operands) { return neon('vshr.u32', @operands) }
sub shift_halves_left  (@operands) { return neon('vshl.i64', @operands) }
sub shift_halves_right (@operands) { return neon('vshr.u64', @operands) }

sub xor3 ($sum, $x, $y) { return (xor_bytes($sum, $sum, $x), xor_bytes($sum, $sum, $y)) }
sub double_words      ($result, $x) { return neon('vadd.i32', $result, $x, $x) }
sub spread_word_signs ($result, $x) { return neon('vshr.s32', $result, $x, 31) }
sub swap_halves       ($result, $x) { return neon('vext.8',   $result, $x, $x, 8) }

sub rotate_words_up ($result, $x, $words) {
    return neon('vext.8', $result, $x, $x, 16 - 4 * $words);
}

sub broadcast_word ($result, $x, $index) {
    return instruction('vdup.32', [$result, element($x, $index)]);
}

# The order lets the result be either source.
sub _join_halves ($which, $result, $x, $y) {
    my @moves = map { instruction('vmov', [half($result, $_), half(($x, $y)[$_], $which)]) } 0, 1;
    return $which ? @moves : reverse @moves;
}

sub low_halves  (@operands) { return _join_halves(0, @operands) }
sub high_halves (@operands) { return _join_halves(1, @operands) }

sub interleave_bytes ($x, $y, $high) {
    return (copy($high, $y), instruction('vzip.8', [$x, $high]));
}

sub shift_bytes_in ($result, $x, $lower, $bytes) {
    return neon('vext.8', $result, $lower, $x, 16 - $bytes);
}

sub _with_zero ($build) {
    return scope(
        sub {
            my $zero = vector('zero');
            return (clear($zero), $build->($zero));
        }
    );
}

sub shift_bytes_up ($result, $x, $bytes) {
    return _with_zero(sub ($zero) { neon('vext.8', $result, $zero, $x, 16 - $bytes) });
}

sub shift_bytes_down ($result, $x, $bytes) {
    return _with_zero(sub ($zero) { neon('vext.8', $result, $x, $zero, $bytes) });
}

sub split_nibbles ($bytes, $high, $mask) {
    return (neon('vshr.u8', $high, $bytes, 4), and_bytes($bytes, $bytes, $mask));
}

sub spread_nibbles ($vectors, $block, $mask) {
    return (load($vectors->[0], $block), split_nibbles($vectors->@*, $mask));
}

1;
