package aes::Wiring;

# Connects circuits to the CPU: their registers, their constants and their spill slots.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Field                qw(sbox_constant);
use Exporter                  qw(import);
use List::Util                qw(head max);
use Machine                   qw(:all);
use Perlasm::Circuit::Compile qw(compile consumed in_memory holding);
use Perlasm::Scope            qw(scope free_registers);

our @EXPORT_OK = qw(
    with_spill_slots with_wide_window with_narrow_window run update run_to_memory hold_in_registers hold_in constant
    each_byte add_sbox_constant
);

my %current;

# $build returns one function. Its circuits share their spill slots.
sub with_spill_slots ($build) {
    local $current{slots} = [];
    return $build->();
}

# The circuits that $build compiles may have their gates moved further than usual.
sub with_wide_window ($build) {
    local $current{window} = 'wide_window';
    return $build->();
}

# The opposite, for circuits that have few registers.
sub with_narrow_window ($build) {
    local $current{window} = 'narrow_window';
    return $build->();
}

sub _machine () {
    return {
        machine()->%*,
        window     => machine()->{$current{window} // 'window'} // machine()->{window},
        vector     => \&vector,
        copy       => \&copy,
        store      => \&store,
        spill_slot => sub ($number) {
            $current{slots}[$number]{target->width} //= stack_slot(target->width);
        },
    };
}

# Leaves each wire's value in the register of the same index.
sub run ($registers, @wires) {
    return compile(_machine(), map { ($registers->[$_] => $wires[$_]) } keys @wires);
}

# Replaces the registers' values by what $circuit makes of them.
sub update ($registers, $circuit) {
    return run($registers, $circuit->(map { consumed($_) } $registers->@*));
}

sub run_to_memory ($memory, $wire) {
    return scope(
        sub {
            my $result = vector('result');
            return (run([$result], $wire), store($memory, $result));
        }
    );
}

# Keeps constants in registers for the code that $build returns. It takes them from the front of the
# list, and stops when only $spare registers are free.
sub hold_in_registers ($constants, $spare, $build) {
    my $room = max 0, free_registers('vector') - $spare;
    return holding(_machine(), [head $room, $constants->@*], $build);
}

# The same in these registers, whose values are lost.
sub hold_in ($registers, $constants, $build) {
    my @unused = $registers->@*;
    return holding({_machine()->%*, vector => sub ($) { shift @unused }}, $constants, $build);
}

# The wire that has these 16 bytes in every lane.
sub constant ($name, @bytes) {
    state %wires;
    my $bytes = pack 'C*', @bytes;
    return $wires{$bytes}{target->width} //= in_memory(lane_constant($name, $bytes));
}

sub each_byte ($byte) { return constant('each_byte', ($byte) x 16) }

# The S-boxes of both methods leave out their constant, so the round key next to each carries it.
sub add_sbox_constant ($key) { return $key ^ each_byte(sbox_constant()) }

1;
