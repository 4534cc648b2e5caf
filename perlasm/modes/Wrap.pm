package modes::Wrap;

# The steps of key wrap (RFC 3394): B(i) = AES(X(i) ^ the first half of B(i - 1)), with AES running
# either way. provider/modes/wrap.c puts a step's number and a half block of text into each X(i).

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent  qw(modes::Mode);
use Machine qw(:all);

sub feed ($self, $state) {
    my $half = vector('first half of the chain');
    return (
        $self->SUPER::feed($state),
        explain("Add the chain's first half.", load_half($half, $self->chain)),
        xor_bytes($state, $state, $half)
    );
}

# The next input and round 0 join the last round, and are taken off the output while AES goes on.
# Only the change of the second half lies between the rounds of one block and the next.
sub pass_on ($self, $state) {
    my ($method, $next, $spare) = ($self->{method}, vectors('next input', 'spare'));
    return (
        $method->load_round_0(at($self->{in}, 16), $next),
        explain(
            "End this block with the next one's input added, and write it without.",
            $method->finish($state, $next)
        ),
        xor_bytes($spare, $state, $next),
        store(at($self->{out}), $spare),
        explain(
            'Only the first half is chained, so the second is the next input alone.',
            swap_halves($spare, $next)
        ),
        low_halves($state, $state, $spare),
        $method->rounds([$state], first => 1),
    );
}

sub drain ($self, $state) {
    return ($self->finish_and_store([$state]), store($self->chain, $state));
}

1;
