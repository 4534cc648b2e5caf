package AesNi::CachedCounters;

# Supplies counter blocks that are already through two rounds (Hamburg's counter-mode caching).
#
# Round 1 spreads the counter's last byte over one column, and leaves bytes 12 to 14 in the other
# three. Round 2 is linear after its S-boxes. So the state is then a term that depends on the last
# byte, plus a term E that changes only when that byte wraps: once an "epoch" of 256 blocks. A table
# holds the states of the first epoch, and a later epoch e adds E(e) + E(0) to them.
#
# Chunks follow the data, so one chunk in each epoch straddles the wrap. The table is rotated to
# make that chunk its last, and the `skew` entries beyond the wrap also carry E(e + 1) + E(e).
#
# The counter steers addresses here, so it must be public.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent qw(AesNi::Counters);

use AesNi::Shape           qw(chunk_bytes chunk_vectors field reverse_bytes);
use Perlasm::Scope         qw(scope);
use Perlasm::X86::Function qw(stack_slot);
use Perlasm::X86::Scalar   qw(:all);
use Perlasm::X86::Target   qw(target);
use Perlasm::X86::Vector   qw(:all);

my $EPOCH_BLOCKS = 256;
my $TABLE_BYTES  = 16 * $EPOCH_BLOCKS;

# The persistent vector is E(e) + E(0), and `sum` is one block of it.
sub new ($class, %arguments) {
    my $self   = $class->SUPER::new(%arguments);
    my $blocks = stack_slot(4 * 16);
    $self->@{qw(next_counter first_term sum next_term)} = map { $blocks->plus(16 * $_) } 0 .. 3;
    $self->{table} = stack_slot($TABLE_BYTES);
    $self->@{qw(position skew)} = (gpr('table position'), gpr('skew'));    # both in bytes
    return $self;
}

sub first_round ($self) { return 3 }

sub _two_rounds ($rounds, @states) {
    return map { $rounds->round($_, @states) } 0 .. 2;
}

# E of the epoch that a reversed counter is in. The counter's own last byte cancels in each sum.
sub _term ($self, $result, $reversed) {
    return (reverse_bytes($result, $reversed), _two_rounds($self->{rounds}->one_lane, $result));
}

sub _next_epoch ($self) {
    my ($correction, $term) = map { $_->as(16) } vectors('correction', 'term');
    my $entry        = gpr('straddling entry');
    my $last_entries = $self->{table}->plus($TABLE_BYTES, $entry);
    my $widen        = sub ($home) { broadcast($home, $self->{sum}) };
    return (
        load($correction, $self->{sum}),
        load($term,       $self->{next_term}),
        pxor($term, $term, $self->{first_term}),
        store($self->{sum}, $term),
        $self->visit_home($widen, overwrites => 1),

        load($term, $self->{next_counter}),
        paddd($term, $term, lane_constant('epoch', pack 'Vx12', $EPOCH_BLOCKS)),
        store($self->{next_counter}, $term),
        $self->_term($term, $term),
        store($self->{next_term}, $term),

        # The straddlers go from E(e) + E(e - 1) to E(e + 1) + E(e).
        xor3($correction, $term, $self->{first_term}),
        mov($entry, $self->{skew}),
        negate($entry),
        only_if(
            'nz',
            repeat_while(
                'nz',
                pxor($term, $correction, $last_entries),
                store($last_entries, $term),
                add($entry, 16)
            )
        ),
    );
}

# Entry t is for the last byte t + skew. Adding by bytes lets it wrap without leaving the epoch.
sub _fill_table ($self, $counters, @states) {
    my $cursor = gpr('cursor');
    my $step   = lane_constant('last_byte_step', pack 'x15C', target->lanes);
    return (
        paddb(
            $counters, $counters,
            vector_constant('last_bytes', pack '(x15C)*', 0 .. target->lanes - 1)
        ),
        mov($cursor, -$TABLE_BYTES),
        repeat_while(
            'nz',
            (map { (copy($_, $counters), paddb($counters, $counters, $step)) } @states),
            _two_rounds($self->{rounds}, @states),
            (
                map {
                    store($self->{table}->plus($TABLE_BYTES, $cursor, $_ * target->width),
                        $states[$_])
                } keys @states
            ),
            add($cursor, chunk_bytes()),
        ),
    );
}

sub _first_epoch ($self, @states) {
    my ($counters, $term) = (vector('counters'), $states[0]->as(16));
    my $below_chunk = pack 'Ca15', chunk_vectors() * target->lanes - 1, "\xff" x 15;
    return (
        movzx(
            $self->{position}->as(4),
            field($self->{message}, 'message.counter')->plus(15)->sized(1)
        ),
        shift_left($self->{position}, 4),
        mov($self->{skew}, $self->{position}),
        and_bits($self->{skew}, chunk_bytes() - 1),
        subtract($self->{position}, $self->{skew}),

        $self->take_counter($counters),
        store($self->{next_counter}, $counters->as(16)),
        $self->_term($term, $counters->as(16)),
        (map { store($self->{$_}, $term) } qw(first_term next_term)),
        clear($term),
        store($self->{sum}, $term),

        pand($counters, $counters, lane_constant('below_chunk', $below_chunk)),
        reverse_bytes($counters, $counters),
        $self->_fill_table($counters, @states),
    );
}

sub start ($self, @states) {
    return (scope(sub { $self->_first_epoch(@states) }), scope(sub { $self->_next_epoch }));
}

sub supply ($self, @states) {
    my $entries   = $self->{table}->plus($self->{position});
    my $add_epoch = sub ($sum) {
        return map { pxor($states[$_], $sum, $entries->plus($_ * target->width)) } keys @states;
    };
    return (
        $self->visit_home($add_epoch),
        add($self->{position}, chunk_bytes()),
        and_bits($self->{position}, $TABLE_BYTES - 1),
        only_if('z', scope(sub { $self->_next_epoch })),
    );
}

1;
