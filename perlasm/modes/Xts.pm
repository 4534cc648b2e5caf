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
use List::Util     qw(first);
use Machine        qw(:all);
use Perlasm::Scope qw(scope);

our @EXPORT_OK = qw(times_x);

my $STEPS_PER_VECTOR = 4;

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

# x^7 + x^2 + x + 1 as a sum of numbers, each of which multiplies $bits bits without a carry.
sub _modulus_in_terms ($bits) {
    my @terms;
    for my $exponent (0, 1, 2, 7) {
        my $fits = first { $terms[$_] < 2**($exponent - $bits + 1) } keys @terms;
        $terms[$fits // @terms] += 1 << $exponent;
    }
    return @terms;
}

# A step multiplies by x^$bits: it shifts both halves of a tweak, and adds what falls out of them.
# Those bits are known from the start, so four steps' worth is worked out at once, from step $first.
# The low half of $carries gets the high half's bits times the modulus, and its high half the low's.
sub _find_carries ($carries, $tweaks, $bits, $first) {
    my @from_top = map { $bits * ($first + $_) } 0 .. $STEPS_PER_VECTOR - 1;
    my $pick     = sub ($top_byte) {
        map { (0x80, $top_byte - int($_ / 8)) } @from_top;
    };
    my $times = sub ($result, @factors) {
        multiply_shorts($result, $carries, lane_constant('factors', pack 'v8', @factors));
    };
    my ($first_term, @other_terms) = _modulus_in_terms($bits);
    my @others = map { vector('term') } @other_terms;
    return explain(
        'Tweaks: reduce the bits that the next four steps will shift out.',
        lookup($carries, $tweaks, lane_constant('top_bytes', pack 'C*', $pick->(15), $pick->(7))),
        $times->($carries, (map { 1 << $_ % 8 } @from_top) x 2),
        shift_shorts_right($carries, $carries, 16 - $bits),
        (map { $times->($others[$_], ($other_terms[$_]) x 4, (0) x 4) } keys @others),
        $times->($carries, ($first_term) x 4, (1) x 4),
        map { xor_bytes($carries, $carries, $_) } @others,
    );
}

# Stores a batch of tweaks at $pointer, and steps past them.
sub _fill_table ($self, $pointer) {
    my ($tweaks, $carry) = ($self->{tweaks}, vector('carry'));
    my ($count, $bits) = (scalar $self->{states}->@*, target->lanes);
    my @firsts  = grep { $_ % $STEPS_PER_VECTOR == 0 } 0 .. $count - 1;
    my @carries = map  { vector('carries') } @firsts;
    my $find    = sub ($index) {
        scope(sub { _find_carries($carries[$index], $tweaks, $bits, $firsts[$index]) });
    };
    my $step = sub ($number) {
        my $short = 2 * ($number % $STEPS_PER_VECTOR);
        my $pick  = pack '(C2a6)2', map { ($_, $_ + 1, "\x80" x 6) } $short, $short + 8;
        return explain(
            "Tweaks: store a vector of them, and multiply by x^$bits.",
            store(aligned_at($pointer, $number * target->width), $tweaks),
            lookup($carry, $carries[$number / $STEPS_PER_VECTOR], lane_constant('one_step', $pick)),
            shift_halves_left($tweaks, $tweaks, $bits),
            xor_bytes($tweaks, $tweaks, $carry),
        );
    };
    return ((map { $find->($_) } keys @firsts), map { $step->($_) } 0 .. $count - 1);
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
