package modes::Xts;

# XTS on whole blocks: C(i) = AES(P(i) ^ T(i)) ^ T(i), where the tweak T(i + 1) is T(i) times x,
# modulo x^128 + x^7 + x^2 + x + 1.
#
# This is for vectors of one or two lanes. Two tables on the stack take turns: a full batch reads its
# tweaks from one, and fills the other while its rounds run. What follows the full batches takes the
# tweaks of a table in their order.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent         qw(modes::Mode);
use Exporter       qw(import);
use Machine        qw(:all);
use Perlasm::Scope qw(scope);

our @EXPORT_OK = qw(times_x);

# The register `tweaks` holds the first vector of them that is in no table yet.
sub new ($class, %self) {
    $self{tables}               = stack_slot(($self{is_short} ? 1 : 2) * $self{batch_bytes});
    $self{tweaks}               = vector('tweaks');
    @self{qw(next other_table)} = map { gpr($_) } 'next tweak', 'other table';
    return $class->SUPER::new(%self);
}

# Each word's top bit goes to the next word, and the last word's brings the modulus to the first.
sub times_x ($result, $tweak) {
    my $carries = vector('carries');
    return explain(
        'Multiply the tweak by x.',
        spread_word_signs($carries, $tweak),
        rotate_words_up($carries, $carries, 1),
        and_bytes($carries, $carries, lane_constant('tweak_carries', pack 'V4', 0x87, 1, 1, 1)),
        double_words($result, $tweak),
        xor_bytes($result, $result, $carries),
    );
}

# A step multiplies by x, or in two lanes by x^2. It shifts both halves of a tweak, and adds a carry to
# each: the high half's top bits times the modulus to the low half, and the low half's to the high.
# Those bits are known from the start, so the next two subs work out the carries of several steps at
# once, from step $first on. Each half of $carries gets those for the same half of the tweak.

# In one lane a carry fits a byte.
sub _carries_of_eight_steps ($carries, $tweaks, $first) {
    my $top_bytes = pack 'C*', map { ($_ - $first / 8) x 8 } 15, 7;
    my $bits      = lane_constant('bit_of_step', pack 'C*', (map { 0x80 >> $_ } 0 .. 7) x 2);
    return (
        lookup($carries, $tweaks, lane_constant('top_bytes', $top_bytes)),
        and_bytes($carries, $carries, $bits),
        equal_bytes($carries, $carries, $bits),
        and_bytes($carries, $carries, lane_constant('carries', pack 'C*', (0x87) x 8, (1) x 8)),
    );
}

# In two lanes it takes 16 bits. The modulus is 0x85 ^ 2, and neither makes two bits carry.
sub _carries_of_four_steps ($carries, $tweaks, $first) {
    my $top_bytes = pack 'C*', map { (0x80, $_ - $first / 4) x 4 } 15, 7;
    my $term      = vector('term');
    my $times     = sub ($result, @factors) {
        multiply_shorts($result, $carries, lane_constant('factors', pack 'v8', @factors));
    };
    return (
        lookup($carries, $tweaks, lane_constant('top_bytes', $top_bytes)),
        $times->($carries, (1, 4, 16, 64) x 2),
        shift_shorts_right($carries, $carries, 14),
        $times->($term, (2) x 4, (0) x 4),
        $times->($carries, (0x85) x 4, (1) x 4),
        xor_bytes($carries, $carries, $term),
    );
}

# Stores a batch of tweaks at $pointer, and steps past them.
sub _fill_table ($self, $pointer) {
    my ($tweaks, $carry) = ($self->{tweaks}, vector('carry'));
    my ($count,  $lanes) = (scalar $self->{states}->@*, target->lanes);
    my ($steps,  $find) =
        $lanes == 1 ? (8, \&_carries_of_eight_steps) : (4, \&_carries_of_four_steps);
    my @carries = vectors(('carries') x (1 + ($count - 1) / $steps));
    my $prepare = sub ($index) {
        scope(sub { $find->($carries[$index], $tweaks, $index * $steps) });
    };
    my $step = sub ($number) {
        my @bytes = map { $lanes * ($number % $steps) + $_ } 0 .. $lanes - 1;
        my $pick  = pack 'C*', map { ($_->@*, (0x80) x (8 - $lanes)) } \@bytes,
            [map { $_ + 8 } @bytes];
        return explain(
            "Tweaks: store a vector of them, and multiply by x^$lanes.",
            store(aligned_at($pointer, $number * target->width), $tweaks),
            lookup($carry, $carries[$number / $steps], lane_constant('one_step', $pick)),
            shift_halves_left($tweaks, $tweaks, $lanes),
            xor_bytes($tweaks, $tweaks, $carry),
        );
    };
    return (
        explain(
            'Tweaks: reduce the bits that the steps will shift out.',
            map { $prepare->($_) } keys @carries
        ),
        map { $step->($_) } 0 .. $count - 1
    );
}

# The second lane starts one step on. The first state holds that tweak meanwhile.
sub _spread_over_lanes ($self) {
    return if target->lanes == 1;
    my ($tweaks, $stepped) = ($self->{tweaks}, $self->{states}[0]);
    return (times_x($stepped, $tweaks), insert_lane($tweaks, $tweaks, $stepped, 1));
}

sub start ($self) {
    return (
        lea($self->{next}, $self->{tables}),
        $self->{is_short}
        ? ()
        : lea($self->{other_table}, $self->{tables}->plus($self->{batch_bytes})),
        broadcast($self->{tweaks}, $self->chain),
        scope(sub { $self->_spread_over_lanes }),
        scope(sub { $self->_fill_table($self->{next}) }),
    );
}

sub _tweaks ($self, @states) { return $self->vectors_at(aligned_at($self->{next}), @states) }

sub feed ($self, @states) {
    my @tweaks = $self->_tweaks(@states);
    return ($self->SUPER::feed(@states),
        map { xor_bytes($states[$_], $states[$_], $tweaks[$_]) } keys @states);
}

sub beside_rounds ($self, @states) {
    return $self->is_full_batch(@states) ? $self->_fill_table($self->{other_table}) : ();
}

sub drain ($self, @states) {
    my ($next, $other, $spare) = ($self->@{qw(next other_table)}, gpr('table'));
    return (
        $self->finish_and_store(\@states, $self->_tweaks(@states)),
        $self->is_full_batch(@states)
        ? explain(
            'The two tables change places.',
            mov($spare, $next),
            mov($next,  $other),
            mov($other, $spare)
            )
        : add($next, @states * target->width),
    );
}

1;
