package Ghash::Machine;

# What the CPU-neutral modules in ghash/ ask of a CPU, on x86-64. The result comes first, and
# a source may be in memory. Operations on bytes work within each lane of 16.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter          qw(import);
use Machine::Function qw(function stack_slot);
use Machine::Operand  qw(at aligned_at instruction);
use Machine::Scalar   qw(:all);
use Machine::Target   qw(target);
use Machine::Vector   qw(:all);

our @EXPORT_OK = qw(
    function stack_slot target at aligned_at gpr vector vectors lane_constant
    load store copy clear broadcast load_lanes xor_lanes_together
    xor_bytes and_bytes lookup split_nibbles spread_nibbles interleave_low interleave_high
    shift_bytes_up shift_bytes_down double_words spread_word_signs broadcast_word
    load_byte point_at advance repeat
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

sub xor_bytes       (@operands) { return pxor(@operands) }
sub and_bytes       (@operands) { return pand(@operands) }
sub interleave_low  (@operands) { return punpcklbw(@operands) }
sub interleave_high (@operands) { return punpckhbw(@operands) }

# Each byte of $indexes, 0 to 15, picks a byte of $table. $result may be $table, but not $indexes.
sub lookup ($result, $table, $indexes) { return pshufb($result, $table, $indexes) }

# Towards higher and towards lower addresses, by 1 to 15 bytes. Zeros come in.
sub shift_bytes_up   ($result, $source, $bytes) { return pslldq($result, $source, $bytes) }
sub shift_bytes_down ($result, $source, $bytes) { return psrldq($result, $source, $bytes) }

# Words have 32 bits.
sub double_words      ($result, $source)        { return paddd($result, $source, $source) }
sub spread_word_signs ($result, $source)        { return psrad($result, $source, 31) }
sub broadcast_word    ($result, $source, $word) { return pshufd($result, $source, ($word) x 4) }

# Leaves the low nibbles in $bytes. The register $mask holds 15 in every byte.
sub split_nibbles ($bytes, $high, $mask) {
    return (psrlw($high, $bytes, 4), pand($bytes, $bytes, $mask), pand($high, $high, $mask));
}

# Fills two lanes, of one register or of two, with the low and the high nibbles of a block in memory.
sub spread_nibbles ($registers, $block, $mask) {
    my ($first, $other) = $registers->@*;
    return (load($first, $block), split_nibbles($first, $other, $mask)) if target->lanes == 1;
    my $shifts = vector_constant('nibble_shifts', pack 'L<*', (0) x 4, (4) x 4);
    return (
        broadcast($first, $block),
        instruction('vpsrlvd', [$first, $first, $shifts]),
        pand($first, $first, $mask)
    );
}

# One block from memory for each lane.
sub load_lanes ($register, $first, @others) {
    return (load($register->as(16), $first),
        map { insert_lane($register, $register, $others[$_], $_ + 1) } keys @others);
}

sub load_byte ($register, $memory) { return movzx($register->as(4), $memory->sized(1)) }
sub point_at  ($pointer, $memory)  { return lea($pointer, $memory) }
sub advance   ($pointer, $bytes)   { return add($pointer, $bytes) }

# Runs @code $times times, counting in the register $counter. $times is a number above zero, or a
# register, which may hold zero and may be the counter.
sub repeat ($counter, $times, @code) {
    my @loop = repeat_while('nz', @code, subtract($counter, 1));
    return ($counter->is($times) ? () : mov($counter, $times),
        ref $times ? (test_bits($counter, $counter), only_if('nz', @loop)) : @loop);
}

1;
