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
    return if $bytes != 4;
    return $self->picked($known);
}

sub _forget_fields ($self, $region, $start, $end) {
    $self->{has_changed_memory} = 1;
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
    substr $self->{secrets}, $first, $end - $first, ($is_secret ? '1' : '0') x ($end - $first);
    $self->{has_changed_memory} = 1;
    return;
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
sub _name_of ($self, $value, $done) {
    return $value // q{?} if !ref $value;
    return $value->{name} // join q{:}, $value->{bytes}, $value->{is_result} // q{},
        map { $self->_name_of($_, $done) } $value->@{qw(left right)}
        if ref $value eq 'HASH';
    my ($region, $per_length, $constant, $slot) = $value->@*;
    my $growth = $region && !$region->{most_bytes} && $region->{per_length} || 0;
    my $capped = $region && $region->{most_bytes} ? $self->size_at($region, $self->{low}) : q{};
    return join q{,}, $region ? $region->{name} : q{}, $capped, $per_length,
        $constant + ($per_length - $growth) * $done, $slot ? $slot->@* : ();
}

# Forgets what no longer matters, and returns the places that are left.
sub _tidy ($self, $live) {
    my $values = $self->{values};
    delete $values->@{
        grep {
            !defined $values->{$_} || !($live->{$_} || /\Astack@/xms || /(@.+)/xms && $live->{$1})
        } keys $values->%*
    };
    my @places = sort keys $values->%*;
    for my $value (grep { ref ne 'HASH' } $values->@{grep { /\Agpr/xms } @places}) {
        my $multiple = any_multiple_of($KEPT_MODULUS);
        my $number =
              !ref $value
            ? $value >= $LARGE && $value < 1 << 30
                ? $value
                : next
            : $value->[0] && $value->[0] == $multiple && !$value->[1] ? $value->[2]
            :                                                           next;
        $value = linear($multiple, 0, $number % $KEPT_MODULUS);
    }
    return @places;
}

sub _is_covered ($self, $block, $seen) {
    my @places = $self->_tidy($block->{live});
    my $values = $self->{values};
    my $to_do  = first { ref eq 'ARRAY' && !$_->[0] && $_->[1] > 0 } $values->@{@places};
    my $done =
        $to_do ? $self->{step} * floor(-$to_do->[2] / $to_do->[1] / $self->{step}) : $self->{low};
    my $name = join q{ }, $block->{number}, $self->{secrets} // q{}, $self->{frame_start} // q{},
        ($self->{low} - $done) % $self->{step},
        map { ($_, $self->_name_of($values->{$_}, $done)) } @places;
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
    my ($program, $cpu) = ($self->{program}, $self->_copy(choices => $choices, choices_made => 0));
    return $cpu
        if eval { $cpu->_run_checks($block->{checks} //= checks_of($block, $program, 'joined')) };
    my ($error, $again) = ($@, $self->_copy(choices => $choices, choices_made => 0));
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

# Runs a loop of one block to its end. Returns the last state and the number of turns, or nothing if
# it has more than one course or changes what is known of memory.
sub _run_loop ($self, $block) {
    my $cpu = $self->_copy(has_changed_memory => 0);
    $cpu->_tidy($block->{live});
    for my $turns (1 .. $MAX_PLAIN_TURNS) {
        my @followers = $cpu->_run_block($block, \my @choices)->_after_block($block);
        $cpu = $followers[0][0];
        return                if @choices || @followers > 1 || $cpu->{has_changed_memory};
        return ($cpu, $turns) if $followers[0][2] eq 'on';
    }
    return;
}

# A loop that has nothing to do with the length, such as the rounds', does the same whenever its
# registers are the same. Returns what follows it, and a way back to it with no block if it turns.
sub _past_plain_loop ($self, $block, $known) {
    my @places = ($block->{loop_places} // return)->@*;
    my @values = map { $block->{live}{$_} ? $self->{values}{$_} : undef } @places;
    return if any { ref eq 'HASH' || ref && ($_->[1] || $_->[0]{per_length}) } @values;
    my $name = join q{ }, $block->{number}, defined $self->{secrets}, $self->{frame_start} // q{},
        map { $self->_name_of($_, 0) } @values;
    my ($end, $turns) = ($known->{$name} //= [$self->_run_loop($block)])->@* or return;
    ($self->{frame_start}, $self->{values}->@{@places}) =
        ($end->{frame_start}, $end->{values}->@{@places});
    return ([$self, $block->{next}, 'on'], $turns > 1 ? [$self, undef, 'taken'] : ());
}

sub _followers ($self, $block) {
    my (@choices, @followers);
    do { push @followers, $self->_run_block($block, \@choices)->_after_block($block) }
        while _next_choices(\@choices);
    return @followers;
}

# Many states that are just all combinations of some registers' values become one, in which each of
# those registers is `one_of` its values. Every read then picks anew, which covers more than can happen.
sub _as_one (@followers) {
    my ($first, $block) = $followers[0]->@*;
    my (%choices, %combinations, %circumstances);
    for my $follower (@followers) {
        my ($cpu, $its_block) = $follower->@*;
        my @places = $cpu->_tidy($its_block->{live});
        $circumstances{
            join q{ }, $its_block->{number},
            @places,   map { $_ // q{} } $cpu->@{qw(low high secrets frame_start)}
        } = 1;
        return @followers if keys %circumstances > 1;
        my %name = map { $_ => $cpu->_name_of($cpu->{values}{$_}, 0) } @places;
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
        map { $_->{assumed_wiped} // () } map { $_->{steps}->@* } $program->blocks_from($routine);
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
    my ($states, %seen, %loops, %example) = (0);
    while (my $next = pop @waiting) {
        my ($cpu, $block) = $next->@*;
        my @followers = $cpu->_past_plain_loop($block, \%loops);
        next if !@followers && $block->{is_join} && $cpu->_is_covered($block, \%seen);
        $program->fail(
            $routine,
            {
                complaint => 'the turns of a loop follow no pattern that the proof can find',
                length    => $cpu->{low}
            },
            $block->{end}
        ) if $block->{is_join} && ++$states > $MAX_STATES;
        @followers = $cpu->_followers($block) if !@followers;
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
