package Machine;

# The words of cpu::Vocabulary on 64-bit POWER with AltiVec, in either byte order. A vector is one lane.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp qw(confess);
use cpu::BytewiseTail;
use cpu::Vocabulary   qw(vocabulary);
use Exporter          qw(import);
use Machine::Function qw(function stack_slot);
use Machine::Scalar   qw(:all);
use Machine::Transfer qw(lane_constant load_half move_to_vector vector_constant zeros);
use Machine::Vector   qw(:all);
use Perlasm::Memory   qw(at aligned_at);
use Perlasm::Target   qw(target);

our @EXPORT_OK   = vocabulary();
our %EXPORT_TAGS = (all => \@EXPORT_OK);

my %INSTRUCTION_FOR = (
    xor                  => 'vxor',
    and                  => 'vand',
    or                   => 'vor',
    and_not              => 'vandc',
    shift_each_right     => 'vsrb',
    shuffle_pair         => 'vperm',
    add_saturated        => 'vaddubs',
    add_signed_saturated => 'vaddsbs',
    interleave_low       => 'vmrghb',
    interleave_high      => 'vmrglb',
    spread_byte          => 'vspltb',
);

sub _gate ($op, $result, @operands) {
    return lookup($result, @operands) if $op eq 'shuffle';
    return altivec($INSTRUCTION_FOR{$op} // confess("AltiVec has no gate '$op'"), $result,
        @operands);
}

# The G4 issues two vector instructions a cycle, in order, and a vperm takes two cycles.
sub machine () {
    return {
        overwrites_operand => 0,
        reads_memory       => 0,
        shifts_by_vector   => 1,
        zero_index         => zero_index(),
        window             => 16,
        narrow_window      => 4,
        units              => 2,
        latency            => 2,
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

sub broadcast   ($vector, $memory)      { return load($vector, $memory) }
sub load_lanes  ($vector, $memory)      { return load($vector, $memory) }
sub insert_lane ($result, $, $block, $) { return copy($result, $block) }
sub xor_lanes_together (@) { return }

sub xor_bytes (@operands)    { return altivec('vxor',    @operands) }
sub and_bytes (@operands)    { return altivec('vand',    @operands) }
sub add_bytes (@operands)    { return altivec('vaddubm', @operands) }
sub xor3      ($sum, $x, $y) { return (xor_bytes($sum, $sum, $x), xor_bytes($sum, $sum, $y)) }

sub add_words ($result, @terms) { return on_numbers(4, 'vadduwm', $result, \@terms) }

sub multiply_shorts ($result, @factors) {
    return on_numbers(2, 'vmladduhm', $result, \@factors, zeros());
}
sub double_words      ($result, $x) { return shift_numbers(4, 'vslw',  $result, $x, 1) }
sub spread_word_signs ($result, $x) { return shift_numbers(4, 'vsraw', $result, $x, 31) }

sub shift_shorts_right (@operands) { return shift_numbers(2, 'vsrh', @operands) }
sub shift_words_left   (@operands) { return shift_numbers(4, 'vslw', @operands) }
sub shift_words_right  (@operands) { return shift_numbers(4, 'vsrw', @operands) }
sub shift_halves_left  (@operands) { return shift_halves(1,  @operands) }
sub shift_halves_right (@operands) { return shift_halves(-1, @operands) }

sub shift_bytes_in ($result, $x, $lower, $bytes) {
    return altivec('vsldoi', $result, $lower, $x, 16 - $bytes);
}
sub shift_bytes_up ($result, $x, $bytes) { return shift_bytes_in($result, $x, zeros(), $bytes) }

sub shift_bytes_down ($result, $x, $bytes) {
    return shift_bytes_in($result, zeros(), $x, 16 - $bytes);
}
sub rotate_words_up ($result, $x, $words) { return shift_bytes_in($result, $x, $x, 4 * $words) }
sub swap_halves     ($result, $x)         { return rotate_words_up($result, $x, 2) }
sub broadcast_word  (@operands)           { return altivec('vspltw', @operands) }

sub _join_halves ($start, @operands) {
    my $indexes = pack 'C*', map { $start + $_ } 0 .. 7, 16 .. 23;
    return altivec('vperm', @operands, lane_constant('halves', $indexes));
}

sub low_halves  (@operands) { return _join_halves(0, @operands) }
sub high_halves (@operands) { return _join_halves(8, @operands) }

# AltiVec calls the first half of a vector the high one.
sub interleave_bytes ($x, $y, $high) {
    return (altivec('vmrglb', $high, $x, $y), altivec('vmrghb', $x, $x, $y));
}

sub split_nibbles ($bytes, $high, $mask) {
    return (shift_bytes('vsrb', $high, $bytes, 4), and_bytes($bytes, $bytes, $mask));
}

sub spread_nibbles ($vectors, $block, $mask) {
    return (load($vectors->[0], $block), split_nibbles($vectors->@*, $mask));
}

1;
