package cpu::ArmCommon;

# What AArch64 and 32-bit Arm do in the same way.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use List::Util       qw(first);
use Machine::Operand qw(instruction named);
use Perlasm::Memory  qw(is_memory);
use Perlasm::Scope   qw(scope vector);
use Perlasm::Unit    qw(directive);

our @EXPORT_OK = qw(condition_code in_registers grow_stack shrink_stack);

my $PROBE_BYTES = 2048;
my %CONDITION_CODE =
    (e => 'eq', ne => 'ne', z => 'eq', nz => 'ne', a => 'hi', ae => 'hs', b => 'lo', be => 'ls');

# Arm's name for a condition of cpu::Vocabulary.
sub condition_code ($condition) { return $CONDITION_CODE{$condition} }

# NEON computes only on registers. This calls $build with @sources, after $load has brought those in
# memory into borrowed registers. $spare, if it is given and is no source, is taken first.
sub in_registers ($load, $spare, $build, @sources) {
    my $index = first { is_memory($sources[$_]) } keys @sources;
    return $build->(@sources) if !defined $index;
    return scope(
        sub {
            my $is_free = $spare && !grep { $spare->is($_) } @sources;
            my $loaded  = $is_free ? $spare : vector('operand');
            my $memory  = splice @sources, $index, 1, $loaded;
            return ($load->($loaded, $memory), in_registers($load, undef, $build, @sources));
        }
    );
}

# Each step is a multiple of 16 up to 2048, which one instruction can add on either CPU.
sub _steps ($bytes) {
    return grep { $_ } ($PROBE_BYTES) x int($bytes / $PROBE_BYTES), $bytes % $PROBE_BYTES;
}

sub _move_stack_pointer ($bytes_down) {
    my $sp = named('sp');
    return (instruction($bytes_down > 0 ? 'sub' : 'add', [$sp, $sp, abs $bytes_down]),
        directive('.cfi_adjust_cfa_offset', $bytes_down));
}

# $probe stores to the top of the stack. Running it on the way down keeps a large frame from stepping
# over a guard page.
sub grow_stack ($bytes, $probe) {
    return map { (_move_stack_pointer($_), $_ == $PROBE_BYTES ? $probe : ()) } _steps($bytes);
}

sub shrink_stack ($bytes) {
    return map { _move_stack_pointer(-$_) } _steps($bytes);
}

1;
