package modes::Ocb;

# OCB on whole blocks (RFC 7253): C(i) = AES(P(i) ^ Offset(i)) ^ Offset(i), where
# Offset(i) = Offset(i - 1) ^ L(number of trailing zeros of i).
#
# Batches start at multiples of their length, so each offset in one is the offset before the batch,
# its base, XORed with a fixed step. The method adds the base with the round keys. Only the last
# block of a full batch takes an L that changes from batch to batch.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent          qw(modes::Mode);
use Machine         qw(:all);
use Perlasm::Layout qw(field);

sub new ($class, %self) {
    @self{qw(checksum base last_steps)} = vectors('checksum', 'base', 'last steps');
    @self{qw(blocks next_step)}         = map { gpr($_) } 'blocks done', 'next step';
    return $class->SUPER::new(%self);
}

sub _field ($self, $name) { return field($self->{state}, "ocb_state.$name") }

sub find_base  ($self) { return broadcast($self->{base}, $self->_field('offset')) }
sub _take_base ($self) { return ($self->find_base, $self->{method}->whiten($self->{base})) }

sub start ($self) {
    return explain(
        'Take up the checksum and the offset so far.',
        load($self->{checksum}->as(16), $self->_field('checksum')),
        load_word($self->{blocks}, $self->_field('blocks_done')),
        lea($self->{next_step}, $self->_field('steps')),
        $self->_take_base,
    );
}

sub _steps ($self, @states) {
    my @steps = $self->vectors_at(aligned_at($self->{next_step}), @states);
    $steps[-1] = $self->{last_steps} if $self->is_full_batch(@states);
    return @steps;
}

# Leaves the step of the batch's last block in $step, and the last vector of steps in its register.
sub _find_last_step ($self, $step, @states) {
    my ($bytes, $zeros) = (@states * target->width, gpr('trailing zeros'));
    my $steps = aligned_at($self->{next_step}, $bytes);
    return load($step, $steps->plus(-16)) if !$self->is_full_batch(@states);
    return explain(
        "The last block's step takes L(trailing zeros of its number).",
        add($self->{blocks}, $bytes / 16),
        count_trailing_zeros($zeros, $self->{blocks}),
        shift_left($zeros, 4),
        load($step, $self->_field('doublings')->plus($zeros)),
        xor_bytes($step, $step, $steps->plus(-32)),
        target->lanes > 1 ? load($self->{last_steps}, $steps->plus(-target->width)->unaligned) : (),
        insert_lane($self->@{qw(last_steps last_steps)}, $step, target->lanes - 1),
    );
}

# A narrower state has zeros in its other lanes.
sub _add_to_checksum ($self, @plaintext) {
    my $sum = $self->{checksum};
    my ($one, $other, @rest) = map { $_->as($sum->bytes) } @plaintext or return;
    return xor_bytes($sum, $sum, $one) if !$other;
    return (xor3($sum, $one, $other), $self->_add_to_checksum(@rest));
}

# Encryption needs the input as it is, for the checksum.
sub first_round ($self) { return $self->{direction} eq 'encrypt' ? 0 : $self->SUPER::first_round }

sub feed ($self, @states) {
    my ($offset, @steps) = (vector('offset')->as(16), $self->_steps(@states));
    return (
        $self->_find_last_step($offset, @states),
        explain(
            "Store the last block's offset, which is the next batch's base.",
            xor_bytes($offset, $offset, $self->{base}->as(16))
        ),
        store($self->_field('offset'), $offset),
        $self->{direction} eq 'encrypt'
        ? (load_all(at($self->{in}), @states), $self->_add_to_checksum(@states))
        : $self->SUPER::feed(@states),
        explain(
            "Add each block's step. The round keys add the base.",
            map { xor_bytes($states[$_], $states[$_], $steps[$_]) } keys @states
        ),
    );
}

sub drain ($self, @states) {
    return (
        $self->finish_and_store(\@states, $self->_steps(@states)),
        $self->{direction} eq 'decrypt'
        ? explain('Add the plaintext to the checksum.', $self->_add_to_checksum(@states))
        : (),
        $self->is_full_batch(@states) ? $self->_take_base
        : add($self->{next_step}, @states * target->width),
    );
}

sub stop ($self) {
    return (
        xor_lanes_together($self->@{qw(checksum base)}),
        store($self->_field('checksum'), $self->{checksum}->as(16))
    );
}

1;
