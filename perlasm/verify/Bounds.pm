package verify::Bounds;

# Proves, for all lengths, that a routine touches only what its contract grants, and that it wipes
# the part of the stack that the secrecy check takes on trust.
#
# Addresses and branches depend on no data, so this follows only the general registers, as linear
# functions of the length. A branch on the length splits its range. At each label the state is put in
# terms of what is left to do: so many bytes, and pointers so far from the ends of their buffers. A
# state that an earlier one covers in those terms needs no second look. That is the induction: after
# a turn of a loop, the rest is a call that has been proven, on buffers with more room before them.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent             qw(verify::Cpu);
use List::Util         qw(any first max min product);
use POSIX              qw(ceil floor);
use verify::Scalar     qw(any_multiple_of linear sum truncated);
use verify::Situations qw(public_situations);
use verify::Slice      qw(checks_of slice);
use verify::Snapshot   qw(advanced);
use verify::Step       qw(condition_of);

my $ENDLESS = 1 << 50;

# Data that lies further back than this is put out of the routine's reach, which makes more states alike.
my $LOOKING_BACK = 1024;

# A number that has grown this far counts turns, and only its remainder is kept.
my ($LARGE, $KEPT_MODULUS) = (4097, 4096);
my ($MAX_STATES, $MAX_PLAIN_TURNS, $MANY_WAYS, $CELL_BYTES) = (200_000, 256, 16, 16);

# A block runs once for each combination of its choices, which turn over like an odometer.
sub choose ($self, $count) {
    my $choice = $self->{choices}[$self->{choices_made}++] //= [0, $count];
    return $choice->[0];
}

sub _next_choices ($choices) {
    pop $choices->@* while $choices->@* && ++$choices->[-1][0] == $choices->[-1][1];
    return scalar $choices->@*;
}

# An unknown number that has only these bits, if they are few.
sub guess ($self, $bits) {
    return if $bits < 0 || $bits > 0xff;
    my @numbers = grep { ($_ & $bits) == $_ } 0 .. $bits;
    return $numbers[$self->choose(scalar @numbers)];
}

sub quotient (@) { return undef }    ## no critic (ProhibitExplicitReturnUndef)

# An argument on the stack is forgotten once it is read, or no two turns of a loop would look alike.
sub load ($self, $pointer, $bytes) {
    $self->require_pointer($pointer);
    my $name  = $pointer->[1] ? 'nothing' : "$pointer->[0]{name}\@$pointer->[2]";
    my $known = $self->{values}{$name};
    return delete $self->{values}{$name}
        if defined $known && $pointer->[0]{is_stack} && $bytes == $self->{isa}{pointer_bytes};
    $self->check_access($pointer, $bytes, 0, 1);
    $self->_note_access($pointer, $bytes, 0);
    return if $bytes != 4;
    return $self->picked($known);
}

sub _forget_fields ($self, $region, $start, $end) {
    my $values = $self->{values};
    delete $values->@{
        grep { /\A\Q$region->{name}\E@(\d+)/xms && $1 < $end && $start < $1 + 4 }
            keys $values->%*
    };
    return;
}

