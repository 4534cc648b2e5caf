package Perlasm::Flow;

# Structured control flow, from one CPU's branch instructions. Branches are for public values only.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp          qw(confess);
use Perlasm::Unit qw(new_label place);

# Unsigned conditions, each with its opposite.
my %OPPOSITE = (e => 'ne', a => 'be', b => 'ae', z => 'nz');
%OPPOSITE = (%OPPOSITE, reverse %OPPOSITE);

# Takes the CPU's `instruction`, the mnemonic of its jump, and what names the branch on a condition.
sub new ($class, $instruction, $jump, $branch_on) {
    return bless {make => $instruction, jump => $jump, on => $branch_on}, $class;
}

sub _opposite ($condition) { return $OPPOSITE{$condition} // confess "no condition '$condition'" }

sub jump ($self, $label) { return $self->{make}->($self->{jump}, [$label]) }

sub jump_if ($self, $condition, $label) {
    _opposite($condition);
    return $self->{make}->($self->{on}->($condition), [$label]);
}

# The following test the flags as they stand: compare($left, 16), only_if('a', @code).

sub only_if ($self, $condition, @code) {
    my $skip = new_label('skip');
    return ($self->jump_if(_opposite($condition), $skip), @code, place($skip));
}

sub either ($self, $condition, $code, $otherwise) {
    my $end = new_label('end');
    return ($self->only_if($condition, $code->@*, $self->jump($end)), $otherwise->@*, place($end));
}

# Runs @code once, and again while the flags that it leaves meet the condition.
sub repeat_while ($self, $condition, @code) {
    my $again = new_label('again');
    return (place($again), @code, $self->jump_if($condition, $again));
}

1;
