package ghash::Carryless;

# GHASH of one buffer with the CPU's carry-less multiplier. ghash::CarrylessField has the arithmetic.
#
# The hash runs one multiplication behind. The standard computes (hash + block) H for each block,
# and we compute hash H + block. After blocks A, B and C:
#
#     the standard has   A H^3 + B H^2 + C H
#     we have            A H^2 + B H   + C
#
# C has only been XORed in. If the caller had just its first 5 bytes, the other 11 can be XORed in by
# a later call, with no buffer and nothing to undo. The tag pays the multiplication that is owed.
#
# A vector holds several blocks, one in each lane, and each lane sums its own. With two lanes, the
# blocks A to F give two sums in powers of G = H^2, which is the same factor for both:
#
#     lane 0   A G^2 + C G + E        at the end times H^1
#     lane 1   B G^2 + D G + F        at the end times H^0, and the lanes are added
#
# The register `held` has these sums. A batch is eight vectors V1 to V8, and makes of it
#
#     held G^8 + V1 G^7 + ... + V7 G + V8
#
# The eight products do not wait for each other, and are added up before they are reduced, once
# (Gueron's aggregation). In a very long buffer two batches share a reduction.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use ghash::CarrylessField qw(
    new_sum clear_sum reversal reverse_bytes montgomery_reduce schoolbook_accumulate schoolbook_multiply
    karatsuba_accumulate_one
);
use ghash::CarrylessPowers qw(copy_powers fold_powers power_of_g power_of_h raise_powers);
use Machine                qw(:all);
use Machine::Crypto        qw(karatsuba_accumulate);
use Perlasm::Layout        qw(layout_constant);
use Perlasm::Scope         qw(scope free_registers give_role);

# Takes the memory of the `key` and of the `hash`, and the register `bytes`. The buffer `is_short`
# if the powers of a new key cover it. The data of POLYVAL `is_reversed` already. With
# `pairs_batches`, two batches share a reduction.
sub new ($class, %self) { return bless {%self, held => vector('held')}, $class }

sub is_short      ($self) { return $self->{is_short} }
sub batch_vectors ($self) { return layout_constant('CARRYLESS_VECTOR_POWERS') }
sub batch_bytes   ($self) { return $self->batch_vectors * target->width }

sub _log2 ($power_of_two) { return length(sprintf '%b', $power_of_two) - 1 }

sub fetch ($self, $element, $data) {
    return $self->{is_reversed}
        ? copy($element, $data)
        : lookup($element, $data, $self->{reversal});
}

# The hash so far counts as the block before the first: the last lane of a vector before the first.
# A short buffer has no batches, and takes it as a single block.
sub start ($self) {
    my $held = $self->{held};
    ($self->{reversal}, my @code) = handy(reversal());
    my $step = 'Take up the hash so far, as the block before the first.';
    return explain($step, @code, reverse_bytes($held->as(16), $self->{hash}))
        if $self->{is_short} || target->lanes == 1;
    return explain(
        $step, @code, clear($held),
        insert_lane($held, $held, $self->{hash}, target->lanes - 1),
        reverse_bytes($held, $held)
    );
}

sub _multiply_batch ($self, $data) {
    my ($held, $powers, $folded) = $self->@{qw(held powers folded)};
    my $pairs = $self->batch_vectors / 2;

    # Place 0 is the held vector and place n is Vn. They go in pairs: places n and n + 4.
    # The held vector is best taken last, since its reduction may still be under way. Beside AES in
    # 16 registers it comes first, so that its register can serve the other pairs.
    my @places = free_registers('vector') > 3 ? (1 .. $pairs - 1, 0) : 0 .. $pairs - 1;
    my ($x, $y) = ($places[0] ? vector('x') : $held, vector('y'));
    my $fetch = sub ($element, $place) {
        give_role($element, $place == $self->batch_vectors ? 'held' : "V$place");
        return $self->fetch($element, $data->plus(($place - 1) * target->width));
    };
    my $multiply_pair = sub ($place) {
        my ($for_x, $for_y) = map { 'G^' . (2 * $pairs - $_) } $place, $place + $pairs;
        my @terms =
            (($place ? "V$place" : 'held') . " $for_x", 'V' . ($place + $pairs) . " $for_y");
        return explain(
            "Hash: add $terms[0] and $terms[1] to the sum (low, middle, high).",
            $place ? $fetch->($x, $place) : (),
            $fetch->($y, $place + $pairs),
            karatsuba_accumulate(
                $self->{sum}, $place ? $x : $held, $y,
                x          => $powers->plus(16 * $place)->named($for_x),
                y          => $powers->plus(16 * ($place + $pairs))->named($for_y),
                folded     => $folded->plus(16 * $place)->named("$for_x and $for_y, folded"),
                starts_sum => !$self->{pairs_batches} && $place == $places[0],
            )
        );
    };
    return ((map { $multiply_pair->($_) } @places),
        explain('Hash: hold V8.', $fetch->($held, $self->batch_vectors)));
}

