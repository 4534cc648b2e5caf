package modes::Batches;

# The one driver of every mode. It owns the loops and the tails, and joins a method to a mode.
# A batch is as many vectors as go through AES side by side, and each turn of a loop is:
#
#     the mode feeds the states, the method runs the rounds, the mode drains the states.
#
# modes::Mode says what a mode supplies. A method supplies:
#   start                        the code that runs once
#   rounds(states, options)      AES from round `first` on, short of adding the last round key.
#                                `compactly` favours small code; `weave` is handed the rounds that
#                                have no branch. A method may ignore both.
#   finish(state, data)          leaves AES ^ data in the state; the data is optional
#   feed_back(state, data, result)
#                                leaves AES ^ data in `result`, which may be the data's register, and
#                                runs `rounds` on that
#   whiten(mask)                 from now on, XORs the mask onto every input and every output
#   whiten_output(mask)          the same for the outputs alone
#   load_round_0(memory, states) optional: loads the states and runs round 0, in fewer instructions

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Machine             qw(:all);
use Perlasm::Interleave qw(interleave even_pattern);
use Perlasm::Scope      qw(scope);
use Perlasm::Target     qw(with_target);
use Perlasm::Unit       qw(new_label place);
use POSIX               qw(ceil);

# A mode's work beside the rounds delays them less in runs of this length than spread evenly.
my $RUN_BESIDE = 8;

