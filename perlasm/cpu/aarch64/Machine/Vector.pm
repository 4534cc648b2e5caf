package Machine::Vector;

# NEON instructions, result first. A source in memory is loaded into a register that is borrowed
# for the moment. An instruction that the target lacks stops the build.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp             qw(confess);
use Exporter         qw(import);
use List::Util       qw(first);
use Machine::Effects qw(updates_result);
use Machine::Operand qw(
    access access_pair arranged at_symbol instruction is_memory register_list
);
use Machine::Target qw(target);
use Perlasm::Scope  qw(allocate scope);
use Perlasm::Unit   qw(pooled_bytes);

our @EXPORT_OK = qw(
    vector vectors vector_constant lane_constant load store load_pair store_pair copy clear
    neon eor xor3 ext swap_halves tbl duplicate insert pmull pmull2
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

sub vector ($role) { return allocate('vector', $role, 16) }

sub vectors (@roles) {
    return map { vector($_) } @roles;
}

# These bytes, one vector long or more, as an operand.
sub vector_constant ($name, $bytes) { return at_symbol(pooled_bytes($name, $bytes, 16)) }

sub lane_constant ($name, $bytes) {
    confess "constant '$name' is not 16 bytes long" if length $bytes != 16;
    return vector_constant($name, $bytes);
}

# $vector->as(8) and narrower move only its first bytes. A load clears the others.
sub load  ($vector, $memory) { return access('ldr', $vector, $memory, $vector->bytes) }
sub store ($memory, $vector) { return access('str', $vector, $memory, $vector->bytes) }

sub load_pair  ($one, $other, $memory) { return access_pair('ldp', $one, $other, $memory) }
sub store_pair ($memory, $one, $other) { return access_pair('stp', $one, $other, $memory) }

# Calls $build with @sources in registers. $spare, if there is one, may be overwritten.
sub _in_registers ($spare, $build, @sources) {
    my $index = first { is_memory($sources[$_]) } keys @sources;
    return $build->(@sources) if !defined $index;
    return scope(
        sub {
            my $is_free = $spare && !grep { $spare->is($_) } @sources;
            my $loaded  = $is_free ? $spare : vector('operand');
            my $memory  = splice @sources, $index, 1, $loaded;
            return (load($loaded, $memory), _in_registers(undef, $build, @sources));
        }
    );
}

# Any instruction whose vectors share one arrangement: neon('add.4s', $sum, $one, $other).
sub neon ($name, $result, @sources) {
    my ($mnemonic, $arrangement) = split /[.]/xms, $name;
    my $build = sub (@operands) {
        my @spelled = map { ref ? arranged($_, $arrangement) : $_ } $result, @operands;
        return instruction($mnemonic, \@spelled);
    };
    return _in_registers(updates_result($mnemonic) ? undef : $result, $build, @sources);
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

# The 16 bytes from byte $start of $low, going on into $high.
sub ext ($result, $low, $high, $start) { return neon('ext.16b', $result, $low, $high, $start) }

sub swap_halves ($result, $source) { return ext($result, $source, $source, 8) }

# $table is a vector or a list of consecutive ones. An index beyond its end gives zero.
sub tbl ($result, $table, $indices) {
    my $build = sub ($index, @table) {
        instruction('tbl',
            [arranged($result, '16b'), register_list(@table), arranged($index, '16b')]);
    };
    return _in_registers($result, $build, $indices, ref $table eq 'ARRAY' ? $table->@* : $table);
}

# duplicate($result, '4s', $gpr), or of element number $index of a vector.
sub duplicate ($result, $arrangement, $source, $index = undef) {
    my $size = substr $arrangement, -1;
    my $from =
        defined $index ? arranged($source, "$size\[$index]") : $source->as($size eq 'd' ? 8 : 4);
    return instruction('dup', [arranged($result, $arrangement), $from]);
}

# insert($vector, 's[3]', $gpr) leaves the other elements as they are.
sub insert ($vector, $element, $source) {
    return instruction('ins', [arranged($vector, $element), $source]);
}

sub _multiply ($mnemonic, $arrangement, $product, @factors) {
    target->need('pmull', $mnemonic);
    my $build = sub (@registers) {
        instruction($mnemonic,
            [arranged($product, '1q'), map { arranged($_, $arrangement) } @registers]);
    };
    return _in_registers($product, $build, @factors);
}

# The carry-less product of the first halves, and that of the second halves.
sub pmull  ($product, $x, $y) { return _multiply('pmull',  '1d', $product, $x, $y) }
sub pmull2 ($product, $x, $y) { return _multiply('pmull2', '2d', $product, $x, $y) }

1;
