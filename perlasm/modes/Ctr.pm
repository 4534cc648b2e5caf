package modes::Ctr;

# Counter mode, in constant time even if the counter is secret. 32 bits count: the last four bytes,
# big-endian, or with `is_little_endian` the first four, as GCM-SIV has it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent          qw(modes::Mode);
use Machine         qw(:all);
use Perlasm::Memory qw(is_memory);
use Perlasm::Scope  qw(scope);

# One vector lasts from batch to batch: here, the next counters, little-endian. Where
# `registers_are_scarce`, it lies on the stack.
sub new ($class, %self) {
    $self{counter_slot} =
        $self{registers_are_scarce} ? stack_slot(target->width) : vector('counters');
    return $class->SUPER::new(%self);
}

# Runs $use on the lasting vector in a register, which it reads, `changes` or `overwrites`.
sub with_counter ($self, $use, %option) {
    my $slot = $self->{counter_slot};
    return $use->($slot) if !is_memory($slot);
    return scope(
        sub {
            my $register = vector('counters');
            return (
                $option{overwrites} ? () : load($register, $slot),
                $use->($register),
                $option{changes} || $option{overwrites} ? store($slot, $register) : (),
            );
        }
    );
}

sub reversal ($self) { return lane_constant('reversal', pack 'C*', reverse 0 .. 15) }

# From the mode's byte order to little-endian, and back.
sub reorder ($self, $result, $counter, $reversal = $self->reversal) {
    return $self->{is_little_endian}
        ? copy($result, $counter)
        : lookup($result, $counter, $reversal);
}

# Loads the counter into every lane, little-endian, and stores the one that will follow the data.
sub take_counter ($self, $counters) {
    my ($blocks, $following) = (gpr('blocks'), vector('following counter')->as(16));
    return explain(
        'Load the counter, and store the one that will follow this data.',
        broadcast($counters, $self->chain),
        $self->reorder($counters, $counters),
        lea($blocks, at($self->{bytes}, 15)),
        shift_right($blocks, 4),
        move_to_vector($following, $blocks),
        add_words($following, $following, $counters->as(16)),
        $self->reorder($following, $following),
        store($self->chain, $following),
    );
}

sub start ($self) {
    my $lane_numbers = pack '(Vx12)*', 0 .. target->lanes - 1;
    my $number_lanes = sub ($next) {
        return (
            scope(sub { $self->take_counter($next) }),
            target->lanes > 1
            ? explain('Lane n starts n blocks on.',
                add_words($next, $next, vector_constant('lane_numbers', $lane_numbers)))
            : ()
        );
    };
    ($self->{step}, my @step) = handy(lane_constant('counter_step', pack 'Vx12', target->lanes));
    ($self->{reversal}, my @reversal) = $self->{is_little_endian} ? () : handy($self->reversal);
    return (@step, @reversal, $self->with_counter($number_lanes, overwrites => 1));
}

sub first_round ($self) { return 0 }

# A CPU that cannot read a constant from memory would load it anew for each state.
sub _for_a_batch ($constant) {
    return $constant if !is_memory($constant) || machine()->{reads_memory};
    my $register = vector('constant');
    return ($register, load($register, $constant));
}

sub feed ($self, @states) {
    my ($reversal, @load_reversal) = _for_a_batch($self->{reversal});
    my ($step,     @load_step)     = _for_a_batch($self->{step});
    my $count = sub ($next) {
        return
            map { ($self->reorder($_, $next, $reversal), add_words($next, $next, $step)) } @states;
    };
    return (@load_reversal, @load_step, $self->with_counter($count, changes => 1));
}

sub drain ($self, @states) {
    my @data = $self->vectors_at(at($self->{in}), @states);

    # Arm's consecutive loads, and its consecutive stores, share the work on their addresses.
    return $self->finish_and_store(\@states, @data) if !machine()->{reads_memory};
    my $one = sub ($index) {
        return (
            $self->{method}->finish($states[$index], $data[$index]),
            store(at($self->{out}, $index * target->width), $states[$index])
        );
    };
    return map { $one->($_) } keys @states;
}

1;
