package Aes::Machine;

# What the CPU-neutral modules in aes/ ask of a CPU, on x86-64.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter          qw(import);
use Perlasm::Scope    qw(scope);
use Machine::Function qw(function stack_slot);
use Machine::Operand  qw(at aligned_at);
use Machine::Scalar   qw(:all);
use Machine::Tail;
use Machine::Target qw(target);
use Machine::Vector qw(:all);

our @EXPORT_OK = qw(
    machine function stack_slot target at aligned_at gpr vector vector_constant
    load store copy broadcast load_byte move_to_vector xor_tail
    mov lea add subtract and_bits shift_right compare jump jump_if only_if either repeat_while
);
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

# For Perlasm::Circuit::Compile. A wider window costs spills and, with SSE, copies that the S-box's
# written order avoids. A CPU that `shifts_bytes` also has the gate shift_bytes_right.
sub machine () {
    return {
        overwrites_operand => !target->has('avx'),
        reads_memory       => 1,
        shifts_bytes       => 0,
        window             => target->has('avx') ? 3 : 1,
        units              => 4,
        latency            => 2,
        gate               => sub ($op, @operands) { $GATES{$op}->(@operands) },
    };
}

sub load_byte ($register, $memory) { return movzx($register->as(4), $memory->sized(1)) }

# Into the first word. The rest of the first lane becomes zero.
sub move_to_vector ($vector, $register) { return movd($vector, $register->as(4)) }

# XORs $keystream onto the data's last vector, of which there are 1 to `width` $bytes.
sub xor_tail ($keystream, $in, $out, $bytes) {
    return scope(
        sub {
            my ($tail, $data) = (Machine::Tail->new($bytes, target->width), vector('data'));
            return (
                $tail->prepare,
                $tail->load_from($data, $in),
                pxor($data, $data, $keystream),
                $tail->store_to($out, $data)
            );
        }
    );
}

1;
