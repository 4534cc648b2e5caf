package aes::SoftwareRounds;

# What aes::Vperm and aes::Bitsliced share as methods of modes::Batches: the first and last round
# keys, and the loop over the rounds between. Each of the two supplies:
#   lags                        whether it skips ShiftRows; see aes::Lag
#   form_of_state               what its states are, for comments
#   inner_keys, key_bytes       where its keys for all rounds but the last lie, and the size of one
#   enter(wires)                a circuit from blocks to its own form of the state
#   inner_round(states, key, lag, loop)
#                               hands the code of one round to `loop`, and returns the result
#   leave(shuffle, wires)       a circuit for the last round, short of its key, and back to blocks

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Lag                  qw(point_at_lag step_lag catch_up_shuffle);
use aes::Wiring               qw(update);
use Machine                   qw(:all);
use Perlasm::Circuit::Compile qw(kept in_memory);
use Perlasm::Layout           qw(field);
use Perlasm::Memory           qw(is_memory);
use Perlasm::Scope            qw(scope);

# Takes the register `key`, and the `direction`: 'encrypt' or 'decrypt'.
sub new ($class, %self) { return bless {%self, lag => gpr('lag')}, $class }

sub start ($self) { return }

sub decrypts  ($self)        { return $self->{direction} eq 'decrypt' }
sub key_field ($self, $name) { return field($self->{key}, "software_aes_key.$name") }

# What each round adds to the lag.
sub _lag_step ($self) { return $self->decrypts ? -1 : 1 }

# Leaves in $count how many inner rounds there are from round $first on.
sub _count_rounds ($self, $count, $first) {
    return (load_word($count, field($self->{key}, 'aes_key.rounds')), subtract($count, $first));
}

# Runs the code that $convert returns for each inner round. It is given the round's key in the
# schedule, the shuffle that makes that key lag like the state, and the place for the result.
sub convert_keys ($self, $convert) {
    my ($lag, $plain, $converted, $count) =
        ($self->{lag}, map { gpr($_) } 'plain key', 'converted key', 'rounds left');
    my $schedule = $self->key_field('schedule');
    return explain(
        "Bring each inner round's key into the form of the state.",
        $self->_count_rounds($count, 1),
        $self->decrypts
        ? (mov($plain, $count), shift_left($plain, 4), lea($plain, $schedule->plus($plain)))
        : lea($plain, $schedule->plus(16)),
        lea($converted, $self->inner_keys),
        point_at_lag($lag, -$self->_lag_step),
        repeat_while(
            'nz' => 'each_round_key',
            $convert->(
                aligned_at($plain), in_memory(catch_up_shuffle($lag)),
                aligned_at($converted)
            ),
            add($plain,     $self->decrypts ? -16 : 16),
            add($converted, $self->key_bytes),
            step_lag($lag, -$self->_lag_step),
            subtract($count, 1),
        ),
    );
}

# Hands $circuit a wire for one of the key's blocks, and those of the states.
sub _update_with_key ($self, $name, $states, $circuit) {
    return scope(
        sub {
            my $key = vector($name);
            return (broadcast($key, $self->key_field($name)),
                update($states, sub (@wires) { $circuit->(kept($key), @wires) }));
        }
    );
}

sub _round_0 ($self, $states) {
    my $enter = sub ($key, @blocks) {
        $self->enter(map { $_ ^ $key } @blocks);
    };
    return explain(
        'AES: round 0, and from blocks to ' . $self->form_of_state . '.',
        $self->_update_with_key('first_key', $states, $enter)
    );
}

sub _inner_rounds ($self, $states, $first, $up_to) {
    my ($lag, $key, $count) = ($self->{lag}, map { gpr($_) } 'round key', 'rounds left');
    my $loop = sub (@round) {
        repeat_while(
            'nz' => 'each_round',
            @round,
            add($key, $self->key_bytes),
            $self->lags ? step_lag($lag, $self->_lag_step) : (),
            subtract($count, 1)
        );
    };
    return explain(
        "AES: from round $first to " . ($up_to // 'the last but one'),
        $up_to ? mov($count, $up_to - $first + 1) : $self->_count_rounds($count, $first),
        lea($key, $self->inner_keys->plus(($first - 1) * $self->key_bytes)),
        $self->lags ? point_at_lag($lag, $first * $self->_lag_step) : (),
        $self->inner_round($states, aligned_at($key), $lag, $loop),
    );
}

# Rounds $first to $up_to, or else to the last but one. As in FIPS 197, round 0 only adds a key.
sub early_rounds ($self, $states, $first, $up_to = undef) {
    return ($first ? () : $self->_round_0($states),
        scope(sub { $self->_inner_rounds($states, $first || 1, $up_to) }));
}

# After the inner rounds, the shuffle that makes up for all skipped ShiftRows.
sub catch_up ($self) { return in_memory(catch_up_shuffle($self->{lag})) }

# This adds the last key too, so that no register has to hold it for `finish`.
sub last_round ($self, $states) {
    my $add_key = sub ($key, @blocks) {
        map { $_ ^ $key } @blocks;
    };
    return (
        explain(
            'AES: the last round, and back to blocks.',
            update($states, sub (@wires) { $self->leave($self->catch_up, @wires) })
        ),
        explain(
            'AES: add the last round key.',
            $self->_update_with_key('last_key', $states, $add_key)
        )
    );
}

sub rounds ($self, $states, %option) {
    return ($self->early_rounds($states, $option{first}), $self->last_round($states));
}

sub finish ($self, $state, $data = undef) {
    return                                  if !$data;
    return xor_bytes($state, $state, $data) if !is_memory($data) || $data->is_aligned;
    return scope(
        sub {
            my $loaded = vector('data');
            return (load($loaded, $data), xor_bytes($state, $state, $loaded));
        }
    );
}

1;
