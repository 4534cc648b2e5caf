package Aes::Machine;

# What the CPU-neutral modules in aes/ ask of a CPU, on NEON. The version for x86-64 says
# what each operation means.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter          qw(import);
use Machine::Function qw(function stack_slot);
use Machine::Operand  qw(at aligned_at instruction);
use Machine::Scalar   qw(:all);
use Machine::Tail;
use Machine::Target qw(target);
use Machine::Vector qw(:all);
use Perlasm::Scope  qw(scope);

our @EXPORT_OK = qw(
    machine function stack_slot target at aligned_at gpr vector vector_constant
    load store copy broadcast load_byte move_to_vector xor_tail
    mov lea add subtract and_bits shift_right compare jump jump_if only_if either repeat_while
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

my %INSTRUCTION_FOR = (
    xor               => 'eor.16b',
    and               => 'and.16b',
    or                => 'orr.16b',
    and_not           => 'bic.16b',
    shift_left        => 'shl.2d',
    shift_right       => 'ushr.2d',
    shift_bytes_right => 'ushr.16b',
    add_words         => 'add.4s',
    equal_bytes       => 'cmeq.16b',
);

sub _gate ($op, $result, @operands) {
    return tbl($result, @operands)                         if $op eq 'shuffle';
    return ext($result, @operands[0, 0], 4 * $operands[1]) if $op eq 'rotate_words';
    return neon($INSTRUCTION_FOR{$op}, $result, @operands);
}

# The cores that lack AES instructions are small ones, which reorder little or not at all.
sub machine () {
    return {
        overwrites_operand => 0,
        reads_memory       => 0,
        shifts_bytes       => 1,
        window             => 40,
        units              => 2,
        latency            => 3,
        gate               => \&_gate,
    };
}

sub broadcast ($register, $memory) { return load($register, $memory) }
sub load_byte ($register, $memory) { return movzx($register, $memory->sized(1)) }

sub move_to_vector ($vector, $register) {
    return instruction('fmov', [$vector->as(4), $register->as(4)]);
}

sub xor_tail ($keystream, $in, $out, $bytes) {
    return scope(
        sub {
            my ($tail, $data) = (Machine::Tail->new($bytes), vector('data'));
            return (
                $tail->load_from($data, $in),
                eor($data, $data, $keystream),
                $tail->store_to($out, $data)
            );
        }
    );
}

1;
