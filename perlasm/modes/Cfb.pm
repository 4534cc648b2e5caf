package modes::Cfb;

# CFB on whole blocks: C(i) = P(i) ^ AES(C(i - 1)). Encryption is serial, and decryption runs in
# batches. Both use AES forwards.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent  qw(modes::Mode);
use Machine qw(:all);

sub first_round ($self) { return 0 }

sub feed ($self, $first, @others) {
    return load($first, $self->chain) if $self->{direction} eq 'encrypt';
    return ($self->take_chain($first, vector('chain'), (1 + @others) * target->width),
        load_all(at($self->{in}, target->width - 16), @others));
}

sub pass_on ($self, $state) {
    my $ciphertext = vector('ciphertext');
    return ($self->{method}->feed_back($state, at($self->{in}), $ciphertext),
        store(at($self->{out}), $ciphertext));
}

sub drain ($self, @states) {
    return (
        $self->finish_and_store(\@states, $self->vectors_at(at($self->{in}), @states)),
        $self->{direction} eq 'encrypt' ? store($self->chain, @states) : ()
    );
}

1;
