package verify::Cpu;

# What the proofs of bounds and of results share: the general registers, the regions of memory that
# a contract grants, and the check of each access. The routine's length lies between `low` and `high`.
#
# `values` holds a verify::Scalar for each place of Perlasm::Effects. It also holds what is known of
# memory, under names like 'key@4'. `flags` hold the two values that were compared, or a single result.
# verify::Bounds and verify::Run add `load`, `store`, `guess` and `quotient`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util             qw(all any max min);
use POSIX                  qw(floor);
use verify::Scalar         qw(any_multiple_of linear sum truncated);
use verify::Symbolic::Word qw(excerpt);

my ($STACK_BYTES, $MAX_LENGTHS_TO_TRY) = (16 * 1024, 1024);

sub _writable ($area) {
    my @fields = ($area->{fields} // [$area])->@*;
    return (is_writable    => 1) if all { $_->{is_written} } @fields;
    return (written_fields => [grep { $_->{is_written} } @fields]);
}

# The regions of a routine's arguments, and its stack, by name.
sub regions_of ($class, $routine, $isa) {
    my @areas = grep { defined } $routine->{entry}{signature}->areas;
    return {
        stack => {
            name        => 'stack',
            is_stack    => 1,
            is_writable => 1,
            alignment   => $isa->{stack_alignment},
            bytes       => -$isa->{return_address_bytes}
        },
        map { $_->{name} => {per_length => 0, $_->%*, _writable($_)} } @areas
    };
}

# Takes the `program`, the `routine`, its `regions`, `low` and `high`, and the value of the `length`.
sub new ($class, %self) {
    my ($entry, $regions) = ($self{routine}{entry}, $self{regions});
    my ($top, @roles) = ($regions->{stack}{bytes}, $entry->{signature}->roles);
    my $length_role = ($entry->{signature}->lengths // {})->{of} // q{};
    $self{out_of_reach} = 0;
    $self{isa}          = $self{program}{isa};
    $self{sp}           = $entry->{stack_pointer};
    $self{values}       = {$self{sp} => linear($regions->{stack}, 0, $top)};
    for my $index (keys @roles) {
        my ($role, $home) = ($roles[$index], $entry->{homes}[$index]);
        $self{values}{ref $home ? 'stack@' . ($top + $home->[0]) : $home} =
              $regions->{$role}     ? linear($regions->{$role}, 0, 0)
            : $role eq $length_role ? $self{length}
            : ref $home             ? linear(any_multiple_of(1), 0, 0)
            :                         next;
    }
    return bless \%self, $class;
}

sub refuse ($self, $complaint, $length = $self->{low}) {
    die {complaint => $complaint, length => $length};    ## no critic (RequireCarping)
}

sub at_length ($self, $value, $length) {
    return ref $value ? $value->[1] * $length + $value->[2] : $value;
}

sub range_of ($self, $value) {
    my @ends = map { $self->at_length($value, $_) } $self->@{qw(low high)};
    return $ends[0] <= $ends[1] ? @ends : reverse @ends;
}

# Where few lengths are left, the proof goes on with each of them in turn.
sub as_number ($self, $value) {
    return $value if !ref $value;
    my $count = ($self->{high} - $self->{low}) / $self->{step} + 1;
    return if ref $value ne 'ARRAY' || $value->[0] || $count > $MAX_LENGTHS_TO_TRY;
    $self->{high} = $self->{low} += $self->{step} * $self->choose($count) if $count > 1;
    return $self->at_length($value, $self->{low});
}

# A place may hold `one_of` several values.
sub picked ($self, $value) {
    return ref $value eq 'HASH'
        ? $value->{one_of}[$self->choose(scalar $value->{one_of}->@*)]
        : $value;
}

# The value, as a register of so many bytes holds it.
sub narrowed ($self, $value, $bytes) {
    return                                 if !defined $value;
    return truncated($value, $bytes)       if !ref $value;
    return \excerpt($value->$*, 0, $bytes) if ref $value eq 'SCALAR';
    return $value                          if $bytes >= $self->{isa}{pointer_bytes};
    return $value->[0]{is_multiple} && $bytes >= 4 ? $value : undef if $value->[0];
    my ($least, $most) = $self->range_of($value);
    return $value if $least >= 0 && $most < 1 << 8 * $bytes;
    return truncated($self->as_number($value) // (return), $bytes);
}

# The signs of left - right for which each condition holds.
my %SIGNS = (e => [0], ne => [-1, 1], a => [1], ae => [0, 1], b => [-1], be => [-1, 0]);

sub _holds ($condition, $sign) {
    return scalar grep { $_ == $sign } $SIGNS{$condition}->@*;
}

# Unsigned comparison is that of the difference, for pointers into one region and for numbers that
# cannot have wrapped round.
sub _difference ($self, $flags) {
    my ($x, $y, $bytes) = $flags->@{qw(left right bytes)};
    return (truncated($x, $bytes) & ~0) <=> (truncated($y, $bytes) & ~0) if !ref $x && !ref $y;
    my @regions = map { ref && $_->[0] || 0 } $x, $y;
    return
        if $regions[0] != $regions[1]
        || any { ref ? !$_->[0] && ($self->range_of($_))[0] < 0 : $_ < 0 || $_ >= 1 << 31 } $x, $y;
    return sum($x, $y, -1, 8);
}

# The range of lengths in stretches, each as [low, high, whether the branch is taken].
sub outcomes ($self, $condition, $flags) {
    my ($low, $high, $step) = $self->@{qw(low high step)};
    my $difference = $flags && $self->_difference($flags);
    return map { [$low, $high, $_] } 0, 1 if !defined $difference;
    return [$low, $high, _holds($condition, $difference <=> 0)] if !ref $difference;

    my $root = $low + $step * floor((-$difference->[2] / $difference->[1] - $low) / $step);
    my @ranges;
    for my $range (
        [$low, min $high, $root - $step],
        [max($low, $root), min $high, $root],
        [max($low, $root + $step), $high]
        )
    {
        next if $range->[0] > $range->[1];
        my $is_taken = _holds($condition, $self->at_length($difference, $range->[0]) <=> 0);
        @ranges && $ranges[-1][2] == $is_taken ? ($ranges[-1][1] = $range->[1]) : push @ranges,
            [$range->@*, $is_taken];
    }
    return @ranges;
}

# Rounding the stack pointer down leaves it at an unknown distance, so what lies below is a new region.
sub aligned_frame ($self, $pointer, $alignment) {
    my $name = "frame below $pointer->[2] aligned to $alignment";
    return
           if ref $pointer ne 'ARRAY'
        || $pointer->[0] != $self->{regions}{stack}
        || $alignment & $alignment - 1;
    return linear(
        $self->{regions}{$name} //=
            {$pointer->[0]->%*, name => $name, bytes => 0, alignment => $alignment},
        0, 0
    );
}

sub size_at ($self, $region, $length) {
    return min $region->{bytes} + ($region->{per_length} // 0) * $length,
        $region->{most_bytes} // ();
}

# What a pointer may reach at one length. The stack is ours from the stack pointer up.
sub _limits ($self, $pointer, $length) {
    my ($region, undef, undef, $slot) = $pointer->@*;
    return ($region->{most_bytes} ? 0 : ($region->{per_length} // 0) * $self->{out_of_reach},
        $self->size_at($region, $length))
        if !$region->{is_stack};
    my $sp = $self->{values}{$self->{sp}};
    $self->refuse('the stack pointer is not known')
        if ref $sp ne 'ARRAY' || $sp->[1] || $sp->[0] != $region;
    $self->refuse("the frame is deeper than $STACK_BYTES bytes") if $sp->[2] < -$STACK_BYTES;
    my @limits =
        ($sp->[2] - ($self->{pushed_bytes} || $self->{isa}{red_zone_bytes}), $region->{bytes});
    return $slot && $slot->[0] >= $limits[0] && $slot->[1] <= $limits[1] ? $slot->@* : @limits;
}

sub _may_write ($region, $start, $end) {
    return 1 if $region->{is_writable};
    $start = $_->{start} <= $start && $start < $_->{end} ? $_->{end} : $start
        for ($region->{written_fields} // [])->@*;
    return $start >= $end;
}

sub require_pointer ($self, $pointer) {
    return if ref $pointer eq 'ARRAY' && $pointer->[0] && !$pointer->[0]{is_multiple};
    return $self->refuse('an address is not known');
}

# All that is compared is linear in the length, so the two ends of its range speak for all between.
sub check_access ($self, $pointer, $bytes, $is_store, $alignment) {
    $self->require_pointer($pointer);
    my ($region, $per_length, $constant) = $pointer->@*;
    my $varies = $self->{low} < $self->{high} && ($per_length || $region->{per_length});
    for my $length ($self->{low}, $varies ? $self->{high} : ()) {
        my $start = $per_length * $length + $constant;
        my ($first, $end) = $self->_limits($pointer, $length);
        my $misplaced =
            ($region->{alignment} | $start | ($varies ? $per_length * $self->{step} : 0))
            % $alignment;
        my $fault =
              $start < $first || $start + $bytes > $end                  ? "outside $first to $end"
            : $is_store && !_may_write($region, $start, $start + $bytes) ? 'which it may only read'
            : $misplaced ? "which may not be aligned to $alignment"
            :              next;
        my ($verb, $stop) = ($is_store ? 'writes' : 'reads', $start + $bytes);
        $self->refuse("it $verb $region->{name} from $start to $stop, $fault", $length);
    }
    return;
}

1;
