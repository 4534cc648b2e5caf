package Machine;

# The words of cpu::Vocabulary on 32-bit Arm with NEON. A vector is one lane.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::BytewiseTail;
use cpu::Flow         qw(:all);
use cpu::Neon         qw(:all);
use cpu::OneLane      qw(:all);
use cpu::Vocabulary   qw(vocabulary);
use Exporter          qw(import);
use Machine::Function qw(function stack_slot);
use Machine::Operand  qw(at aligned_at element half instruction);
use Machine::Scalar   qw(:all);
use Machine::Vector   qw(:all);
use Perlasm::Scope    qw(vector vectors);
use Perlasm::Target   qw(target);

our @EXPORT_OK   = vocabulary();
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# These cores reorder little, so they would gain from a wider window for scheduling. But with
# sixteen registers, that costs more in spills.
sub machine () {
    return {
        neon_traits(),
        lookup_keeps_table => 1,
        sbox_suffix        => '_for_arm',
        window             => 3,
        wide_window        => 3,
        units              => 1
    };
}

sub handy    ($constant)  { return $constant }
sub new_tail (@arguments) { return cpu::BytewiseTail->new(@arguments) }

sub load_half ($vector, $memory) { return (clear($vector), load(half($vector, 0), $memory)) }

sub move_to_vector ($vector, $register) {
    return (clear($vector), instruction('vmov.32', [element($vector, 0), $register]));
}

sub xor3 ($sum, $x, $y) { return (xor_bytes($sum, $sum, $x), xor_bytes($sum, $sum, $y)) }
sub spread_word_signs ($result, $x) { return neon('vshr.s32', $result, $x, 31) }

sub broadcast_word ($result, $x, $index) {
    return instruction('vdup.32', [$result, element($x, $index)]);
}

# The order lets the result be either source.
sub low_halves ($result, $x, $y) {
    return (
        instruction('vmov', [half($result, 1), half($y, 0)]),
        instruction('vmov', [half($result, 0), half($x, 0)])
    );
}

sub interleave_bytes ($x, $y, $high) {
    return (copy($high, $y), instruction('vzip.8', [$x, $high]));
}

# Linux wants the number in r7, and leaves its result in r0. The arguments have taken r0 to r5, so
# the next two registers on loan are r6 and r7.
sub enter_linux (@arguments) {
    my ($number, undef, $r7) = ($arguments[-1], map { gpr($_) } qw(r6 r7));
    return (mov($r7, $number), mov($number, 0), instruction('svc', [0]));
}

1;
