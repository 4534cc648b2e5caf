package Perlasm::Instruction;

# One line of assembly as a value, so that lists of them can be counted, checked and reordered.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

# `operands` are already text. `reads` and `writes` hold the ids of registers. `is_fixed` marks
# what must keep its place: labels, branches and directives.
sub new ($class, %fields) {
    return bless {operands => [], reads => [], writes => [], is_fixed => 0, %fields}, $class;
}

sub label ($class, $name) {
    return $class->new(mnemonic => "$name:", is_fixed => 1);
}

sub directive ($class, $name, @operands) {
    return $class->new(mnemonic => $name, operands => \@operands, is_fixed => 1);
}

sub mnemonic ($self) { return $self->{mnemonic} }
sub reads    ($self) { return $self->{reads}->@* }
sub writes   ($self) { return $self->{writes}->@* }
sub is_fixed ($self) { return $self->{is_fixed} }

sub text ($self) {
    return $self->{mnemonic}     if $self->{mnemonic} =~ /:\z/xms;
    return "\t$self->{mnemonic}" if !$self->{operands}->@*;
    return "\t$self->{mnemonic}\t" . join ', ', $self->{operands}->@*;
}

1;
