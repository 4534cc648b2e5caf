package Perlasm::Circuit::Residency;

# Decides when each wire is in a register, though not yet in which.
#
# When registers run out, the wire that is needed last leaves (Belady's rule). It leaves
# retroactively, right after its latest use: on a two-operand CPU that gate may then overwrite it,
# so the store takes the place of a copy.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp       qw(confess);
use Exporter   qw(import);
use List::Util qw(any reduce uniq);

our @EXPORT_OK = qw(plan_residency);

my $NEVER = 9**9**9;

sub _next_use ($self, $wire) { return $self->{uses}{$wire}[0] // $NEVER }

sub _enter ($self, $wire, $step) {
    $self->{held}{$wire}   = $wire;
    $self->{latest}{$wire} = $step;
    return;
}

sub _leave ($self, $wire) {
    my $step = $self->{latest}{$wire};
    delete $self->{held}{$wire};
    push $step->{leaving}->@*, $wire;
    push $step->{stores}->@*, $wire
        if _next_use($self, $wire) != $NEVER && !$wire->{memory} && !$self->{is_stored}{$wire}++;
    return;
}

sub _make_room ($self, @needed) {
    return if keys $self->{held}->%* < $self->{registers};
    my %is_needed = map { $_ => 1 } @needed;
    my $victim    = reduce { _next_use($self, $b) > _next_use($self, $a) ? $b : $a }
        sort { $a->{serial} <=> $b->{serial} } grep { !$is_needed{$_} } values $self->{held}->%*;
    return _leave($self, $victim // confess 'too few registers are left for the circuit');
}

# The operands that need a load of their own before this gate. If the CPU reads operands from
# memory, one may stay there. If it also has two-operand instructions, the gate itself loads the
# other into its result.
sub _must_load ($self, $gate) {
    my $machine = $self->{machine};
    my %absent  = map       { $_ => !$self->{held}{$_} && !$_->{is_kept} } $gate->operands;
    my @absent  = uniq grep { $absent{$_} } $gate->operands;
    return @absent if !$machine->{reads_memory};
    return         if $machine->{overwrites_operand} || any { !$absent{$_} } $gate->overwritable;
    return ($gate->overwritable)[0] // ();
}

sub _plan_gate ($self, $gate) {
    my $step     = {gate => $gate, loads => [], leaving => [], stores => []};
    my @operands = uniq $gate->operands;
    for my $wire (_must_load($self, $gate)) {
        _make_room($self, @operands);
        _enter($self, $wire, $step);
        push $step->{loads}->@*, $wire;
    }
    shift $self->{uses}{$_}->@* for @operands;

    # The result cannot share a register with an operand that must outlast the copy of the other.
    my %may_share =
        map { $_ => 1 } $self->{machine}{overwrites_operand}
        && @operands > 1 ? $gate->overwritable : $gate->replaceable($self->{machine});
    my @present = grep { $self->{held}{$_} } @operands;
    my @dying   = grep { _next_use($self, $_) == $NEVER } @present;
    $self->{latest}{$_} = $step for @present;
    _leave($self, $_) for grep { $may_share{$_} } @dying;
    _make_room($self, grep { !$may_share{$_} } @present);
    _leave($self, $_) for grep { !$may_share{$_} } @dying;
    _enter($self, $gate, $step);
    return $step;
}

# Takes the `machine`, the number of `registers`, the `gates` in order, the `sources` that start in
# registers and the `outputs`. Returns a step for the start and one for each `gate`, with the wires
# that it `loads` beforehand, those `leaving` their registers at it, and which of these it `stores`.
sub plan_residency (%job) {
    my $self  = {%job, held => {}};
    my @gates = $job{gates}->@*;
    for my $time (keys @gates) {
        push $self->{uses}{$_}->@*, $time for uniq $gates[$time]->operands;
    }
    push $self->{uses}{$_}->@*, scalar @gates for $job{outputs}->@*;

    my $start = {loads => [], leaving => [], stores => []};
    _enter($self, $_, $start) for $job{sources}->@*;
    return ($start, map { _plan_gate($self, $_) } @gates);
}

1;