# Has no branch, so that it can be woven into AES.
sub multiply_batch ($self, $data) {
    return scope(sub { $self->_multiply_batch($data) });
}

# Adds a sum of Karatsuba's products to the register $total.
sub reduce_onto ($, $total, $sum) {
    return (
        explain("Hash: the last step of Karatsuba's method.", xor3($sum->@{qw(middle low high)})),
        montgomery_reduce($sum), xor_bytes($total, $total, $sum->{high}));
}

# Each of the next two subs says where a batch finds its `powers` and their `folded` halves. It
# returns the code that prepares them, and a sub for the code that follows each batch.
sub _single_batches ($self) {
    $self->{powers} = power_of_g($self->{key}, $self->batch_vectors);
    $self->{folded} = stack_slot(8 * $self->batch_vectors);
    return (
        [fold_powers($self->@{qw(folded powers)})],
        sub () { $self->reduce_onto($self->@{qw(held sum)}) }
    );
}

# The first batch of a pair takes the upper of two rows, G^16 to G^9, and the second takes the lower.
# An odd number of batches starts with the lower row, so that the last batch ends a pair too.
sub _paired_batches ($self) {
    my ($powers_bytes, $row_bytes) = map { $_ * $self->batch_vectors } 16, 24;
    my ($lower, $row, $lower_row) = (stack_slot(2 * $row_bytes), gpr('row'), gpr('lower row'));
    my $upper = $lower->plus($row_bytes);
    $self->@{qw(powers folded)} = (aligned_at($row), aligned_at($row, $powers_bytes));
    my @prepare = (
        explain('Put G^8 to G^1 in the lower row.',  copy_powers($lower, $self->{key})),
        explain('Put G^16 to G^9 in the upper row.', raise_powers($upper, $self->{key})),
        (map { fold_powers($_->plus($powers_bytes), $_) } $lower, $upper),
        explain('Start in the row that makes the last batch end a pair.', lea($lower_row, $lower)),
        lea($row, at($self->{bytes}, -1 - $self->batch_bytes)),
        shift_right($row, _log2($self->batch_bytes)),
        and_bits($row, 1),
        multiply($row, $row_bytes),
        lea($row, at($lower_row, $row)),
    );
    my $after_batch = sub () {
        return explain(
            'Hash: go on to the lower row, or after that row reduce.',
            subtract($row, $row_bytes),
            compare($row, $lower_row),
            only_if(
                'b' => 'reduction',
                $self->reduce_onto($self->@{qw(held sum)}), clear_sum($self->{sum}),
                add($row, 2 * $row_bytes)
            ),
        );
    };
    return (\@prepare, $after_batch);
}

sub _batch_loop ($self, $turn, $rest_of_turn) {
    my ($prepare, $after_batch) =
        $self->{pairs_batches} ? _paired_batches($self) : _single_batches($self);
    local $self->{sum} = new_sum();
    return (
        $prepare->@*,
        $self->{pairs_batches} ? clear_sum($self->{sum}) : (),
        repeat_while(
            'a' => 'each_batch',
            $turn->(), $after_batch->(),
            $rest_of_turn ? $rest_of_turn->() : (),
            compare($self->{bytes}, $self->batch_bytes),
        ),
    );
}

# While more than a batch is left, repeats what $turn and $rest_of_turn return. The first includes
# multiply_batch, and the second runs beside the reduction. One of them takes a batch off `bytes`.
# So the last batch holds at least one byte.
sub for_each_batch ($self, $turn, $rest_of_turn = undef) {
    return if $self->{is_short};
    return (compare($self->{bytes}, $self->batch_bytes),
        only_if('a', 'batches', scope(sub { $self->_batch_loop($turn, $rest_of_turn) })));
}

# Runs what $use makes of each offset below the register $end.
sub _for_each_vector ($end, $use) {
    my $offset = gpr('offset');
    return (
        mov($offset->as(4), 0),
        repeat_while(
            'b' => 'hash_each_vector',
            $use->($offset), add($offset, target->width),
            compare($offset, $end)
        )
    );
}

