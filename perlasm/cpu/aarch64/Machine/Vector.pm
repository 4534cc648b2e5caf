package Machine::Vector;

# NEON instructions, result first. A source in memory is loaded into a register that is borrowed
# for the moment. An instruction that the target lacks stops the build.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::ArmCommon             qw(in_registers);
use cpu::aarch64::Instructions qw(row_for);
use Exporter                   qw(import);
use Perlasm::Formula           qw(parsed);
use Machine::Operand           qw(
    access access_pair arranged at_symbol instruction is_memory register_list
);
use Machine::Target qw(target);
use Perlasm::Unit   qw(pooled_bytes);

our @EXPORT_OK = qw(
    vector_constant load store load_pair store_pair copy clear
    neon elementwise eor xor3 shift_bytes_in split_nibbles lookup duplicate pmull pmull2
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# These bytes, one vector long or more, as an operand.
sub vector_constant ($name, $bytes) { return at_symbol(pooled_bytes($name, $bytes, 16)) }

# $vector->as(8) and narrower move only its first bytes. A load clears the others.
sub load  ($vector, $memory) { return access('ldr', $vector, $memory, $vector->bytes) }
sub store ($memory, $vector) { return access('str', $vector, $memory, $vector->bytes) }

sub load_pair  ($one, $other, $memory) { return access_pair('ldp', $one, $other, $memory) }
sub store_pair ($memory, $one, $other) { return access_pair('stp', $one, $other, $memory) }

# Any instruction whose vectors share one arrangement: neon('add.4s', $sum, $one, $other).
sub neon ($name, $result, @sources) {
    my ($mnemonic, $arrangement) = split /[.]/xms, $name;
    my $build = sub (@operands) {
        my @spelled = map { ref ? arranged($_, $arrangement) : $_ } $result, @operands;
        return instruction($mnemonic, \@spelled);
    };
    my $reads_result = parsed(row_for($mnemonic))->{operands}->@* > @sources;
    return in_registers(\&load, $reads_result ? undef : $result, $build, @sources);
}

my %ARRANGEMENT_OF = (8 => '16b', 16 => '8h', 32 => '4s', 64 => '2d');

# The same, by the bits of an element.
sub elementwise ($operation, $bits, @operands) {
    return neon("$operation.$ARRANGEMENT_OF{$bits}", @operands);
}

# From a register or from memory. Copying a register onto itself costs nothing.
sub copy ($to, $from) {
    return is_memory($from) ? load($to, $from) : $to->is($from) ? () : neon('mov.16b', $to, $from);
}

sub clear ($vector) { return neon('movi.2d', $vector, 0) }

sub eor ($result, $one, $other) { return neon('eor.16b', $result, $one, $other) }

# $sum ^= $one ^ $other
sub xor3 ($sum, $one, $other) {
    return neon('eor3.16b', $sum, $sum, $one, $other) if target->has('sha3');
    return (eor($sum, $sum, $one), eor($sum, $sum, $other));
}

sub shift_bytes_in ($result, $x, $lower, $bytes) {
    return neon('ext.16b', $result, $lower, $x, 16 - $bytes);
}

sub split_nibbles ($bytes, $high, $mask) {
    return (neon('ushr.16b', $high, $bytes, 4), neon('and.16b', $bytes, $bytes, $mask));
}

# $table is a vector or a list of consecutive ones. An index beyond its end gives zero.
sub lookup ($result, $table, $indices) {
    my $build = sub ($index, @table) {
        instruction('tbl',
            [arranged($result, '16b'), register_list(@table), arranged($index, '16b')]);
    };
    return in_registers(\&load, $result, $build, $indices,
        ref $table eq 'ARRAY' ? $table->@* : $table);
}

# duplicate($result, '4s', $gpr), or of element number $index of a vector.
sub duplicate ($result, $arrangement, $source, $index = undef) {
    my $size = substr $arrangement, -1;
    my $from =
        defined $index ? arranged($source, "$size\[$index]") : $source->as($size eq 'd' ? 8 : 4);
    return instruction('dup', [arranged($result, $arrangement), $from]);
}

sub _multiply ($mnemonic, $arrangement, $product, @factors) {
    target->need('pmull', $mnemonic);
    my $build = sub (@registers) {
        instruction($mnemonic,
            [arranged($product, '1q'), map { arranged($_, $arrangement) } @registers]);
    };
    return in_registers(\&load, $product, $build, @factors);
}

# The carry-less product of the first halves, and that of the second halves.
sub pmull  ($product, $x, $y) { return _multiply('pmull',  '1d', $product, $x, $y) }
sub pmull2 ($product, $x, $y) { return _multiply('pmull2', '2d', $product, $x, $y) }

1;
