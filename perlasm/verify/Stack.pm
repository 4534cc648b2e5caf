package verify::Stack;

# What the secrecy check knows about the stack at one point of a routine: the level of each byte
# (see verify::Value), and the pointers that are kept there. Offsets count from the stack pointer as
# it was on entry.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util    qw(first uniq);
use verify::Value qw(FOREIGN SECRET foreign join_values public);

my $DEPTH = 16 * 1024;

# `secrets` only serves the messages, so all copies share it. It holds the latest secret that was
# stored in each range.
sub new ($class) {
    return bless {levels => chr(FOREIGN) x $DEPTH, pointers => {}, secrets => {}, arguments => {}},
        $class;
}

sub copy ($self) { return bless {$self->%*, pointers => {$self->{pointers}->%*}}, ref $self }

# Arguments beyond the registers lie in the caller's frame, where nothing may be stored.
sub receive ($self, $start, $bytes, $value) {
    $self->{arguments}{$start}{$bytes} = $value;
    return;
}

sub argument ($self, $start, $bytes) { return $self->{arguments}{$start}{$bytes} }

sub covers ($self, $start, $end) { return $start >= -$DEPTH && $end <= 0 }

sub _secret_between ($self, $start, $end) {
    my $secrets = $self->{secrets};
    my $stored  = $secrets->{"$start $end"}
        // first { $_->{start} < $end && $start < $_->{end} } values $secrets->%*;
    return $stored->{value};
}

sub _pointers_between ($self, $start, $end) {
    my $pointers = $self->{pointers};
    return grep { $_ < $end && $start < $pointers->{$_}{end} } keys $pointers->%*;
}

# The values that lie between these offsets.
sub values_between ($self, $start, $end) {
    my $levels = substr $self->{levels}, $DEPTH + $start, $end - $start;
    return $self->_secret_between($start, $end) if index($levels, chr SECRET) >= 0;
    return foreign()                            if index($levels, chr FOREIGN) >= 0;

    my $whole = $self->{pointers}{$start};
    return $whole->{value} if $whole && $whole->{end} == $end;
    return (public(), map { $self->{pointers}{$_}{value} } $self->_pointers_between($start, $end));
}

# Every byte between the offsets is replaced.
sub overwrite ($self, $start, $end, $value) {
    my %cell = (start => $start, end => $end, value => $value);
    substr $self->{levels}, $DEPTH + $start, $end - $start, chr($value->{level}) x ($end - $start);
    delete $self->{pointers}->@{$self->_pointers_between($start, $end)};
    $self->{pointers}{$start}       = \%cell if $value->{areas};
    $self->{secrets}{"$start $end"} = \%cell if $value->{level} == SECRET;
    return;
}

# Some bytes between the offsets are replaced, and nobody knows which.
sub scatter ($self, $start, $end, $value) {
    my $written = $self->copy;
    $written->overwrite($start, $end, $value);
    $self->absorb($written);
    return;
}

# Makes this stack cover the other too. Returns whether that changed it.
sub absorb ($self, $other) {
    my $levels  = $self->{levels} | $other->{levels};
    my $changed = $levels ne $self->{levels};
    $self->{levels} = $levels;

    my ($ours, $theirs) = ($self->{pointers}, $other->{pointers});
    for my $start (uniq keys $ours->%*, keys $theirs->%*) {
        my ($old, $new) = ($ours->{$start}, $theirs->{$start});
        my $is_alike = $old && $new && $old->{end} == $new->{end};
        my $value = join_values($old ? $old->{value} : public(), $new ? $new->{value} : public());
        $value = join_values($value, public()) if !$is_alike;
        next if $old && $value == $old->{value};
        $ours->{$start} = {($old // $new)->%*, value => $value};
        $changed = 1;
    }
    return $changed;
}

# The offset of a byte that may be secret and its value, or nothing.
sub any_secret ($self) {
    my $index = index $self->{levels}, chr SECRET;
    return if $index < 0;
    return ($index - $DEPTH, $self->_secret_between($index - $DEPTH, $index - $DEPTH + 1));
}

1;
