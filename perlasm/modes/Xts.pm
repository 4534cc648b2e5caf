package modes::Xts;

# XTS on whole blocks: C(i) = AES(P(i) ^ T(i)) ^ T(i), where the tweak T(i + 1) is T(i) times x,
# modulo x^128 + x^7 + x^2 + x + 1.
#
# The tweaks of a full batch lie on the stack. Each is multiplied by x to the power of the batch's
# blocks for the next batch, so none waits for another. What follows the full batches takes the
# tweaks in their order.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent         qw(modes::Mode);
use Machine        qw(:all);
use Perlasm::Scope qw(scope);

sub new ($class, %self) {
    return $class->SUPER::new(%self, table => stack_slot($self{batch_bytes}), next => gpr('tweak'));
}

# $tweak ^= $overflow * (x^7 + x^2 + x). Destroys $overflow.
sub _reduce ($tweak, $overflow, $spare) {
    return (
        shift_halves_left($spare,    $overflow, 7),
        shift_halves_left($overflow, $overflow, 1),
        xor3($tweak, $overflow, $spare),
        shift_halves_left($overflow, $overflow, 1),
        xor_bytes($tweak, $tweak, $overflow),
    );
}

# $result = $tweak * x^$exponent in every lane. A rotation is the shift and the modulus's 1 at once.
sub _times_power_of_x ($result, $tweak, $exponent) {
    my ($overflow, $spare) = vectors('overflow', 'spare');
    my $low_bytes = sub ($count) { lane_constant('low_bytes', pack 'a16', "\xff" x $count) };
    my @rotate =
        $exponent % 8
        ? (
        shift_halves_right($overflow, $tweak, 64 - $exponent),
        swap_halves($overflow, $overflow),
        shift_halves_left($result, $tweak, $exponent),
        xor_bytes($result, $result, $overflow),
        and_bytes($overflow, $overflow, $low_bytes->(8)),
        )
        : (
        rotate_bytes_up($result, $tweak, $exponent / 8),
        and_bytes($overflow, $result, $low_bytes->($exponent / 8)),
        );
    return (@rotate, _reduce($result, $overflow, $spare));
}

sub _multiply (@arguments) {
    return scope(sub { _times_power_of_x(@arguments) });
}

# The states are free, so the tweaks are made there. Each step doubles the number that are known.
sub start ($self) {
    my ($first, $spare, @tweaks) = ($self->{states}->@[0, -1], $self->{states}->@*);
    my @code = broadcast($first, $self->chain);
    for my $lane (1 .. target->lanes - 1) {
        push @code, broadcast($spare, $self->chain), _multiply($spare, $spare, $lane),
            insert_lane($first, $first, $spare, $lane);
    }
    for my $known (grep { $_ < @tweaks } 1, 2, 4) {
        push @code,
            map { _multiply(@tweaks[$known + $_, $_], $known * target->lanes) } 0 .. $known - 1;
    }
    return (@code, store_all($self->{table}, @tweaks), lea($self->{next}, $self->{table}));
}

sub _tweaks ($self, @states) { return $self->vectors_at(aligned_at($self->{next}), @states) }

sub feed ($self, @states) {
    my @tweaks = $self->_tweaks(@states);
    return ($self->SUPER::feed(@states),
        map { xor_bytes($states[$_], $states[$_], $tweaks[$_]) } keys @states);
}

sub drain ($self, @states) {
    my ($bytes, @tweaks) = (@states * target->width, $self->_tweaks(@states));
    return ($self->finish_and_store(\@states, @tweaks), add($self->{next}, $bytes))
        if $bytes < $self->{batch_bytes};

    my $tweak = vector('tweak');
    my $one   = sub ($index) {
        return (
            load($tweak, $tweaks[$index]),
            $self->{method}->finish($states[$index], $tweak),
            store(at($self->{out}, $index * target->width), $states[$index]),
            _multiply($tweak, $tweak, $bytes / 16),
            store($tweaks[$index], $tweak),
        );
    };
    return map { $one->($_) } keys @states;
}

sub stop ($self) {
    my $tweak = $self->{states}[0]->as(16);
    return (load($tweak, aligned_at($self->{next})), store($self->chain, $tweak));
}

1;
