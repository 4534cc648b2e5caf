package Machine::Vector;

# NEON instructions on the sixteen q registers, result first. A source in memory is loaded into a
# register that is borrowed for the moment.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::ArmCommon   qw(in_registers);
use Exporter         qw(import);
use Machine::Operand qw(access_vector aligned_at half instruction is_memory named register_list);
use Perlasm::Scope   qw(scope vector);
use Perlasm::Unit    qw(pooled_bytes pool_offset);

our @EXPORT_OK = qw(
    vector_constant load store copy clear neon elementwise shift_bytes_in split_nibbles lookup
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# Machine::Function points lr at the first constant.
sub vector_constant ($name, $bytes) {
    return aligned_at(named('lr'), pool_offset(pooled_bytes($name, $bytes, 16)));
}

sub load  ($vector, $memory) { return access_vector('vld1.8', $vector, $memory) }
sub store ($memory, $vector) { return access_vector('vst1.8', $vector, $memory) }
sub clear ($vector)          { return instruction('vmov.i32', [$vector, 0]) }

sub copy ($to, $from) {
    return
          is_memory($from) ? load($to, $from)
        : $to->is($from)   ? ()
        :                    instruction('vmov', [$to, $from]);
}

# neon('vadd.i32', $sum, $one, $other)
sub neon ($mnemonic, $result, @sources) {
    return in_registers(\&load, $result,
        sub (@operands) { instruction($mnemonic, [$result, @operands]) }, @sources);
}

my %SPELLING = (
    (map { $_ => "v$_" } qw(eor and orr bic)),
    (map { $_ => "v$_.iBITS" } qw(add shl)),
    ushr => 'vshr.uBITS',
    cmeq => 'vceq.iBITS',
);

# An operation under its name on AArch64, on elements of so many bits.
sub elementwise ($operation, $bits, @operands) {
    return neon($SPELLING{$operation} =~ s/BITS/$bits/rxms, @operands);
}

sub shift_bytes_in ($result, $x, $lower, $bytes) {
    return neon('vext.8', $result, $lower, $x, 16 - $bytes);
}

sub split_nibbles ($bytes, $high, $mask) {
    return (neon('vshr.u8', $high, $bytes, 4), neon('vand', $bytes, $bytes, $mask));
}

sub _look_up_halves ($result, $table, $indexes) {
    return map {
        instruction('vtbl.8', [half($result, $_), register_list($table), half($indexes, $_)])
    } 0, 1;
}

# One instruction looks up half a vector, and the second still needs the whole table. So a result
# that is to replace its table takes a further register, and a copy.
sub lookup ($result, $table, $indexes) {
    return scope(
        sub {
            my $looked_up = $result->is($table) ? vector('looked up') : $result;
            my $build     = sub (@operands) { _look_up_halves($looked_up, @operands) };
            return (
                in_registers(
                    \&load, is_memory($table) ? undef : $looked_up,
                    $build, $table, $indexes
                ),
                copy($result, $looked_up)
            );
        }
    );
}

1;
