package cpu::Flow;

# Structured control flow, made from each CPU's jumps. Branches are for public values only.
# These test the flags as they stand: compare($left, 16), only_if('a', @code).

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp            qw(confess);
use Exporter        qw(import);
use Machine::Scalar qw(branch jump jump_if_zero mov subtract);
use Perlasm::Unit   qw(new_label place);

our @EXPORT_OK   = qw(jump_if only_if either repeat_while repeat);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# Unsigned conditions, each with its opposite.
my %OPPOSITE = (e => 'ne', a => 'be', b => 'ae', z => 'nz');
%OPPOSITE = (%OPPOSITE, reverse %OPPOSITE);

sub _opposite ($condition) { return $OPPOSITE{$condition} // confess "no condition '$condition'" }

sub jump_if ($condition, $label) {
    _opposite($condition);    # refuses what is no condition
    return branch($condition, $label);
}

sub only_if ($condition, @code) {
    my $skip = new_label('skip');
    return (branch(_opposite($condition), $skip), @code, place($skip));
}

sub either ($condition, $code, $otherwise) {
    my $end = new_label('end');
    return (only_if($condition, $code->@*, jump($end)), $otherwise->@*, place($end));
}

# Runs @code once, and again while the flags that it leaves meet the condition.
sub repeat_while ($condition, @code) {
    my $again = new_label('again');
    return (place($again), @code, jump_if($condition, $again));
}

# $times is a number above 0, or a register that may hold 0.
sub repeat ($counter, $times, @code) {
    my @start = $counter->is($times) ? () : mov($counter, $times);
    my @loop  = repeat_while('nz', @code, subtract($counter, 1));
    return (@start, @loop) if !ref $times;
    my $skip = new_label('skip');
    return (@start, jump_if_zero($counter, $skip), @loop, place($skip));
}

1;
