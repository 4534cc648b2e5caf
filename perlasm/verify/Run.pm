package verify::Run;

# Runs a routine once, at one length, on keys and data that are unknown. Its `vectors` and its `memory`
# are words of verify::Symbolic::Word. Whatever the caller did not provide is unknown too.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent                 qw(verify::Cpu);
use List::Util             qw(first max min);
use verify::Scalar         qw(as_word from_word linear sum);
use verify::Step           qw(condition_of is_vector scalar_step);
use verify::Symbolic::Word qw(fresh known excerpt size unknown zeros);
use verify::VectorStep     qw(is_pure remembered vector_step);

my ($STACK_BYTES, $MAX_BLOCKS_RUN, $WORTH_REMEMBERING) = (17 * 1024, 100_000, 6);
my $PACKED = length zeros(1);

sub _left_by_caller ($isa) {
    state %known;
    return $known{$isa} //= {
        vectors => {map { ("vector$_" => unknown("vector$_", $isa->{vector_bytes})) } 0 .. 31},
        values  => {map { $_ => \unknown($_, $isa->{pointer_bytes}) } map { "gpr$_" } 0 .. 31},
    };
}

# As for verify::Cpu, and with the `memory` of each argument. The length is one number, except for
# verify::Induction, which may also have something to do `before_block`.
sub new ($class, %arguments) {
    my $self = $class->SUPER::new(
        low  => $arguments{length},
        high => $arguments{length},
        step => 1,
        %arguments
    );
    my $old = _left_by_caller($self->{isa});
    $self->@{qw(vectors values stores)} =
        ({$old->{vectors}->%*}, {$old->{values}->%*, $self->{values}->%*}, []);
    $self->{output_of} = {reverse $self->{routine}{entry}{signature}->overlap};
    return $self;
}

sub guess ($self, $) { return undef }    ## no critic (ProhibitExplicitReturnUndef)

# The number of blocks, which a counter is moved on by. It stays a sum, so that it can be compared with
# that of another length.
sub quotient ($self, $x, $bits) {
    return if $x->[0] || $x->[1] != 1 || $bits > 12 || $self->at_length($x, $self->{low}) < 0;
    state %region;
    my $rest = $x->[2] % (1 << $bits);
    my $name = "(length + $rest) >> $bits";
    return linear($region{$name} //=
            {name => $name, alignment => 1, is_multiple => 1, is_quotient => 1},
        0, ($x->[2] - $rest) / (1 << $bits));
}

