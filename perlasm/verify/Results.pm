package verify::Results;

# Proves that a routine computes what it claims, for all keys and data, one length at a time: either all
# that it takes up to some limit, or enough to run every instruction and to take every branch both ways.
# verify::Bounds has found out which ways can be taken at all, and at what lengths.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(any min);
use verify::Case;
use verify::Keys       qw(new_key_bytes);
use verify::Situations qw(field_named public_situations);

our @EXPORT_OK = qw(prove_lengths prove_coverage variants_of);

my @ROUNDS        = (10, 12, 14);
my @MISALIGNMENTS = (1,  0,  15);

# For a replayed counter cache. With this last byte and so many more bytes, batches of every size are
# replayed both before and after the byte wraps. So each way's work shows in a later result.
my ($LAST_BYTE, $MORE_BYTES) = (217, 5 * 256);

# The public numbers besides the length, in all their combinations.
sub variants_of ($routine, $length) {
    return ($routine->{variants}{$length > new_key_bytes()} //= [_variants($routine, $length)])->@*;
}

# Each key size gets one alignment of the buffers. A routine without an AES key gets them all.
sub _aligned (@variants) {
    return map { +{$variants[$_ % @variants]->%*, misalignment => $MISALIGNMENTS[$_]} }
        keys @MISALIGNMENTS;
}

sub _variants ($routine, $length) {
    my $signature = $routine->{entry}{signature};
    my $computes  = $signature->computes;
    my @variants  = field_named($routine, 'header.rounds')
        && $computes !~ /expand|set_keys/xms ? map { +{rounds => $_} } @ROUNDS : {};
    @variants = _aligned(@variants) if $routine->{sees_alignment};
    return map { ({$_->%*, is_inverted => 0}, {$_->%*, is_inverted => 1}) } @variants
        if $computes eq 'invert_key';

    # An extended key holds all that a new one does, so what works with a new one works with both.
    my $hashes = field_named($routine, 'max_input_bytes') && $computes =~ /crypt|absorb/xms;
    return
        map { +{$_->%*, $hashes ? (is_extended => $length > new_key_bytes() ? 1 : 0) : ()} }
        @variants;
}

# Returns the ways that it took.
sub _prove_case ($program, $routine, %numbers) {
    my $case = verify::Case->new(program => $program, routine => $routine, %numbers);
    my $run  = eval { $case->prove }
        // $program->fail($routine, $@, $case->{run} && $case->{run}{instruction}, $case->name);
    return keys $run->{ways}->%*;
}

sub _every_length ($situation, $up_to) {
    my ($from, $step) = $situation->@{qw(from step)};
    return if $from > $up_to;
    return
        map { $from + $_ * $step } 0 .. (min($up_to, $situation->{to} // $up_to) - $from) / $step;
}

sub _uncovered ($program, $routine, $way) {
    my ($number, $direction) = split q{ }, $way;
    my $block = $program->{blocks}[$number];
    die "$routine->{name}: no case of the proof "
        . ($direction eq 'taken' ? 'takes this branch' : 'goes on past this') . "\n"
        . $program->describe($block->{end} // $block->{steps}[-1]) . "\n";
}

sub _cases_at ($routine, $length, $situation) {
    return
        map { +{$_->%*, length => $length, $situation->%{blocks_done}} }
        variants_of($routine, $length);
}

sub _past_a_wrap (%numbers) {
    return {%numbers, last_byte => $LAST_BYTE, length => $numbers{length} + $MORE_BYTES};
}

# Proves every length up to this one in all variants. Returns the number of cases.
sub prove_lengths ($program, $routine, $up_to) {
    my ($plainest) = public_situations($routine);
    my @cases = map { _cases_at($routine, $_, $plainest) } _every_length($plainest, $up_to);
    _prove_case($program, $routine, $_->%*) for @cases;
    return scalar @cases;
}

# $examples come from verify::Bounds. Returns the number of cases.
sub prove_coverage ($program, $routine, $examples) {
    my (%is_tried, %is_covered);
    my $covers = sub ($way, %numbers) {
        return 0 if $is_tried{join q{ }, map { $_ // q{} } %numbers{sort keys %numbers}}++;
        $is_covered{$_} = 1 for _prove_case($program, $routine, %numbers);
        return $is_covered{$way};
    };
    for my $way (sort { $examples->{$a}[0] <=> $examples->{$b}[0] || $a cmp $b } keys $examples->%*)
    {
        next if $is_covered{$way};
        my @cases = _cases_at($routine, $examples->{$way}->@*);
        @cases = map { _past_a_wrap($_->%*) } @cases if $routine->{has_cache};
        _uncovered($program, $routine, $way)
            if !any { $covers->($way, $_->%*) } @cases;
    }
    return scalar keys %is_tried;
}

1;
