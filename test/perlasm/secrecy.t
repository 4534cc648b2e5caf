#!/usr/bin/env perl

# The corners of the secrecy check, on small routines. test/proof plants leaks in real ones.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" }
    qw(../lib ../../perlasm ../../perlasm/lib ../../perlasm/cpu/x86_64);
use Test::More;

use Harness::Perlasm  qw(refuses);
use cpu::Flow         qw(:all);
use Machine::Function qw(function stack_slot);
use Machine::Operand  qw(at at_symbol instruction named);
use Machine::Scalar   qw(:all);
use Machine::Target;
use Machine::Vector qw(:all);
use Perlasm::Layout qw(offset_of size_of);
use Perlasm::Scope  qw(allocate vector vectors);
use Perlasm::Unit   qw(directive);
use verify::Secrecy qw(check_unit);

my $LENGTH = offset_of('gcm_state.text_bytes');

# Every body has these: its three arguments, and two registers that the wrapper wipes.
my ($state, $data, $index, $x, $vector);

sub routine ($body, %more) {
    return function(
        name      => 'probe',
        target    => Machine::Target->new(64, qw(avx avx2 avx512)),
        arguments => [state => 'gcm_state', data => 'secret bytes', index => 'number'],
        body      => sub (@arguments) {
            ($state, $data, $index, $x, $vector) = (@arguments, gpr('x'), vector('vector'));
            return $body->();
        },
        %more
    );
}

sub check (@code) { return check_unit(code => \@code, constants => []) }

sub accepts ($name, @routine) {
    my $complaint = eval { check(routine(@routine)); q{} } // $@;
    return is $complaint, q{}, $name;
}

sub rejects ($complaint, @routine) {
    return refuses($complaint, sub { check(routine(@routine)) });
}

sub branch_on   ($value)    { return (test_bits($value, $value), only_if('z', mov($value, 1))) }
sub secret_into ($register) { return mov($register, at($data)) }

my $SECRET_BRANCH = 'a branch depends on a secret';

# Fields
accepts 'a public field may steer', sub { (mov($x, at($state, $LENGTH)), branch_on($x)) };
rejects $SECRET_BRANCH,
    sub { (mov($x, at($state, offset_of('gcm_state.aad_bytes') - 1)), branch_on($x)) };
rejects $SECRET_BRANCH, sub { (mov($x, at($state, $LENGTH + 1)), branch_on($x)) };
rejects $SECRET_BRANCH, sub { (mov($x, at($state, $index, $LENGTH)), branch_on($x)) };

my $counter_steers = sub { (mov($x, at($state)), branch_on($x)) };
rejects $SECRET_BRANCH, $counter_steers;
accepts 'unless the routine takes the field for public', $counter_steers,
    public => ['state.counter'];
rejects 'has no field state.count', $counter_steers, public => ['state.count'];
rejects 'to the public field state.counter', sub { (secret_into($x), mov(at($state), $x)) },
    public => ['state.counter'];
rejects 'to the public field state.aad_bytes',
    sub { (load($vector, at($data)), store(at($state), $vector)) };
rejects 'to the public field state.text_bytes',
    sub { (secret_into($x), mov(at($state, $index, $LENGTH), $x)) };
accepts 'an index is assumed to stay in a secret field',
    sub { (secret_into($x), mov(at($state, $index), $x)) };
accepts 'also when it is counted down', sub {
    (
        lea($index, at($state, $index, size_of('gcm_state'))),
        secret_into($x), mov(at($index, -8), $x)
    );
};
rejects 'outside the declared type', sub { mov(at($state, size_of('gcm_state')), $index) };
rejects 'no struct typo', sub { () }, arguments => [key => 'typo'];

# Registers
accepts 'a register XORed with itself is public',
    sub { (secret_into($x), instruction('xor', [$x, $x]), branch_on($x)) };
