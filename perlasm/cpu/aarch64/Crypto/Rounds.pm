package Crypto::Rounds;

# AES rounds on several blocks at once. Round keys are reloaded two at a time: one load serves
# sixteen rounds, and one routine serves every key size. Arm's round starts with its key, not ends.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Crypto::Shape   qw(field);
use Machine::Scalar qw(:all);
use Machine::Vector qw(:all);

sub new ($class, $schedule) {
    my %self = (schedule => $schedule, count => gpr('rounds')->as(4));
    @self{qw(first_key key next_key)} = vectors('first round key', 'round key', 'next round key');
    return bless \%self, $class;
}

# Every state will be XORed with $block, in a register or in memory, at no further cost.
sub start ($self, $block) {
    return (
        mov($self->{count}, field($self->{schedule}, 'aes_key.rounds')),
        eor($self->{first_key}, $block, field($self->{schedule}, 'armv8_key.round_keys')),
    );
}

sub _round ($key, @states) {
    return map { aes_round($_, $key) } @states;
}

sub _two_rounds ($self, $first, @states) {
    my @keys = $self->@{qw(key next_key)};
    return (load_pair(@keys, field($self->{schedule}, 'armv8_key.round_keys')->plus(16 * $first)),
        map { _round($_, @states) } @keys);
}

# Those that every key size has before its last. They have no branch, and can be woven with GHASH.
sub common_rounds ($self, @states) {
    return (_round($self->{first_key}, @states), map { $self->_two_rounds($_, @states) } 1, 3, 5,
        7);
}

# All the others, but for the XOR of the last key.
sub remaining_rounds ($self, @states) {
    return (
        compare($self->{count}, 12),
        only_if(
            'ae', $self->_two_rounds(9, @states), only_if('a', $self->_two_rounds(11, @states))
        ),
        load_pair($self->@{qw(key next_key)}, field($self->{schedule}, 'armv8_key.final_keys')),
        map { aese($_, $self->{key}) } @states
    );
}

# $state = AES + $data
sub finish ($self, $state, $data) { return xor3($state, $self->{next_key}, $data) }

1;
