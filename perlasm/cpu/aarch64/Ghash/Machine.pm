package Ghash::Machine;

# What the CPU-neutral modules in ghash/ ask of a CPU, on NEON. The version for x86-64 says
# what each operation means.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter          qw(import);
use Machine::Function qw(function stack_slot);
use Machine::Operand  qw(at aligned_at);
use Machine::Scalar   qw(:all);
use Machine::Target   qw(target);
use Machine::Vector   qw(:all);
use Perlasm::Scope    qw(scope);
use Perlasm::Unit     qw(new_label place);

our @EXPORT_OK = qw(
    function stack_slot target at aligned_at gpr vector vectors lane_constant
    load store copy clear broadcast load_lanes xor_lanes_together
    xor_bytes and_bytes lookup split_nibbles spread_nibbles interleave_low interleave_high
    shift_bytes_up shift_bytes_down double_words spread_word_signs broadcast_word
    load_byte point_at advance repeat
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

sub xor_bytes       (@operands) { return eor(@operands) }
sub and_bytes       (@operands) { return neon('and.16b',  @operands) }
sub interleave_low  (@operands) { return neon('zip1.16b', @operands) }
sub interleave_high (@operands) { return neon('zip2.16b', @operands) }
sub lookup          (@operands) { return tbl(@operands) }

sub _with_zero ($build) {
    return scope(
        sub {
            my $zero = vector('zero');
            return (clear($zero), $build->($zero));
        }
    );
}

sub shift_bytes_up ($result, $source, $bytes) {
    return _with_zero(sub ($zero) { ext($result, $zero, $source, 16 - $bytes) });
}

sub shift_bytes_down ($result, $source, $bytes) {
    return _with_zero(sub ($zero) { ext($result, $source, $zero, $bytes) });
}

sub double_words      ($result, $source) { return neon('add.4s',  $result, $source, $source) }
sub spread_word_signs ($result, $source) { return neon('cmlt.4s', $result, $source, 0) }
sub broadcast_word    ($result, $source, $word) { return duplicate($result, '4s', $source, $word) }

sub split_nibbles ($bytes, $high, $mask) {
    return (neon('ushr.16b', $high, $bytes, 4), and_bytes($bytes, $bytes, $mask));
}

sub spread_nibbles ($registers, $block, $mask) {
    return (load($registers->[0], $block), split_nibbles($registers->@*, $mask));
}

# A vector is one lane.
sub broadcast  ($register, $memory) { return load($register, $memory) }
sub load_lanes ($register, $memory) { return load($register, $memory) }
sub xor_lanes_together ($sum, $spare) { return }

sub load_byte ($register, $memory) { return movzx($register, $memory->sized(1)) }
sub point_at  ($pointer, $memory)  { return lea($pointer, $memory) }
sub advance   ($pointer, $bytes)   { return add($pointer, $bytes) }

sub repeat ($counter, $times, @code) {
    my $done = new_label('done');
    return (
        $counter->is($times) ? ()                            : mov($counter, $times),
        ref $times           ? jump_if_zero($counter, $done) : (),
        repeat_while('nz', @code, subtract($counter, 1)),
        place($done),
    );
}

1;
