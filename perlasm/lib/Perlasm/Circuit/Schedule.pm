package Perlasm::Circuit::Schedule;

# Reorders gates so that a CPU with little or no reordering of its own seldom waits for an operand.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(all max min reduce);

our @EXPORT_OK = qw(schedule);

# Picks the next gate from the first `window` of those that are left. A window of 1 keeps the
# written order, and a wider one hides more latency but needs more registers. The CPU starts `units`
# gates a cycle, and each takes `latency` cycles.
sub schedule ($gates, %cpu) {
    my @waiting = $gates->@*;
    my (%ready, @order);
    my $cycle    = 0;
    my $ready_at = sub ($gate) {
        max $cycle, map { $ready{$_} // 0 } $gate->operands;
    };
    my $can_start = sub ($gate) {
        all { !$_->op || exists $ready{$_} } $gate->operands;
    };
    while (@waiting) {
        my $place = reduce { $ready_at->($waiting[$b]) < $ready_at->($waiting[$a]) ? $b : $a }
            grep { $can_start->($waiting[$_]) } 0 .. min($cpu{window}, scalar @waiting) - 1;
        my $gate = splice @waiting, $place, 1;
        $cycle = $ready_at->($gate);
        $ready{$gate} = $cycle + $cpu{latency};
        $cycle += 1 / $cpu{units};
        push @order, $gate;
    }
    return @order;
}

1;
