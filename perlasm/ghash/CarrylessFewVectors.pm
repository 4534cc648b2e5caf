package ghash::CarrylessFewVectors;

# GHASH as in ghash::Carryless, of a buffer that is known to end in its second, third or fourth vector
# of four lanes. `whole_vectors` lists the others, in registers or in memory.
#
# The hash so far gets no multiplies of its own. It joins the data as the block before the first, and
# all blocks move up by a lane. For the blocks A to H:
#
#     [hash A B C] times H^8 to H^5      [D E F G] times H^4 to H^1      [H] as it is
#
# The key has powers of H for two vectors. Any before those are first added to them, by powers of G.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent                 qw(ghash::Carryless);
use ghash::CarrylessField  qw(new_sum montgomery_reduce schoolbook_accumulate schoolbook_multiply);
use ghash::CarrylessPowers qw(power_of_g);
use Machine                qw(:all);

# Adds the @earlier vectors, in their order, to the one that follows them.
sub _gather ($self, $sum, $following, @earlier) {
    return if !@earlier;
    my $power    = vector('power of G');
    my $multiply = sub ($distance) {
        my $add = $distance == 1 ? \&schoolbook_multiply : \&schoolbook_accumulate;
        return (broadcast($power, power_of_g($self->{key}, $distance)),
            $add->($sum, $earlier[-$distance], $power));
    };
    return explain(
        'Add the earlier vectors to the last but one, by powers of G.',
        (map { $multiply->($_) } 1 .. @earlier),
        xor_bytes($sum->{high}, $sum->{high}, $following),
        montgomery_reduce($sum),
        copy($following, $sum->{high}),
    );
}

# Fills @moved, which is one longer than the data. The last lane of its last vector has still to move.
sub _move_up ($self, $data, @moved) {
    my $move = sub ($index) {
        my ($result, $fetched) = @moved[$index, $index + 1];
        return ($self->fetch($fetched, $data->[$index]),
            shift_lane_in($result, $fetched, $index ? $result : $fetched));
    };
    return explain(
        'Move the blocks up by a lane, and put the hash before them.',
        (map { $move->($_) } keys $data->@*),
        insert_lane(@moved[0, 0], $self->{held}, 0)
    );
}

sub last_batch ($self, $, $, $last_vector) {
    my @data = ($self->{whole_vectors}->@*, $last_vector);
    my ($sum, $pointer) = (new_sum(), gpr('powers'));
    my @moved = vectors(map { "moved vector $_" } 0 .. @data);
    my ($before, $final, $left_over) = @moved[-3 .. -1];
    my $final_powers = at($pointer, $#data * target->width - 16);
    return (
        $self->_move_up(\@data, @moved),
        $self->_gather($sum, $before, @moved[0 .. $#moved - 3]),
        $self->point_at_powers($pointer, 0),
        schoolbook_multiply($sum, $final, $final_powers),
        explain('Add any block that moved out of the last vector, as it is.', clear($final)),
        shift_lane_in($left_over, $final, $left_over),
        xor_bytes($sum->{high}, $sum->{high}, $left_over),
        schoolbook_accumulate($sum, $before, $final_powers->plus(-target->width)),
        montgomery_reduce($sum),
        $self->store_hash($sum),
    );
}

1;
