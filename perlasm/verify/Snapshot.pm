package verify::Snapshot;

# Compares runs of unknown length that have got to the same block, each so many bytes into its data.
# A place is a general register, or 'name:offset' for 16 bytes of a vector or of memory. The data is no place.

use v5.26;
use strict;
use warnings;
use feature qw(bitwise signatures);
no warnings qw(experimental::signatures);

use Exporter               qw(import);
use List::Util             qw(first uniq);
use verify::Symbolic::Word qw(size unknown zeros);

our @EXPORT_OK = qw(bytes_done differences scramble advanced);

my $CELL = length zeros(16);

# This is only a guess, which the proof then checks.
sub bytes_done ($run) {
    my $values = $run->{values};
    my $to_do =
        first { ref eq 'ARRAY' && !$_->[0] && $_->[1] == 1 } $values->@{sort keys $values->%*};
    return $to_do ? -$to_do->[2] : $run->refuse('no register counts the bytes that are left');
}

# The value in terms of a call that starts $done bytes into the data. If its $length is known, so is the value.
sub advanced ($value, $done, $length = undef) {
    return {$value->%*, map { $_ => advanced($value->{$_}, $done, $length) } qw(left right)}
        if ref $value eq 'HASH' && !$value->{one_of};
    return $value if ref $value ne 'ARRAY';
    my ($region, $per_length, $constant, $slot) = $value->@*;
    $constant +=
        ($per_length - ($region && !$region->{most_bytes} && $region->{per_length} || 0)) * $done;
    return [$region, $per_length, $constant, $slot] if !defined $length;
    $constant += $per_length * $length;
    return $region ? [$region, 0, $constant] : $constant;
}

# Nothing, if the value is open.
sub _name_of ($value) {
    return $value // () if !ref $value;
    return "\\$$value"  if ref $value eq 'SCALAR';
    return join q{,}, $value->[0] ? $value->[0]{name} : q{}, $value->@[1, 2]
        if ref $value eq 'ARRAY';
    my @sides = map { _name_of($_) } $value->@{qw(left right)};
    return @sides == 2 ? join q{ }, $value->{bytes}, $value->{is_result} // q{}, @sides : ();
}

sub _different_cells ($name, $one, $other) {
    my ($difference, @places) = $one ^. $other;
    while ($difference =~ /[^\0]/gxms) {
        my $cell = int($-[0] / $CELL);
        push @places, join q{:}, $name, 16 * $cell;
        pos $difference = $CELL * ($cell + 1);
    }
    return @places;
}

# The places in which two runs differ, if the first is $ahead by so many bytes.
sub differences ($one, $other, $ahead) {
    my $is_alike = sub ($place) {
        my @names = map { _name_of($_) } advanced($one->{values}{$place}, $ahead),
            $other->{values}{$place};
        return @names == 2 && $names[0] eq $names[1];
    };
    my @regions = grep { !$one->{regions}{$_}{per_length} } uniq map { keys $_->{memory}->%* } $one,
        $other;
    my $memory = sub ($name) {
        map { $_->{memory}{$name} // $one->refuse("only some calls use $name") } $one, $other;
    };
    return (
        (
            map { _different_cells($_, $one->{vectors}{$_}, $other->{vectors}{$_}) }
                keys $one->{vectors}->%*
        ),
        (grep { !$is_alike->($_) } uniq map { keys $_->{values}->%* } $one, $other),
        map { _different_cells($_, $memory->($_)) } @regions
    );
}

# Makes these places unknown, so that whatever is then proven holds whatever they held.
sub scramble ($run, $occasion, @places) {
    for my $place (@places) {
        delete $run->{values}{$place};
        my ($name, $offset) = $place =~ /\A(.+):(\d+)\z/xms or next;
        my $cell = \substr $run->{$run->{vectors}{$name} ? 'vectors' : 'memory'}{$name},
            length zeros($offset), $CELL;
        $cell->$* = unknown("$place $occasion", size($cell->$*));
    }
    return;
}

1;
