package verify::Results;

# Proves that a routine computes what it claims, for all keys and data, in enough cases to run every
# instruction and to take every branch both ways. verify::Bounds has found out which ways can be
# taken at all, and at what lengths.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(any max min);
use verify::Case;
use verify::Keys       qw(new_key_bytes);
use verify::Situations qw(field_named public_situations);

our @EXPORT_OK = qw(prove_results variants_of);

my @ROUNDS = (10, 12, 14);
my ($BATCH_BYTES_PER_LANE, $WRAP_BYTES) = (128, 256 * 16);

# Where a public counter's last byte steers: as GCM has it, at the start of a batch, and about to wrap.
my @LAST_BYTES = (2, 0, 255);

# The public numbers besides the length, in all their combinations.
sub variants_of ($routine, $length) {
    return ($routine->{variants}{$length > new_key_bytes()} //= [_variants($routine, $length)])->@*;
}

sub _at_each_alignment ($variant) {
    return map { +{$variant->%*, misalignment => $_} } 0 .. 15;
}

sub _variants ($routine, $length) {
    my $signature = $routine->{entry}{signature};
    my $computes  = $signature->computes;
    my @variants  = field_named($routine, 'header.rounds')
        && $computes !~ /expand|set_keys/xms ? map { +{rounds => $_} } @ROUNDS : {};
    @variants = map { _at_each_alignment($_) } @variants if $routine->{sees_alignment};
    return map { ({$_->%*, is_inverted => 0}, {$_->%*, is_inverted => 1}) } @variants
        if $computes eq 'invert_key';

    # An extended key holds all that a new one does, so what works with a new one works with both.
    my $hashes = field_named($routine, 'max_input_bytes') && $computes =~ /crypt|absorb/xms;
    return
        map { +{$_->%*, $hashes ? (is_extended => $length > new_key_bytes() ? 1 : 0) : ()} }
        @variants;
}

# Returns the run, or nothing if the public counter's last byte must be known first.
sub _prove_case ($program, $routine, %numbers) {
    my $case = verify::Case->new(program => $program, routine => $routine, %numbers);
    my $run  = eval { $case->prove };
    return $run if $run;
    my $error = $@;
    return
           if $routine->{entry}{signature}->public
        && !defined $numbers{last_byte}
        && ref $error
        && $error->{complaint} =~ /not[ ]known/xms;
    return $program->fail($routine, $error, $case->{run} && $case->{run}{instruction}, $case->name);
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

# Proves a case unless that is done, and keeps the books. Returns whether it could.
sub _try ($books, %numbers) {
    return $books->{tried}{join q{ }, map { $_ // q{} } %numbers{sort keys %numbers}} //= do {
        my ($run, $summary) =
            (scalar _prove_case($books->@{qw(program routine)}, %numbers), $books->{summary});
        $books->{is_covered}{$_} = 1 for $run ? keys $run->{ways}->%* : ();
        $summary->{cases}++ if $run;
        $summary->{shortest_steered} = min $numbers{length}, $summary->{shortest_steered} // ()
            if !$run;
        $run ? 1 : 0;
    };
}

sub _cases_at ($routine, $length, $situation) {
    return
        map { +{$_->%*, length => $length, $situation->%{blocks_done}} }
        variants_of($routine, $length);
}

# An example does not say for which last byte of the counter its way is taken. Some are tried, and then
# a length at which that byte wraps just before the last batch.
sub _with_counters ($batch_bytes, $first, @others) {
    my $length    = $first->{length};
    my $past_wrap = $length + -$length % $WRAP_BYTES + ($length - 1) % $batch_bytes + 1;
    return (
        (map { +{$_->%*,     last_byte => $LAST_BYTES[0]} } $first, @others),
        (map { +{$first->%*, last_byte => $_} } @LAST_BYTES),
        map { +{$first->%*, last_byte => $_, length => $past_wrap} } @LAST_BYTES
    );
}

sub _cover ($books, $way, $example) {
    my ($program, $routine) = $books->@{qw(program routine)};
    my @cases = _cases_at($routine, $example->@*);
    return if $books->{is_covered}{$way};
    @cases = _with_counters($BATCH_BYTES_PER_LANE * $program->lanes, @cases)
        if !_try($books, $cases[0]->%*);
    return if any { _try($books, $_->%*) && $books->{is_covered}{$way} } @cases;
    return _uncovered($program, $routine, $way);
}

# $examples come from verify::Bounds. Every length up to `every_length_to` is proven in all variants.
# Returns the number of `cases`, and the `shortest_steered`: from that length on, only some values of
# the counter's last byte are proven.
sub prove_results ($program, $routine, $examples, %option) {
    my %books = (program => $program, routine => $routine, summary => {});
    my ($plainest) = public_situations($routine);

    # The shortest length is proven in any case, unless that is already long enough for a counter cache.
    my $up_to = max $option{every_length_to},
        $routine->{entry}{signature}->public ? () : $plainest->{from};
    _try(\%books, $_->%*)
        for map { _cases_at($routine, $_, $plainest) } _every_length($plainest, $up_to);
    _cover(\%books, $_, $examples->{$_})
        for sort { $examples->{$a}[0] <=> $examples->{$b}[0] || $a cmp $b } keys $examples->%*;
    return $books{summary};
}

1;
