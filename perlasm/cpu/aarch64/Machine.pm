package Machine;

# The words of cpu::Vocabulary on AArch64. A vector is one lane.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::Flow         qw(:all);
use cpu::Neon         qw(:all);
use cpu::OneLane      qw(:all !load_all !store_all);
use cpu::Vocabulary   qw(vocabulary);
use Exporter          qw(import);
use Machine::Function qw(function stack_slot);
use Machine::Operand  qw(access_pair at aligned_at instruction is_memory named);
use Machine::Scalar   qw(
    gpr mov movzx lea add subtract and_bits shift_left shift_right jump
);
use Machine::Tail;
use Machine::Target qw(target);
use Machine::Vector qw(:all);
use Perlasm::Scope  qw(scope vector vectors);

our @EXPORT_OK   = vocabulary();
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# The cores that lack AES instructions are small ones, which reorder little or not at all.
sub machine () {
    return {neon_traits(), window => 40, wide_window => 40, units => 2, has_idle_gprs => 1};
}

sub handy ($constant) {
    my $register = vector('constant');
    return ($register, load($register, $constant));
}

sub new_tail (@arguments) { return Machine::Tail->new(@arguments) }

# Hands $use a register that holds $value, which is a number or memory.
sub _in_gpr ($value, $use) {
    return scope(
        sub {
            my $register = gpr('operand');
            return (mov($register, $value), $use->($register));
        }
    );
}

sub load_byte ($register, $memory) { return movzx($register, $memory->sized(1)) }
sub load_word ($register, $memory) { return movzx($register, $memory->sized(4)) }

sub store_word ($memory, $value) {
    my $store = sub ($register) { mov($memory->sized(4), $register) };
    return ref $value ? $store->($value) : _in_gpr($value, $store);
}

# An immediate has 12 bits. A larger bound goes through x16, and being public needs no wiping.
sub compare ($value, $bound) {
    return _in_gpr($value, sub ($register) { compare($register, $bound) }) if is_memory($value);
    return Machine::Scalar::compare($value, $bound) if ref $bound || $bound <= 4096;
    return (mov(named('x16'), $bound), Machine::Scalar::compare($value, named('x16')));
}

# Memory goes through the scratch register too, since a routine's dispatch can borrow no other.
sub test_bits ($value, $mask) {
    return Machine::Scalar::test_bits($value, $mask) if !is_memory($value);
    return (mov(named('x16'), $value), Machine::Scalar::test_bits(named('x16'), $mask));
}

sub count_trailing_zeros ($result, $value) {
    return (instruction('rbit', [$result, $value]), instruction('clz', [$result, $result]));
}

sub multiply ($value, $number) {
    return _in_gpr($number, sub ($factor) { instruction('mul', [$value, $value, $factor]) });
}

sub load_gprs  ($low, $high, $memory) { return access_pair('ldp', $low, $high, $memory) }
sub store_gprs ($memory, $low, $high) { return access_pair('stp', $low, $high, $memory) }

sub xor_gprs (@operands)   { return instruction('eor', \@operands) }
sub top_bit  ($result, $x) { return instruction('lsr', [$result, $x, 63]) }

sub and_with_top_bit ($result, $x, $y) {
    return (instruction('asr', [$result, $y, 63]), instruction('and', [$result, $result, $x]));
}

sub load_all ($memory, @vectors) {
    my ($first, $next, @rest) = @vectors or return;
    return load($first, $memory) if !$next;
    return (load_pair($first, $next, $memory), load_all($memory->plus(32), @rest));
}

sub store_all ($memory, @vectors) {
    my ($first, $next, @rest) = @vectors or return;
    return store($memory, $first) if !$next;
    return (store_pair($memory, $first, $next), store_all($memory->plus(32), @rest));
}

sub load_half ($vector, $memory) { return load($vector->as(8), $memory) }

sub move_to_vector ($vector, $register) {
    return instruction('fmov', [$vector->as(4), $register->as(4)]);
}

sub low_halves (@operands) { return neon('zip1.2d', @operands) }

sub spread_word_signs ($result, $x)         { return neon('cmlt.4s', $result, $x, 0) }
sub broadcast_word    ($result, $x, $index) { return duplicate($result, '4s', $x, $index) }

sub interleave_bytes ($x, $y, $high) {
    return (neon('zip2.16b', $high, $x, $y), neon('zip1.16b', $x, $x, $y));
}

# Linux wants the number in x8, and leaves its result in x0.
sub enter_linux (@arguments) {
    my $number = $arguments[-1];
    return (mov('x8', $number), mov($number, 0), instruction('svc', [0]));
}

1;
