package aes::HardwareRounds;

# AES by the CPU's own instructions: a method for modes::Batches. One routine serves every key size,
# and round keys are loaded as they are needed, since one load serves a whole batch.
#
# Rounds are numbered as in FIPS 197, where round 0 only adds key 0. Arm's instructions add a key
# before the S-boxes, not after them, so there round n takes key n - 1 and round 0 is empty.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util      qw(max);
use Machine         qw(:all);
use Machine::Crypto qw(key_comes_first aes_round aes_last_round);
use Perlasm::Layout qw(field);
use Perlasm::Scope  qw(scope);

# For every key size, the last two round keys are also found at these places.
my ($LAST_BUT_ONE, $LAST) = (13, 14);

# Takes the register `key`, and the `direction`: 'encrypt' or 'decrypt'. With `keeps_keys_from`, the
# keys of most rounds from that one on stay in registers.
sub new ($class, %self) {
    return bless {direction => 'encrypt', %self, loaded => vector('round key'), kept => {}}, $class;
}

# The same rounds, with these registers for these keys.
sub with_keys ($self, %kept) { return bless {$self->%*, kept => \%kept}, ref $self }

sub key_in_memory ($self, $index) {
    return field($self->{key}, 'hardware_aes_key.round_keys')->plus(16 * $index);
}

sub load_key ($self, $index, $register) {
    return broadcast($register, $self->key_in_memory($index));
}

# On Zen, a 512-bit broadcast takes a vector unit. GCM has nine registers to spare: they keep the
# last key, those of rounds 3 to 9, and one more.
sub start ($self) {
    my $first = $self->{keeps_keys_from} // return;
    my @kept =
        key_comes_first()
        ? ($LAST, 2 .. 8, $LAST_BUT_ONE)
        : ($LAST, 3 .. 9, $first < 3 ? 2 : 10);
    my $keep = sub ($index) {
        my $role = $index == $LAST ? 'last round key' : "round key $index";
        return $self->load_key($index, $self->{kept}{$index} = vector($role));
    };
    return explain('Keep round keys in spare registers.',
        map { $keep->($_) } grep { !$self->{kept}{$_} } @kept);
}

sub _fold_into_key ($self, $index, $mask) {
    my $key = $self->{kept}{$index} //= vector("whitened key $index");
    return explain(
        "Fold a mask into round key $index.",
        $self->load_key($index, $key),
        xor_bytes($key, $key, $mask)
    );
}

sub whiten_output ($self, $mask) { return $self->_fold_into_key($LAST, $mask) }
sub whiten ($self, $mask) { return ($self->_fold_into_key(0, $mask), $self->whiten_output($mask)) }

# Where these states find a key. A single block reads it from memory, if the CPU can.
sub _key ($self, $index, @states) {
    my $bytes = $states[0]->bytes;
    return $self->{kept}{$index}->as($bytes) if $self->{kept}{$index};
    return $self->key_in_memory($index)
        if $bytes == 16 && @states == 1 && machine()->{reads_memory};
    return $self->{loaded}->as($bytes);
}

sub _with_key ($self, $index, $apply, @states) {
    my $key = $self->_key($index, @states);
    return (
        $self->{loaded}->is($key) ? $self->load_key($index, $key) : (),
        map { $apply->($self->{direction}, $_, $key) } @states
    );
}

sub _add_key ($, $state, $key) { return xor_bytes($state, $state, $key) }

sub round ($self, $number, @states) {
    return explain(
        "AES: round $number",
        $number > 0         ? $self->_with_key($number - key_comes_first(), \&aes_round, @states)
        : key_comes_first() ? ()
        :                     $self->_with_key(0, \&_add_key, @states)
    );
}

sub load_round_0 ($self, $memory, @states) {
    return load_all($memory, @states) if key_comes_first();
    my $offset = -$states[0]->bytes;
    my $load =
        sub ($, $state, $key) { xor_bytes($state, $memory->plus($offset += $state->bytes), $key) };
    return explain('AES: round 0, straight from the input', $self->_with_key(0, $load, @states));
}

