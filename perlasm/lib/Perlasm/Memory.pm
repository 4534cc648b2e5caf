package Perlasm::Memory;

# A memory operand: a sum of registers, a number and perhaps a symbol. Each CPU spells it its way.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(sum0);

our @EXPORT_OK = qw(at aligned_at at_symbol is_memory);

# at($pointer, $index, 16) is the memory at the sum of its registers and numbers.
sub at (@terms) {
    return bless({registers => [], offset => 0}, __PACKAGE__)->plus(@terms);
}

# Promises alignment to the operand's width, which SSE demands of all but loads and stores.
sub aligned_at (@terms) { return at(@terms)->_with(is_aligned => 1) }

# The memory at the label of a constant, which is aligned.
sub at_symbol ($symbol) { return aligned_at()->_with(symbol => $symbol) }

sub is_memory ($operand) { return ref $operand eq __PACKAGE__ }

sub _with ($self, %changes) { return bless {$self->%*, %changes}, ref $self }

sub plus ($self, @terms) {
    return $self->_with(
        registers => [$self->{registers}->@*, grep { ref } @terms],
        offset    => $self->{offset} + sum0(grep { !ref } @terms),
    );
}

# For an instruction that has no register to tell the size by.
sub sized ($self, $bytes) { return $self->_with(size => $bytes) }

# For the listing: what lies there.
sub named ($self, $name) { return $self->_with(name => $name) }

sub unaligned ($self) { return $self->_with(is_aligned => 0) }

sub is_aligned ($self) { return $self->{is_aligned} }
sub name       ($self) { return $self->{name} }
sub symbol     ($self) { return $self->{symbol} }
sub registers  ($self) { return $self->{registers}->@* }
sub offset     ($self) { return $self->{offset} }
sub size       ($self) { return $self->{size} }

1;