# Takes in the last batch's whole vectors by powers of G, and holds the last of them.
sub _hold_whole_vectors ($self, $sum, $data, $end) {
    my ($power, $held) = (gpr('power'), $self->{held});
    my $take_vector = sub ($offset) {
        return (
            karatsuba_accumulate_one($sum, $held, aligned_at($power)),
            add($power, 16),
            $self->fetch($held, at($data, $offset)),
        );
    };
    return explain(
        'Multiply the held vector and all whole ones but the last by powers of G.',
        clear_sum($sum),
        mov($power->as(4), $self->batch_bytes),
        subtract($power, $end),
        shift_right($power, _log2(target->lanes)),
        lea($power, power_of_g($self->{key}, $self->batch_vectors)->plus($power)),
        _for_each_vector($end, $take_vector),
        $self->reduce_onto($held, $sum),
    );
}

# Where the n blocks that are left find H^(n - 1) down to H^0. In one lane, G is H.
sub point_at_powers ($self, $pointer, $bytes_done) {
    my $h_to_the_0 =
        $self->{is_short} || target->lanes > 1
        ? power_of_h($self->{key}, 0)
        : power_of_g($self->{key}, 0);
    return explain(
        'Multiply each of the n blocks that are left by its own power, H^(n - 1) to H^0.',
        mov($pointer, $bytes_done),
        subtract($pointer, $self->{bytes}),
        and_bits($pointer, -16),
        lea($pointer, $h_to_the_0->plus($pointer, 16)),
    );
}

sub store_hash ($self, $sum) {
    my $hash = $sum->{high}->as(16);
    return (
        explain('Add the lanes together.', xor_lanes_together($sum->@{qw(high low)})),
        explain(
            'Store the hash, which still owes one multiplication by H.',
            reverse_bytes($hash, $hash)
        ),
        store($self->{hash}, $hash),
    );
}

# The last batch may be short, so its powers depend on the length. With two lanes, 1,500 bytes leave
# 220: the whole vectors V1 to V6, and a last vector with the blocks Y and Z, of which Z is padded.
#
#     step 1   held = held G^6 + V1 G^5 + ... + V5 G + V6
#     step 2   hash = the two lanes of held (H^3, H^2) + (Y, Z) (H^1, H^0), added together
#
# The powers of H descend in memory. So a pointer to Y's finds Z's behind it, and those for `held` in
# the vector before. Without Z it would point at H^0, and Z's lane would be zero, times whatever follows.
# A short buffer and a single lane have enough powers of H to take every vector in step 2.
sub last_batch ($self, $data, $tail, $last_vector) {
    my ($sum, $element, $end) = (new_sum(), $self->{held}, $tail->offset);
    my $if_whole_vectors = sub ($build) {
        ref $end ? (test_bits($end, $end), only_if('nz', 'whole_vectors', scope($build))) : ();
    };

    my $in_two_steps = !$self->{is_short} && target->lanes > 1;
    my @first_step =
          $in_two_steps
        ? $if_whole_vectors->(sub { $self->_hold_whole_vectors($sum, $data, $end) })
        : ();

    my $pointer  = gpr('powers');
    my $powers   = aligned_at($pointer);
    my $held     = $element->as($self->{is_short} ? 16 : target->width);
    my %held_sum = map { $_ => $sum->{$_}->as($held->bytes) } keys $sum->%*;
    my $multiply = sub ($offset) { schoolbook_accumulate($sum, $element, $powers->plus($offset)) };
    my $take_vector =
        sub ($offset) { ($self->fetch($element, at($data, $offset)), $multiply->($offset)) };
    my $hash = $sum->{high}->as(16);
    return (
        @first_step,
        $self->point_at_powers($pointer, $in_two_steps ? $end : 0),
        schoolbook_multiply(\%held_sum, $held, $powers->plus(-$held->bytes)->unaligned),
        $in_two_steps ? () : $if_whole_vectors->(sub { _for_each_vector($end, $take_vector) }),
        explain(
            'Take in the last vector, which is padded with zeros.',
            $self->fetch($element, $last_vector)
        ),

        # In a single lane the last block's power is H^0, which needs no multiplication.
        target->lanes == 1
        ? (montgomery_reduce($sum), xor_bytes($hash, $hash, $element))
        : ($multiply->($in_two_steps ? 0 : $end), montgomery_reduce($sum)),
        $self->store_hash($sum),
    );
}

# Takes in the last batch, whose padded last vector is already in a register, and stores the hash.
sub finish ($self, @last_batch) {
    return explain('Hash the last batch.', scope(sub { $self->last_batch(@last_batch) }));
}

1;
