package aes::SerialVperm;

# vperm for the modes in which each block waits for the one before, so that only latency counts.
#
# What lies between one block's last inversion and the next block's first is all linear. So the last
# lookups give the next state directly, and the output is made on the side. For that, `rounds` stops
# before the last round.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent qw(aes::Vperm);

use aes::Field                qw(sbox_affine);
use aes::NestedInversion      qw(invert map_inverse);
use aes::Wiring               qw(run);
use Machine                   qw(:all);
use Perlasm::Circuit          qw(shuffle);
use Perlasm::Circuit::Compile qw(consumed in_memory);

sub rounds ($self, $states, %option) { return $self->early_rounds($states, $option{first}) }

sub finish ($self, $state, $data = undef) {
    return ($self->last_round([$state]), $self->SUPER::finish($state, $data));
}

sub feed_back ($self, $state, $data, $result) {
    my ($first_key, $last_key) = map { in_memory($self->key_field($_)) } qw(first_key last_key);
    my $addend    = consumed($result) ^ $last_key;
    my ($entered) = $self->enter($addend ^ $first_key);
    my @p_and_q   = invert(consumed($state));
    my $in_place  = sub ($function) { shuffle(map_inverse($function, @p_and_q), $self->catch_up) };
    my $next      = $in_place->($self->from_inverse(1)) ^ $entered;
    my $output    = $in_place->(\&sbox_affine) ^ $addend;
    return explain(
        "One inversion gives both this block's output and the next block's first state.",
        copy($result, $data),
        run([$state, $result], $next, $output),
        $self->early_rounds([$state], 1)
    );
}

1;
