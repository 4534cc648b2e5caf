package modes::CachedCtr;

# Counter mode that feeds blocks which are already through two rounds: Hamburg's counter-mode
# caching, for aes::HardwareRounds. The counter steers addresses here, so it must be public.
#
# Round 1 spreads the counter's last byte over one column, and leaves bytes 12 to 14 in the other
# three. Round 2 is linear after its S-boxes. So the state is then a term that depends on the last
# byte, XOR a term E that changes only when that byte wraps: once an "epoch" of 256 blocks. A table
# holds the first term for each value of the byte, and each epoch adds its own E.
#
# Batches follow the data, so one batch in each epoch straddles the wrap. The table is rotated to
# make that batch its last, and the entries past the wrap also carry E(e + 1) ^ E(e).

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent         qw(modes::Ctr);
use Machine        qw(:all);
use Perlasm::Scope qw(scope);

my $EPOCH_BLOCKS = 256;
my $TABLE_BYTES  = 16 * $EPOCH_BLOCKS;

# The vector that lasts from batch to batch is this epoch's E, in every lane.
sub new ($class, %arguments) {

    # Wiping the table on the way out would hold up the caller's stores, so each entry is wiped after
    # its last use. Only the straddling batch may be written again, and is left to the wrapper.
    my $table  = stack_slot($TABLE_BYTES, body_wipes => $TABLE_BYTES - $arguments{batch_bytes});
    my $self   = $class->SUPER::new(%arguments, table => $table);
    my $blocks = stack_slot(4 * 16);
    $self->@{qw(next_counter first_entry term next_term)} = map { $blocks->plus(16 * $_) } 0 .. 3;
    $self->@{qw(entry table_end past_wrap)} =
        map { gpr($_) } 'next entry', 'end of the table', 'first entry past the wrap';
    return $self;
}

sub first_round ($self) { return 3 }

# E(e) is what two rounds make of entry 0's counter plus 256 e, XOR that entry. So the cache is the same
# wherever in the table a call starts, which the proof for all lengths relies on.
sub _compute_next_term ($self, $term) {
    return explain(
        "Work out the next epoch's E: two rounds of its counter, XOR the table's entry.",
        $self->reorder($term, $self->{next_counter}),
        (map { $self->{method}->round($_, $term) } 0 .. 2),
        xor_bytes($term, $term, $self->{first_entry}),
        store($self->{next_term}, $term),
    );
}

