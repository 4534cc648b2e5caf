package Machine::Tail;

# The last vector of a buffer, which holds 1 to `width` bytes. No byte beyond it is touched.
#
# AVX-512 has masks for this. Elsewhere the last block moves as two pieces of 8, 4, 2 or 1 bytes,
# one from each end and overlapping in the middle, and a byte shuffle puts them in place.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::Flow        qw(either only_if);
use List::Util       qw(first);
use Perlasm::Listing qw(explain);
use Perlasm::Scope   qw(allocate scope vector);
use Perlasm::Unit    qw(pooled_bytes);
use Machine::Operand qw(at aligned_at at_symbol instruction);
use Machine::Scalar  qw(:all);
use Machine::Target  qw(target);
use Machine::Vector  qw(:all);

my $ZERO_BYTE = 0x80;    # as a pshufb index

# $bytes holds the buffer's length, at least 1 and at most $max_bytes. Run `prepare` first.
sub new ($class, $bytes, $max_bytes) {
    my $self = bless {bytes => $bytes}, $class;
    $self->{offset} = $max_bytes > target->width ? gpr('tail offset') : 0;
    if (target->has('avx512')) {
        $self->{mask} = allocate('mask', 'tail', 8);
    }
    else {
        $self->{block_offset} = target->lanes == 1 ? $self->{offset} : gpr('last block');
        $self->{row}          = gpr('16 * its bytes');
    }
    return $self;
}

# Where the last vector starts: a register, or 0.
sub offset ($self) { return $self->{offset} }

sub _round_down ($self, $result, $step) {
    return ref $result ? (lea($result, at($self->{bytes}, -1)), and_bits($result, -$step)) : ();
}

sub _count_from ($self, $result, $offset) {
    return (mov($result, $self->{bytes}), ref $offset ? subtract($result, $offset) : ());
}

sub _prepare_mask ($self) {
    my $bits  = gpr('mask bits');
    my $count = ref $self->{offset} ? gpr('tail bytes') : $self->{bytes};
    return (
        ref $self->{offset} ? $self->_count_from($count, $self->{offset}) : (),
        mov($bits, -1),
        instruction('bzhi',  [$bits, $bits, $count]),
        instruction('kmovq', [$self->{mask}, $bits]),
    );
}

sub prepare ($self) {
    return (
        $self->_round_down($self->{offset}, target->width),
        $self->{mask}
        ? scope(sub { $self->_prepare_mask })
        : (
            target->lanes > 1 ? $self->_round_down($self->{block_offset}, 16) : (),
            $self->_count_from($self->{row}, $self->{block_offset}),
            shift_left($self->{row}, 4),
        ),
    );
}

sub _piece_bytes ($count) {
    return first { $_ <= $count } 8, 4, 2, 1;
}

# The shuffle that joins two pieces, loaded at bytes 0 and 8 of a register, into $count bytes
# followed by zeros.
sub _joining_row ($count) {
    my $piece = _piece_bytes($count);
    return map { $_ < $piece ? $_ : $_ < $count ? 8 + $_ - ($count - $piece) : $ZERO_BYTE } 0 .. 15;
}

sub _splitting_row ($count) {
    return (0 .. 7, map { $count - _piece_bytes($count) + $_ } 0 .. 7);
}

sub _shuffle ($self, $block, $spare, $row_for) {
    my $table = pooled_bytes('tail_shuffles', pack('C*', map { $row_for->($_) } 1 .. 16), 16);
    return explain(
        "The last block moves as two pieces, one from each end. A table has a shuffle for each length.",
        lea($spare, at_symbol($table)),
        pshufb($block, $block, aligned_at($spare, $self->{row}, -16))
    );
}

sub _by_piece_size ($self, %code) {
    my @chain = $code{1}->@*;
    @chain = (
        compare($self->{row}, 16 * $_),
        either('ae', "two_pieces_of_${_}_bytes", $code{$_}, [@chain])
    ) for 2, 4, 8;
    return @chain;
}

