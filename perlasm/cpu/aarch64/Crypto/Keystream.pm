package Crypto::Keystream;

# Generates the keystream of one call, and applies it to the data.
#
# The 96 fixed bits of the counter block are folded into the first round key. The 32 that count are
# kept four to a vector, in the CPU's byte order, and one table lookup turns each into a state. No
# branch or address depends on them, so a secret counter needs no path of its own.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Crypto::Rounds;
use Crypto::Shape    qw(chunk_bytes field);
use List::Util       qw(pairs);
use Machine::Operand qw(at stepping);
use Machine::Scalar  qw(:all);
use Machine::Tail;
use Machine::Vector qw(:all);
use Perlasm::Scope  qw(scope);
use Perlasm::Unit   qw(new_label place);

my $COUNTERS_PER_VECTOR = 4;

# Takes the registers `aes_key`, `message`, `in`, `out` and `bytes`, and how many `blocks` at most
# are generated at a time.
sub new ($class, %self) {
    $self{rounds}   = Crypto::Rounds->new($self{aes_key});
    $self{states}   = [vectors(('state') x $self{blocks})];
    $self{counters} = vector('counters');
    $self{step}     = vector('counter step') if $self{blocks} > $COUNTERS_PER_VECTOR;
    $self{pickers}  = gpr('counter pickers');
    return bless \%self, $class;
}

# Row i holds the indices that put counter i, big-endian, at the end of a block of zeros.
sub _pickers () {
    return vector_constant('counter_pickers', pack 'C*',
        map { ((0xff) x 12, reverse 4 * $_ .. 4 * $_ + 3) } 0 .. $COUNTERS_PER_VECTOR - 1);
}

# Leaves the counter in the message as it will be when the call ends.
sub _take_counters ($self) {
    my ($counters, $fixed_bits) = ($self->{counters}, $self->{states}[0]);
    my ($count, $padded_bytes) = map { gpr($_) } 'counter', 'padded length';
    my $block = field($self->{message}, 'gcm_state.counter');
    return (
        load($fixed_bits, $block),
        mov($count->as(4), $block->plus(12)),
        insert($fixed_bits, 's[3]', 'wzr'),
        $self->{rounds}->start($fixed_bits),
        swap_bytes($count->as(4)),
        duplicate($counters, '4s', $count),
        neon('add.4s', $counters, $counters, lane_constant('first_steps', pack 'V*', 0 .. 3)),
        lea($padded_bytes, at($self->{bytes}, 15)),
        add_shifted($count, $count, $padded_bytes, -4),
        swap_bytes($count->as(4)),
        mov($block->plus(12), $count->as(4)),
    );
}

sub start ($self) {
    return (
        scope(sub { $self->_take_counters }),
        lea($self->{pickers}, _pickers()),
        $self->{step} ? neon('movi.4s', $self->{step}, $COUNTERS_PER_VECTOR) : (),
    );
}

sub _next_counters ($self, @states) {
    my ($counters, @code) = $self->{counters};
    while (my @four = splice @states, 0, $COUNTERS_PER_VECTOR) {
        push @code, (map { load_pair(@four[$_, $_ + 1], at($self->{pickers}, 16 * $_)) } 0, 2),
            (map { tbl($_, $counters, $_) } @four),
            $self->{step} ? neon('add.4s', $counters, $counters, $self->{step}) : ();
    }
    return @code;
}

# $weave may merge other work into the part that has no branches.
sub generate ($self, $blocks, $weave = undef) {
    $weave //= sub (@code) { @code };
    my @states = $self->{states}->@[0 .. $blocks - 1];
    return ($weave->($self->_next_counters(@states), $self->{rounds}->common_rounds(@states)),
        $self->{rounds}->remaining_rounds(@states));
}

sub _apply_chunk ($self) {
    my @data = vectors('data', 'data');
    my ($offset, @code) = (0);
    for my $states (pairs $self->{states}->@*) {
        push @code, load_pair(@data, at($self->{in}, $offset)),
            (map { $self->{rounds}->finish($states->[$_], $data[$_]) } 0, 1),
            store_pair(at($self->{out}, $offset), $states->@*);
        $offset += 32;
    }
    return @code;
}

# Moves `in`, `out` and `bytes` on.
sub apply_chunk ($self) {
    return (
        scope(sub { $self->_apply_chunk }),
        (map { add($_, chunk_bytes()) } $self->@{qw(in out)}),
        subtract($self->{bytes}, chunk_bytes())
    );
}

# The keystream of the next block is always moved to the first state, so that one copy of the code
# for a partial block serves wherever the data ends.
sub _apply_rest ($self, $on_whole_block, $on_last_block) {
    my ($state, @later_states) = $self->{states}->@*;
    my ($data, $at_last_block) = (vector('data'), new_label('last_block'));
    my $tail        = Machine::Tail->new($self->{bytes});
    my $whole_block = sub ($next_state) {
        return (
            subtract($self->{bytes}, 16),
            jump_if('be', $at_last_block),
            load($data, stepping($self->{in}, 16)),
            $self->{rounds}->finish($state, $data),
            store(stepping($self->{out}, 16), $state),
            $on_whole_block->($data, $state),
            copy($state, $next_state),
        );
    };
    return (
        (map { $whole_block->($_) } @later_states),
        subtract($self->{bytes}, 16),
        place($at_last_block),
        add($self->{bytes}, 16),
        $tail->load_from($data, $self->{in}),
        $self->{rounds}->finish($state, $data),
        $tail->store_to($self->{out}, $state),
        $on_last_block->($data, $state, $tail),
    );
}

# Finishes the data, of which 1 to 16 * `blocks` bytes are left. The hooks get the input and the
# output of each block, which they may destroy. The last input is padded with zeros.
sub apply_rest ($self, %hook) {
    my @hooks = map {
        $hook{$_} // sub (@) { () }
    } qw(on_whole_block on_last_block);
    return scope(sub { $self->_apply_rest(@hooks) });
}

1;
