package Proof::Trial;

# Holds one form of an instruction against its effects. It runs on a few base states, and on each
# of them again with one input changed. Only what the effects allow may differ.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util qw(first reduce);
use POSIX      qw(SIGILL);

my $NOISE_BYTES = 1 << 16;

sub _random ($bytes) {
    state $noise = pack 'N*', map { int rand 2**32 } 1 .. $NOISE_BYTES / 4;
    return substr $noise, rand($NOISE_BYTES - $bytes), $bytes;
}

sub _has_ones ($bits) { return $bits =~ /[^\0]/xms }

sub _places (@registers) {
    return map { $_->{places}[0] } @registers;
}

# The masks of the inputs and outputs: each register, the memory that is accessed, and the rest.
sub new ($class, $observer, $number, $effects) {
    my %mask = map { $_ => $observer->mask($_) } $observer->registers, qw(taken memory);
    if ($effects->{address}) {
        $mask{accessed} =
            $observer->span($observer->accessed_offset($effects->{address}), $effects->{bytes});
        $mask{memory} ^= $mask{accessed};
    }
    my $self =
        bless {observer => $observer, number => $number, effects => $effects, mask => \%mask},
        $class;
    $self->{pointers} = [$effects->{address} ? _places($effects->{address}{plus}->@*) : ()];

    my %is_fixed = map { $_ => 1 } 'taken', $self->{pointers}->@*;
    $self->{inputs} = [grep { !$is_fixed{$_} } sort keys %mask];
    return $self;
}

sub _union ($self, @places) {
    return reduce { $a | $b } $self->{observer}->span(0, 0),
        map { $self->{mask}{$_} // () } @places;
}

# Zeros and ones find what random bytes would miss, such as the result that bsf keeps.
sub _base_states ($self) {
    my ($observer, $effects) = $self->@{qw(observer effects)};
    my $bytes = $observer->bytes;
    my @states =
        map { $observer->with($_ & $observer->usable, form => $self->{number}) } "\0" x $bytes,
        "\xff" x $bytes, map { _random($bytes) } 1 .. 2;

    $states[-1] = $observer->with_sum($states[-1], $effects->{sum}, 0) if $effects->{sum};
    my $address = $effects->{address} // return @states;
    return map { $observer->with_sum($_, $address, $observer->accessed_address($address)) } @states;
}

# Each base state, followed by one variant for each input.
sub states ($self) {
    my $bytes = $self->{observer}->bytes;
    my $vary  = sub ($state) {
        ($state, map { $state ^ _random($bytes) & $self->{mask}{$_} } $self->{inputs}->@*);
    };
    return map { $vary->($_) } $self->_base_states;
}

sub _name_of ($self, $bits) {
    return first { _has_ones($bits & $self->{mask}{$_}) } sort keys $self->{mask}->%*;
}

sub _outputs ($effects) {
    return (
        $effects->{results}->@*,
        $effects->{stores} ? 'accessed' : (),
        $effects->{label}  ? 'taken'    : ()
    );
}

# Returns masks over the state: the bits that the instruction must leave alone, and for each input
# the bits that must stay the same when only that input changes.
sub _unaffected ($self) {
    my $effects    = $self->{effects};
    my $everything = $self->_union(keys $self->{mask}->%*);
    my $outputs    = $self->_union(_outputs($effects));
    my $is_masked  = $effects->{stores} && $effects->{masks}->@*;
    my %is_source  = map { $_ => 1 } $effects->{sources}->@*,
        $effects->{loads} || $is_masked ? 'accessed' : ();
    my $kept       = $everything ^ ($outputs | $self->_union($effects->{zeroed}->@*));
    my $may_change = sub ($input) {
        my $own = $self->{mask}{$input} & $kept;
        return $is_source{$input} ? $own | $outputs : $own;
    };
    my %unaffected = map { $_ => $everything ^ $may_change->($_) } $self->{inputs}->@*;
    return ($kept ^ $self->_union($effects->{step} ? $self->{pointers}[0] : ()), \%unaffected);
}

# The claims by which the secrecy check follows pointers and counts the turns of a loop.
sub _wrong_value ($self, $before, $after) {
    my ($observer, $effects) = $self->@{qw(observer effects)};
    my %flag    = $observer->cpu->flag_bits;
    my $is_zero = sub ($state) { ($observer->value($state, 'flags') & $flag{zero}) != 0 };
    my $taken   = $observer->value($after, 'taken');

    return 'what it zeroes is not zero'
        if _has_ones($after & $self->_union($effects->{zeroed}->@*));
    return 'it does not jump' if $effects->{label} && !$effects->{is_conditional} && !$taken;
    return 'it tests the zero flag the other way'
        if defined $effects->{if_zero} && ($is_zero->($before) xor $effects->{if_zero} xor !$taken);
    return 'its pointer takes another step'
        if $effects->{step}
        && $observer->value($after, $self->{pointers}[0]) !=
        $observer->value($before, $self->{pointers}[0]) + $effects->{step};
    return 'it is no copy' if $effects->{is_copy} && !$self->_has_copied($after, $before);

    my $sum = $observer->total($effects->{sum} // (return), $before);
    return 'it gives another sum'
        if grep {
        $_ eq 'flags' ? ($is_zero->($after) xor $sum == 0) : $observer->value($after, $_) != $sum
        } $effects->{results}->@*;
    return;
}

sub _has_copied ($self, $after, $before) {
    my ($observer, $effects) = $self->@{qw(observer effects)};
    my $memory = $observer->number_at($after, $observer->accessed_offset($effects->{address}));
    return $memory == $observer->value($after,  $effects->{results}[0]) if $effects->{loads};
    return $memory == $observer->value($before, $effects->{sources}[0]);
}

# Takes the `states` and what became of them. Returns 'illegal', what is wrong, or nothing.
sub verdict ($self, $states, $results) {
    my ($kept, $unaffected) = $self->_unaffected;
    my $runs_per_base = 1 + $self->{inputs}->@*;
    for my $run (keys $states->@*) {
        my ($before, $after, $variant) = ($states->[$run], $results->[$run], $run % $runs_per_base);
        my $signal = $self->{observer}->value($after, 'signal');
        return $signal == SIGILL ? 'illegal' : "it raises signal $signal" if $signal;

        my $stray = ($before ^ $after) & $kept;
        return 'it changes ' . $self->_name_of($stray) if _has_ones($stray);
        if ($variant == 0) {
            return $self->_wrong_value($before, $after) // next;
        }
        my $input = $self->{inputs}[$variant - 1];
        $stray = ($after ^ $results->[$run - $variant]) & $unaffected->{$input};
        return $self->_name_of($stray) . " depends on $input" if _has_ones($stray);
    }
    return;
}

1;
