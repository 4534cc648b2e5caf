package Perlasm::Circuit::Compile;

# Turns a circuit into instructions for any CPU, borrowing whatever vector registers are free.
#
# A machine describes the CPU:
#   overwrites_operand   a result replaces the first operand (the second, for and_not), as in SSE
#   reads_memory         the other operand may be in memory
#   lookup_keeps_table   a shuffle's result must not replace its table
#   window, units, latency   see Perlasm::Circuit::Schedule
#   gate(op, result, operands..., immediate), copy(to, from), store(memory, register)
#                        return instructions; `copy` also loads
#   vector(role), spill_slot(number)   return a register, and memory for one

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp                        qw(confess);
use Exporter                    qw(import);
use List::Util                  qw(any first pairkeys pairs pairvalues reduce);
use Perlasm::Circuit            qw(source wires_behind);
use Perlasm::Circuit::Residency qw(plan_residency);
use Perlasm::Circuit::Schedule  qw(schedule);
use Perlasm::Scope              qw(scope free_registers);

our @EXPORT_OK = qw(compile consumed kept in_memory holding);

my $NEVER = 9**9**9;

# The sources of a circuit: a register that it may overwrite, one that it may not, and memory.
sub consumed  ($register) { return source(register => $register) }
sub kept      ($register) { return source(register => $register, is_kept => 1) }
sub in_memory ($memory)   { return source(memory   => $memory) }

# Loads some in_memory wires into registers, where they are for the circuits that $build compiles.
sub holding ($machine, $wires, $build) {
    my ($wire, @others) = $wires->@* or return $build->();
    return scope(
        sub {
            local $wire->@{qw(register is_kept)} = ($machine->{vector}->('held'), 1);
            return ($machine->{copy}->($wire->@{qw(register memory)}),
                holding($machine, \@others, $build));
        }
    );
}

sub _location ($self, $wire) {
    return $self->{register}{$wire} // $self->{memory}{$wire} // confess 'a wire is nowhere';
}

# A two-operand result reuses its operand's register, so a chain of such gates keeps one register.
# This finds when each chain ends, and from when each output's chain needs the output's register.
sub _trace_chains ($self, @steps) {
    my ($wish, $ends) = $self->@{qw(wish ends)};
    for my $time (reverse keys @steps) {
        my ($step, $gate) = ($steps[$time], $steps[$time]{gate});
        my %is_leaving = map { $_ => 1 } $step->{leaving}->@*;
        $ends->{$_} //= $time for $step->{leaving}->@*;
        $ends->{$_} //= @steps for $gate, $step->{loads}->@*;
        $self->{wanted_from}{$wish->{$gate}->id} = $time if $wish->{$gate};
        next                                             if !$self->{machine}{overwrites_operand};

        my @reusable =
            sort { $b->{serial} <=> $a->{serial} } grep { $is_leaving{$_} } $gate->overwritable;
        my $reused = $step->{reused} = $reusable[0] // next;
        $ends->{$reused} = $ends->{$gate};
        $wish->{$reused} //= $wish->{$gate};
    }
    return;
}

