package Fastaes::Switch::Modes;

# Chooses the modes that `enable` writes out.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(choose_modes in_order);

# Takes the module's `all` and `usual` modes, the `gain` (a Fastaes::Switch::Gain), and from an earlier run
# the modes that are `on` and those that it `judged`.
#
# Returns {modes, judged, optional, losses}, of which the `optional` modes are left out if they fail
# the trial. Timing is noisy, so a mode is judged only once: a second run changes nothing.
sub choose_modes (%facts) {
    my @on        = $facts{on}->@*;
    my %is_judged = map  { $_ => 1 } @on, $facts{judged}->@*;
    my @new       = grep { !$is_judged{$_} } $facts{all}->@*;

    my $gains    = $facts{gain}->of(@new);
    my @measured = grep { $gains->{$_} } @new;
    my @winners  = grep { !$gains->{$_}{is_loss} } @measured;

    # Someone may want fastaes for its constant-time code, even where it is slower.
    my %is_on = map { $_ => 1 } @on || @winners ? (@on, @winners) : $facts{usual}->@*;
    return {
        modes    => in_order($facts{all}, keys %is_on),
        judged   => in_order($facts{all}, keys %is_judged, keys %is_on, @measured),
        optional => \@winners,
        losses   => [grep { !$is_on{$_} } @measured],
    };
}

sub in_order ($all, @modes) {
    my %is_given = map { $_ => 1 } @modes;
    return [grep { $is_given{$_} } $all->@*];
}

1;
