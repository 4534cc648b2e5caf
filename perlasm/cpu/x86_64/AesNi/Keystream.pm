package AesNi::Keystream;

# Generates keystream in registers, a chunk at a time, and applies it to the data. The states stop
# short of their last round, which is where the data joins them.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use AesNi::Rounds;
use AesNi::Shape     qw(chunk_bytes);
use Perlasm::Scope   qw(scope);
use Perlasm::Unit    qw(new_label place);
use Machine::Operand qw(at);
use Machine::Scalar  qw(:all);
use Machine::Target  qw(target);
use Machine::Vector  qw(:all);

# Takes the registers `aes_key`, `message`, `in`, `out` and `bytes`; the class of the `counters`;
# the rising `sizes`, in vectors, that a last chunk is rounded up to; whether registers are
# `plentiful`; and whether it `keeps_keys` in them.
sub new ($class, %self) {
    $self{states}   = [vectors(map { "state $_" } 1 .. $self{sizes}[-1])];
    $self{rounds}   = AesNi::Rounds->new($self{aes_key});
    $self{counters} = $self{counters}->new(%self{qw(message bytes rounds plentiful)});
    return bless \%self, $class;
}

# Nine registers are to be had for keys: those of the rounds that every long message runs, and one.
sub start ($self) {
    my ($rounds, $counters) = $self->@{qw(rounds counters)};
    my @kept = ('last', 3 .. 9, $counters->first_round < 3 ? 2 : 10);
    return ($counters->start($self->{states}->@*),
        $self->{keeps_keys} ? $rounds->keep_keys(@kept) : ());
}

sub _unrolled ($self, $states, %option) {
    my ($rounds, $first) = ($self->{rounds}, $self->{counters}->first_round);
    my $weave = $option{weave} // sub (@rounds) { @rounds };
    my @steps = (
        [$self->{counters}->supply($states->@*)],
        map { [$rounds->round($_, $states->@*)] } $first .. 9
    );

    # Where registers are scarce, `supply` borrows one that the other work needs too.
    my @alone = splice @steps, 0, $option{head_start} ? 2 : $self->{plentiful} ? 0 : 1;
    return (
        (map { $_->@* } @alone),
        $weave->(map { $_->@* } @steps),
        $rounds->rounds_of_longer_keys($states->@*)
    );
}

sub _generate ($self, $vectors, %option) {
    my ($rounds, $counters) = $self->@{qw(rounds counters)};
    my @states = $self->{states}->@[0 .. $vectors - 1];
    return (
        $counters->prepare_supply,
        $option{compactly}
        ? ($counters->supply(@states), $rounds->looped_rounds($counters->first_round, @states))
        : $self->_unrolled(\@states, %option),
        $counters->finish_supply,
    );
}

# `weave` is handed the rounds that have no branch, and mixes other work into them. With a
# `head_start`, the first of them runs alone.
sub generate_chunk ($self, %option) { return $self->_generate($self->{sizes}[-1], %option) }

# A chunk, or fewer vectors if they cover the bytes that are left. `compactly` favours small code.
sub generate_as_needed ($self, %option) {
    my ($largest, @smaller) = reverse $self->{sizes}->@*;
    my @code = $self->_generate($largest, %option);
    for my $size (@smaller) {
        @code = (
            compare($self->{bytes}, $size * target->width),
            either('be', [$self->_generate($size, %option)], [@code])
        );
    }
    return @code;
}

sub _apply_vector ($self, $state, $index) {
    my $offset = $index * target->width;
    return (
        scope(
            sub { $self->{rounds}->last_round($state, at($self->{in}, $offset), vector('data')) }
        ),
        store(at($self->{out}, $offset), $state),
    );
}

# Moves the pointers and the length past the chunk.
sub apply_chunk ($self) {
    return (
        $self->{rounds}->load_last_key,
        (map { $self->_apply_vector($self->{states}[$_], $_) } keys $self->{states}->@*),
        add($self->{in},  chunk_bytes()),
        add($self->{out}, chunk_bytes()),
        subtract($self->{bytes}, chunk_bytes()),
    );
}

# Applies the keystream to all that is left. $last_vector comes in as the padded end of the input.
# With $keep it goes out as the padded end of the output.
sub apply_rest ($self, $tail, $last_vector, $keep = 0) {
    my ($current, @waiting) = $self->{states}->@*;
    my $at_tail       = new_label('at_tail');
    my @whole_vectors = map {
        (
            compare($self->{bytes}, ($_ + 1) * target->width),
            jump_if('be', $at_tail),
            $self->_apply_vector($current, $_),
            copy($current, $waiting[$_])
        )
    } keys @waiting;
    return (
        $self->{rounds}->load_last_key,
        @whole_vectors,
        place($at_tail),
        $self->{rounds}->last_round($current, $last_vector, $last_vector),
        $keep ? $tail->without_padding($last_vector, $current) : (),
        $tail->store_to($self->{out}, $current),
    );
}

1;
