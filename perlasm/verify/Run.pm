package verify::Run;

# Runs a routine once, at one length, on keys and data that are unknown. Its `vectors` and its `memory`
# are words of verify::Symbolic::Word. Whatever the caller did not provide is unknown too.
# verify::Bounds has checked every access before. Each is noted in `accesses`, as [region, start, length,
# word, the instruction if it writes], where start and length count in the packed word.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent                 qw(verify::Cpu);
use List::Util             qw(first max min uniq);
use verify::Cache          qw(give_up note_access skip_branch steps_in_view);
use verify::Memo           qw(remembered run_steps);
use verify::Scalar         qw(as_word from_word linear);
use verify::StandIns       qw(settle with_stand_ins);
use verify::Step           qw(condition_of is_vector scalar_step);
use verify::Symbolic::Word qw(known excerpt reversed unknown zeros);
use verify::VectorStep     qw(vector_step);

my ($STACK_BYTES, $MAX_BLOCKS_RUN) = (17 * 1024, 100_000);
my $PACKED = length zeros(1);

sub _left_by_caller ($isa) {
    state %known;
    return $known{$isa} //= {
        vectors => {map { ("vector$_" => unknown("vector$_", $isa->{vector_bytes})) } 0 .. 31},
        values  => {map { $_ => \unknown($_, $isa->{pointer_bytes}) } map { "gpr$_" } 0 .. 31},
    };
}

# As for verify::Cpu, and with the `memory` of each argument. The length is one number, except in
# a verify::LongCall.
sub new ($class, %arguments) {
    my $self = $class->SUPER::new(
        low  => $arguments{length},
        high => $arguments{length},
        step => 1,
        %arguments
    );
    my $old = _left_by_caller($self->{isa});
    $self->@{qw(vectors values accesses arguments_read)} =
        ({$old->{vectors}->%*}, {$old->{values}->%*, $self->{values}->%*}, [], 0);
    $self->{memory}{$_} //= unknown($_, $STACK_BYTES)
        for grep { $self->{regions}{$_}{is_stack} } keys $self->{regions}->%*;
    $self->{output_of} = {reverse $self->{routine}{entry}{signature}->overlap};
    return $self;
}

