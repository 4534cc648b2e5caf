package Pmull::Ghash;

# GHASH of one buffer, with the multiplication first: hash = hash * H + block.
#
# Over a span of n blocks that is hash * H^n, plus the blocks times H^(n - 1) down to 1, under one
# reduction (Gueron's aggregated reduction). Whole chunks go in spans of up to PMULL_GROUPS, by
# Karatsuba. The last chunk is a span of its own, taken block by block.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Crypto::Shape    qw(chunk_blocks chunk_bytes field);
use Machine::Operand qw(at instruction stepping);
use Machine::Scalar  qw(:all);
use Machine::Vector  qw(:all);
use Perlasm::Layout  qw(layout_constant size_of);
use Perlasm::Scope   qw(scope);
use Pmull::Field     qw(
    half_pickers karatsuba_accumulate karatsuba_toggle montgomery_reduce new_sum reverse_bytes
    schoolbook_accumulate schoolbook_multiply
);
use Pmull::Powers qw(power);

# Takes the registers `key` and `bytes`, and the `hash` in memory.
sub new ($class, %self) {
    $self{sum}    = new_sum();
    $self{cursor} = gpr('cursor in the key');
    return bless \%self, $class;
}

# Between spans, the hash is a field element in the sum's high part.
sub start ($self) { return reverse_bytes($self->{sum}{high}, $self->{hash}) }

sub _open_span ($self, $power) {
    return scope(
        sub {
            my $hash = vector('hash');
            return (copy($hash, $self->{sum}{high}),
                schoolbook_multiply($self->{sum}, $hash, $power));
        }
    );
}

sub _close_span ($self) { return montgomery_reduce($self->{sum}{high}, $self->{sum}) }

# The first span is the short one, so that the last chunk of the loop gets group 0.
sub _point_at_first_group ($self, $groups) {
    my ($index, $size) = ($self->{cursor}, gpr('size of a group'));
    return (
        lea($groups, field($self->{key}, 'pmull_key.groups')),
        lea($index,  at($self->{bytes}, -1 - chunk_bytes())),
        shift_right($index, length(sprintf '%b', chunk_bytes()) - 1),
        and_bits($index, layout_constant('PMULL_GROUPS') - 1),
        mov($size, size_of('pmull_group')),
        instruction('madd', [$self->{cursor}, $index, $size, $groups]),
    );
}

sub _chunk_loop ($self, $chunk) {
    my ($group, $groups) = ($self->{cursor}, gpr('group 0'));
    my @pickers = half_pickers();
    local $self->{pickers} = [vectors('high picker', 'low picker')];
    return (
        (map { load($self->{pickers}[$_], $pickers[$_]) } keys @pickers),
        $self->_point_at_first_group($groups),
        repeat_while(
            'a',
            $self->_open_span(field($group, 'pmull_group.next')),
            karatsuba_toggle($self->{sum}),
            repeat_while(
                'ae', $chunk->(),
                add($group, -size_of('pmull_group')),
                compare($group, $groups)
            ),
            karatsuba_toggle($self->{sum}),
            $self->_close_span,
            add($group, layout_constant('PMULL_GROUPS') * size_of('pmull_group')),
            compare($self->{bytes}, chunk_bytes()),
        ),
    );
}

# While more than a chunk is left, repeats what $chunk returns: code that includes multiply_chunk,
# and takes a chunk off `bytes`.
sub for_each_chunk ($self, $chunk) {
    return (compare($self->{bytes}, chunk_bytes()),
        only_if('a', scope(sub { $self->_chunk_loop($chunk) })));
}

# Has no branch, so that it can be woven into AES.
sub multiply_chunk ($self, $data) {
    return scope(
        sub {
            my @blocks = vectors('block', 'block');
            return map {
                (
                    load_pair(@blocks, $data->plus(32 * $_)),
                    karatsuba_accumulate(
                        $self->{sum},                                    \@blocks,
                        at($self->{cursor}, size_of('pmull_pair') * $_), $self->{pickers}
                    )
                )
            } 0 .. chunk_blocks() / 2 - 1;
        }
    );
}

# Then add_whole_block for each block but the last, and finish.
sub start_last_chunk ($self) {
    my $cursor = $self->{cursor};
    return (
        lea($cursor, at($self->{bytes}, -1)),
        and_bits($cursor, -16),
        add_shifted($cursor, $self->{key}, $cursor, 1),    # a pmull_power for each whole block
        lea($cursor, power($cursor, 1)),
        $self->_open_span(at($cursor)),
    );
}

# Destroys $block.
sub add_whole_block ($self, $block) {
    return (
        reverse_bytes($block, $block),
        schoolbook_accumulate(
            $self->{sum}, $block, stepping($self->{cursor}, -size_of('pmull_power'))
        )
    );
}

# The padded last block is multiplied by 1, so it is simply added to the finished block.
sub finish ($self, $last_block) {
    my $hash = $self->{sum}{high};
    return (
        $self->_close_span,
        reverse_bytes($hash, $hash),
        eor($hash, $hash, $last_block),
        store($self->{hash}, $hash)
    );
}

1;
