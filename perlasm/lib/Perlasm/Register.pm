package Perlasm::Register;

# A physical register on loan for a role. Perlasm::Scope makes and releases them.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp qw(confess);

sub new ($class, %fields) {
    return bless {%fields, loan => {is_open => 1}}, $class;
}

# Every register of a file, at each of these widths and on loan for good.
sub all ($class, $file, $count, @widths) {
    my @registers =
        map { $class->new(file => $file, number => $_, role => "$file$_") } 0 .. $count - 1;
    my $at_width = sub ($bytes) {
        map { $_->as($bytes) } @registers;
    };
    return map { $at_width->($_) } @widths;
}

sub file  ($self) { return $self->{file} }
sub bytes ($self) { return $self->{bytes} }

sub number ($self) {
    confess "register '$self->{role}' is used after its release" if !$self->{loan}{is_open};
    return $self->{number};
}

sub id ($self) { return $self->{file} . $self->number }

# The same register, seen at another width.
sub as ($self, $bytes) {
    return bless {$self->%*, bytes => $bytes}, ref $self;
}

# The stack pointer, as the base of addresses that stay between these two offsets from it.
sub in_slot ($self, $start, $end) { return bless {$self->%*, slot => [$start, $end]}, ref $self }
sub slot    ($self)               { return $self->{slot} }

sub is ($self, $other) {
    return ref $other eq ref $self && $self->id eq $other->id;
}

sub end_loan ($self) {
    $self->{loan}{is_open} = 0;
    return;
}

1;
