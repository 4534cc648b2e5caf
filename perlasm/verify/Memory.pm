package verify::Memory;

# Loads and stores, for the secrecy check. A pointer leads into one of these areas:
#
#     an argument   as Perlasm::Signature describes it
#     constants     the read-only pool, which is public
#     the stack     or one `slot` of it
#
# An address that is known exactly is checked byte by byte. One with a run-time index is assumed to
# stay inside its area. For a store through it, the check looks only at the address without the
# index: if that is in no public field, the store is assumed to miss the public fields.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter      qw(import);
use List::Util    qw(first);
use verify::Value qw(pointer pointer_within public secret);

our @EXPORT_OK = qw(argument_pointer constants_pointer stack_pointer narrowed_to_slot load store);

my $CONSTANTS = {name => 'constants', is_constant => 1};
my $STACK     = {name => 'the stack', is_stack    => 1};

# An offset matters only where there are fields.
sub argument_pointer ($area) { return $area->{fields} ? pointer($area) : pointer_within($area) }
sub constants_pointer ()     { return pointer_within($CONSTANTS) }
sub stack_pointer ()         { return pointer($STACK) }

# The exact stack pointer, as the start of an address that stays in one slot.
sub narrowed_to_slot ($pointer, $slot) {
    my ($start, $end) = map { $pointer->{exact} + $_ } $slot->@*;
    my $name = "the stack from $start to $end";
    return {$pointer->%*,
        areas => {$name => {name => $name, is_stack => 1, slot => [$start, $end]}}};
}

sub _fields_between ($area, $start, $end) {
    return grep { $_->{start} < $end && $start < $_->{end} } $area->{fields}->@*;
}

sub _load_field ($area, $start, $end) {
    my @fields = _fields_between($area, $start, $end);
    my $secret = first { !$_->{is_public} } @fields;
    return secret("the secret $secret->{name}") if $secret;

    my $covered = $start;
    $covered = $_->{start} <= $covered ? $_->{end} : $covered for @fields;
    return $covered >= $end ? public() : secret("bytes behind $area->{name} that are in no field");
}

sub _load_anywhere ($stack, $area) {
    return public()                                              if $area->{is_constant};
    return (public(), $stack->values_between($area->{slot}->@*)) if $area->{slot};
    return $area->{anywhere} //= secret(
        $area->{fields} || $area->{is_stack}
        ? "a run-time index into $area->{name}, which may reach a secret"
        : "the secret bytes behind $area->{name}"
    );
}

# The values that a load may bring.
sub load ($stack, $address, $bytes) {
    my ($base, $start) = $address->@{qw(base exact)};
    if ($base && $base == $STACK) {
        return $stack->values_between($start, $start + $bytes)
            if $stack->covers($start, $start + $bytes);
        return $stack->argument($start, $bytes) // secret('the stack outside the frame');
    }
    return $base->{loaded}{$start}{$bytes} //= _load_field($base, $start, $start + $bytes) if $base;
    return map { _load_anywhere($stack, $_) } values $address->{areas}->%*;
}

sub _spoiled_field ($area, $start, $end, $value) {
    my $field = $value->{level} && first { $_->{is_public} } _fields_between($area, $start, $end);
    return $field ? "a secret is stored to the public field $field->{name}" : ();
}

sub _store_field ($area, $start, $end, $value) {
    return "a store falls outside the declared type of $area->{name}"
        if $start < 0 || $end > $area->{bytes};
    return _spoiled_field($area, $start, $end, $value);
}

sub _store_anywhere ($stack, $area, $near, $value) {
    return _spoiled_field($area, $near, $near + 1, $value)     if $area->{fields} && defined $near;
    return                                                     if !$area->{is_stack};
    return 'a store with a run-time index is in no stack slot' if !$area->{slot};
    $stack->scatter($area->{slot}->@*, $value);
    return;
}

# Returns what is wrong with the store, if anything. One that `is_masked` may leave bytes alone.
sub store ($stack, $address, $bytes, $value, $is_masked) {
    my ($base, $start) = $address->@{qw(base exact)};
    if ($base && $base == $STACK) {
        my $end = $start + $bytes;
        return 'a store falls outside the frame' if !$stack->covers($start, $end);
        $is_masked
            ? $stack->scatter($start, $end, $value)
            : $stack->overwrite($start, $end, $value);
        return;
    }
    return _store_field($base, $start, $start + $bytes, $value) if $base;
    return
        map { _store_anywhere($stack, $_, $address->{near}, $value) } values $address->{areas}->%*;
}

1;
