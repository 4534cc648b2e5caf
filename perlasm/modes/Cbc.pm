package modes::Cbc;

# CBC. Encryption is serial: C(i) = AES(P(i) ^ C(i - 1)). Decryption runs in batches.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent  qw(modes::Mode);
use Machine qw(:all);

sub feed ($self, @states) {
    return ($self->SUPER::feed(@states),
        $self->{direction} eq 'encrypt' ? xor_bytes($states[0], $states[0], $self->chain) : ());
}

# The next plaintext joins the last round, and is taken off the ciphertext while AES goes on.
sub pass_on ($self, $state) {
    my ($next_plaintext, $ciphertext) = vectors('next plaintext', 'ciphertext');
    return (
        load($next_plaintext, at($self->{in}, 16)),
        $self->{method}->feed_back($state, $next_plaintext, $ciphertext),
        explain(
            'Take the next plaintext off again, and write the ciphertext.',
            xor_bytes($ciphertext, $ciphertext, $next_plaintext)
        ),
        store(at($self->{out}), $ciphertext),
    );
}

sub drain ($self, @states) {
    return ($self->finish_and_store(\@states), store($self->chain, @states))
        if $self->{direction} eq 'encrypt';

    my (undef,  @previous) = $self->vectors_at(at($self->{in}, -16), @states);
    my ($first, $spare)    = vectors('previous ciphertext', 'chain');
    return (
        $self->take_chain($first, $spare, @states * target->width),
        $self->finish_and_store(\@states, $first, @previous)
    );
}

1;