# Chooses a free register for a wire. Best is the output register in which the wire's chain must
# end. Next comes one that no output needs until the chain has ended, and of those the one that is
# needed soonest, which saves the others for longer chains.
sub _take_register ($self, $wire) {
    my ($free, $wish) = ($self->{free}, $self->{wish}{$wire});
    my $wanted_from = sub ($register) { $self->{wanted_from}{$register->id} // $NEVER };
    my $register    = ($wish && first { $_->is($wish) } $free->@*)
        // reduce { $wanted_from->($b) < $wanted_from->($a) ? $b : $a }
        grep { $wanted_from->($_) >= $self->{ends}{$wire} } $free->@*;
    $register //=
        free_registers('vector')
        ? $self->{machine}{vector}->('circuit')
        : reduce { $wanted_from->($b) > $wanted_from->($a) ? $b : $a } $free->@*;
    $free->@* = grep { !$_->is($register) } $free->@*;
    return $self->{register}{$wire} = $register;
}

sub _spill ($self, @wires) {
    my $machine = $self->{machine};
    $self->{memory}{$_} = $machine->{spill_slot}->($self->{slots}++) for @wires;
    return map { $machine->{store}->($self->{memory}{$_}, $self->{register}{$_}) } @wires;
}

sub _release ($self, @wires) {
    push $self->{free}->@*, delete $self->{register}->@{@wires};
    return;
}

sub _run_step ($self, $step) {
    my ($machine, $gate) = ($self->{machine}, $step->{gate});
    my @code = map { $machine->{copy}->(_take_register($self, $_), $self->{memory}{$_}) }
        $step->{loads}->@*;
    push @code, _spill($self, grep { $_ ne $gate } $step->{stores}->@*);

    my @operands       = map  { _location($self, $_) } $gate->operands;
    my %is_replaceable = map  { $_ => 1 } $gate->replaceable($machine);
    my @leaving        = grep { $is_replaceable{$_} } $step->{leaving}->@*;
    _release($self, @leaving) if !$machine->{overwrites_operand} || !$gate->overwritable;
    my $result = $self->{register}{$gate} =
        $step->{reused}
        ? delete $self->{register}{$step->{reused}}
        : _take_register($self, $gate);
    push @code, $machine->{gate}->($gate->op, $result, @operands, $gate->immediate),
        _spill($self, grep { $_ eq $gate } $step->{stores}->@*);
    _release($self, grep { $self->{register}{$_} } $step->{leaving}->@*);
    return @code;
}

# Each move is [register, wire]. A cycle of moves is broken through a spare register, or memory.
sub _deliver ($self, @moves) {
    my ($machine, @code) = $self->{machine};
    my $is_in = sub ($wire, $register) {
        $self->{register}{$wire} && $register->is($self->{register}{$wire});
    };
    while (@moves = grep { !$is_in->($_->[1], $_->[0]) } @moves) {
        my $is_clear = sub ($register) {
            !any { $is_in->($_->[1], $register) } @moves;
        };
        my $place = first { $is_clear->($moves[$_][0]) } keys @moves;
        if (defined $place) {
            my ($register, $wire) = splice(@moves, $place, 1)->@*;
            push @code, $machine->{copy}->($register, _location($self, $wire));
            next;
        }
        my $wire  = (first { $self->{register}{$_->[1]} } @moves)->[1];
        my $spare = first {
            my $register = $_;
            $is_clear->($register) && !any { $_->is($register) } $self->{destinations}->@*;
        } $self->{free}->@*;
        push @code,
            $spare ? $machine->{copy}->($spare, _location($self, $wire)) : _spill($self, $wire);
        $self->{register}{$wire} = $spare;
    }
    return @code;
}

sub _compile ($machine, @results) {
    my @wires    = wires_behind(pairvalues @results);
    my @gates    = schedule([grep { $_->op } @wires], $machine->%{qw(window units latency)});
    my @consumed = grep { $_->{register} && !$_->{is_kept} } @wires;
    my $self     = {
        machine      => $machine,
        register     => {map { $_        => $_->{register} } grep { $_->{register} } @wires},
        memory       => {map { $_        => $_->{memory} } @wires},
        wish         => {map { $_->value => $_->key } pairs @results},
        destinations => [pairkeys @results],
        ends         => {},
        slots        => 0,
    };
    my %is_source = map { $_->id => 1 } values $self->{register}->%*;
    $self->{free} = [grep { !$is_source{$_->id} } pairkeys @results];

    my ($start, @steps) = plan_residency(
        machine   => $machine,
        registers => @consumed + $self->{free}->@* + free_registers('vector'),
        gates     => \@gates,
        sources   => \@consumed,
        outputs   => [pairvalues @results],
    );
    _trace_chains($self, @steps);
    my @code = _spill($self, $start->{stores}->@*);
    _release($self, $start->{leaving}->@*);
    push @code, map { _run_step($self, $_) } @steps;
    return (@code, _deliver($self, pairs @results));
}

# compile($machine, $register => $wire, ...) leaves the value of each wire in its register.
sub compile ($machine, @results) {
    return scope(sub { _compile($machine, @results) });
}

1;
