package LinearLayer;

# Short programs of XORs. A vector is a number whose bit i says that input i is part of a sum.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp       qw(confess);
use Exporter   qw(import);
use List::Util qw(first reduce shuffle uniq);

our @EXPORT_OK = qw(solve linear_layer);

# For each target, the vector of signals that sum to it, or undef. All are truth tables.
sub solve ($signals, @targets) {
    my @pivots;
    my $eliminate = sub ($table, $vector) {
        for my $pivot (@pivots) {
            next if !vec $table, $pivot->{row}, 1;
            $table  ^= $pivot->{table};
            $vector ^= $pivot->{vector};
        }
        return {table => $table, vector => $vector, row => index unpack('b*', $table), '1'};
    };
    push @pivots, grep { $_->{row} >= 0 } $eliminate->($signals->[$_], 1 << $_)
        for keys $signals->@*;
    return map { $_->{row} < 0 ? $_->{vector} : undef } map { $eliminate->($_, 0) } @targets;
}

# Takes the $step [x, y], and then every step that makes a target. Returns the targets still missing.
sub _advance ($known, $steps, $step, @missing) {
    while ($step) {
        my $made = $step->[0] ^ $step->[1];
        push $steps->@*, $step;
        $known->{$made} = 1;
        @missing        = grep { $_ != $made } @missing;
        $step           = _step_to_target($known, @missing);
    }
    return @missing;
}

sub _step_to_target ($known, @missing) {
    my @vectors = sort { $a <=> $b } keys $known->%*;
    for my $target (@missing) {
        my $term = first { $known->{$target ^ $_} } @vectors;
        return [0 + $term, $target ^ $term] if $term;
    }
    return;
}

# When no target is one XOR away: the step that brings the most of them that close.
sub _best_detour ($known, @missing) {
    my @vectors = map { 0 + $_ } sort { $a <=> $b } keys $known->%*;
    my (%helps, %step);
    for my $vector (@vectors) {
        $helps{$vector ^ $_}++ for @missing;
        $step{$vector ^ $_} = [$vector, $_]
            for grep { !$known->{$vector ^ $_} && $_ < $vector } @vectors;
    }
    my $best = reduce { ($helps{$b} // 0) > ($helps{$a} // 0) ? $b : $a } shuffle sort keys %step;
    return $step{$best};
}

sub _program ($inputs, @targets) {
    my %known   = map  { (1 << $_) => 1 } 0 .. $inputs - 1;
    my @missing = grep { !$known{$_} } uniq @targets;
    my @steps;
    while (@missing) {
        my $step = _step_to_target(\%known, @missing) // _best_detour(\%known, @missing);
        @missing = _advance(\%known, \@steps, $step, @missing);
    }
    return @steps;
}

sub _forwards ($wires, @vectors) {
    my %wire = map { (1 << $_) => $wires->[$_] } keys $wires->@*;
    $wire{$_->[0] ^ $_->[1]} = $wire{$_->[0]} ^ $wire{$_->[1]}
        for _program(scalar $wires->@*, @vectors);
    return @wire{@vectors};
}

# The search works best with few inputs. So for a layer with few outputs, it finds a program for
# the transposed matrix and runs that backwards: each XOR becomes a fork, and each fork an XOR.
sub _backwards ($wires, @vectors) {
    my $column = sub ($input) {
        reduce { $a | $b } map { ($vectors[$_] >> $input & 1) << $_ } keys @vectors;
    };
    my @columns = map { $column->($_) } keys $wires->@*;
    my %sum;
    my $add = sub ($node, $wire) { $sum{$node} = $sum{$node} ? $sum{$node} ^ $wire : $wire };
    $add->($columns[$_], $wires->[$_]) for grep { $columns[$_] } keys @columns;
    for my $step (reverse _program(scalar @vectors, grep { $_ } @columns)) {
        my $wire = $sum{$step->[0] ^ $step->[1]} // next;
        $add->($_, $wire) for $step->@*;
    }
    return map { $sum{1 << $_} } keys @vectors;
}

# A signal is a `wire` with its truth `table`. Returns a signal for each of the truth tables.
sub linear_layer ($signals, @targets) {
    my @vectors = map { $_ // confess 'a target is no sum of the signals' }
        solve([map { $_->{table} } $signals->@*], @targets);
    my @wires =
        ($signals->@* > @targets ? \&_backwards : \&_forwards)
        ->([map { $_->{wire} } $signals->@*], @vectors);
    return map { {wire => $wires[$_], table => $targets[$_]} } keys @targets;
}

1;
