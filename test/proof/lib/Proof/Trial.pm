package Proof::Trial;

# Holds one instruction, or one that sets flags and a branch, against its row. It runs on a few states.
# Each has a twin that agrees with it only in what the row reads, and so must give the same results.
# That tests the inputs even where the row gives no value, as for most flags.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util qw(all any first reduce uniq);
use POSIX      qw(SIGILL);
use Proof::Prediction;

my ($STATES_PER_FORM, $STATES_PER_PAIR) = (10, 12);

sub new ($class, $observer, $isa, @instructions) {
    return bless {observer => $observer, isa => $isa, instructions => \@instructions}, $class;
}

sub instructions ($self) { return $self->{instructions}->@* }

sub _random ($bytes) {
    state $noise = pack 'N*', map { int rand 2**32 } 1 .. 1 << 14;
    return substr $noise, rand(length($noise) - $bytes), $bytes;
}

sub _has_ones ($bits) { return $bits =~ /[^\0]/xms }

sub _pointers ($effects) {
    return map { $_->{places}[0] } $effects->{address} ? $effects->{address}{plus}->@* : ();
}

# A state with ones in these places, and perhaps in the bytes of memory that are accessed.
sub _mask ($self, $effects, $with_memory, @places) {
    my $observer = $self->{observer};
    my @accessed = $with_memory ? ($self->{accessed}, $effects->{bytes}) : (0, 0);
    return reduce { $a | $b } $observer->span(@accessed),
        map { $observer->mask($_) } grep { $observer->has($_) } @places;
}

sub _inputs ($self, $effects) {
    my $reads_memory = $effects->{loads} || $effects->{stores} && $effects->{masks}->@*;
    return $self->_mask($effects, $reads_memory, $effects->{reads}->@*);
}

