package Machine::Scalar;

# The words of cpu::Vocabulary for general registers, and jumps.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp             qw(confess);
use cpu::ArmCommon   qw(condition_code);
use Exporter         qw(import);
use Machine::Operand qw(access_word address_into at instruction is_immediate is_memory named);
use Perlasm::Scope   qw(allocate);

our @EXPORT_OK = qw(
    gpr mov lea load_byte store_byte load_word store_word add subtract and_bits
    shift_left shift_right compare test_bits jump branch jump_if_zero
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

my $SCRATCH = named('r12');

sub gpr ($role) { return allocate('gpr', $role, 4) }

sub load_byte  ($register, $memory) { return access_word('ldrb', $register, $memory) }
sub store_byte ($memory, $register) { return access_word('strb', $register, $memory) }
sub load_word  ($register, $memory) { return access_word('ldr',  $register, $memory) }
sub lea        ($pointer, $memory)  { return address_into($pointer, $memory) }

sub mov ($to, $from) {
    return load_word($to, $from) if is_memory($from);
    return instruction(ref $from || is_immediate($from) ? 'mov' : 'movw', [$to, $from]);
}

# Hands $use a register that holds $value.
sub _in_register ($value, $use) {
    return $use->($value) if ref $value && !is_memory($value);
    return (mov($SCRATCH, $value), $use->($SCRATCH));
}

# The last operand is a register, or a number that need not fit an immediate.
sub _with_number ($mnemonic, @operands) {
    my $term  = pop @operands;
    my $build = sub ($operand) { instruction($mnemonic, [@operands, $operand]) };
    return $build->($term) if ref $term ? !is_memory($term) : is_immediate($term);
    confess "both operands of $mnemonic need the scratch register" if $SCRATCH->is($operands[0]);
    return _in_register($term, $build);
}

sub store_word ($memory, $value) {
    return _in_register($value, sub ($register) { access_word('str', $register, $memory) });
}

sub add         ($value, $term) { return address_into($value, at($value, $term)) }
sub subtract    ($value, $term) { return _with_number('subs', $value, $value, $term) }
sub test_bits   ($value, $mask) { return _with_number('tst',  $value, $mask) }
sub shift_left  ($value, $bits) { return instruction('lsl', [$value, $value, $bits]) }
sub shift_right ($value, $bits) { return instruction('lsr', [$value, $value, $bits]) }

sub and_bits ($value, $mask) {
    return _with_number(
        $mask < 0 ? ('bic', $value, $value, -$mask - 1) : ('and', $value, $value, $mask));
}

sub compare ($value, $bound) {
    return _in_register($value, sub ($register) { _with_number('cmp', $register, $bound) });
}

sub jump   ($label)             { return instruction('b',                              [$label]) }
sub branch ($condition, $label) { return instruction('b' . condition_code($condition), [$label]) }
sub jump_if_zero ($value, $label) { return (compare($value, 0), branch('z', $label)) }

1;
