package Machine::Vector;

# NEON instructions on the sixteen q registers, result first. A source in memory is loaded into a
# register that is borrowed for the moment.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp             qw(confess);
use Exporter         qw(import);
use List::Util       qw(first);
use Machine::Operand qw(access_vector aligned_at half instruction is_memory named register_list);
use Perlasm::Scope   qw(allocate scope);
use Perlasm::Unit    qw(pooled_bytes pool_offset);

our @EXPORT_OK = qw(vector vectors vector_constant lane_constant load store copy clear neon lookup);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

sub vector ($role) { return allocate('vector', $role, 16) }

sub vectors (@roles) {
    return map { vector($_) } @roles;
}

# Machine::Function points lr at the first constant.
sub vector_constant ($name, $bytes) {
    return aligned_at(named('lr'), pool_offset(pooled_bytes($name, $bytes, 16)));
}

sub lane_constant ($name, $bytes) {
    confess "constant '$name' is not 16 bytes long" if length $bytes != 16;
    return vector_constant($name, $bytes);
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

# neon('vadd.i32', $sum, $one, $other)
sub neon ($mnemonic, $result, @sources) {
    return _in_registers($result, sub (@operands) { instruction($mnemonic, [$result, @operands]) },
        @sources);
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
            return (_in_registers(is_memory($table) ? undef : $looked_up, $build, $table, $indexes),
                copy($result, $looked_up));
        }
    );
}

1;
