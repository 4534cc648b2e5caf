package modes::Mode;

# What a mode supplies to modes::Batches, with ECB as the default: the input goes in and the output
# comes out as they are. Each sub returns code. Registers borrowed in `new` and `start` last for the
# whole routine, and the others only for their sub. The states may be fewer and narrower than a
# full batch.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Machine qw(:all);

sub new ($class, %self) { return bless \%self, $class }

sub start ($self) { return }
sub stop  ($self) { return }

# Fills the states with what AES takes, as far as `first_round`. It has no branch, so that other work
# can be woven into it. Branches go before it, or after the rounds.
sub feed ($self, @states) {
    my ($method, $input) = ($self->{method}, at($self->{in}));
    return $method->can('load_round_0')
        ? $method->load_round_0($input, @states)
        : load_all($input, @states);
}
sub first_round ($self) { return $self->{method}->can('load_round_0') ? 1 : 0 }
sub before_feed ($self) { return }
sub after_feed  ($self) { return }

# Work with no branch that may be woven into the rounds, or else follows them.
sub beside_rounds ($self, @) { return }

# Finishes the states, and stores the output.
sub drain ($self, @states) { return $self->finish_and_store(\@states) }

# A mode whose blocks wait for each other also has pass_on($state), for every block but the last. It
# finishes the state, writes the output, and runs the next block's rounds. The method's `feed_back`
# does the first and the last of these in one step.

# Nothing is stored until all of @data has been read, since the output may overlap the input.
sub finish_and_store ($self, $states, @data) {
    return ((map { $self->{method}->finish($states->[$_], $data[$_]) } keys $states->@*),
        store_all(at($self->{out}), $states->@*));
}

# The consecutive vectors at $memory, one for each state.
sub vectors_at ($self, $memory, @states) {
    return map { $memory->plus($_ * target->width) } keys @states;
}

sub is_full_batch ($self, @states) { return @states * target->width == $self->{batch_bytes} }

# The one block that most modes carry from call to call.
sub chain ($self) { return aligned_at($self->{state}) }

# CBC and CFB decrypt with the ciphertext one block back, which starts with the chain. This loads the
# first vector of that, and makes the batch's last block the chain. $spare is overwritten.
sub take_chain ($self, $vector, $spare, $batch_bytes) {
    my @blocks = ($self->chain, map { at($self->{in}, 16 * $_) } 0 .. target->lanes - 2);
    return explain(
        "Take the ciphertext one block back, and make the batch's last block the chain.",
        load_lanes($vector, @blocks),
        load($spare->as(16), at($self->{in}, $batch_bytes - 16)),
        store($self->chain, $spare->as(16)),
    );
}

1;
