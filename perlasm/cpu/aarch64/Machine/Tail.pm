package Machine::Tail;

# The last block of a buffer, which holds 1 to 16 bytes. No byte beyond it is touched.
#
# It moves as two pieces of 8, 4, 2 or 1 bytes, one from each end and overlapping in the middle.
# A window that slides over a row of byte indices shifts the second piece to and from its place.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::Flow        qw(either);
use Machine::Operand qw(at);
use Machine::Scalar  qw(:all);
use Machine::Vector  qw(:all);
use Perlasm::Scope   qw(scope vector vectors);

# Read $n bytes further on, these indices move a vector down by $n bytes.
sub _identity () {
    my $nothing = "\xff" x 16;
    return vector_constant('tail_window', $nothing . pack('C*', 0 .. 15) . $nothing)->plus(16);
}

# $bytes holds the buffer's length, at least 1 and at most $max_bytes. Run `prepare` first.
sub new ($class, $bytes, $max_bytes = 16) {
    my %self = (bytes => $bytes, offset => 0, count => $bytes);
    @self{qw(offset count)} = (gpr('tail offset'), gpr('tail bytes')) if $max_bytes > 16;
    return bless \%self, $class;
}

# Where the last block starts: a register, or 0.
sub offset ($self) { return $self->{offset} }

sub prepare ($self) {
    my ($bytes, $offset, $count) = $self->@{qw(bytes offset count)};
    return if !ref $offset;
    return (
        lea($offset, at($bytes, -1)),
        and_bits($offset, -16),
        mov($count, $bytes),
        subtract($count, $offset),
    );
}

sub _by_piece_size ($self, $code_for) {
    my @chain = $code_for->(1);
    @chain = (
        compare($self->{count}, $_),
        either('ae', "two_pieces_of_${_}_bytes", [$code_for->($_)], [@chain])
    ) for 2, 4, 8;
    return @chain;
}

sub _load ($self, $vector, $pointer) {
    my ($end, $window) = map { gpr($_) } 'end', 'window';
    my ($end_piece, $indices) = vectors('end piece', 'indices');
    my $pieces = sub ($size) {
        return (
            load($vector->as($size),    at($pointer, $self->{offset})),
            load($end_piece->as($size), at($end,     -$size)),
            load($indices,              at($window,  $size)),
        );
    };
    return (
        lea($end,    at($pointer, $self->{bytes})),
        lea($window, _identity()),
        subtract($window, $self->{count}),
        $self->_by_piece_size($pieces),
        lookup($end_piece, $end_piece, $indices),
        neon('orr.16b', $vector, $vector, $end_piece),
    );
}

sub _store ($self, $pointer, $vector) {
    my ($end, $window) = map { gpr($_) } 'end', 'window';
    my $end_piece = vector('end piece');
    my $pieces    = sub ($size) {
        return (
            lookup($end_piece, $vector, at($window, -$size)),
            store(at($pointer, $self->{offset}), $vector->as($size)),
            store(at($end,     -$size),          $end_piece->as($size)),
        );
    };
    return (
        lea($end,    at($pointer, $self->{bytes})),
        lea($window, _identity()->plus($self->{count})),
        $self->_by_piece_size($pieces),
    );
}

# Pads with zeros. $pointer is at the start of the whole buffer.
sub load_from ($self, $vector, $pointer) {
    return scope(sub { $self->_load($vector, $pointer) });
}

sub store_to ($self, $pointer, $vector) {
    return scope(sub { $self->_store($pointer, $vector) });
}

# $result = $vector, with zeros beyond the end of the buffer. They are different registers.
sub without_padding ($self, $result, $vector) {
    return (
        duplicate($result, '16b', $self->{count}),
        neon('cmhi.16b', $result, $result, _identity()),
        neon('and.16b',  $result, $result, $vector),
    );
}

1;
