package modes::XtsSingly;

# XTS as in modes::Xts, one block at a time. A few blocks are done before a table would be ready.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent     qw(modes::Mode);
use Machine    qw(:all);
use modes::Xts qw(times_x);

sub new ($class, %self) { return $class->SUPER::new(%self, tweak => vector('tweak')) }

sub start ($self) { return load($self->{tweak}, $self->chain) }

sub feed ($self, $state) {
    return ($self->SUPER::feed($state), xor_bytes($state, $state, $self->{tweak}));
}

sub drain ($self, $state) {
    return ($self->finish_and_store([$state], $self->{tweak}), times_x($self->@{qw(tweak tweak)}));
}

1;
