package Perlasm::X86::Scalar;

# General-purpose registers, and control flow. Branches are for public values only.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp     qw(confess);
use Exporter qw(import);
use Perlasm::Instruction;
use Perlasm::Scope        qw(allocate);
use Perlasm::Unit         qw(new_label place);
use Perlasm::X86::Operand qw(instruction);

our @EXPORT_OK = qw(
    gpr mov movzx lea add subtract and_bits shift_left shift_right negate multiply compare test_bits
    jump jump_if only_if either repeat_while
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# Unsigned conditions, each with its opposite.
my %OPPOSITE = (e => 'ne', a => 'be', b => 'ae', z => 'nz');
%OPPOSITE = (%OPPOSITE, reverse %OPPOSITE);

sub gpr ($role) { return allocate('gpr', $role, 8) }

sub _arithmetic ($mnemonic, @operands) {
    return instruction($mnemonic, \@operands, updates => 1, sets_flags => 1);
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
    return instruction('cmp', [$value, $bound], compares => 1, sets_flags => 1);
}

sub test_bits ($value, $mask) {
    return instruction('test', [$value, $mask], compares => 1, sets_flags => 1);
}

sub jump ($label) { return Perlasm::Instruction->directive('jmp', $label) }

sub _opposite ($condition) { return $OPPOSITE{$condition} // confess "no condition '$condition'" }

sub jump_if ($condition, $label) {
    _opposite($condition);
    return Perlasm::Instruction->directive("j$condition", $label);
}

# The following test the flags as they stand: compare($left, 16), only_if('a', @code).

sub only_if ($condition, @code) {
    my $skip = new_label('skip');
    return (jump_if(_opposite($condition), $skip), @code, place($skip));
}

sub either ($condition, $code, $otherwise) {
    my $end = new_label('end');
    return (only_if($condition, $code->@*, jump($end)), $otherwise->@*, place($end));
}

# Runs @code once, and again while the flags that it leaves meet the condition.
sub repeat_while ($condition, @code) {
    my $again = new_label('again');
    return (place($again), @code, jump_if($condition, $again));
}

1;