# The word that holds a region, and where in it this pointer leads.
sub _place_of ($self, $pointer) {
    my ($region, $per_length, $offset) = $pointer->@*;
    $self->refuse('an address is not known') if $per_length;
    return (\($region->{word} //= known($region->{contents})), $offset) if $region->{contents};
    return (\$self->{memory}{$region->{name}},                 $offset) if !$region->{is_stack};
    return (\($self->{memory}{$region->{name}} //= unknown($region->{name}, $STACK_BYTES)),
        $offset + $STACK_BYTES);
}

# An output may start at its input or anywhere before it. So once some byte of the output is written,
# no input up to there may be read. With that rule, one run speaks for every overlap.
sub read_memory ($self, $pointer, $bytes, $alignment) {
    $self->check_access($pointer, $bytes, 0, $alignment);
    my $output = $self->{output_of}{$pointer->[0]{name}};
    $self->refuse("it reads $pointer->[0]{name} at $pointer->[2], which it may have overwritten")
        if $output && $pointer->[2] < ($self->{written_to}{$output} // 0);
    my ($word, $start) = $self->_place_of($pointer);
    return substr $word->$*, $PACKED * $start, $PACKED * $bytes;
}

# AltiVec sees how far an address lies past a multiple of 16. A buffer has the case's `misalignment`.
sub past_alignment ($self, $pointer) {
    $self->require_pointer($pointer);
    return ($pointer->[2] + ($pointer->[0]{alignment} < 16 ? $self->{misalignment} : 0)) % 16;
}

# The aligned vector around an address. What is not the routine's to read may be anything.
sub read_around ($self, $pointer) {
    my ($region, $start) = ($pointer->[0], $pointer->[2] - $self->past_alignment($pointer));
    return $self->read_memory(sum($pointer, $start - $pointer->[2], 1, 8), 16, 16)
        if $region->{alignment} >= 16;
    my $first = min $start + 16, max $start, 0,
        $self->{written_to}{$self->{output_of}{$region->{name}} // q{}} // 0;
    my $end = max $first, min $start + 16, $self->size_at($region, $self->{low});
    my $own =
          $end > $first
        ? $self->read_memory(sum($pointer, $first - $pointer->[2], 1, 8), $end - $first, 1)
        : q{};
    return fresh($first - $start) . $own . fresh($start + 16 - $end);
}

sub write_memory ($self, $pointer, $bytes, $alignment, $instruction) {
    $self->check_access($pointer, size($bytes), 1, $alignment);
    my ($word, $start) = $self->_place_of($pointer);
    my ($name, $end)   = ($pointer->[0]{name}, $start + size($bytes));
    substr $word->$*, $PACKED * $start, length $bytes, $bytes;
    $self->{written_to}{$name} = max $end, $self->{written_to}{$name} // 0;
    push $self->{stores}->@*, [$name, $start, $end, $instruction];
    return;
}

sub load ($self, $pointer, $bytes) {
    $self->require_pointer($pointer);
    my $argument =
          $bytes == $self->{isa}{pointer_bytes}
        ? $self->{values}{"$pointer->[0]{name}\@$pointer->[2]"}
        : undef;
    return $argument // from_word($self->read_memory($pointer, $bytes, 1));
}

sub store ($self, $pointer, $bytes, $value, $instruction) {
    return $self->write_memory($pointer, as_word($value, $bytes), 1, $instruction);
}

# The instruction that last wrote this byte, if any did.
sub writer_of ($self, $name, $offset) {
    my $store = first { $_->[0] eq $name && $_->[1] <= $offset && $offset < $_->[2] }
        reverse $self->{stores}->@*;
    return $store && $store->[3];
}

sub step_of ($class, $instruction, $program) {
    return (is_vector($instruction) ? \&vector_step : \&scalar_step)->($instruction, $program);
}

# Each as [sub, instruction].
sub _steps_of ($self, @instructions) {
    my @steps;
    while (@instructions) {
        my $pure = (first { !is_pure($instructions[$_]) } keys @instructions) // @instructions;
        my @row  = splice @instructions, 0, $pure || 1;
        push @steps, @row >= $WORTH_REMEMBERING
            ? [remembered($self->{program}, @row), $row[0]]
            : map { [$self->step_of($_, $self->{program}), $_] } @row;
    }
    return @steps;
}

sub is_taken ($self, $branch) {
    my ($condition, $comparison) =
        ($branch->{condition} //= [condition_of($branch, $self->{program})])->@*;
    my $flags    = $comparison->($self);
    my @outcomes = $flags ? $self->outcomes($condition, $flags) : ();
    $self->refuse('a branch is not known')
        if !@outcomes || @outcomes > 1 && $outcomes[0][1] == $outcomes[1][1];

    # Of a range of lengths, the longest go on.
    $self->{low} = $outcomes[-1][0];
    return $outcomes[-1][2];
}

# Returns the next block, if any, and notes in `ways` how it was reached.
sub run_block ($self, $block) {
    $self->{before_block}->($self, $block) if $self->{before_block};
    my $steps = $block->{run} //= [$self->_steps_of(grep { $_->{effects} } $block->{steps}->@*)];
    for my $step ($steps->@*) {
        $self->{instruction} = $step->[1];
        $step->[0]->($self);
    }
    my $end      = $self->{instruction} = $block->{end};
    my $is_taken = $end && $end->{effects}{is_conditional} && $self->is_taken($end);
    $self->{ways}{$block->{number} . ($is_taken ? ' taken' : ' on')} = 1;
    return $is_taken
        || $end && !$end->{effects}{is_conditional} ? $block->{target} : $block->{next};
}

sub _require_preserved ($self) {
    my ($old, $preserved) = (_left_by_caller($self->{isa}), $self->{isa}{preserved});
    my $word = sub ($state, $place) {
        my $bytes = $preserved->{$place};
        return $place =~ /\Avector/xms
            ? excerpt($state->{vectors}{$place}, 0, $bytes)
            : as_word($state->{values}{$place}, $bytes);
    };
    my $lost = first { $word->($old, $_) ne $word->($self, $_) } sort keys $preserved->%*;
    return !$lost || $self->refuse("the caller's $lost is not restored");
}

sub run ($self) {
    my $block = $self->{routine}{first};
    for (1 .. $MAX_BLOCKS_RUN) {
        $block = $self->run_block($block) // return $self->_require_preserved;
    }
    return $self->refuse('it does not return');
}

1;
