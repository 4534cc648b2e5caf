package Perlasm::Circuit;

# Straight-line vector code as formulas. A wire is a source or the output of a gate, and the
# operators ^, & and | on wires make gates. A circuit is whatever some wires depend on, in the
# order in which it was written. Perlasm::Circuit::Compile turns one into instructions.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp       qw(confess);
use Exporter   qw(import);
use List::Util qw(max pairmap);
use overload
    q{^}     => sub ($x,    $y, @) { gate('xor', $x, $y) },
    q{&}     => sub ($x,    $y, @) { gate('and', $x, $y) },
    q{|}     => sub ($x,    $y, @) { gate('or',  $x, $y) },
    q{""}    => sub ($wire, @) { "w$wire->{serial}" },
    fallback => 1;

our @EXPORT_OK = qw(
    source gate gate_with and_not shuffle wires_behind gates_behind depth
    truth_tables_of_inputs evaluate read_circuit circuit_text
);

my %BOOLEAN = (
    xor     => {symbol => q{^},  apply => sub ($x, $y) { $x ^ $y }},
    and     => {symbol => q{&},  apply => sub ($x, $y) { $x & $y }},
    or      => {symbol => q{|},  apply => sub ($x, $y) { $x | $y }},
    and_not => {symbol => q{&~}, apply => sub ($x, $y) { $x & ~$y }},
);
my %COMMUTES = map { $_ => 1 } qw(xor and or add_words equal_bytes);

my $wires_made = 0;

sub _wire (%fields) { return bless {operands => [], %fields, serial => ++$wires_made}, __PACKAGE__ }

# A value that comes from outside. Perlasm::Circuit::Compile says what the fields mean.
sub source (%fields) { return _wire(%fields) }

sub gate ($op, @operands) { return gate_with(undef, $op, @operands) }

# A gate that also takes a number, such as the distance of a shift.
sub gate_with ($immediate, $op, @operands) {
    confess "an operand of '$op' is not a wire" if grep { ref ne __PACKAGE__ } @operands;
    return _wire(op => $op, operands => \@operands, immediate => $immediate);
}

sub and_not ($x, $y) { return gate('and_not', $x, $y) }

# Byte i of each lane becomes byte $indices[i] of $table, or zero if that index has its top bit set.
# A machine that has a `zero_index` takes that bit instead, and no higher one.
sub shuffle ($table, $indices) { return gate('shuffle', $table, $indices) }

sub op        ($self) { return $self->{op} }
sub operands  ($self) { return $self->{operands}->@* }
sub immediate ($self) { return $self->{immediate} // () }

sub commutes ($self) { return $COMMUTES{$self->op} }

# The operands of which the result must replace one, on a CPU with two-operand instructions.
sub overwritable ($self) {
    return                 if $self->op eq 'rotate_words';
    return $self->operands if $self->commutes;
    return $self->{operands}[$self->op eq 'and_not' ? 1 : 0];
}

# The operands whose registers the result may take over, on a CPU with three-operand instructions.
sub replaceable ($self, $machine) {
    my @operands = $self->operands;
    return @operands if $self->op ne 'shuffle' || !$machine->{lookup_keeps_table};
    return grep { $_ ne $operands[0] } @operands;
}

sub wires_behind (@outputs) {
    my %found;
    while (defined(my $wire = pop @outputs)) {
        push @outputs, $wire->operands if !$found{$wire};
        $found{$wire} = $wire;
    }
    my @wires = sort { $a->{serial} <=> $b->{serial} } values %found;
    return @wires;
}

sub gates_behind (@outputs) {
    return grep { $_->op } wires_behind(@outputs);
}

# The number of gates on the longest path.
sub depth (@outputs) {
    my %depth;
    $depth{$_} = 1 + max map { $depth{$_} // 0 } $_->operands for gates_behind(@outputs);
    return max map { $depth{$_} // 0 } @outputs;
}

# A truth table is a string whose bit i (see `vec`) is a wire's value when the input is i.
sub truth_tables_of_inputs ($count) {
    my $table_of = sub ($bit) {
        pack 'b*', join q{}, map { $_ >> $bit & 1 } 0 .. 2**$count - 1;
    };
    return map { $table_of->($_) } 0 .. $count - 1;
}

# The truth tables of a Boolean circuit's outputs, which is to say their values on every input.
sub evaluate ($inputs, @outputs) {
    my %table;
    @table{$inputs->@*} = truth_tables_of_inputs(scalar $inputs->@*);
    for my $gate (gates_behind(@outputs)) {
        my $kind = $BOOLEAN{$gate->op} // confess $gate->op . ' is not a Boolean gate';
        $table{$gate} =
            $kind->{apply}->(map { $table{$_} // confess 'an input is missing' } $gate->operands);
    }
    return @table{@outputs};
}

# Applies a circuit, written as lines like "t1 = x0 ^ x5", to the wires x0, x1, ... Returns the
# wires y0, y1, ...
sub read_circuit ($text, @inputs) {
    my %op_of = pairmap { $b->{symbol} => $a } %BOOLEAN;
    my %named = map { ("x$_" => $inputs[$_]) } keys @inputs;
    for my $line (grep { /\A[^#]/xms } split /\n/xms, $text) {
        my ($name, $x, $symbol, $y) = $line =~ /\A(\w+) [ ]=[ ] (\w+) [ ](\S+)[ ] (\w+)\z/xms
            or confess "'$line' is not a gate";
        confess "'$line' defines $name again" if $named{$name};
        $named{$name} = gate($op_of{$symbol} // confess("'$line' has an unknown operator"),
            map { $named{$_} // confess "'$line' uses $_ before it is defined" } $x, $y);
    }
    my $outputs = grep { /\Ay\d+\z/xms } keys %named;
    return map { $named{"y$_"} // confess "output y$_ is missing" } 0 .. $outputs - 1;
}

# The opposite of read_circuit.
sub circuit_text ($inputs, @outputs) {
    my %name = map { ($inputs->[$_] => "x$_") } keys $inputs->@*;
    @name{@outputs} = map { "y$_" } keys @outputs;
    my ($text, $temporaries) = (q{}, 0);
    for my $gate (gates_behind(@outputs)) {
        my ($x, $y) = @name{$gate->operands};
        $name{$gate} //= 't' . ++$temporaries;
        $text .= "$name{$gate} = $x $BOOLEAN{$gate->op}{symbol} $y\n";
    }
    return $text;
}

1;
