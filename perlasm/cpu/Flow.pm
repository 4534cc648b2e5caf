package cpu::Flow;

# Structured control flow, made from each CPU's jumps. Branches are for public values only.
# These test the flags as they stand: compare($left, 16), only_if('a', @code).
#
# Code may be led by a name, which goes into its labels. only_if('a', 'tail', @code) skips to
# .Lafter_tail_N, and repeat_while('a', 'each_block', @code) loops to .Leach_block_N.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp             qw(confess);
use Exporter         qw(import);
use Machine::Scalar  qw(branch jump jump_if_zero mov subtract);
use Perlasm::Listing qw(explain);
use Perlasm::Unit    qw(new_label place);

our @EXPORT_OK   = qw(explain jump_if only_if either repeat_while repeat);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# Unsigned conditions, each with its opposite.
my %OPPOSITE = (e => 'ne', a => 'be', b => 'ae', z => 'nz');
%OPPOSITE = (%OPPOSITE, reverse %OPPOSITE);

sub _opposite ($condition) { return $OPPOSITE{$condition} // confess "no condition '$condition'" }

sub jump_if ($condition, $label) {
    _opposite($condition);    # refuses what is no condition
    return branch($condition, $label);
}

sub _take_name ($code) { return $code->@* && !ref $code->[0] ? shift $code->@* : 'unnamed' }

sub only_if ($condition, @code) {
    my $skip = new_label('after_' . _take_name(\@code));
    return (branch(_opposite($condition), $skip), @code, place($skip));
}

# The name says what holds under the condition.
sub either ($condition, @ways) {
    my ($name, $code, $otherwise) = (_take_name(\@ways), @ways);
    my ($other, $end) = map { new_label("${_}_$name") } qw(not after);
    return (branch(_opposite($condition), $other),
        $code->@*, jump($end), place($other), $otherwise->@*, place($end));
}

# Runs @code once, and again while the flags that it leaves meet the condition.
sub repeat_while ($condition, @code) {
    my $again = new_label(_take_name(\@code));
    return (place($again), @code, jump_if($condition, $again));
}

# $times is a number above 0, or a register that may hold 0.
sub repeat ($counter, $times, @code) {
    my @start = $counter->is($times) ? () : mov($counter, $times);
    my $name  = _take_name(\@code);
    my @loop  = repeat_while('nz', $name, @code, subtract($counter, 1));
    return (@start, @loop) if !ref $times;
    my $skip = new_label("after_$name");
    return (@start, jump_if_zero($counter, $skip), @loop, place($skip));
}

1;
