package Machine::Scalar;

# The words of cpu::Vocabulary for general registers, and jumps. Numbers have 16 bits, and the
# assembler refuses larger ones.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Machine::Operand qw(access address_into instruction line named);
use Perlasm::Memory  qw(at is_memory);
use Perlasm::Scope   qw(allocate);

our @EXPORT_OK = qw(
    gpr mov lea load_byte store_byte load_word store_word add subtract and_bits shift_left
    shift_right compare test_bits jump branch jump_if_zero
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

my %BRANCH_ON = (
    e  => 'beq',
    ne => 'bne',
    z  => 'beq',
    nz => 'bne',
    a  => 'bgt',
    ae => 'bge',
    b  => 'blt',
    be => 'ble'
);

my $SCRATCH = named('r0');

sub gpr ($role) { return allocate('gpr', $role, 8) }

sub load_byte  ($register, $memory) { return access('lbz', $register, $memory) }
sub store_byte ($memory, $register) { return access('stb', $register, $memory) }
sub load_word  ($register, $memory) { return access('lwz', $register, $memory) }
sub lea        ($pointer, $memory)  { return address_into($pointer, $memory) }

sub mov ($to, $from) {
    return is_memory($from) ? load_word($to, $from) : line(ref $from ? 'mr' : 'li', $to, $from);
}

# Hands $use a register that holds $value.
sub _in_register ($value, $use) {
    return $use->($value) if ref $value && !is_memory($value);
    return (mov($SCRATCH, $value), $use->($SCRATCH));
}

sub store_word ($memory, $value) {
    return _in_register($value, sub ($register) { access('stw', $register, $memory) });
}

sub and_bits ($value, $mask) {
    return _in_register($mask, sub ($register) { line('and', $value, $value, $register) });
}

sub compare ($value, $bound) {
    my $mnemonic = ref $bound ? 'cmpld' : 'cmpldi';
    return _in_register($value, sub ($register) { line($mnemonic, $register, $bound) });
}

# A subtraction's own flags would be those of signed numbers.
sub subtract ($value, $term) {
    return (compare($value, $term),
        ref $term ? line('sub', $value, $value, $term) : add($value, -$term));
}

sub add         ($value, $term) { return address_into($value, at($value, $term)) }
sub test_bits   ($value, $mask) { return line('andi.', $SCRATCH, $value, $mask) }
sub shift_left  ($value, $bits) { return line('sldi',  $value,   $value, $bits) }
sub shift_right ($value, $bits) { return line('srdi',  $value,   $value, $bits) }

sub jump   ($label)             { return instruction('b',                    [$label]) }
sub branch ($condition, $label) { return instruction($BRANCH_ON{$condition}, [$label]) }
sub jump_if_zero ($value, $label) { return (compare($value, 0), branch('z', $label)) }

1;
