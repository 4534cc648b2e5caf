package cpu::Neon;

# The words of cpu::Vocabulary that are one NEON instruction on both AArch64 and 32-bit Arm. The two
# CPUs only spell them differently, which each one's `elementwise` sees to.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::OneLane    qw(rotate_words_up);
use Exporter        qw(import);
use Machine::Vector qw(elementwise lookup);

our @EXPORT_OK = qw(
    xor_bytes and_bytes add_bytes add_words double_words equal_bytes
    shift_words_left shift_words_right shift_halves_left neon_traits
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# The operation's name on AArch64, and the bits of an element.
sub xor_bytes         (@operands) { return elementwise(eor  => 8,  @operands) }
sub and_bytes         (@operands) { return elementwise(and  => 8,  @operands) }
sub add_bytes         (@operands) { return elementwise(add  => 8,  @operands) }
sub add_words         (@operands) { return elementwise(add  => 32, @operands) }
sub equal_bytes       (@operands) { return elementwise(cmeq => 8,  @operands) }
sub shift_words_left  (@operands) { return elementwise(shl  => 32, @operands) }
sub shift_words_right (@operands) { return elementwise(ushr => 32, @operands) }
sub shift_halves_left (@operands) { return elementwise(shl  => 64, @operands) }

sub double_words ($result, $x) { return add_words($result, $x, $x) }

my %GATES = (
    xor               => \&xor_bytes,
    and               => \&and_bytes,
    add_words         => \&add_words,
    shift_left        => \&shift_halves_left,
    shuffle           => \&lookup,
    or                => sub (@operands) { elementwise(orr => 8, @operands) },
    and_not           => sub (@operands) { elementwise(bic => 8, @operands) },
    equal_bytes       => \&equal_bytes,
    shift_right       => sub (@operands) { elementwise(ushr => 64, @operands) },
    shift_bytes_right => sub (@operands) { elementwise(ushr => 8,  @operands) },
    rotate_words      => sub ($result, $x, $words) { rotate_words_up($result, $x, 4 - $words) },
);

# What both CPUs' `machine` returns.
sub neon_traits () {
    return (
        overwrites_operand => 0,
        reads_memory       => 0,
        shifts_bytes       => 1,
        shuffles_cheaply   => 0,
        latency            => 3,
        gate               => sub ($name, @operands) { $GATES{$name}->(@operands) },
    );
}

1;
