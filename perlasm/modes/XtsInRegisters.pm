package modes::XtsInRegisters;

# XTS as in modes::Xts, for CPUs with 32 vector registers of four lanes.
#
# The first batch makes each vector of tweaks straight from the first tweak, so that none waits for
# another. Later ones take fewer instructions: two vectors hold eight tweaks, so each vector is the
# last but one times x^8, a shift by a whole byte. That matters on Intel's CPUs, where one unit does
# all 512-bit AES and bit shifts, and another moves bytes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent          qw(modes::Mode);
use Machine         qw(:all);
use Machine::Crypto qw(multiply_halves);
use Perlasm::Scope  qw(scope);

my $ZERO = 0x80;    # as an index of `lookup`

# `tweaks` are those of the coming vectors, in order. A full batch makes the next batch's too.
sub new ($class, %self) {
    $self{continues} = !$self{is_short} && !$self{is_one_batch};
    my $count = $self{states}->@* * ($self{continues} ? 2 : 1);
    $self{tweaks} = [vectors(map { "tweaks $_" } 1 .. $count)];
    return $class->SUPER::new(%self);
}

# Multiplies each 16-bit number, of at most 8 bits, by x^7 + x^2 + x + 1.
sub _times_modulus ($value) {
    my ($times_x, $times_x2, $times_x7) = vectors('times x', 'times x^2', 'times x^7');
    return (
        double_words($times_x,  $value),
        double_words($times_x2, $times_x),
        shift_words_left($times_x7, $value, 7),
        xor3($value, $times_x, $times_x7),
        xor_bytes($value, $value, $times_x2),
    );
}

# Lane i of $result becomes $tweak times x^($first + i).
sub _spread_over_lanes ($result, $tweak, $first) {
    my @bits = map { ($first + $_) x 2 } 0 .. target->lanes - 1;
    my ($from_low, $from_high) = vectors('out of the low half', 'out of the high half');
    my $modulus = lane_constant('modulus', pack 'Cx15', 0x87);
    return explain(
        "Tweaks: lane i gets the first tweak times x^($first + i).",
        shift_each_half_right(
            $from_low, $tweak, vector_constant('distances', pack 'Q<*', map { 64 - $_ } @bits)
        ),
        shift_each_half_left($result, $tweak, vector_constant('distances', pack 'Q<*', @bits)),
        multiply_halves($from_high, $from_low, $modulus, 'high', 'low'),
        shift_bytes_up($from_low, $from_low, 8),
        xor3($result, $from_low, $from_high),
    );
}

sub _picking (@indexes) {
    return lane_constant('picked_bytes', pack 'C*', @indexes, ($ZERO) x (16 - @indexes));
}

# Makes up to eight more vectors of tweaks from the first two. The bytes that will be shifted out
# are the top four of each of those, so all their carries are worked out at once.
sub _continue (@tweaks) {
    my ($carries, $carry) = vectors('carries', 'carry');
    my @top_bytes = map { ($_, ($ZERO) x 3) } reverse 12 .. 15;
    my $step      = sub ($number) {
        my ($from, $to) = @tweaks[$number, $number + 2];
        return explain(
            'Tweaks: a vector is the last but one times x^8.',
            lookup($carry, $carries, _picking(2 * $number, 2 * $number + 1)),
            shift_bytes_up($to, $from, 1),
            xor_bytes($to, $to, $carry),
        );
    };
    return explain(
        'Tweaks: reduce the bytes that the next batch will shift out.',
        lookup($carries, $tweaks[0], _picking(@top_bytes)),
        lookup($carry,   $tweaks[1], _picking($ZERO, $ZERO, @top_bytes[0 .. 13])),
        xor_bytes($carries, $carries, $carry),
        scope(sub { _times_modulus($carries) }),
        map { $step->($_) } 0 .. $#tweaks - 2,
    );
}

sub start ($self) {
    my $first = $self->{states}[0];
    my $make  = sub ($index) {
        scope(sub { _spread_over_lanes($self->{tweaks}[$index], $first, $index * target->lanes) });
    };
    return (broadcast($first, $self->chain), map { $make->($_) } keys $self->{states}->@*);
}

sub _tweaks ($self, @states) {
    return map { $_->as(target->width) } $self->{tweaks}->@[keys @states];
}

# One instruction adds both the tweak and key 0.
sub feed ($self, @states) {
    my ($key, @tweaks) = (vector('key 0')->as(target->width), $self->_tweaks(@states));
    return (
        $self->{method}->load_key(0, $key),
        load_all(at($self->{in}), @states),
        map { xor3($states[$_], $key, $tweaks[$_]) } keys @states,
    );
}

sub beside_rounds ($self, @states) {
    return if !$self->{continues} || !$self->is_full_batch(@states);
    return _continue($self->{tweaks}->@[@states - 2 .. 2 * @states - 1]);
}

# What follows a batch is never longer, so only as many tweaks move up as it has used.
sub drain ($self, @states) {
    my @tweaks = $self->{tweaks}->@*;
    return (
        $self->finish_and_store(\@states, $self->_tweaks(@states)),
        target->width < $tweaks[0]->bytes
        ? rotate_lanes_down(@tweaks[0, 0], target->lanes)
        : map { copy(@tweaks[$_, $_ + @states]) } grep { $_ + @states < @tweaks } keys @states,
    );
}

1;
