package AesNi::Rounds;

# AES rounds on several vectors at once. Round keys are reloaded as they are needed: one load
# serves eight vectors, and one routine serves every key size.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use AesNi::Shape    qw(field);
use Perlasm::Scope  qw(scope);
use Machine::Scalar qw(:all);
use Machine::Vector qw(:all);

sub new ($class, $schedule) {
    return bless {schedule => $schedule, key => vector('round key'), kept => {}}, $class;
}

# The same rounds, on single blocks.
sub one_lane ($self) {
    return bless {$self->%*, key => $self->{key}->as(16), kept => {}}, ref $self;
}

# $number may be 'last'.
sub load_key ($self, $number, $register) {
    return broadcast($register,
        $number eq 'last'
        ? field($self->{schedule}, 'aesni_key.last_round_key')
        : field($self->{schedule}, 'aesni_key.round_keys')->plus(16 * $number));
}

# Gives these keys registers of their own, since on Zen a 512-bit broadcast takes a vector unit.
sub keep_keys ($self, @numbers) {
    return map { $self->load_key($_, $self->{kept}{$_} = vector("round key $_")) } @numbers;
}

sub _key ($self, $number) { return $self->{kept}{$number} // $self->{key} }

sub _fetch_key ($self, $number) {
    return $self->{kept}{$number} ? () : $self->load_key($number, $self->{key});
}

# Round 0 is the plain XOR of the key.
sub round ($self, $number, @states) {
    my $apply = $number == 0 ? \&pxor : \&aesenc;
    return ($self->_fetch_key($number), map { $apply->($_, $_, $self->_key($number)) } @states);
}

# From round $first, those that every key size has before its last.
sub common_rounds ($self, $first, @states) {
    return map { $self->round($_, @states) } $first .. 9;
}

sub rounds_of_longer_keys ($self, @states) {
    return (
        compare(field($self->{schedule}, 'aes_key.rounds')->sized(4), 12),
        only_if(
            'ae',
            (map { $self->round($_, @states) } 10, 11),
            only_if('a', map { $self->round($_, @states) } 12, 13)
        ),
    );
}

# The same as common_rounds and rounds_of_longer_keys together, in a tenth of the code.
sub looped_rounds ($self, $first, @states) {
    return scope(
        sub {
            my ($offset, $end) = (gpr('round key offset'), gpr('last round key offset'));
            return (
                mov($offset->as(4), 16 * $first),
                mov($end->as(4),    field($self->{schedule}, 'aes_key.rounds')),
                shift_left($end->as(4), 4),
                repeat_while(
                    'b',
                    broadcast(
                        $self->{key},
                        field($self->{schedule}, 'aesni_key.round_keys')->plus($offset)
                    ),
                    (map { aesenc($_, $_, $self->{key}) } @states),
                    add($offset, 16),
                    compare($offset, $end),
                ),
            );
        }
    );
}

sub load_last_key ($self) { return $self->_fetch_key('last') }

# $state = AES + $data. Adding the data to the round key keeps it off the critical path.
sub last_round ($self, $state, $data, $spare) {
    return (pxor($spare, $self->_key('last'), $data), aesenclast($state, $state, $spare));
}

1;
