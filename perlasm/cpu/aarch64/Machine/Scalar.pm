package Machine::Scalar;

# General registers and jumps. Only `mov` and `movzx` take memory.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::ArmCommon   qw(condition_code);
use Exporter         qw(import);
use Machine::Operand qw(access address_into instruction is_memory);
use Perlasm::Scope   qw(allocate);

our @EXPORT_OK = qw(
    gpr mov movzx lea add subtract and_bits shift_left shift_right compare
    test_bits jump_if_zero jump branch
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

my %SIZE_SUFFIX = (1 => 'b', 2 => 'h', 4 => q{}, 8 => q{});

sub gpr ($role) { return allocate('gpr', $role, 8) }

sub _transfer ($mnemonic, $register, $memory) {
    my $bytes = is_memory($memory) && $memory->size || $register->bytes;
    return access($mnemonic . $SIZE_SUFFIX{$bytes}, $register->as($bytes), $memory, $bytes);
}

# To a register from a register, a number or memory; or to memory from a register.
sub mov ($to, $from) {
    return _transfer('str', $from, $to)   if is_memory($to);
    return _transfer('ldr', $to,   $from) if is_memory($from);
    return instruction('mov', [$to, $from]);
}

sub movzx ($to, $memory)  { return _transfer('ldr', $to, $memory) }
sub lea   ($to, $address) { return address_into($to, $address) }

sub _arithmetic ($mnemonic, $value, @terms) {
    return instruction($mnemonic, [$value, $value, @terms]);
}

# Of these, `subtract` and `and_bits` set the flags.
sub add         ($to, $term)    { return _arithmetic('add',  $to,    $term) }
sub subtract    ($from, $term)  { return _arithmetic('subs', $from,  $term) }
sub and_bits    ($value, $mask) { return _arithmetic('ands', $value, $mask) }
sub shift_left  ($value, $bits) { return _arithmetic('lsl',  $value, $bits) }
sub shift_right ($value, $bits) { return _arithmetic('lsr',  $value, $bits) }

sub compare ($value, $bound) {
    return instruction('cmp', [$value, $bound]);
}

sub test_bits ($value, $mask) {
    return instruction('tst', [$value, $mask]);
}

sub jump_if_zero ($value, $label) {
    return instruction('cbz', [$value->as(8), $label]);
}

sub jump   ($label)             { return instruction('b',                               [$label]) }
sub branch ($condition, $label) { return instruction('b.' . condition_code($condition), [$label]) }

1;