sub _next_epoch ($self) {
    my ($correction, $term) = map { $_->as(16) } $self->{states}->@[0, 1]; # free until they are fed
    my $entry       = gpr('entry past the wrap');
    my @before_end  = compare($entry, $self->{table_end});
    my $spread_term = sub ($register) { broadcast($register, $self->{next_term}) };
    return explain(
        'A new epoch begins: take up its E.',
        load($correction, $self->{term}),
        load($term,       $self->{next_term}),
        store($self->{term}, $term),
        $self->with_counter($spread_term, overwrites => 1),

        load($term, $self->{next_counter}),
        add_words($term, $term, lane_constant('epoch', pack 'Vx12', $EPOCH_BLOCKS)),
        store($self->{next_counter}, $term),
        $self->_compute_next_term($term),

        explain(
            'The entries past the wrap carry E(e) ^ E(e - 1). Make that E(e + 1) ^ E(e).',
            xor_bytes($correction, $correction, $term)
        ),
        mov($entry, $self->{past_wrap}),
        @before_end,
        only_if(
            'b' => 'entries_past_wrap',
            repeat_while(
                'b' => 'each_entry_past_wrap',
                xor_bytes($term, $correction, aligned_at($entry)),
                store(aligned_at($entry), $term),
                add($entry, 16), @before_end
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

# Only one column of round 1 matters, so each lane computes that column for four counters at once.
# Round 2 then takes them one by one. Its key may be any constant, since E makes up for it.
sub _fill_table ($self, $counters, @scratch) {
    my ($key_0, $key_1, $columns, @entries) = @scratch[0 .. 6];
    my ($method, $cursor) = ($self->{method}, gpr('cursor'));
    my $diagonal    = lane_constant('diagonal', pack 'C*', (0, 5, 10, 15) x 4);
    my $four_onward = lane_constant('four_vectors', pack '(x3C)4', (4 * target->lanes) x 4);
    my $on_columns  = $method->with_keys(0 => $key_0, 1 => $key_1, 2 => $key_1);
    my $make_entry  = sub ($j) {
        my $column = lane_constant('only_column', pack 'C4a12', 4 * $j .. 4 * $j + 3, "\x80" x 12);
        return (lookup($entries[$j], $columns, $column), $on_columns->round(2, $entries[$j]));
    };
    return explain(
        "Fill the table: two rounds for each value of the counter's last byte.",
        $method->load_key(0, $key_0),
        lookup($key_0, $key_0, $diagonal),
        $method->load_key(1, $key_1),
        broadcast_word($key_1, $key_1, 0),
        lookup($counters, $counters, $diagonal),
        add_bytes($counters, $counters, _block_numbers()),
        lea($cursor, $self->{table}),
        repeat_while(
            'b' => 'fill_table',
            copy($columns, $counters),
            add_bytes($counters, $counters, $four_onward),
            (map { $on_columns->round($_, $columns) } 0, 1),
            (map { $make_entry->($_) } keys @entries),
            store_all(aligned_at($cursor), @entries),
            add($cursor, @entries * target->width),
            compare($cursor, $self->{table_end}),
        ),
    );
}

# Entry t is for the last byte t + wrap_offset, where that offset is the first counter's remainder
# modulo a batch. So every batch starts at a multiple of its length in the table.
sub _first_epoch ($self, $counters, @scratch) {
    my ($position, $wrap_offset) = map { gpr($_) } 'position', 'wrap offset';    # both in bytes
    my $term        = $counters->as(16);
    my $below_batch = pack 'Ca15', $self->{batch_bytes} / 16 - 1, "\xff" x 15;
    return explain(
        "Find the first counter's entry in the table, and where its last byte wraps.",
        load_byte($position, $self->chain->plus(15)),
        shift_left($position, 4),
        mov($wrap_offset, $position),
        and_bits($wrap_offset, $self->{batch_bytes} - 1),
        subtract($position, $wrap_offset),
        lea($self->{entry},     $self->{table}->plus($position)),
        lea($self->{table_end}, $self->{table}->plus($TABLE_BYTES)),
        mov($self->{past_wrap}, $self->{table_end}),
        subtract($self->{past_wrap}, $wrap_offset),

        scope(sub { $self->take_counter($counters) }),
        and_bytes($counters, $counters, lane_constant('below_batch', $below_batch)),
        store($self->{next_counter}, $term),
        $self->reorder($counters, $counters),
        $self->_fill_table($counters, @scratch),

        load($term, $self->{table}),
        store($self->{first_entry}, $term),
        $self->_compute_next_term($term),
        store($self->{term}, $term),
    );
}

# The proof takes the cache apart from the rest of the routine by these marks: see verify::Cache.
sub _marked ($mark, @code) {
    $_->{$mark} = 1 for map { $_->members } @code;
    return @code;
}

# The states serve as scratch. An entry beyond the table makes the first batch begin an epoch.
sub start ($self) {
    return _marked(
        of_cache => scope(sub { $self->_first_epoch($self->{states}->@*) }),
        add($self->{entry}, $TABLE_BYTES)
    );
}

sub before_feed ($self) {
    return _marked(
        of_cache => compare($self->@{qw(entry table_end)}),
        only_if('ae', 'new_epoch', subtract($self->{entry}, $TABLE_BYTES), $self->_next_epoch)
    );
}

sub feed ($self, @states) {
    my @entries  = $self->vectors_at(aligned_at($self->{entry}), @states);
    my $add_term = sub ($term) {
        my @sums = map { [xor_bytes($states[$_], $term, $entries[$_])] } keys @states;
        return map { ($_->@[0 .. $#{$_} - 1], _marked(feeds => $_->[-1])) } @sums;
    };
    return _marked(
        of_cache => explain(
            "A table entry XOR this epoch's E is a counter after round 2.",
            $self->with_counter($add_term)
        )
    );
}

# The data must be at least as long as the table, so that every entry has a last use.
sub after_feed ($self) {
    my $zero = vector('zero');
    return _marked of_cache => explain(
        'Wipe the entries if this was their last use.',
        compare($self->{bytes}, $TABLE_BYTES),
        only_if(
            'be' => 'wiping_entries',
            clear($zero), store_all(aligned_at($self->{entry}), ($zero) x $self->{states}->@*)
        ),
        add($self->{entry}, $self->{batch_bytes}),
    );
}

1;
