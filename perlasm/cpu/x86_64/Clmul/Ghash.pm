package Clmul::Ghash;

# GHASH of one buffer, by Horner's rule with the multiplication first: hash = hash * H + block.
#
# Each lane sums its own blocks, so whole chunks need only powers of G = H^lanes, the same in every
# lane. The newest vector is `held` unmultiplied. A chunk multiplies it and seven of its own vectors,
# and holds its eighth. Products add up unreduced over a span of several chunks (Gueron's
# aggregated reduction). Only the last chunk gives each lane its own power, and joins the lanes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use AesNi::Shape qw(chunk_bytes chunk_vectors reverse_bytes);
use Clmul::Field qw(
    new_sum karatsuba_accumulate karatsuba_finish montgomery_reduce schoolbook_accumulate schoolbook_multiply
);
use Clmul::Powers    qw(group_folded group_power short_power tail_power);
use Perlasm::Layout  qw(layout_constant offset_of size_of);
use Perlasm::Scope   qw(scope);
use Machine::Operand qw(at aligned_at);
use Machine::Scalar  qw(:all);
use Machine::Target  qw(target);
use Machine::Vector  qw(:all);

# Takes the registers `key` and `bytes`, the `hash` in memory, and whether the buffer `is_short`.
sub new ($class, %self) {
    $self{held} = vector('held');
    return bless \%self, $class;
}

# The hash so far counts as the block before the first: the last lane of a vector before the first.
# A short buffer has no chunks, and takes it as a single block.
sub start ($self) {
    my $held = $self->{held};
    return reverse_bytes($held->as(16), $self->{hash}) if $self->{is_short} || target->lanes == 1;
    return (
        clear($held),
        insert_lane($held, $held, $self->{hash}, target->lanes - 1),
        reverse_bytes($held, $held)
    );
}

sub _clear_sum ($self) {
    return map { clear($self->{sum}{$_}) } qw(low middle high);
}

# Allocates what a loop over chunks needs. The last chunk of that loop is to get group 0.
sub start_chunks ($self) {
    my $group = $self->{group} = gpr('group offset');
    $self->{sum} = new_sum();
    return (
        $self->_clear_sum,
        lea($group, at($self->{bytes}, -1 - chunk_bytes())),
        shift_right($group, length(sprintf '%b', chunk_bytes()) - 1),
        and_bits($group, layout_constant('CLMUL_GROUPS') - 1),
        multiply($group, size_of('clmul_group')),
    );
}

# Has no branch, so that it can be woven into AES. `held` comes last: a reduction may be under way.
sub _multiply_chunk ($self, $data) {
    my ($x, $y) = vectors(qw(x y));
    my $group = aligned_at($self->{key}, $self->{group}, offset_of('clmul_key.groups'));
    my $pairs = chunk_vectors() / 2;
    my $fetch = sub ($register, $place) {
        reverse_bytes($register, $data->plus(($place - 1) * target->width));
    };
    my $multiply_pair = sub ($place, $first_of_pair) {
        return (
            $fetch->($y, $place + $pairs),
            karatsuba_accumulate(
                $self->{sum}, $first_of_pair, $y,
                x      => group_power($group, $place),
                y      => group_power($group, $place + $pairs),
                folded => group_folded($group, $place),
            )
        );
    };
    return (
        (map { [$fetch->($x, $_), $multiply_pair->($_, $x)] } 1 .. $pairs - 1),
        [$multiply_pair->(0, $self->{held}), $fetch->($self->{held}, chunk_vectors())],
    );
}

# Returns a list of instructions for each pair of vectors.
sub multiply_chunk ($self, $data) {
    return scope(sub { $self->_multiply_chunk($data) });
}

# Moves on to the next lower group. After group 0 the span is complete, and is reduced.
sub end_chunk ($self) {
    return (
        subtract($self->{group}, size_of('clmul_group')),
        only_if(
            'b',
            karatsuba_finish($self->{sum}),
            montgomery_reduce($self->{sum}),
            pxor($self->{held}, $self->{held}, $self->{sum}{high}),
            $self->_clear_sum,
            mov($self->{group}, (layout_constant('CLMUL_GROUPS') - 1) * size_of('clmul_group')),
        ),
    );
}

sub _whole_vectors ($self, $sum, $data, $powers, $end) {
    return if !ref $end;
    my ($cursor, $vector) = (gpr('cursor'), $self->{held});
    return (
        mov($cursor->as(4), 0),
        test_bits($end, $end),
        only_if(
            'nz',
            repeat_while(
                'b',
                reverse_bytes($vector, at($data, $cursor)),
                schoolbook_accumulate($sum, $vector, $powers->plus($cursor)),
                add($cursor, target->width),
                compare($cursor, $end),
            )
        ),
    );
}

sub _finish ($self, $data, $tail, $last_vector) {
    my ($sum, $rewound) = (new_sum(), gpr('key, less 16 bytes a block'));
    my $powers   = ($self->{is_short} ? \&short_power       : \&tail_power)->($rewound, -1);
    my $held     = $self->{held}->as($self->{is_short} ? 16 : target->width);
    my %held_sum = map { $_ => $sum->{$_}->as($held->bytes) } keys $sum->%*;
    my $hash     = $sum->{high}->as(16);
    return (
        mov($rewound, $self->{key}),
        subtract($rewound, $self->{bytes}),
        and_bits($rewound, -16),
        schoolbook_multiply(\%held_sum, $held, $powers->plus(-$held->bytes)->unaligned),
        $self->_whole_vectors($sum, $data, $powers, $tail->offset),
        reverse_bytes($self->{held}, $last_vector),
        schoolbook_accumulate($sum, $self->{held}, $powers->plus($tail->offset)),
        montgomery_reduce($sum),
        xor_lanes_together($sum->{high}, $sum->{low}),
        reverse_bytes($hash, $hash),
        store($self->{hash}, $hash),
    );
}

# Takes in the last chunk, whose n blocks get H^(n - 1) down to 1, and stores the hash. Its padded
# last vector is already in a register.
sub finish ($self, @last_chunk) {
    return scope(sub { $self->_finish(@last_chunk) });
}

1;
