package aes::Wiring;

# Connects circuits to the CPU of Aes::Machine: constants, fields of the key, and spill slots.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Field                qw(sbox_constant);
use Aes::Machine              qw(:all);
use Exporter                  qw(import);
use List::Util                qw(head max);
use Perlasm::Circuit::Compile qw(compile consumed in_memory holding);
use Perlasm::Layout           qw(offset_of);
use Perlasm::Scope            qw(scope free_registers);

our @EXPORT_OK = qw(
    routine run update run_to_memory hold_in_registers constant each_byte add_sbox_constant
    key_field count_down
);

my %routine;

# A `function` whose circuits share their spill slots.
sub routine ($name, $target, $body, @arguments) {
    local $routine{slots} = [];
    return function(name => $name, target => $target, arguments => \@arguments, body => $body);
}

sub _machine () {
    return {
        machine()->%*,
        vector     => \&vector,
        copy       => \&copy,
        store      => \&store,
        spill_slot => sub ($number) { $routine{slots}[$number] //= stack_slot(target->width) },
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

# Holds the first of these constants for the code that $build returns, as many as leave $spare.
sub hold_in_registers ($constants, $spare, $build) {
    my $room = max 0, free_registers('vector') - $spare;
    return holding(_machine(), [head $room, $constants->@*], $build);
}

# The wire that has these bytes, a vector of them or 16 for every lane.
sub constant ($name, @bytes) {
    state %wires;
    my $bytes = pack 'C*', (@bytes) x (target->width / @bytes);
    return $wires{$bytes} //= in_memory(vector_constant($name, $bytes));
}

sub each_byte ($byte) { return constant('each_byte', ($byte) x 16) }

# Both methods leave the S-box's constant to the round key that follows.
sub add_sbox_constant ($key) { return $key ^ each_byte(sbox_constant()) }

sub key_field ($key, $name) { return aligned_at($key, offset_of("software_aes_key.$name")) }

# Runs @code as many times as the register $count says, which is at least once.
sub count_down ($count, @code) {
    return repeat_while('ne', @code, subtract($count, 1), compare($count, 0));
}

1;
