package Machine;

# The words of cpu::Vocabulary on 64-bit POWER with AltiVec, in either byte order. A vector is one lane.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp qw(confess);
use cpu::BytewiseTail;
use cpu::Flow         qw(:all);
use cpu::OneLane      qw(:all !shift_bytes_up !shift_bytes_down);
use cpu::Vocabulary   qw(vocabulary);
use Exporter          qw(import);
use Machine::Function qw(function stack_slot);
use Machine::Operand  qw(line named);
use Machine::Scalar   qw(:all);
use Machine::Transfer qw(load_half move_to_vector zeros);
use Machine::Vector   qw(:all);
use Perlasm::Memory   qw(at aligned_at);
use Perlasm::Scope    qw(vector vectors);
use Perlasm::Target   qw(target);
use Perlasm::Unit     qw(new_label place);

our @EXPORT_OK   = vocabulary();
our %EXPORT_TAGS = (all => \@EXPORT_OK);

my %INSTRUCTION_FOR = (
    xor                  => 'vxor',
    and                  => 'vand',
    or                   => 'vor',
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

sub xor_bytes   (@operands)    { return altivec('vxor',     @operands) }
sub and_bytes   (@operands)    { return altivec('vand',     @operands) }
sub equal_bytes (@operands)    { return altivec('vcmpequb', @operands) }
sub xor3        ($sum, $x, $y) { return (xor_bytes($sum, $sum, $x), xor_bytes($sum, $sum, $y)) }

sub add_words ($result, @terms) { return on_numbers(4, 'vadduwm', $result, \@terms) }

sub double_words      ($result, $x) { return shift_numbers(4, 'vslw',  $result, $x, 1) }
sub spread_word_signs ($result, $x) { return shift_numbers(4, 'vsraw', $result, $x, 31) }

sub shift_words_left (@operands) { return shift_numbers(4, 'vslw', @operands) }

# One register always holds zeros, so these need not clear another.
sub shift_bytes_up ($result, $x, $bytes) { return shift_bytes_in($result, $x, zeros(), $bytes) }

sub shift_bytes_down ($result, $x, $bytes) {
    return shift_bytes_in($result, zeros(), $x, 16 - $bytes);
}

sub broadcast_word (@operands) { return altivec('vspltw', @operands) }

sub low_halves (@operands) {
    return altivec('vperm', @operands, lane_constant('halves', pack 'C*', 0 .. 7, 16 .. 23));
}

# AltiVec calls the first half of a vector the high one.
sub interleave_bytes ($x, $y, $high) {
    return (altivec('vmrglb', $high, $x, $y), altivec('vmrghb', $x, $x, $y));
}

# Linux wants the number in r0. It reports a failure by the overflow flag, and a positive errno.
sub enter_linux (@arguments) {
    my ($result, $number, $done) = (@arguments[0, -1], new_label('done'));
    return (
        mov(named('r0'), $number),
        mov($number,     0),
        line('sc'),
        line('bns', $done),
        line('neg', $result, $result),
        place($done),
    );
}

1;
