#!/usr/bin/env perl

# Circuits are read and evaluated, and compile to code that computes them on every kind of machine.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(../lib ../../perlasm/lib);
use List::Util qw(shuffle);
use Test::More;

use Harness::Perlasm qw(refuses);
use Perlasm::Circuit
    qw(source gate gate_with gates_behind depth evaluate read_circuit circuit_text);
use Perlasm::Circuit::Compile  qw(compile consumed kept in_memory holding);
use Perlasm::Circuit::Schedule qw(schedule);
use Perlasm::Scope             qw(with_register_files allocate);

my @inputs = map { source() } 0 .. 2;
my $text   = "t1 = x0 ^ x1\nt2 = t1 &~ x2\ny0 = t2 | x0\ny1 = x1 & x2\n";
my @read   = read_circuit("# a comment\n$text", @inputs);

is_deeply [map { unpack 'b*' } evaluate(\@inputs, @read)], [qw(01110101 00000011)], 'truth tables';
is circuit_text(\@inputs, @read), $text, 'a circuit prints as it was read';
is depth(@read),                  3,     'depth';

refuses 'is not a gate',            sub { read_circuit('y0 = x0',      @inputs) };
refuses 'has an unknown operator',  sub { read_circuit('y0 = x0 + x1', @inputs) };
refuses 'uses t1 before it is',     sub { read_circuit('y0 = x0 ^ t1', @inputs) };
refuses 'defines x0 again',         sub { read_circuit('x0 = x0 ^ x1', @inputs) };
refuses 'output y0 is missing',     sub { read_circuit('y1 = x0 ^ x1', @inputs) };
refuses 'is not a wire',            sub { $inputs[0] ^ 1 };
refuses 'an input is missing',      sub { evaluate([@inputs[0, 1]], @read) };
refuses 'shuffle is not a Boolean', sub { evaluate(\@inputs, gate('shuffle', @inputs[0, 1])) };

my @order = gates_behind(@read);
is_deeply [map { "$_" } schedule(\@order, window => $_->[0], units => 2, latency => 2)],
    [map { "$_" } @order[$_->[1]->@*]], "the order with a window of $_->[0]"
    for [1, [0, 1, 2, 3]], [4, [0, 3, 1, 2]];

# The machines below run each instruction as it is made. A value is the formula that produced it,
# numbered to keep it short. Memory operands are strings.
my (%value, %number_of, %done);

sub formula ($op, @operands) {
    @operands = sort @operands if $op =~ /\A(?:xor|and)\z/xms;
    return $number_of{"$op(@operands)"} //= keys %number_of;
}
sub place    ($operand) { return ref $operand ? $operand->id : $operand }
sub value_of ($operand) { return $value{place($operand)} // die "read before written\n" }

sub move ($to, $from) {
    $done{ref $to ? 'copies' : 'stores'}++;
    $value{place($to)} = value_of($from);
    return;
}

# Lowers a gate as x86-64 does, so that overwriting the wrong operand gives a wrong value.
sub run_gate ($kind, $op, $result, @operands) {
    my @immediate = $op =~ /shift|rotate/xms ? pop @operands : ();
    my $swaps     = $op eq 'and_not'
        || $op =~ /\A(?:xor|and)\z/xms
        && ($result->is($operands[1]) || !ref $operands[0] && !$kind->{overwrites_operand});
    my $first = \$operands[$swaps ? 1 : 0];
    if ($kind->{overwrites_operand} && $op ne 'rotate_words' && !$result->is($first->$*)) {
        move($result, $first->$*);
        $first->$* = $result;
    }
    die "$op cannot read memory\n"
        if $kind->{reads_memory} ? !ref $first->$* && $op ne 'rotate_words' : grep { !ref }
        @operands;
    $value{place($result)} = formula($op, (map { value_of($_) } @operands), @immediate);
    return;
}

sub machine (%kind) {
    return {
        window  => 1,
        units   => 2,
        latency => 2,
        %kind,
        gate       => sub (@instruction) { run_gate(\%kind, @instruction) },
        copy       => \&move,
        store      => \&move,
        vector     => sub ($role) { allocate('vector', $role, 16) },
        spill_slot => sub ($number) { "slot $number" },
    };
}

sub with_registers ($count, $body) {
    (%value, %done) = ();
    return (with_register_files({vector => [0 .. $count - 1]}, $body))[0];
}

sub registers ($count) {
    my @registers = map { allocate('vector', 'test', 16) } 1 .. $count;
    $value{$_->id} = $_->id for @registers;
    return @registers;
}

sub add_random_gate ($wires, $expected) {
    my $op        = (qw(xor xor and and_not shuffle shift_left rotate_words))[rand 7];
    my $immediate = $op =~ /shift|rotate/xms ? 1 : undef;
    my @operands  = map { $wires->[rand $wires->@*] } 1 .. ($immediate ? 1 : 2);
    push $wires->@*, gate_with($immediate, $op, @operands);
    $expected->{$wires->[-1]} = formula($op, $expected->@{@operands}, $immediate // ());
    return;
}

# The outputs go to the inputs' registers and one more. Any wire may be an output, even twice.
sub random_circuit_works ($machine) {
    my ($constant, $extra, @state) = registers(5);
    my @memory = map { $value{"memory $_"} = "memory $_" } 0 .. 2;
    my @wires  = ((map { in_memory($_) } @memory), kept($constant), map { consumed($_) } @state);
    my %expected;
    @expected{@wires} = map { place($_) } @memory, $constant, @state;
    add_random_gate(\@wires, \%expected) for 1 .. rand 60;

    my @destinations = shuffle $extra, @state;
    my @outputs      = map { $wires[-1 - int rand(rand 2 < 1 ? 6 : @wires)] } @destinations;
    my $build        = sub {
        compile($machine, map { ($destinations[$_] => $outputs[$_]) } keys @outputs);
    };
    holding($machine, [rand 2 < 1 ? $wires[0] : ()], $build);
    return value_of($constant) eq $constant->id
        && !grep { value_of($destinations[$_]) ne $expected{$outputs[$_]} } keys @outputs;
}

my %KINDS = (
    'two operands'   => {overwrites_operand => 1, reads_memory => 1},
    'three operands' => {reads_memory       => 1},
    'load and store' => {},
);
srand 1;
for my $name (sort keys %KINDS) {
    my ($failures, $stores) = (0, 0);
    for my $turn (1 .. 300) {
        my $machine = machine($KINDS{$name}->%*, window => (1, 3, 30)[$turn % 3]);
        $failures++
            if !with_registers(6 + $turn % 7, sub { random_circuit_works($machine) ? 1 : 0 });
        $stores += $done{stores} // 0;
    }
    is $failures, 0, "$name: random circuits compute their formulas";
    cmp_ok $stores, '>', 0, "$name: some of them had to spill";
}

# x outlives the first gate, and there is no register for a copy of it.
with_registers(
    2,
    sub {
        my @registers = registers(2);
        my ($x, $y) = map { consumed($_) } @registers;
        compile(machine($KINDS{'two operands'}->%*), $registers[0] => (($x & $y) ^ $y ^ $x));
    }
);
is_deeply \%done, {stores => 1}, 'a spill takes the place of a copy';

refuses 'too few registers', sub {
    with_registers(1, sub { compile(machine(), registers(1), in_memory('a') ^ in_memory('b')) });
};
refuses 'a wire is nowhere', sub {
    with_registers(2, sub { compile(machine(), registers(1), source()) });
};

done_testing;
