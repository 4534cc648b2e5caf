package verify::Value;

# What the secrecy check knows about the contents of a register. A value has a `level`:
#
#     public    anyone may know it. A pointer also has the `areas` of memory that it may point
#               into. If the value is known to be `exact`, that is a number or an offset from a
#               `base`. If a run-time index was added to that, the offset is only `near`
#     foreign   whatever the caller left there. It need not be wiped, but it may steer nothing
#     secret    it has the `origin` of the secret, or was made `by` an instruction `from` another
#
# Values never change, so states can share them.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(any first);

our @EXPORT_OK = qw(
    PUBLIC FOREIGN SECRET public foreign secret pointer pointer_within result_of moved sum_of join_values history
);

# verify::Stack keeps one level in each byte of a string. With these numbers, OR gives the higher of
# two.
sub PUBLIC : prototype()  { return 0 }
sub FOREIGN : prototype() { return 1 }
sub SECRET : prototype()  { return 3 }

my $PUBLIC  = {level => PUBLIC,  distance => 0};
my $FOREIGN = {level => FOREIGN, distance => 0, origin => 'what the caller left behind'};

sub public ()        { return $PUBLIC }
sub foreign ()       { return $FOREIGN }
sub secret ($origin) { return {level => SECRET, distance => 0, origin => $origin} }

# To anywhere in an area, and to its start.
sub pointer_within ($area) { return {$PUBLIC->%*, areas => {$area->{name} => $area}} }
sub pointer ($area) { return {pointer_within($area)->%*, base => $area, exact => 0} }

sub _areas (@values) {
    my @pointers = grep { $_->{areas} } @values or return;
    return (areas => @pointers == 1 ? $pointers[0]{areas} : {map { $_->{areas}->%* } @pointers});
}

# The result of any function of these inputs: it is as secret as the most secret of them. For the
# error message it remembers that input, or of two such the one with the shorter history.
sub result_of ($instruction, @inputs) {
    my $worst = $PUBLIC;
    for (@inputs) {
        $worst = $_
            if ($_->{level} <=> $worst->{level} || $worst->{distance} <=> $_->{distance}) > 0;
    }
    if (!$worst->{level}) {
        my @areas = _areas(@inputs);
        return @areas ? {$PUBLIC->%*, @areas} : $PUBLIC;
    }
    return {
        level    => $worst->{level},
        distance => $worst->{distance} + 1,
        by       => $instruction,
        from     => $worst
    };
}

# A public value plus a number. Subtracting from a pointer that has a run-time index may only be
# taking that index back, so its `near` offset is then forgotten.
sub moved ($value, $distance) {
    return $value                                             if !$distance;
    return {$value->%*, exact => $value->{exact} + $distance} if defined $value->{exact};
    return $value                                             if !defined $value->{near};
    return {$value->%*, near => $distance > 0 ? $value->{near} + $distance : undef};
}

sub _near ($constant, @pointers) {
    return if @pointers != 1;
    my $offset = $pointers[0]{exact} // $pointers[0]{near} // return;
    return (near => $offset + $constant);
}

# Of public values. The difference of two pointers keeps the areas of both, so that adding it to
# one of them may lead into either.
sub sum_of ($constant, $plus, $minus) {
    my %sum = ($PUBLIC->%*, _areas($plus->@*, $minus->@*));
    if (any { !defined $_->{exact} } $plus->@*, $minus->@*) {
        return {%sum, _near($constant, grep { $_->{areas} } $plus->@*, $minus->@*)};
    }

    my @anchors = map { $_->{base} // () } $plus->@*;
    for my $base (map { $_->{base} // () } $minus->@*) {
        splice @anchors, (first { $anchors[$_] == $base } keys @anchors) // (return \%sum), 1;
    }
    return \%sum if @anchors > 1;
    $constant += $_->{exact} for $plus->@*;
    $constant -= $_->{exact} for $minus->@*;
    @sum{qw(exact base)} = ($constant, $anchors[0]);
    return \%sum;
}

# A value that covers both. It is $old itself if that already does.
sub join_values ($old, $new) {
    return $new if $new->{level} > $old->{level};
    return $old if $old->{level} || $old == $new;

    my $stays_exact = !defined $old->{exact}
        || defined $new->{exact}
        && $new->{exact} == $old->{exact}
        && ($new->{base} // 0) == ($old->{base} // 0);
    my $gains_areas = any { !($old->{areas} && $old->{areas}{$_}) } keys(($new->{areas} // {})->%*);
    return $stays_exact && !$gains_areas ? $old : {$PUBLIC->%*, _areas($old, $new)};
}

# The instructions that led to a value that is not public, the latest first, and then its origin.
sub history ($value) {
    my @steps;
    while ($value->{from}) {
        push @steps, $value->{by};
        $value = $value->{from};
    }
    return (@steps, $value->{origin});
}

1;
