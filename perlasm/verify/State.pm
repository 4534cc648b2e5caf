package verify::State;

# What the secrecy check knows at one point of a routine, and what one instruction makes of that.
# It reads nothing of an instruction but its effects (Perlasm::Effects).

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util     qw(first);
use verify::Memory qw(argument_pointer constants_pointer load narrowed_to_slot stack_pointer store);
use verify::Stack;
use verify::Value qw(SECRET foreign history join_values moved public result_of sum_of);

my $HISTORY_LINES = 16;
my ($PUBLIC, $FOREIGN, $CONSTANTS) = (public(), foreign(), constants_pointer());

# The state on entry. All its copies share `run`: the routine, the labels of the `constants`, and
# what has been found so far.
sub new ($class, $run) {
    my $entry = $run->{routine}{entry};
    my $self  = bless {
        run       => $run,
        registers => {$entry->{stack_pointer} => stack_pointer()},
        stack     => verify::Stack->new,
    }, $class;
    my @areas = $entry->{signature}->areas;
    for my $index (keys @areas) {
        my ($home, $value) =
            ($entry->{homes}[$index], $areas[$index] ? argument_pointer($areas[$index]) : $PUBLIC);
        ref $home
            ? $self->{stack}->receive($home->@*, $value)
            : ($self->{registers}{$home} = $value);
    }
    return $self;
}

sub copy ($self) {
    return bless {
        run       => $self->{run},
        registers => {$self->{registers}->%*},
        stack     => $self->{stack}->copy
        },
        ref $self;
}