sub _load_block ($self, $block, $buffer) {
    my ($start, $end) = (at($buffer, $self->{block_offset}), at($buffer, $self->{bytes}));
    my $spare = gpr('piece');
    my $word  = sub ($place, $from) { pinsrw($block, $block, $from->sized(2), $place) };
    return (
        $self->_by_piece_size(
            8 => [movq($block, $start), load_high_half($block, $end->plus(-8))],
            4 => [movd($block, $start), $word->(4, $end->plus(-4)), $word->(5, $end->plus(-2))],
            2 => [clear($block), $word->(0, $start), $word->(4, $end->plus(-2))],
            1 => [movzx($spare->as(4), $start->sized(1)), movd($block, $spare->as(4))],
        ),
        $self->_shuffle($block, $spare, \&_joining_row),
    );
}

sub _store_block ($self, $buffer, $block) {
    my ($start, $end) = (at($buffer, $self->{block_offset}), at($buffer, $self->{bytes}));
    my $spare = gpr('piece');
    my $word =
        sub ($to, $place) { (pextrw($spare->as(4), $block, $place), mov($to, $spare->as(2))) };
    return (
        $self->_shuffle($block, $spare, \&_splitting_row),
        $self->_by_piece_size(
            8 => [movq($start, $block), store_high_half($end->plus(-8), $block)],
            4 => [movd($start, $block), psrldq($block, $block, 8), movd($end->plus(-4), $block)],
            2 => [$word->($start, 0),          $word->($end->plus(-2), 4)],
            1 => [movd($spare->as(4), $block), mov($start, $spare->as(1))],
        ),
    );
}

# Runs the code that $build returns if the last block is the second lane of its vector.
sub _if_two_lanes ($self, $build) {
    return target->lanes == 1
        ? ()
        : (test_bits($self->{block_offset}->as(1), 16), only_if('nz', 'second_lane', $build->()));
}

# Pads with zeros. $buffer points at the start of the whole buffer.
sub load_from ($self, $vector, $buffer) {
    my $memory = at($buffer, $self->{offset});
    return instruction('vmovdqu8', [$vector, $memory], mask => $self->{mask}, zeroing => 1)
        if $self->{mask};
    return (
        scope(sub { $self->_load_block($vector->as(16), $buffer) }),
        $self->_if_two_lanes(
            sub {
                (
                    insert_lane($vector, $vector, $vector, 1),
                    insert_lane($vector, $vector, $memory, 0)
                )
            }
        ),
    );
}

# May destroy $vector.
sub store_to ($self, $buffer, $vector) {
    my $memory = at($buffer, $self->{offset});
    return instruction('vmovdqu8', [$memory, $vector], mask => $self->{mask}) if $self->{mask};
    return (
        $self->_if_two_lanes(
            sub { (store($memory, $vector->as(16)), extract_upper_half($vector, $vector)) }
        ),
        scope(sub { $self->_store_block($buffer, $vector->as(16)) }),
    );
}

# Without a branch, which lengths that vary would mispredict.
sub _permute_last_lane_down ($self, $vector) {
    my ($place, $table, $halves) = (gpr('last lane'), gpr('table'), vector('halves to pick'));
    return (
        lea($place, at($self->{bytes}, -1)),
        and_bits($place, target->width - 16),
        lea($table, vector_constant('half_numbers', pack 'Q<*', 0 .. 2 * target->lanes - 1)),
        load($halves->as(16), aligned_at($table, $place)),
        instruction('vpermq', [$vector, $halves, $vector]),
    );
}

# Moves the block in which the buffer ends to the first lane. The other lanes are lost.
sub bring_last_block_down ($self, $vector) {
    return scope(sub { $self->_permute_last_lane_down($vector) }) if target->lanes == 4;
    return $self->_if_two_lanes(sub { extract_upper_half($vector, $vector) });
}

# $result = $vector, with zeros beyond the end of the buffer. They are different registers.
sub without_padding ($self, $result, $vector) {
    return instruction('vmovdqu8', [$result, $vector], mask => $self->{mask}, zeroing => 1)
        if $self->{mask};
    my $width           = target->width;
    my $ones_then_zeros = vector_constant('tail_window', "\xff" x $width . "\0" x $width);
    return scope(
        sub {
            my $window = gpr('window');
            return explain(
                'Clear the padding: slide a window over ones and then zeros, by the length.',
                lea($window, $ones_then_zeros->plus($width)),
                subtract($window, $self->{bytes}),
                pand($result, $vector, at($window, $self->{offset})),
            );
        }
    );
}

1;