sub _unrolled ($self, $first, $weave, @states) {
    my $run = sub (@numbers) {
        map { $self->round($_, @states) } @numbers;
    };
    return (
        $weave->($run->($first .. 9)),
        explain(
            'Longer keys have two or four more rounds. AES keeps the flags, so both branches use this.',
            compare(field($self->{key}, 'aes_key.rounds')->sized(4), 12)
        ),
        only_if(
            'ae', 'aes192_rounds',
            $run->(10, 11),
            only_if('a', 'aes256_rounds', $run->(12, 13))
        ),
    );
}

# The same in a tenth of the code. Key 0 stays outside the loop, since it may be whitened.
sub _looped ($self, $first, @states) {
    my ($offset, $end) = map { gpr($_) } '16 * round', '16 * last round';
    my $first_in_loop = max $first, 1 + key_comes_first();
    my $key = $self->{loaded}->as($states[0]->bytes);
    return (
        (map { $self->round($_, @states) } $first .. $first_in_loop - 1),
        explain(
            "AES: from round $first_in_loop to the last but one",
            mov($offset->as(4), 16 * $first_in_loop)
        ),
        load_word($end, field($self->{key}, 'aes_key.rounds')),
        shift_left($end, 4),
        repeat_while(
            'b' => 'each_round',
            broadcast($key, $self->key_in_memory(-key_comes_first())->plus($offset)),
            (map { aes_round($self->{direction}, $_, $key) } @states),
            add($offset, 16),
            compare($offset, $end),
        ),
    );
}

# `rounds` leaves it in a register for `finish`.
sub _last_key ($self, $state) {
    return ($self->{kept}{$LAST} // $self->{loaded})->as($state->bytes);
}

sub rounds ($self, $states, %option) {
    my ($first, @states) = ($option{first} // 0, $states->@*);
    my $weave = $option{weave} // sub (@code) { @code };
    return (
        $option{compactly}
        ? scope(sub { $self->_looped($first, @states) })
        : $self->_unrolled($first, $weave, @states),
        key_comes_first() ? explain('AES: the last round, short of its key',
            $self->_with_key($LAST_BUT_ONE, \&aes_last_round, @states)) : (),
        $self->{kept}{$LAST} ? () : explain(
            'AES: fetch the last round key',
            $self->load_key($LAST, $self->_last_key($states[0]))
        ),
    );
}

# The data is added to the last key, which keeps that XOR off the state's critical path.
sub finish ($self, $state, $data = undef) {
    my $key     = $self->_last_key($state);
    my $add_key = sub ($last_key) {
        return xor_bytes($state, $state, $last_key) if key_comes_first();
        return aes_last_round($self->{direction}, $state, $last_key);
    };
    return $add_key->($key)          if !$data;
    return xor3($state, $key, $data) if key_comes_first() && target->has('sha3');
    return scope(
        sub {
            my $sum = vector('key and data')->as($state->bytes);
            return (xor_bytes($sum, $key, $data), $add_key->($sum));
        }
    );
}

# The last key, the data and key 0 are added as one, so nothing but rounds lies on the critical path.
sub feed_back ($self, $state, $data, $result) {
    my ($sum, $key_0) = (vector('keys and data'), $self->key_in_memory(0));
    my @last_key_and_data = xor_bytes($sum, $self->_last_key($state), $data);
    my @add_key_0         = xor_bytes($sum, $sum,                     $key_0);
    return explain(
        'End this block and start the next: the last key, the data and key 0 go in as one.',
        @last_key_and_data,
        key_comes_first()
        ? (xor_bytes($result, $state, $sum), @add_key_0)
        : (@add_key_0, aes_last_round('encrypt', $state, $sum), xor_bytes($result, $state, $key_0)),
        $self->with_keys($self->{kept}->%*, 0 => $sum)->rounds([$state], first => 1),
    );
}

1;
