package Perlasm::Interleave;

# Merges two independent instruction streams, so that a schedule is data that can be tuned.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp       qw(confess);
use Exporter   qw(import);
use List::Util qw(first max sum0);

our @EXPORT_OK = qw(interleave even_pattern paced_pattern);

sub _refuse_collisions ($writer, $other) {
    my %written = map { $_ => 1 } map { $_->writes } $writer->@*;
    for my $instruction ($other->@*) {
        confess 'cannot move' . $instruction->text if $instruction->is_fixed;
        my $shared = first { $written{$_} } $instruction->reads, $instruction->writes;
        confess "the streams collide on $shared at" . $instruction->text if defined $shared;
    }
    return;
}

# Each 'a' or 'b' in $pattern takes the next instruction of that stream, if one is left. The
# pattern repeats until both are empty. Registers are checked for collisions; memory is not.
sub interleave ($pattern, $stream_a, $stream_b) {
    confess "pattern '$pattern' must consist of both 'a' and 'b'"
        if $pattern !~ /\A(?:a+b|b+a)[ab]*\z/xms;
    _refuse_collisions($stream_a, $stream_b);
    _refuse_collisions($stream_b, $stream_a);

    my %waiting = (a => [$stream_a->@*], b => [$stream_b->@*]);
    my @merged;
    while ($waiting{a}->@* || $waiting{b}->@*) {
        push @merged, map { splice $waiting{$_}->@*, 0, 1 } split //xms, $pattern;
    }
    return @merged;
}

# The pattern that makes two streams of these lengths advance at the same pace.
sub even_pattern ($length_a, $length_b) {
    my ($taken_a, $taken_b, $pattern) = (0, 0, q{});
    while ($taken_a + $taken_b < $length_a + $length_b) {
        my $turn_of_a = $taken_a < $length_a && $taken_a * $length_b <= $taken_b * $length_a;
        $pattern .= $turn_of_a ? 'a' : 'b';
        $turn_of_a ? $taken_a++ : $taken_b++;
    }
    return $pattern;
}

# The pattern that keeps each run of stream b's `slow` instructions together, and fills the gaps
# between the runs to equal lengths. Nothing is added before the first run or after the last, since
# the rest of the loop lies there.
sub paced_pattern ($length_a, $stream_b, $is_slow) {
    my $shape = join q{}, map { $is_slow->($_) ? 's' : 'b' } $stream_b->@*;
    my @gaps  = map { length } $shape =~ /(?<=s)b+(?=s)/gxms;
    confess 'a pace needs two runs of slow instructions' if !@gaps;

    my ($pace, $filled, $passed) = (($length_a + sum0 @gaps) / @gaps, 0, 0);
    my $fill = sub ($gap) {
        my $share = max(0, int(++$passed * $pace + 0.5) - $filled - $gap);
        $filled += $share + $gap;
        return even_pattern($share, $gap);
    };
    return $shape =~ s/(?<=s)(b+)(?=s)/$fill->(length $1)/gerxms =~ tr/s/b/r;
}

1;