# Makes this state cover the other too. Returns whether that changed it.
sub absorb ($self, $other) {
    my ($ours, $theirs) = ($self->{registers}, $other->{registers});
    my $changed = $self->{stack}->absorb($other->{stack});
    $ours->{$_} //= $FOREIGN for keys $theirs->%*;
    for my $place (keys $ours->%*) {
        my ($old, $new) = ($ours->{$place}, $theirs->{$place} // $FOREIGN);
        next if $old == $new || $old->{level} && $old->{level} >= $new->{level};
        $ours->{$place} = join_values($old, $new);
        $changed ||= $ours->{$place} != $old;
    }
    return $changed;
}

# True or false if the zero flag is known, and otherwise undefined.
sub is_zero ($self) {
    my $difference = ($self->{registers}{flags} // $FOREIGN)->{exact};
    return defined $difference ? $difference == 0 : undef;
}

sub _describe ($instruction) {
    return sprintf '    %-44s %s', $instruction->text =~ s/\A\t//rxms =~ tr/\t/ /r,
        $instruction->origin;
}

sub _refuse ($self, $instruction, $complaint, $value = $PUBLIC) {
    my @lines = ("$self->{run}{routine}{name}: $complaint", _describe($instruction));
    if ($value->{level}) {
        my @history = history($value);
        my $origin  = pop @history;
        my @steps   = map { _describe($_) } grep { $_ != $instruction } @history;
        splice @steps, $HISTORY_LINES / 2, @steps - $HISTORY_LINES, '    ...'
            if @steps > $HISTORY_LINES;
        push @lines, '  which comes from', @steps, "    $origin";
    }
    die join("\n", @lines) . "\n";
}

sub _require_public ($self, $instruction, $what, @values) {
    my $value = first { $_->{level} } @values or return;
    my $kind  = $value->{level} == SECRET ? 'a secret' : 'a value that was never set';
    return $self->_refuse($instruction, "$what depends on $kind", $value);
}

sub _terms ($self, $terms) {
    my $registers = $self->{registers};
    return map {
        $_->{slot}
            ? narrowed_to_slot($registers->{$_->{places}[0]}, $_->{slot})
            : $registers->{$_->{places}[0]} // $FOREIGN
    } $terms->@*;
}

sub _sum ($self, $instruction, $sum) {
    my @plus = $self->_terms($sum->{plus});
    if (defined $sum->{symbol}) {
        $self->_refuse($instruction, "$sum->{symbol} is no constant of this file")
            if !$self->{run}{constants}{$sum->{symbol}};
        push @plus, $CONSTANTS;
    }
    return moved($plus[0], $sum->{constant})
        if @plus == 1 && !$plus[0]{level} && !$sum->{minus}->@*;

    my @minus = $self->_terms($sum->{minus});
    return result_of($instruction, @plus, @minus) if first { $_->{level} } @plus, @minus;
    return sum_of($sum->{constant}, \@plus, \@minus);
}

sub _address ($self, $instruction, $effects) {
    my $address = $self->_sum($instruction, $effects->{address});
    if ($address->{level} == SECRET && $self->{run}{may_leak_addresses} && !$effects->{stores}) {
        $self->{run}{exemptions}{addresses} = 1;
        return $address;
    }
    $self->_require_public($instruction, 'an address', $address) if $address->{level};
    $self->_refuse($instruction, 'an address comes from no argument, constant or stack slot')
        if !$address->{areas};
    $self->_require_public(
        $instruction,
        'the mask of a load or store',
        map { $self->{registers}{$_} // $FOREIGN } $effects->{masks}->@*
    ) if $effects->{masks}->@*;
    return $address;
}

sub _result ($self, $instruction, $effects, @inputs) {
    return $self->_sum($instruction, $effects->{sum}) if $effects->{sum};
    return $inputs[0] if $effects->{is_copy} && @inputs == 1 && !$inputs[0]{level};

    # Aligning the stack moves everything below it alike, so offsets there can ignore it.
    return $inputs[0]
        if $effects->{rounds_down}
        && @inputs == 1
        && $effects->{results}[0] eq $self->{run}{routine}{entry}{stack_pointer};
    return result_of($instruction, @inputs);
}

# verify::Bounds needs to know which stores may be of a secret.
sub _store ($self, $instruction, $effects, $address, $value) {
    $instruction->{stores_secret} = 1 if $value->{level} == SECRET;
    my ($complaint) =
        store($self->{stack}, $address, $effects->{bytes}, $value, scalar $effects->{masks}->@*);
    return $complaint ? $self->_refuse($instruction, $complaint, $value) : ();
}

sub _step_pointer ($self, $effects) {
    my $place = $effects->{address}{plus}[0]{places}[0];
    $self->{registers}{$place} = moved($self->{registers}{$place}, $effects->{step});
    return;
}

sub _assume_wiped ($self, $wiped) {
    my $start = $self->{registers}{$wiped->{place}}{exact} + $wiped->{offset};
    $self->{stack}->overwrite($start, $start + $wiped->{bytes}, $PUBLIC);
    $self->{run}{exemptions}{wiping} = 1;
    return;
}

sub _require_wiped ($self, $instruction) {
    my $registers = $self->{registers};
    $self->_refuse($instruction, 'the stack pointer is not restored')
        if ($registers->{$self->{run}{routine}{entry}{stack_pointer}}{exact} // 1) != 0;

    my ($place) = sort grep { $registers->{$_}{level} == SECRET } keys $registers->%*;
    $self->_refuse($instruction, "$place may still hold a secret at a return", $registers->{$place})
        if defined $place;

    my ($offset, $value) = $self->{stack}->any_secret or return;
    return $self->_refuse($instruction,
        "the stack, @{[-$offset]} bytes down, may still hold a secret at a return", $value);
}

sub _execute ($self, $instruction) {
    my $effects = $instruction->{effects}
        // return $self->_assume_wiped($instruction->{assumed_wiped});
    my $registers = $self->{registers};
    my @inputs    = map { $registers->{$_} // $FOREIGN } $effects->{sources}->@*;
    my $address   = $effects->{address} && $self->_address($instruction, $effects);

    push @inputs, $address->{level} ? $address : load($self->{stack}, $address, $effects->{bytes})
        if $effects->{loads};
    $self->_require_public($instruction, $effects->{steers}, @inputs) if $effects->{steers};
    $self->_require_wiped($instruction)                               if $effects->{returns};

    my $result = $self->_result($instruction, $effects, @inputs);
    $self->_store($instruction, $effects, $address, $result) if $effects->{stores};
    $self->_step_pointer($effects)                           if $effects->{step};
    $registers->{$_} = $PUBLIC for $effects->{zeroed}->@*;
    $registers->{$_} = $result for $effects->{results}->@*;

    # The flags keep no pointer, only a difference that is known.
    $registers->{flags} = $result->{base} ? $PUBLIC : {$result->%*, areas => undef}
        if $result->{areas} && ($effects->{results}[-1] // q{}) eq 'flags';
    return;
}

# Dies if one of the instructions may leak. Most are plain arithmetic, which takes the short way.
sub run ($self, $instructions) {
    my $registers = $self->{registers};
    for my $instruction ($instructions->@*) {
        my $effects = $instruction->{effects};
        if ($effects && $effects->{is_plain}) {
            my $result = result_of($instruction,
                map { $registers->{$_} // $FOREIGN } $effects->{sources}->@*);
            $registers->{$_} = $PUBLIC for $effects->{zeroed}->@*;
            $registers->{$_} = $result for $effects->{results}->@*;
        }
        else {
            $self->_execute($instruction);
        }
    }
    return;
}

1;
