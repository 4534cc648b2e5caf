package modes::ReplayedCtr;

# Hamburg's counter-mode caching (section 5.4) for the software methods. Their states are not plain
# blocks, so they cannot build the table of modes::CachedCtr; they replay whole batches instead. The
# counter steers branches here, so it must be public.
#
# After two rounds, a state is a term that depends on the counter's last byte, XOR one that depends
# on the three bytes before it. The last byte repeats with a period of 256 blocks. So a batch's
# states differ from those of one period earlier by offsets, which change only when that byte wraps.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent         qw(modes::Ctr);
use Machine        qw(:all);
use Perlasm::Scope qw(scope);
use Perlasm::Unit  qw(new_label place);

my $CACHED_ROUNDS = 2;
my $PERIOD_BYTES  = 256 * 16;

# Every batch is a full one, and the data is longer than a period. The history holds the states of
# the latest period.
sub new ($class, %self) {
    return $class->SUPER::new(
        %self,
        history     => stack_slot($PERIOD_BYTES, body_wipes => $PERIOD_BYTES),
        offsets     => stack_slot($self{batch_bytes}),
        done        => gpr('bytes done'),
        first_count => gpr('last byte of the first counter'),
    );
}

sub least_bytes ($class) { return $PERIOD_BYTES + 1 }
sub first_round ($self)  { return $CACHED_ROUNDS + 1 }

sub start ($self) {
    return (
        mov($self->{done}, 0),
        load_byte($self->{first_count}, $self->chain->plus(15)),
        $self->SUPER::start
    );
}

# The offsets are unknown until the first batch that has a history. They are out of date in a batch
# in which the counter's last byte wraps, and in the first that lies wholly past the wrap.
sub _jump_unless_offsets_hold ($self, $label) {
    my ($blocks, $last_byte) = ($self->{batch_bytes} / 16, gpr('last byte of the last block'));
    return (
        compare($self->{done}, $PERIOD_BYTES),
        jump_if('be', $label),
        mov($last_byte, $self->{done}),
        shift_right($last_byte, 4),
        add($last_byte, $self->{first_count}),
        add($last_byte, $blocks - 1),
        and_bits($last_byte, 0xff),
        compare($last_byte, 2 * $blocks - 1),
        jump_if('b', $label),
    );
}

sub _replay ($self, $earlier, $offsets, @states) {
    my $batch = lane_constant('batch', pack 'Vx12', $self->{batch_bytes} / 16);
    return explain(
        'The states after round 2 are those of 256 blocks ago, XOR the offsets.',
        $self->with_counter(sub ($next) { add_words($next, $next, $batch) }, changes => 1),
        load_all($earlier->[0], @states),
        map { xor_bytes($states[$_], $states[$_], $offsets->[$_]) } keys @states,
    );
}

sub _compute ($self, $earlier, $offsets, @states) {
    my $keep_offset = sub ($index) {
        my $offset = vector('offset');
        return (xor_bytes($offset, $states[$index], $earlier->[$index]),
            store($offsets->[$index], $offset));
    };
    return explain(
        'Run two rounds, and keep how the result differs from 256 blocks ago.',
        $self->SUPER::feed(@states),
        $self->{method}->early_rounds(\@states, 0, $CACHED_ROUNDS),
        map {
            scope(sub { $keep_offset->($_) })
        } keys @states,
    );
}

# In the data's last period, the entry is wiped instead. That takes no longer, and a wipe on the way
# out would hold up the caller.
sub _remember ($self, $entry, @states) {
    my $zero = vector('zero');
    return explain(
        'Remember the states, or wipe their entry if no later batch will use it.',
        compare($self->{bytes}, $PERIOD_BYTES),
        either(
            'a' => 'needed_again',
            [store_all($entry, @states)], [clear($zero), store_all($entry, ($zero) x @states)]
        )
    );
}

# This branches, so nothing can be woven into it.
sub feed ($self, @states) {
    my ($entry, $compute, $ready) =
        (gpr('history entry'), map { new_label($_) } qw(offsets_are_stale after_two_rounds));
    my @places = map { [$self->vectors_at($_, @states)] } aligned_at($entry), $self->{offsets};
    return (
        mov($entry, $self->{done}),
        and_bits($entry, $PERIOD_BYTES - 1),
        lea($entry, $self->{history}->plus($entry)),
        scope(sub { $self->_jump_unless_offsets_hold($compute) }),
        $self->_replay(@places, @states),
        jump($ready),
        place($compute),
        $self->_compute(@places, @states),
        place($ready),
        $self->_remember(aligned_at($entry), @states),
        add($self->{done}, $self->{batch_bytes}),
    );
}

1;
