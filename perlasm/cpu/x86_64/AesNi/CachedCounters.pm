package AesNi::CachedCounters;

# Supplies counter blocks that are already through two rounds (Hamburg's counter-mode caching).
#
# Round 1 spreads the counter's last byte over one column, and leaves bytes 12 to 14 in the other
# three. Round 2 is linear after its S-boxes. So the state is then a term that depends on the last
# byte, plus a term E that changes only when that byte wraps: once an "epoch" of 256 blocks. A table
# holds the first term, and each epoch adds its own E.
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

use AesNi::Shape      qw(chunk_bytes chunk_vectors field reverse_bytes);
use Perlasm::Scope    qw(scope);
use Machine::Function qw(stack_slot);
use Machine::Scalar   qw(:all);
use Machine::Target   qw(target);
use Machine::Vector   qw(:all);

my $EPOCH_BLOCKS = 256;
my $TABLE_BYTES  = 16 * $EPOCH_BLOCKS;

# The persistent vector is this epoch's E in every lane.
sub new ($class, %arguments) {

    # Wiping the table on the way out would hold up the caller's stores, so `supply` wipes it. Only
    # the straddling chunk may be written again, and that is left to the function's wrapper.
    my $table  = stack_slot($TABLE_BYTES, body_wipes => $TABLE_BYTES - chunk_bytes());
    my $self   = $class->SUPER::new(%arguments, table => $table);
    my $blocks = stack_slot(4 * 16);
    $self->@{qw(next_counter first_entry term next_term)} = map { $blocks->plus(16 * $_) } 0 .. 3;
    $self->@{qw(position skew)} = (gpr('table position'), gpr('skew'));    # both in bytes
    return $self;
}

sub first_round ($self) { return 3 }

# E(e) is what two rounds make of the first counter plus 256 e, less that counter's table entry.
sub _compute_next_term ($self, $term) {
    my $rounds = $self->{rounds}->one_lane;
    return (
        reverse_bytes($term, $self->{next_counter}),
        (map { $rounds->round($_, $term) } 0 .. 2),
        pxor($term, $term, $self->{first_entry}),
        store($self->{next_term}, $term),
    );
}

sub _next_epoch ($self) {
    my ($correction, $term) = map { $_->as(16) } vectors('correction', 'term');
    my $entry        = gpr('straddling entry');
    my $last_entries = $self->{table}->plus($TABLE_BYTES, $entry);
    return (
        load($correction, $self->{term}),
        load($term,       $self->{next_term}),
        store($self->{term}, $term),
        $self->visit_home(sub ($home) { broadcast($home, $self->{next_term}) }, overwrites => 1),

        load($term, $self->{next_counter}),
        paddd($term, $term, lane_constant('epoch', pack 'Vx12', $EPOCH_BLOCKS)),
        store($self->{next_counter}, $term),
        $self->_compute_next_term($term),

        # The straddlers go from E(e) + E(e - 1) to E(e + 1) + E(e).
        pxor($correction, $correction, $term),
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

# What to add to each column's last byte, so that after ShiftRows column j of lane l belongs to
# block j * lanes + l. That shift moves the last byte one column on.
sub _block_numbers () {
    my $lanes = target->lanes;
    my @numbers;
    for my $lane (0 .. $lanes - 1) {
        push @numbers, map { $_ * $lanes + $lane } 1, 2, 3, 0;
    }
    return vector_constant('block_numbers', pack '(x3C)*', @numbers);
}

# Entry t is for the last byte t + skew. Only one column of round 1 matters, so each lane computes
# that column for four counters at once. Round 2 then takes them one by one.
sub _fill_table ($self, $counters, @scratch) {
    my ($key_0, $key_1, $columns, @entries) = @scratch[0 .. 6];
    my $diagonal   = lane_constant('diagonal', pack 'C*', (0, 5, 10, 15) x 4);
    my $cursor     = gpr('cursor');
    my $make_entry = sub ($j) {
        my $only_column =
            lane_constant('only_column', pack 'C4a12', 4 * $j .. 4 * $j + 3, "\x80" x 12);
        return (
            pshufb($entries[$j], $columns, $only_column),
            aesenc($entries[$j], $entries[$j], $key_1),    # any constant will do: E makes up for it
            store($self->{table}->plus($TABLE_BYTES, $cursor, $j * target->width), $entries[$j]),
        );
    };
    return (
        $self->{rounds}->load_key(0, $key_0),
        pshufb($key_0, $key_0, $diagonal),
        $self->{rounds}->load_key(1, $key_1),
        pshufd($key_1, $key_1, 0, 0, 0, 0),
        pshufb($counters, $counters, $diagonal),
        paddb($counters, $counters, _block_numbers()),
        mov($cursor, -$TABLE_BYTES),
        repeat_while(
            'nz',
            pxor($columns, $counters, $key_0),
            paddb(
                $counters, $counters,
                lane_constant('four_vectors', pack '(x3C)4', (4 * target->lanes) x 4)
            ),
            aesenc($columns, $columns, $key_1),
            (map { $make_entry->($_) } keys @entries),
            add($cursor, @entries * target->width),
        ),
    );
}

sub _first_epoch ($self, $counters, @scratch) {
    my $term        = $counters->as(16);
    my $below_chunk = pack 'Ca15', chunk_vectors() * target->lanes - 1, "\xff" x 15;
    return (
        movzx(
            $self->{position}->as(4),
            field($self->{message}, 'gcm_state.counter')->plus(15)->sized(1)
        ),
        shift_left($self->{position}, 4),
        mov($self->{skew}, $self->{position}),
        and_bits($self->{skew}, chunk_bytes() - 1),
        subtract($self->{position}, $self->{skew}),

        $self->take_counter($counters),
        store($self->{next_counter}, $counters->as(16)),
        pand($counters, $counters, lane_constant('below_chunk', $below_chunk)),
        reverse_bytes($counters, $counters),
        $self->_fill_table($counters, @scratch),

        load($term, $self->{table}->plus($self->{position})),
        store($self->{first_entry}, $term),
        $self->_compute_next_term($term),
        store($self->{term}, $term),
    );
}

# A position beyond the table makes `supply` begin an epoch.
sub start ($self, @states) {
    return (scope(sub { $self->_first_epoch(@states) }), add($self->{position}, $TABLE_BYTES));
}

sub _wipe_entries ($entries) {
    my $zero = vector('zero');
    return (clear($zero),
        map { store($entries->plus($_ * target->width), $zero) } 0 .. chunk_vectors() - 1);
}

sub prepare_supply ($self) {
    return (
        compare($self->{position}, $TABLE_BYTES),
        only_if('ae', subtract($self->{position}, $TABLE_BYTES), scope(sub { $self->_next_epoch }))
    );
}

sub supply ($self, @states) {
    my $entries  = $self->{table}->plus($self->{position});
    my $add_term = sub ($term) {
        return map { pxor($states[$_], $term, $entries->plus($_ * target->width)) } keys @states;
    };
    return $self->visit_home($add_term);
}

# The message must be at least as long as the table, so that every entry has a last use.
sub finish_supply ($self) {
    return (
        compare($self->{bytes}, $TABLE_BYTES),
        only_if('be', scope(sub { _wipe_entries($self->{table}->plus($self->{position})) })),
        add($self->{position}, chunk_bytes()),
    );
}

1;