# General registers are often small, equal, or near the instruction's number.
sub _random_state ($self, $effects) {
    my $observer = $self->{observer};
    my $state    = _random($observer->bytes);
    my @telling  = (
        0, 1, -1, 63, 64,
        map { ($_ - 1, $_, $_, $_ + 1) } map { $_->{number} // () } $effects->{inputs}->@*
    );
    $state = $observer->with($state, $_, $telling[rand @telling])
        for grep { /\A(?:gpr|mask)/xms && rand() < 0.7 } $effects->{sources}->@*;
    return $state;
}

# Zeros and ones find what random bytes would miss, such as the result that bsf keeps.
sub _states ($self, $number) {
    my ($observer, $first, $branch) = ($self->{observer}, $self->instructions);
    my ($effects, $bytes) = ($first->{effects}, $observer->bytes);
    my @states = map { $observer->with($_ & $observer->usable, form => $number) } "\0" x $bytes,
        "\xff" x $bytes,
        map { $self->_random_state($effects) } 3 .. ($branch ? $STATES_PER_PAIR : $STATES_PER_FORM);
    $states[-1] = $observer->with_sum($states[-1], $effects->{sum}, 0) if $effects->{sum};

    # The access gets no more alignment than the table asks for.
    if (my $address = $effects->{address}) {
        my $is_free =
            !$address->{symbol} && !$effects->{step} && $address->{plus}[0]{shape} ne 'sp';
        $self->{accessed} = $observer->accessed_offset($is_free ? {constant => 0} : $address) +
            ($is_free ? $self->{isa}{alignment}->($first) % 64 : 0);
        my $wanted = $observer->address_of('form') + $self->{accessed};
        @states = map { $observer->with_sum($_, $address, $wanted) } @states;
        $self->{accessed} &= ~15 if $self->{isa}{rounds_address_down}{$first->mnemonic};
    }
    return @states if $branch;
    my $unread = $observer->usable & ~$self->_inputs($effects);
    return @states, map { $_ ^ _random($bytes) & $unread } @states;
}

sub _as_form ($first, $final = $first) {
    return {
        text    => join("\n", uniq $first->text, $final->text),
        effects => {$first->{effects}->%*, $final->{effects}->%{label}}
    };
}

sub run_all ($class, $observer, @trials) {
    @trials = grep {
        all { $observer->has($_) }
            map { ($_->reads, $_->{effects}{results}->@*) }
            $_->instructions
    } @trials;
    $observer->prepare(map { _as_form($_->instructions) } @trials);
    $trials[$_]{before} = [$trials[$_]->_states($_)] for keys @trials;
    my @results = $observer->run(map { $_->{before}->@* } @trials);
    $_->{after} = [splice @results, 0, $_->{before}->@*] for @trials;
    return;
}

# False if the CPU lacks the instruction.
sub has_run ($self) {
    return $self->{after} && $self->{observer}->value($self->{after}[0], 'signal') != SIGILL;
}

sub _place_with ($self, $bits) {
    my $observer = $self->{observer};
    return _has_ones($bits) && first { _has_ones($bits & $observer->mask($_)) }
        $observer->registers,
        qw(memory taken);
}

sub _wrong_places ($self, $effects) {
    my ($observer, $before, $after) = $self->@{qw(observer before after)};
    my $written = $self->_mask(
        $effects, $effects->{stores},
        $effects->{writes}->@*,
        $effects->{label} ? 'taken' : ()
    );
    my $kept = ($observer->usable | $observer->mask('taken')) & ~$written;
    for my $turn (keys $before->@*) {
        my $twin  = ($turn + $STATES_PER_FORM) % $before->@*;
        my $place = $self->_place_with(($before->[$turn] ^ $after->[$turn]) & $kept);
        return "it changes $place" if $place;
        $place = $self->_place_with(($after->[$turn] ^ $after->[$twin]) & $written);
        return "$place depends on more than the row reads" if $place;
    }
    return;
}

# The claims by which the secrecy check follows pointers and counts the turns of a loop.
sub _wrong_claim ($self, $effects, $before, $after) {
    my $observer = $self->{observer};
    my %flag     = $observer->cpu->flag_bits;
    my $is_zero  = sub ($state) { ($observer->value($state, 'flags') & $flag{zero}) != 0 };
    my $taken    = $observer->value($after, 'taken');
    return 'it does not jump' if $effects->{label} && !$effects->{is_conditional} && !$taken;
    return 'it tests the zero flag the other way'
        if defined $effects->{if_zero} && ($is_zero->($before) xor $effects->{if_zero} xor !$taken);

    my $sum = $observer->total($effects->{sum} // (return), $before);
    return 'it gives another sum'
        if any {
        $_ eq 'flags' ? ($is_zero->($after) xor $sum == 0) : $observer->value($after, $_) != $sum
        } $effects->{results}->@*;
    return;
}

# The inputs that may be data. The proofs always know addresses, and what steers a shift or a permutation.
sub _hideable ($effects) {
    my @steering = map { $effects->{inputs}[$_ eq 'x' ? 0 : 1] }
        $effects->{row} =~ /(?:address|distance\w*|permute)[(]([xy])/xms;
    my %is_known = map { $_ => 1 } _pointers($effects), map {
        $_->{terms}
            ? ('memory', map { $_->{places}[0] } $_->{terms}->@*)
            : $_->{places}->@*
    } @steering;
    return grep { /\A(?:vector|gpr|memory)/xms && !$is_known{$_} } $effects->{sources}->@*,
        $effects->{loads} ? 'memory' : ();
}

sub _wrong_value ($self, $turn, @hidden) {
    my ($observer, $before, $after) =
        ($self->{observer}, map { $self->{$_}[$turn] } qw(before after));
    my ($first, $final) = $self->{instructions}->@[0, -1];
    my $cpu =
        Proof::Prediction->new($observer, $self->{isa}, $before, $self->{instructions}, @hidden);
    $cpu->step_of($first, $cpu->program)->($cpu) if !$first->{effects}{ends_block};
    if ($final->{effects}{is_conditional}) {
        my $is_taken = $cpu->branches($final) // return;
        return ($is_taken xor $observer->value($after, 'taken')) ? 'it branches the other way' : ();
    }
    my $place =
        $cpu->first_difference($after, $first->writes, $first->{effects}{stores} ? 'memory' : ());
    return $place ? "$place is not as the row says" : ();
}

sub _faults ($self) {
    my ($first,  $branch) = $self->instructions;
    my ($before, $after)  = $self->@{qw(before after)};
    my $signal = first { $_ } map { $self->{observer}->value($_, 'signal') } $after->@*;
    return "it raises signal $signal"                       if $signal;
    return map { $self->_wrong_value($_) } keys $before->@* if $branch;

    # The last states are tried again with unknown inputs: each alone, and then all.
    my ($effects, @turns) = ($first->{effects}, 0 .. $STATES_PER_FORM - 1);
    my @inputs = _hideable($effects);
    my @hidden = ((map { [$_] } @inputs), (\@inputs) x 2);
    return (
        $self->_wrong_places($effects),
        (map { $self->_wrong_claim($effects, $before->[$_], $after->[$_]) } @turns),
        (map { $self->_wrong_value($_) } @turns),
        map { $self->_wrong_value($turns[-1 - $_ % @turns], $hidden[$_]->@*) } keys @hidden
    );
}

# What is wrong, or nothing.
sub complaint ($self) {
    my ($fault) = $self->_faults or return;
    return
        join('; ', map { $_->text =~ s/\s+/ /grxms =~ s/\A[ ]//rxms } $self->instructions)
        . ": $fault";
}

1;