# Offsets from the stack pointer mean the same only while it stays where it is.
sub _frame_start ($self) {
    my $sp = $self->{values}{$self->{sp}}[2];
    $self->refuse('the stack pointer moves while the frame holds secrets')
        if ($self->{frame_start} //= $sp) != $sp;
    return $sp;
}

# Sets some cells to a digit, or without one requires that none is set. The `events` let a block be repeated.
sub _on_cells ($self, @events) {
    push $self->{events}->@*, @events;
    for my $event (@events) {
        my ($name, $first, $end, $digit) = $event->@*;
        if (defined $digit) {
            $self->{$name} .= '0' x ($end - length $self->{$name}) if $end > length $self->{$name};
            substr $self->{$name}, $first, $end - $first, $digit x ($end - $first);
            next;
        }
        my $found = index $self->{$name}, '1', $first;
        $self->refuse('it reads a part of the stack that it has wiped')
            if $found >= 0 && $found < $end;
    }
    return 1;
}

# `secrets` has a digit for each cell of the part of the frame that the body is to wipe.
sub _note_store ($self, $pointer, $bytes, $is_secret, $is_certain = 1) {
    my $region = $pointer->[0];
    return if $region->{is_stack} ? !defined $self->{secrets} : !$region->{fields};
    my ($start, $latest) = $self->range_of($pointer);
    return $self->_forget_fields($region, $start, $latest + $bytes) if !$region->{is_stack};
    return if !$is_secret && !($is_certain && $start == $latest && defined $self->{frame_start});

    my $origin = $self->_frame_start + $self->{to_wipe}{offset};
    my ($first, $end) = map { ($_ - $origin) / $CELL_BYTES } $start, $latest + $bytes;
    ($first, $end) = $is_secret ? (floor($first), ceil($end)) : (ceil($first), floor($end));
    ($first, $end) = (max(0, $first), min $end, length $self->{secrets});
    return if $end <= $first;
    return $self->_on_cells([secrets => $first, $end, $is_secret ? '1' : '0']);
}

# What a block `only_wipes` is `spent`: it must never be read again, except by one that `works_in_place`.
# The proof of results may then leave the wiping out. The cells count down from the top of the frame.
sub _note_access ($self, $pointer, $bytes, $is_store) {
    my $block = $self->{block};
    return
           if $is_store ? !$block->{only_wipes} : $block->{works_in_place}
        || !$pointer->[0]{is_stack}
        || !defined $self->{spent};
    $self->refuse('it wipes what is not on the stack') if !$pointer->[0]{is_stack};
    my ($start, $latest) = $self->range_of($pointer);
    my ($first, $end) =
        (max(0, floor(-($latest + $bytes) / $CELL_BYTES)), max 0, ceil(-$start / $CELL_BYTES));
    return $self->_on_cells([spent => $first, $end, $is_store ? '1' : ()]);
}

# Of memory, only the 32-bit numbers in the arguments' fields are remembered.
sub store ($self, $pointer, $bytes, $value, $instruction) {
    $self->check_access($pointer, $bytes, 1, 1);
    $self->_note_store($pointer, $bytes, $instruction->{stores_secret});
    $self->{values}{"$pointer->[0]{name}\@$pointer->[2]"} = truncated($value, 4)
        if $pointer->[0]{fields} && !$pointer->[1] && $bytes == 4 && defined $value && !ref $value;
    return;
}

# AltiVec takes the aligned vector around an address. In a buffer that may lie anywhere, a load may
# thus bring in some neighbours of the byte that it names. docs/security.md says so.
sub _rounded_down ($self, $pointer, $access) {
    return ($pointer, $access->{stores} ? (16, 16) : (1, 1)) if $pointer->[0]{alignment} < 16;
    my $offset = $self->as_number(linear(undef, $pointer->@[1, 2]))
        // $self->refuse('an address is not known');
    return (linear($pointer->[0], 0, $offset - $offset % 16, $pointer->[3]), 16, 16);
}

sub access_vector ($self, $pointer, $access) {
    my ($bytes, $alignment) = ($access->{end} - $access->{start}, $access->{alignment});
    $self->require_pointer($pointer);
    ($pointer, $bytes, $alignment) = $self->_rounded_down($pointer, $access)
        if $access->{rounds_down};
    my $mask = $access->{mask} ? $self->as_number($self->{values}{$access->{mask}}) : undef;
    if (defined $mask) {
        my $bits = substr unpack('b*', pack 'q<', $mask), 0, $bytes;
        return if $bits !~ /1/xms;
        ($pointer, $bytes) =
            (sum($pointer, index($bits, '1'), 1, 8), rindex($bits, '1') + 1 - index $bits, '1');
    }
    $self->check_access($pointer, $bytes, $access->{stores}, $alignment);
    $self->_note_access($pointer, $bytes, $access->{stores});
    return if !$access->{stores};
    return $self->_note_store(
        $pointer, $bytes,
        $access->{stores_secret},
        !$access->{instructions}[0]{effects}{masks}->@*
    );
}

sub require_wiped ($self, $wiped) {
    $self->refuse('two of its versions wipe different frames')
        if grep { $wiped->{$_} != $self->{to_wipe}{$_} } qw(offset bytes);
    $self->_frame_start;
    my $cell = index delete($self->{secrets}), '1';
    return $cell < 0
        || $self->refuse('a secret is left at byte '
            . $CELL_BYTES * $cell
            . ' of the stack that the body is to wipe');
}

sub _copy ($self, %changes) {
    return bless {$self->%*, values => {$self->{values}->%*}, %changes}, ref $self;
}

# The value in terms of the length less $done, and of the end of a buffer.
sub _names_of ($self, $done, @values) {
    return map {
             !ref ? $_ // q{?}
            : ref eq 'HASH' ? $_->{name} // join q{:}, $_->{bytes}, $_->{is_result} // q{},
            $self->_names_of($done, $_->@{qw(left right)})
            : !$_->[0] ? "$_->[1]," . ($_->[2] + $_->[1] * $done)
            : join q{,}, $_->[0]{name}, $_->[1], ($_->[3] // [])->@*,
            $_->[0]{most_bytes} ? ($_->[2] + $_->[1] * $done, $self->size_at($_->[0], $self->{low}))
            : $_->[2] +
            ($_->[1] - ($_->[0]{per_length} // 0)) * $done
    } @values;
}

sub _is_live ($place, $live) {
    return $live->{$place} || $place =~ /\Astack@/xms || $place =~ /(@.+)/xms && $live->{$1};
}

# Forgets what no longer matters, and returns the places that are left.
sub _tidy ($self, $block) {
    state $multiple = any_multiple_of($KEPT_MODULUS);
    my ($values, $is_live) = ($self->{values}, $block->{is_live} //= {});
    delete $values->@{
        grep { !(defined $values->{$_} && ($is_live->{$_} //= _is_live($_, $block->{live}) || 0)) }
            keys $values->%*
    };
    my @places = sort keys $values->%*;
    for my $value ($values->@{grep { !index $_, 'gpr' } @places}) {
        my $number =
             !ref $value ? ($value >= $LARGE && $value < 1 << 30 ? $value : next)
            : ref $value eq 'ARRAY' && !$value->[1] && $value->[0] == $multiple ? $value->[2]
            :                                                                     next;
        $value = linear($multiple, 0, $number % $KEPT_MODULUS);
    }
    return @places;
}

sub _is_covered ($self, $block, $seen) {
    my @places = $self->_tidy($block);
    my $values = $self->{values};
    my $to_do  = first { ref eq 'ARRAY' && !$_->[0] && $_->[1] > 0 } $values->@{@places};
    my $done   = $self->{done} =
        $to_do ? $self->{step} * floor(-$to_do->[2] / $to_do->[1] / $self->{step}) : $self->{low};
    my $name = join q{ }, $block->{number},
        (map { $_ // q{} } $self->@{qw(secrets spent frame_start)}),
        ($self->{low} - $done) % $self->{step},
        @places, $self->_names_of($done, $values->@{@places});
    my ($low, $high) =
        ($self->{low} - $done, $self->{high} >= $ENDLESS ? $ENDLESS : $self->{high} - $done);
    my $room = $done - ($self->{out_of_reach} = max $self->{out_of_reach}, $done - $LOOKING_BACK);
    return 1 if any { $_->[0] <= $low && $_->[1] >= $high && $_->[2] <= $room } $seen->{$name}->@*;
    unshift $seen->{$name}->@*, [$low, $high, $room];
    return 0;
}

sub _run_checks ($self, $checks) {
    for my $check ($checks->@*) {
        $self->{instruction} = $check->[1];
        $check->[0]->($self);
    }
    return 1;
}

# Checks that were joined run again one by one, to find the instruction at fault.
sub _run_block ($self, $block, $choices) {
    my ($program, $cpu) = (
        $self->{program},
        $self->_copy(
            block        => $block,
            events       => [$self->{events}->@*],
            choices      => $choices,
            choices_made => 0
        )
    );
    return $cpu
        if eval { $cpu->_run_checks($block->{checks} //= checks_of($block, $program, 'joined')) };
    my ($error, $again) = (
        $@,
        $self->_copy(
            block        => $block,
            events       => [$self->{events}->@*],
            choices      => $choices,
            choices_made => 0
        )
    );
    ($error, $cpu) = ($@, $again) if !eval { $again->_run_checks(checks_of($block, $program, 0)) };
    return $program->fail($self->{routine}, $error, $cpu->{instruction}, $self->{situation}{name});
}

# The states that follow the block, each as [cpu, the next block, the way that the branch went].
sub _after_block ($self, $block) {
    my $effects = $block->{end} && $block->{end}{effects};
    return map { [$self, $_, 'on'] } $self->{program}->followers($block)
        if !$effects || !$effects->{is_conditional};
    my ($condition, $comparison) =
        ($block->{condition} //= [condition_of($block->{end}, $self->{program})])->@*;
    my @outcomes = $self->outcomes($condition, $comparison->($self));
    return map {
        [
            @outcomes > 1 ? $self->_copy(low => $_->[0], high => $_->[1]) : $self,
            $block->{$_->[2] ? 'target' : 'next'},
            $_->[2] ? 'taken' : 'on'
        ]
    } @outcomes;
}

sub _followers ($self, $block) {
    my (@choices, @followers);
    do { push @followers, $self->_run_block($block, \@choices)->_after_block($block) }
        while _next_choices(\@choices);
    return @followers;
}

# A loop that has nothing to do with the length, such as the rounds', is run to its end. A way back to it
# then has no block.
sub _past_loop ($self, $block) {
    my ($turns, @followers) = (0, $self->_followers($block));
    @followers = $followers[0][0]->_followers($block)
        while @followers == 1 && $followers[0][1] == $block && $turns++ < $MAX_PLAIN_TURNS;
    return (@followers, $turns ? [$self, undef, 'taken'] : ());
}

sub _depends_on_length ($value) {
    return ref $value eq 'HASH' ? !$value->{one_of} : ref $value
        && ($value->[1] || $value->[0]{per_length});
}

# What follows the block in this state, given what followed it in one that was $later bytes further on.
sub _repeat ($self, $block, $end, $later) {
    my $cpu = $self->_copy(events => [], $end->%{frame_start});
    my ($values, $results) = ($cpu->{values}, $end->{values});
    delete $values->@{grep { /@/xms } keys $values->%*};
    $values->{$_} = $later ? advanced($results->{$_}, $later) : $results->{$_}
        for $block->{outputs}->@*, grep { /@/xms } keys $results->%*;
    $cpu->@{qw(low high)} = map { $_ >= $ENDLESS ? $_ : $_ - $later } $end->@{qw(low high)}
        if defined $later;
    return $cpu if eval { $cpu->_on_cells($end->{events}->@*) };
    return $self->_followers($block);    # to name the instruction
}

# A block does the same whenever all that it reads is the same, in terms of what is left to do.
sub _recall ($self, $block, $known) {
    return $self->_followers($block) if !$block->{inputs};
    my ($values, $done) = $self->@{qw(values done)};
    my @places = ($block->{inputs}->@*, sort grep { /@/xms } keys $values->%*);
    my $varies = any { _depends_on_length($_) } $values->@{@places};
    my $name   = join q{ }, $block->{number}, defined $self->{secrets}, $self->{frame_start} // q{},
        $varies ? map { $_ >= $ENDLESS ? $_ : $_ - $done } $self->@{qw(low high out_of_reach)} : (),
        @places, $self->_names_of($done, $values->@{@places});
    my ($then, @followers) = (
        $known->{$name} //= do {
            my $cpu = $self->_copy(events => [], values => {$values->%{@places}});
            [$done, $varies ? $cpu->_followers($block) : $cpu->_past_loop($block)];
        }
    )->@*;
    return map {
        [
            $_->[1] ? $self->_repeat($block, $_->[0], $varies ? $then - $done : undef) : $self,
            $_->@[1, 2]
        ]
    } @followers;
}

# Many states that are just all combinations of some registers' values become one, in which each of
# those registers is `one_of` its values. Every read then picks anew, which covers more than can happen.
sub _as_one (@followers) {
    my ($first, $block) = $followers[0]->@*;
    my (%choices, %combinations, %circumstances);
    for my $follower (@followers) {
        my ($cpu, $its_block) = $follower->@*;
        my @places = $cpu->_tidy($its_block);
        $circumstances{
            join q{ }, $its_block->{number},
            @places,   map { $_ // q{} } $cpu->@{qw(low high secrets spent frame_start)}
        } = 1;
        return @followers if keys %circumstances > 1;
        my %name = map { $_ => $cpu->_names_of(0, $cpu->{values}{$_}) } @places;
        $choices{$_}{$name{$_}} = $cpu->{values}{$_} for @places;
        $combinations{"@name{@places}"} = 1;
    }
    my @varying = grep { keys $choices{$_}->%* > 1 } keys %choices;
    return @followers
        if keys %combinations != product(map { scalar keys $choices{$_}->%* } @varying)
        || (any { !/\Agpr/xms } @varying)
        || any { ref eq 'HASH' || ref && ($_->[1] || $_->[0]{per_length}) }
        map { values $_->%* } @choices{@varying};
    for my $place (@varying) {
        my @names = sort keys $choices{$place}->%*;
        state %number_of;
        $first->{values}{$place} = {
            one_of => [$choices{$place}->@{@names}],
            name   => 'set ' . ($number_of{"@names"} //= keys %number_of)
        };
    }
    return [$first, $block];
}

sub _start ($class, $program, $routine, $regions, $situation) {
    my ($to_wipe) =
        map { $_->{assumed_wiped} // () }
        map { $_->{steps}->@* } $program->blocks_after($routine->{first});
    my $self = $class->new(
        program   => $program,
        routine   => $routine,
        regions   => $regions,
        situation => $situation,
        length    => linear(undef, 1, 0),
        low       => $situation->{from},
        high      => $situation->{to} // $ENDLESS,
        step      => $situation->{step},
        secrets   => $to_wipe && '0' x ($to_wipe->{bytes} / $CELL_BYTES),
        to_wipe   => $to_wipe,
        done      => 0,
        events    => [],
        spent => (any { $_->{only_wipes} } $program->blocks_after($routine->{first})) ? q{} : undef,
    );
    $self->{values} = {$self->{values}->%*, $situation->{known}->%*};
    return $self;
}

# Dies, or returns for each way out of a block that can be taken the least length found to take it:
# {'12 taken' => [length, situation]}. Short lengths go first, since they make the best examples.
sub prove ($class, $program, $routine) {
    slice($program, $routine);
    my $regions = $class->regions_of($routine, $program->{isa});
    my @waiting =
        reverse map { [$class->_start($program, $routine, $regions, $_), $routine->{first}] }
        public_situations($routine);
    my ($states, %seen, %known, %example) = (0);
    while (my $next = pop @waiting) {
        my ($cpu, $block) = $next->@*;
        next if $block->{is_join} && $cpu->_is_covered($block, \%seen);
        $program->fail(
            $routine,
            {
                complaint => 'the turns of a loop follow no pattern that the proof can find',
                length    => $cpu->{low}
            },
            $block->{end}
        ) if $block->{is_join} && ++$states > $MAX_STATES;
        my @followers = $cpu->_recall($block, \%known);
        for my $follower (@followers) {
            my $example = $example{"$block->{number} $follower->[2]"} //= [$ENDLESS];
            $example->@* = $follower->[0]->@{qw(low situation)}
                if $follower->[0]{low} < $example->[0];
        }
        push @waiting,
            reverse @followers > $MANY_WAYS ? _as_one(@followers) : grep { $_->[1] } @followers;
    }
    return \%example;
}

1;
