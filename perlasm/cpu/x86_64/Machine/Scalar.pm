package Machine::Scalar;

# General registers and jumps.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Perlasm::Scope   qw(allocate);
use Machine::Operand qw(instruction);

our @EXPORT_OK = qw(
    gpr mov movzx lea add subtract and_bits shift_left shift_right multiply compare test_bits
    jump branch jump_if_zero
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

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
sub multiply    ($value, $constant) { return _arithmetic('imul', $value, $value, $constant) }

sub compare ($value, $bound) {
    return instruction('cmp', [$value, $bound]);
}

sub test_bits ($value, $mask) {
    return instruction('test', [$value, $mask]);
}

sub jump   ($label)             { return instruction('jmp',         [$label]) }
sub branch ($condition, $label) { return instruction("j$condition", [$label]) }
sub jump_if_zero ($value, $label) { return (test_bits($value, $value), branch('z', $label)) }

1;
