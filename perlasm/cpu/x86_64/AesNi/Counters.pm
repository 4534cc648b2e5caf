package AesNi::Counters;

# Supplies counter blocks by counting, in constant time even if the counter is secret.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use AesNi::Shape      qw(field reverse_bytes);
use Perlasm::Scope    qw(scope);
use Machine::Function qw(stack_slot);
use Machine::Operand  qw(at is_memory);
use Machine::Scalar   qw(:all);
use Machine::Target   qw(target);
use Machine::Vector   qw(:all);

# Takes the `message`, the `bytes` to come, the `rounds`, and whether registers are `plentiful`.
# One vector persists from chunk to chunk: here, the next counters with their bytes reversed.
sub new ($class, %self) {
    $self{home} = $self{plentiful} ? vector('counters') : stack_slot(target->width);
    return bless \%self, $class;
}

# The round that the supplied states have yet to go through.
sub first_round ($self) { return 1 }

# Runs $use on the persistent vector in a register, which it reads, `changes` or `overwrites`.
sub visit_home ($self, $use, %option) {
    my $home = $self->{home};
    return $use->($home) if !is_memory($home);
    return scope(
        sub {
            my $visitor = vector('counters');
            return (
                $option{overwrites} ? () : load($visitor, $home),
                $use->($visitor),
                $option{changes} || $option{overwrites} ? store($home, $visitor) : (),
            );
        }
    );
}

# Loads the reversed counter into every lane, and stores the one that will follow these bytes.
sub take_counter ($self, $reversed) {
    my $counter = field($self->{message}, 'gcm_state.counter');
    return scope(
        sub {
            my ($blocks, $following) = (gpr('blocks'), vector('following')->as(16));
            return (
                broadcast($reversed, $counter),
                reverse_bytes($reversed, $reversed),
                lea($blocks, at($self->{bytes}, 15)),
                shift_right($blocks, 4),
                movd($following, $blocks->as(4)),
                paddd($following, $following, $reversed->as(16)),
                reverse_bytes($following, $following),
                store($counter, $following),
            );
        }
    );
}

# The states are free to use as scratch.
sub start ($self, @) {
    my $lane_numbers = pack '(Vx12)*', 0 .. target->lanes - 1;
    my $number_lanes = sub ($next) {
        return ($self->take_counter($next),
            target->lanes > 1
            ? paddd($next, $next, vector_constant('lane_numbers', $lane_numbers))
            : ());
    };
    return $self->visit_home($number_lanes, overwrites => 1);
}

# `supply` itself has no branch, so that it can be woven. These two stand around it.
sub prepare_supply ($self) { return }
sub finish_supply  ($self) { return }

sub supply ($self, @states) {
    my $step  = lane_constant('counter_step', pack 'Vx12', target->lanes);
    my $count = sub ($next) {
        return map { (reverse_bytes($_, $next), paddd($next, $next, $step)) } @states;
    };
    return ($self->visit_home($count, changes => 1), $self->{rounds}->round(0, @states));
}

1;