rejects $SECRET_BRANCH, sub { (secret_into($x), mov($x->as(1), 0), branch_on($x)) };
rejects $SECRET_BRANCH,
    sub { (secret_into($x), compare($x, 0), shift_left($index, 0), only_if('z', mov($x, 0))) };
rejects $SECRET_BRANCH, sub {
    (secret_into($x), compare($index, 0), only_if('e', mov($x, 0)), branch_on($x));
};
rejects 'a branch depends on a value that was never set', sub { branch_on($x) };
rejects 'vector19 may still hold a secret', sub { instruction('vmovdqu64', ['xmm19', at($data)]) };
rejects 'upper9 may still hold a secret',
    sub { (instruction('vmovdqu', ['ymm9', at($data)]), instruction('pxor', [('xmm9') x 2])) },
    target => Machine::Target->new(16, 'avx');
rejects 'mask1 may still hold a secret',
    sub { (secret_into($x), instruction('kmovq', [allocate('mask', 'mask', 8), $x])) };
refuses 'flags may still hold a secret', sub {
    check(routine(undef, body => sub ($, $bytes, $) { compare(at($bytes)->sized(1), 0) }));
};

# The stack
sub through_stack (%step) {
    my ($near, $far) = map { stack_slot(64) } 1, 2;
    my %slot = (near => $near, far => $far);
    return (
        mov($near, $state),
        secret_into($x),
        mov($slot{$step{secret_in}}->plus($step{at}), $x),
        mov($x,                                       $near),
        mov($x,                                       at($x, $LENGTH)),
        branch_on($x),
    );
}
accepts 'a pointer comes back from the stack', sub { through_stack(secret_in => 'near', at => 8) };
accepts 'whatever is indexed in another slot',
    sub { through_stack(secret_in => 'far', at => $index) };
rejects 'an address depends on a secret', sub { through_stack(secret_in => 'near', at => 7) };
rejects 'an address depends on a secret', sub { through_stack(secret_in => 'near', at => $index) };

accepts "a loop wipes a frame of $_ bytes",
    sub { (secret_into($x), mov(stack_slot($_)->plus($index), $x)) }
    for 1024, 12 * 1024;
rejects 'the stack, 8 bytes down, may still',
    sub { (secret_into($x), mov(at(named('rsp'), -8), $x)) };
rejects 'the stack, 64 bytes down, may still', sub {
    my ($below, $mask) = (at(named('rsp'), -64), allocate('mask', 'mask', 8));
    return (
        load($vector, at($data)),
        store($below, $vector),
        clear($vector),
        instruction('kmovq',    [$mask,  $index]),
        instruction('vmovdqu8', [$below, $vector], mask => $mask)
    );
};
rejects 'is in no stack slot',           sub { mov(at(named('rsp'), $index), $index) };
rejects 'falls outside the frame',       sub { mov(at(named('rsp')),         $index) };
rejects 'stack pointer is not restored', sub { instruction('push', [$index]) };

my $wiped_by_body = check(routine(sub { mov(stack_slot(64, body_wipes => 64), $index) }));
is_deeply $wiped_by_body->{routines}[0]{exemptions}, ['wiping'], 'an unproven wipe is recorded';

# What cannot be followed
rejects 'comes from no argument',       sub { mov($x, at($index)) };
rejects 'is no constant of this file',  sub { mov($x, at_symbol('elsewhere')) };
rejects 'is no code of this file',      sub { jump('elsewhere') };
rejects 'a branch must name its label', sub { instruction('jmp', [$index]) };
rejects 'is not a register, a number',  sub { mov($x, '[rsi+99]') };
rejects 'that cannot be checked',       sub { directive('.byte', 0x90) };
rejects 'is no directive',              sub { directive('jz',    'away') };
rejects 'does not need its exemption',  sub { () }, exempt => 'addresses';
refuses 'outside any routine', sub { check(instruction('ret', [])) };
refuses 'runs past the end',   sub {
    check(grep { $_->mnemonic ne 'ret' } routine(sub { () }));
};

done_testing;
