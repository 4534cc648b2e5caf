package Machine::Scalar;

# General-purpose registers, and the control flow of Perlasm::Flow.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Perlasm::Flow;
use Perlasm::Scope   qw(allocate);
use Machine::Operand qw(instruction);

our @EXPORT_OK = qw(
    gpr mov movzx lea add subtract and_bits shift_left shift_right negate multiply compare test_bits
    jump jump_if only_if either repeat_while
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

my $flow = Perlasm::Flow->new(\&instruction, 'jmp', sub ($condition) { "j$condition" });

sub gpr ($role) { return allocate('gpr', $role, 8) }

sub _arithmetic ($mnemonic, @operands) {
    return instruction($mnemonic, \@operands);
}

sub mov         ($to, $from)        { return instruction('mov',   [$to, $from]) }
sub movzx       ($to, $from)        { return instruction('movzx', [$to, $from]) }
sub lea         ($to, $address)     { return instruction('lea',   [$to, $address]) }
sub add         ($to, $term)        { return _arithmetic('add',  $to,    $term) }
sub subtract    ($from, $term)      { return _arithmetic('sub',  $from,  $term) }
sub and_bits    ($value, $mask)     { return _arithmetic('and',  $value, $mask) }
sub shift_left  ($value, $bits)     { return _arithmetic('shl',  $value, $bits) }
sub shift_right ($value, $bits)     { return _arithmetic('shr',  $value, $bits) }
sub negate      ($value)            { return _arithmetic('neg',  $value) }
sub multiply    ($value, $constant) { return _arithmetic('imul', $value, $value, $constant) }

sub compare ($value, $bound) {
    return instruction('cmp', [$value, $bound]);
}

sub test_bits ($value, $mask) {
    return instruction('test', [$value, $mask]);
}

sub jump         (@arguments) { return $flow->jump(@arguments) }
sub jump_if      (@arguments) { return $flow->jump_if(@arguments) }
sub only_if      (@arguments) { return $flow->only_if(@arguments) }
sub either       (@arguments) { return $flow->either(@arguments) }
sub repeat_while (@arguments) { return $flow->repeat_while(@arguments) }

1;