# Takes the registers `state`, `in`, `out` and `bytes`; the `method`; the class of the `mode`; and
# the rising `sizes` of a batch, in vectors. The mode is given all of these, and any other options.
# A `bulk_size` is one and a half full batches, for modes that take any size. Long data starts with
# pairs of those, which leave the same tail as full batches do.
sub new ($class, %self) {
    $self{states}      = [vectors(map { "state $_" } 1 .. $self{bulk_size} // $self{sizes}[-1])];
    $self{batch_bytes} = $self{sizes}[-1] * target->width;
    $self{mode}        = $self{mode}->new(%self);
    return bless \%self, $class;
}

sub start ($self) { return ($self->{mode}->start, $self->{method}->start) }

sub _states ($self, $vectors) {
    return map { $_->as(target->width) } $self->{states}->@[0 .. $vectors - 1];
}

sub _in_words ($vectors) {
    my $blocks = $vectors * target->lanes;
    return $blocks == 1 ? '1 block' : "$blocks blocks";
}
sub _label_for ($vectors) { return _in_words($vectors) =~ tr/ /_/r }

# Feeds so many vectors, and runs their rounds. `weave` is handed the feeding and the rounds that
# have no branch, and mixes other work into them.
sub generate ($self, $vectors, %option) {
    my ($mode, @states) = ($self->{mode}, $self->_states($vectors));
    my $size   = _in_words($vectors);
    my @feed   = explain("Feed $size to AES.", scope(sub { $mode->feed(@states) }));
    my @beside = scope(sub { $mode->beside_rounds(@states) });
    my $weave  = sub (@rounds) {
        return $option{weave}->([splice @feed], \@rounds) if $option{weave};
        return @rounds                                    if !@beside;
        my $pattern = even_pattern(scalar @rounds, ceil(@beside / $RUN_BESIDE));
        return interleave($pattern =~ s/b/'b' x $RUN_BESIDE/gerxms, \@rounds, [splice @beside]);
    };

    # What the weaving takes is gone from @feed and @beside afterwards.
    my @rounds = $self->{method}->rounds(
        \@states,
        first     => $mode->first_round,
        compactly => $option{compactly},
        weave     => $weave
    );
    return (scope(sub { $mode->before_feed }),
        @feed, @rounds, @beside, scope(sub { $mode->after_feed }));
}

# Writes the output of so many vectors, and moves the pointers and the length past them.
sub deliver ($self, $vectors) {
    my $bytes = $vectors * target->width;
    return (
        explain(
            'Finish AES, and write ' . _in_words($vectors) . '.',
            scope(sub { $self->{mode}->drain($self->_states($vectors)) })
        ),
        explain('Move on.', map { add($_, $bytes) } $self->@{qw(in out)}),
        subtract($self->{bytes}, $bytes),
    );
}

# Runs batches of this size, so many at a time.
sub _while_they_fit ($self, $vectors, $at_a_time = 1) {
    my $counter = $at_a_time > 1 && gpr('batches');
    my @enough  = compare($self->{bytes}, $at_a_time * $vectors * target->width);
    my @turn    = ($self->generate($vectors), $self->deliver($vectors));
    my $name    = 'each_' . _label_for($vectors * $at_a_time);
    @turn = repeat($counter, $at_a_time, 'each_' . _label_for($vectors), @turn) if $counter;
    return (@enough, only_if('ae', $name, repeat_while('ae', $name, @turn, @enough)));
}

sub _if_it_fits ($self, $vectors) {
    my @turn = ($self->generate($vectors), $self->deliver($vectors));
    return (
        compare($self->{bytes}, $vectors * target->width),
        only_if('ae', _label_for($vectors), @turn)
    );
}

# One batch takes all the whole vectors that are left, which are $least to $most.
sub _in_one_batch ($self, $least, $most) {
    return $least ? ($self->generate($least), $self->deliver($least)) : () if $least == $most;
    my $middle = ceil(($least + $most) / 2);
    my @ways   = map { [$self->_in_one_batch($_->@*)] } [$middle, $most], [$least, $middle - 1];
    my @choice = ('ae', 'from_' . _label_for($middle));
    return (compare($self->{bytes}, $middle * target->width),
        $ways[1]->@* ? either(@choice, @ways) : only_if(@choice, $ways[0]->@*));
}

# Less than one vector is left: half of one may fit, then half of that, down to a block.
sub _in_narrower_vectors ($self) {
    my ($narrower, @code) = (target);
    while ($narrower->lanes > 1) {
        $narrower = $narrower->halved;
        push @code, with_target($narrower, sub { $self->_if_it_fits(1) });
    }
    return @code;
}

# For modes that take whole blocks. After the full batches comes one of each smaller size that fits,
# or just one if no size is missing. None waits for another, so the CPU overlaps them. Data that
# `is_short` is less than a full batch, and data that `is_one_batch` is no more.
sub run_on_blocks ($self) {
    my ($full, @smaller) = reverse $self->{sizes}->@*;
    return (
        $self->start,
        $self->{bulk_size}    ? $self->_while_they_fit($self->{bulk_size}, 2) : (),
        $self->{is_one_batch} ? $self->_if_it_fits($full)
        : $self->{is_short}   ? ()
        : $self->_while_they_fit($full),
        @smaller == $full - 1 ? $self->_in_one_batch(0, $full - 1)
        : (map { $self->_if_it_fits($_) } @smaller),
        @smaller ? $self->_in_narrower_vectors() : (),
        explain('Store the state for the next call.', $self->{mode}->stop),
    );
}

# For modes in which each block waits for the one before.
sub run_serially ($self) {
    my ($mode, $method, $state) = ($self->@{qw(mode method)}, $self->_states(1));
    my @count_block = subtract($self->{bytes}, 16);
    my @turn = (scope(sub { $mode->pass_on($state) }), map { add($_, 16) } $self->@{qw(in out)});
    return (
        $self->start,
        $self->generate(1),
        @count_block,
        only_if('a', 'each_block', repeat_while('a', 'each_block', @turn, @count_block)),
        explain('Finish the last block, and store the state.', scope(sub { $mode->drain($state) })),
    );
}

# The rest of this file is for modes that XOR a keystream onto data of any length. Their last batch
# holds at least one byte, and is rounded up to one of the sizes.

# Generates the smallest batch that covers the bytes that are left, or else a full one.
sub generate_as_needed ($self, %option) {
    my ($full, @smaller) = reverse $self->{sizes}->@*;
    my @code = $self->generate($full, %option);
    for my $size (@smaller) {
        @code = (
            compare($self->{bytes}, $size * target->width),
            either('be', 'up_to_' . _label_for($size), [$self->generate($size, %option)], [@code])
        );
    }
    return @code;
}

# Calls $finish with the tail, and with a register that holds the input's last vector, padded.
sub with_tail ($self, $finish) {
    my ($tail, $last_vector) = (new_tail($self->@{qw(bytes batch_bytes)}), vector('last vector'));
    return (
        explain('Load the last vector, and touch no byte beyond the data.', $tail->prepare),
        $tail->load_from($last_vector, $self->{in}),
        $finish->($tail, $last_vector)
    );
}

# The states that come before the last, where the data `fills_batch`: it ends in the last of them.
sub whole_states ($self) { return $self->_states($self->{sizes}[-1] - 1) }

# Returns the register that then has the state for the last vector, and the code. Each state moves to
# the first register in its turn, so that one copy of what follows serves wherever the data ends.
sub _deliver_whole_vectors ($self) {
    return ($self->{states}[-1], $self->{mode}->drain($self->whole_states)) if $self->{fills_batch};
    my ($current, @waiting) = $self->{states}->@*;
    my $at_tail      = new_label('last_vector');
    my $whole_vector = sub ($index) {
        my $offset = $index * target->width;
        return (
            compare($self->{bytes}, $offset + target->width),
            jump_if('be', $at_tail),
            $self->{method}->finish($current, at($self->{in}, $offset)),
            store(at($self->{out}, $offset), $current),
            copy($current, $waiting[$index]),
        );
    };
    return ($current, (map { $whole_vector->($_) } keys @waiting), place($at_tail));
}

# Destroys $input.
sub _keep_keystream ($self, $tail, $input, $output) {
    return explain(
        "Keep the last block's keystream, for data that goes on from inside it.",
        xor_bytes($input, $input, $output),
        target->lanes > 1 ? $tail->bring_last_block_down($input) : (),
        store($self->{keystream}, $input->as(16)),
    );
}

# Applies the keystream to all that is left, and keeps its last block if there is memory for that
# `keystream`. With `keeps_output`, $last_vector goes out as the output's last vector, padded.
sub deliver_rest ($self, $tail, $last_vector, %option) {
    my ($current, @whole_vectors) = $self->_deliver_whole_vectors;
    return (
        explain('Finish and write each whole vector of the last batch.', @whole_vectors),
        explain('Finish the last vector.', $self->{method}->finish($current, $last_vector)),
        $self->{keystream}    ? $self->_keep_keystream($tail, $last_vector, $current) : (),
        $option{keeps_output} ? $tail->without_padding($last_vector, $current)        : (),
        explain('Write only the bytes that the data has.', $tail->store_to($self->{out}, $current)),
    );
}

# The loop is entered halfway, so that one copy of the rounds serves the last batch too. There is
# none if the data `is_one_batch` at most.
sub run_on_bytes ($self) {
    my @start    = $self->start;
    my @generate = $self->generate_as_needed;
    my $entry    = new_label('next_keystream');
    my $loop     = sub () {
        my @more_left = compare($self->{bytes}, $self->{batch_bytes});
        my @deliver   = $self->deliver($self->{sizes}[-1]);
        return (jump($entry),
            repeat_while('a', 'each_batch', @deliver, place($entry), @generate, @more_left));
    };
    return (
        @start,
        $self->{is_one_batch} ? @generate : $loop->(),
        $self->with_tail(sub (@tail) { $self->deliver_rest(@tail) }),
    );
}

1;