sub copy ($self, %changes) {
    return bless {
        $self->%*, (map { $_ => {($self->{$_} // {})->%*} } qw(vectors values memory written_to)),
        %changes
        },
        ref $self;
}

# A run that starts in the middle of a call has some `bytes_before`.
sub refuse ($self, $complaint, @) {
    return $self->SUPER::refuse($complaint, $self->{low} + ($self->{bytes_before} // 0));
}

# A run does not try one length after another: see `followers`.
sub as_number ($self, $value) {
    $self->{needs_length}++ if ref $value eq 'ARRAY' && !$value->[0];
    return ref $value ? () : $value;
}

sub guess ($self, $) { return undef }    ## no critic (ProhibitExplicitReturnUndef)

# The number of blocks, which a counter is moved on by. It stays unknown, so the run need not know
# the length after all.
sub quotient ($self, $x, $bits) {
    return if $x->[0] || $x->[1] != 1 || $bits > 12 || $self->at_length($x, $self->{low}) < 0;
    state %region;
    $self->{needs_length}--;
    my $rest = $x->[2] % (1 << $bits);
    my $name = "(length + $rest) >> $bits";
    return linear(
        $region{$name} //= {
            name        => $name,
            alignment   => 1,
            is_multiple => 1,
            is_quotient => 1,
            rest        => $rest,
            bits        => $bits
        },
        0,
        ($x->[2] - $rest) / (1 << $bits)
    );
}

# A loop that takes its batches in pairs asks whether their number is odd. The run assumes a `parity`.
sub parity_of ($self, $quotient) {
    return undef if !defined $self->{parity};    ## no critic (ProhibitExplicitReturnUndef)
    my $asked = $self->{asked_parity} //= $quotient;
    return $asked->[0] == $quotient->[0] && $asked->[2] == $quotient->[2] ? $self->{parity} : undef;
}

# The parity that a call has if it is so many bytes shorter.
sub parity_without ($self, $bytes) {
    my $bits = ($self->{asked_parity} // return)->[0]{bits};
    $self->refuse('a turn of its loop is not what it counts in pairs') if $bytes % (1 << $bits);
    return $self->{parity} ^ $bytes >> $bits & 1;
}

# Whether none of its lengths has the parity that it assumes.
sub is_impossible ($self) {
    my ($quotient, undef, $constant) = ($self->{asked_parity} // return 0)->@*;
    my ($least, $most) = map { $_ + $quotient->{rest} >> $quotient->{bits} } $self->@{qw(low high)};
    return $least == $most && ($least + $constant) % 2 != $self->{parity};
}

sub aligned_frame ($self, @arguments) {
    my $pointer = $self->SUPER::aligned_frame(@arguments) // return;
    $self->{memory}{$pointer->[0]{name}} //= unknown($pointer->[0]{name}, $STACK_BYTES);
    return $pointer;
}

# Where in its region's word this pointer leads.
sub _start_of ($self, $pointer) {
    $self->refuse('an address is not known')
        if ref $pointer ne 'ARRAY' || $pointer->[1] || $pointer->[0]{is_multiple};
    return $PACKED * ($pointer->[0]{is_stack} ? $pointer->[2] + $STACK_BYTES : $pointer->[2]);
}

# Between the order of memory and that of a register's word.
sub _ordered ($self, $word) { return $self->{program}{is_big_endian} ? reversed($word) : $word }

# Of a buffer that ends before, it gives as much as there is.
sub _read ($self, $region, $start, $length) {
    $region->{word} //= known($region->{contents}) if $region->{contents};
    return substr $region->{word}, $start, $length if $region->{word};
    note_access($self, $region->{name}, $start, $length, undef) if $self->{view};
    my $word = substr $self->{memory}{$region->{name}}, $start, $length;
    push $self->{accesses}->@*, [$region->{name}, $start, $length, $word];
    return $word;
}

# An output may start at its input or anywhere before it. So once some byte of the output is written,
# no input up to there may be read. With that rule, one run speaks for every overlap.
sub _overwritten ($self, $region) {
    return $self->{written_to}{$self->{output_of}{$region->{name}} // return 0} // 0;
}

sub read_memory ($self, $pointer, $bytes) {
    my ($start, $region) = ($self->_start_of($pointer), $pointer->[0]);
    $self->refuse("it reads $region->{name} at $pointer->[2], which it may have overwritten")
        if $start < $PACKED * $self->_overwritten($region);
    return $self->_ordered($self->_read($region, $start, $PACKED * $bytes));
}

# AltiVec sees how far an address lies past a multiple of 16. A buffer has the case's `misalignment`.
sub past_alignment ($self, $pointer) {
    $self->require_pointer($pointer);
    return ($pointer->[2] + ($pointer->[0]{alignment} < 16 ? $self->{misalignment} : 0)) % 16;
}

# The aligned vector around an address. What is not the routine's to read may be anything.
sub read_around ($self, $pointer) {
    my ($region, $start) = ($pointer->[0], $pointer->[2] - $self->past_alignment($pointer));
    return $self->read_memory([$region, 0, $start], 16) if $region->{alignment} >= 16;
    my $first = min $start + 16, max $start, $self->_overwritten($region);
    my $own   = $self->_read($region, $PACKED * $first, $PACKED * ($start + 16 - $first));
    my $word  = unknown("around $region->{name} at $start, from $first", 16);
    substr $word, $PACKED * ($first - $start), length $own, $own;
    return $self->_ordered($word);
}

# Makes these accesses again, or for the first time.
sub repeat ($self, @accesses) {
    push $self->{accesses}->@*, @accesses;
    for my $write (grep { $_->[4] } @accesses) {
        my ($name, $start, $length, $word) = $write->@*;
        substr $self->{memory}{$name}, $start, $length, $word;
        $self->{written_to}{$name} = max $self->{written_to}{$name} // 0,
            ($start + $length) / $PACKED;
    }
    return;
}

sub write_memory ($self, $pointer, $word, $instruction) {
    my $start = $self->_start_of($pointer);
    $self->refuse('it writes again what was done')                              if $start < 0;
    note_access($self, $pointer->[0]{name}, $start, length $word, $instruction) if $self->{view};
    return $self->repeat(
        [$pointer->[0]{name}, $start, length $word, $self->_ordered($word), $instruction]);
}

sub load ($self, $pointer, $bytes) {
    $self->require_pointer($pointer);
    my $argument =
          $bytes == $self->{isa}{pointer_bytes}
        ? $self->{values}{"$pointer->[0]{name}\@$pointer->[2]"}
        : undef;
    $self->{arguments_read}++ if defined $argument;
    return $argument // from_word($self->read_memory($pointer, $bytes));
}

sub store ($self, $pointer, $bytes, $value, $instruction) {
    return $self->write_memory($pointer, as_word($value, $bytes), $instruction);
}

# The instruction that last wrote this byte, if any did.
sub writer_of ($self, $name, $offset) {
    my $place = $PACKED * $offset;
    my $store =
        first { $_->[4] && $_->[0] eq $name && $_->[1] <= $place && $place < $_->[1] + $_->[2] }
        reverse $self->{accesses}->@*;
    return $store && $store->[4];
}

sub step_of ($class, $instruction, $program) {
    return (is_vector($instruction) ? \&vector_step : \&scalar_step)->($instruction, $program);
}

# Turns a loop of one block for as long as the length has no say in it.
sub _turning ($branch, @steps) {
    my $turn = sub ($cpu) {
        for (1 .. $MAX_BLOCKS_RUN) {
            run_steps($cpu, \@steps);
            my $flags = $cpu->{values}{flags} // return;
            return
                if grep({ ref eq 'ARRAY' && $_->[1] } $flags->@{qw(left right)})
                || !$cpu->is_taken($branch);
        }
    };
    return [$turn, $branch];
}

sub _steps_of ($self, $block, $may_turn) {
    my ($program, $end) = ($self->{program}, $block->{end});
    my @instructions = grep { $_->{effects} } $block->{steps}->@*;
    my @steps        = map  { [$self->step_of($_, $program), $_] } @instructions;
    @steps = steps_in_view($program, $self->{view}, @steps) if $self->{view};
    my $wrap = with_stand_ins($program, $block, @instructions);
    $wrap //= sub (@row) { _turning($end, @row) }
        if $may_turn
        && ($block->{target} // 0) == $block
        && "@{[$end->reads]}" eq 'flags'
        && grep { $_ eq 'flags' } _writes_of($block);
    return remembered($program, \@steps, $wrap);
}

# The range of lengths in stretches, as verify::Cpu has them. Nothing, if the run's view cannot tell.
sub _outcomes_of ($self, $branch) {
    my ($condition, $comparison) =
        ($branch->{condition} //= [condition_of($branch, $self->{program})])->@*;
    my $flags    = $comparison->($self);
    my @outcomes = $flags ? $self->outcomes($condition, $flags) : ();
    return @outcomes if @outcomes == 1 || @outcomes && $outcomes[0][1] != $outcomes[1][1];
    return $self->{view} ? () : $self->refuse('a branch is not known');
}

sub is_taken ($self, $branch) { return (($self->_outcomes_of($branch))[0] // [])->[2] }

sub _run_steps ($self, $block, $may_turn) {
    my $steps = $block->{run}[$may_turn]{$self->{view} // q{}} //=
        [$self->_steps_of($block, $may_turn)];
    settle($self) if $self->{stood_for} && $self->{state} != ($block->{state} // 0);
    $self->{state} = $block->{state};
    run_steps($self, $steps);
    return $self->{instruction} = $block->{end};
}

sub _writes_of ($block) {
    return ($block->{writes} //= [uniq map { $_->writes } $block->{steps}->@*])->@*;
}

# For a range of lengths: each run that follows, the shortest first, as [run, its next block if any].
# Nothing, if the block needs to know the length.
#
# verify::Bounds has shown that what a block `only_wipes` is not read again, except by one that
# `works_in_place`. So the first is left out, and what the second has read is of no use.
sub followers ($self, $block) {
    $self->{needs_length} = 0;
    my $has_run = eval { $self->_run_steps($block, 1); 1 };
    return if $self->{needs_length} > 0;
    die $@ if !$has_run;                   ## no critic (RequireCarping)
    my $end = $block->{end};
    my @outcomes =
         !$end || !$end->{effects}{is_conditional} ? [$self->@{qw(low high)}, $end]
        : $block->{next}{only_wipes}               ? [$self->@{qw(low high)}, 1]
        :                                            $self->_outcomes_of($end);
    return [$self, skip_branch($self, $block)] if !@outcomes;
    give_up($self, _writes_of($block->{next})) if $block->{next} && $block->{next}{only_wipes};
    my $follow = sub ($low, $high, $is_taken) {
        my ($run, $next) = (
            @outcomes > 1 ? $self->copy(low => $low, high => $high) : $self,
            $block->{$is_taken ? 'target' : 'next'}
        );
        give_up($run, grep { /\Avector/xms } _writes_of($block))
            if $block->{works_in_place} && $next != $block;
        return [$run, $next];
    };
    return map { $follow->($_->@*) } @outcomes;
}

sub _require_preserved ($self) {
    my ($old, $preserved) = (_left_by_caller($self->{isa}), $self->{isa}{preserved});
    for my $place (sort keys $preserved->%*) {
        my ($before, $after) = map { $_->{vectors}{$place} // $_->{values}{$place} } $old, $self;
        $self->refuse("the caller's $place is not restored")
            if ref $before
            ? ref $after ne 'SCALAR' || $after->$* ne $before->$*
            : excerpt($after, 0, $preserved->{$place}) ne excerpt($before, 0, $preserved->{$place});
    }
    return 1;
}

# For one length, from this block to the end. Notes in `ways` how it left each block.
sub run ($self, $block) {
    for (1 .. $MAX_BLOCKS_RUN) {
        return settle($self) && $self->_require_preserved if !$block;
        my $end      = $self->_run_steps($block, 0);
        my $is_taken = $end && $end->{effects}{is_conditional} && $self->is_taken($end);
        $self->{ways}{$block->{number} . ($is_taken ? ' taken' : ' on')} = 1;
        $block =
            $block->{$is_taken || $end && !$end->{effects}{is_conditional} ? 'target' : 'next'};
    }
    return $self->refuse('it does not return');
}

1;
