package verify::LongCall;

# A call whose length is unknown: a verify::Case that verify::Induction follows along all its paths.
# Each path is a verify::Run with a range of lengths. It is checked as far as it has got, and there its
# hash and its final counter can give way to unknown ones, which the run then `owes`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent                 qw(verify::Case);
use List::Util             qw(first);
use verify::Scalar         qw(as_word linear);
use verify::Situations     qw(field_named);
use verify::Snapshot       qw(advanced);
use verify::Specification  qw(counter_after counters ghash);
use verify::Symbolic::Word qw(excerpt is_usable pieces reversed size unknown);

my ($ENDLESS, $DATA_BYTES) = (1 << 50, 8 * 1024);

sub endless ($) { return $ENDLESS }

# The first `length` bytes are in reach of the checks. The call may be on the rest of another's `data`.
# Its paths take at most so many `batches`.
sub begin ($self, $shortest) {
    $self->look_ahead(0, $self->{batches});
    my ($given, $expected, $carried) = $self->claim;
    my $rest = sub ($name) { excerpt(unknown($name => $DATA_BYTES), $self->{skip} // 0) };
    $self->{data} //= $given->{in} . excerpt($rest->('in'), $self->{length});
    $self->{expected} = {$expected->%*, ($carried // {})->%*};
    my $run = $self->start(
        {$given->%*, in => q{}},
        length => linear(undef, 1, 0),
        parity => $self->sees_data ? $self->{parity} : undef,
        low    => $shortest,
        high   => $ENDLESS,
        step   => $self->{routine}{entry}{signature}->lengths->{step},
    );
    $run->{memory}{in}  = $self->{data};
    $run->{memory}{out} = $rest->('old data') if defined $run->{memory}{out};
    $run->{owes}        = {hash => $self->value(hash => 16), from => 0};
    $self->_take_view($run) if $self->{view};
    return $run;
}

sub sees_data ($self) { return ($self->{view} // q{}) ne 'cache' }

# See verify::Cache. The cache is right for every key size if it is for the largest key, without its size.
sub _take_view ($self, $run) {
    my (undef, $rounds) = field_named($self->{routine}, 'header.rounds');
    $run->@{qw(view round_keys)}   = ($self->{view}, $self->round_keys);
    $run->{cell_of_counter}        = join q{@}, $self->locate($self->counter_field);
    $run->{values}{'next counter'} = \$self->value(chain => 16);
    return $self->put($run->{memory}, $rounds->{name}, unknown(rounds => 4)) if !$self->sees_data;
    return $self->_owe_counter($run);
}

sub _field ($self, $ending) {
    return first { /$ending\z/xms } keys $self->{expected}->%*;
}
sub hash_field    ($self) { return $self->sees_data ? $self->_field('hash')              : undef }
sub counter_field ($self) { return $self->counts    ? $self->_field('(?:chain|counter)') : undef }

# The state that the specification gives after so many bytes, as the inputs of a further call.
sub inputs_after ($self, $bytes) {
    return {
        chain => (
            counters($self->value(chain => 16), $bytes / 16 + 1, $self->counts eq 'little-endian')
        )[-1]
        }
        if $self->counts;
    my $chain = $self->_field('(?:chain|counter)') // return {};
    return {chain => ($self->with(length => $bytes)->claim)[-1]{$chain}};
}

# A register may hold a sum for each lane.
sub hash_in ($self, $vector) {
    my ($first, @others) =
        map { reversed($_) } pieces(excerpt($vector, 0, 16 * $self->{program}->lanes), 16);
    return ghash($self->h, $first, join q{}, @others);
}

# The hash after so many bytes. It is the same for every key and counter.
sub _hash_after ($self, $run, $done) {
    state %known;
    my ($hash, $from) = $run->{owes}->@{qw(hash from)};
    return $hash if $done == $from;
    return $known{$self->computes}{"$from $done $hash"} //= do {
        my $case = $self->with(skip => $from, length => $done - $from, inputs => {hash => $hash});
        ($case->claim)[1]{$self->hash_field};
    };
}

# Returns the register that holds it, and leaves an unknown hash there.
sub _replace_hash ($self, $run, $done, $occasion) {
    my ($hash, $vectors) = ($self->_hash_after($run, $done), $run->{vectors});
    my $holds = sub ($place) {
        is_usable(excerpt($vectors->{$place}, 0, 16 * $self->{program}->lanes))
            && $self->is_same(hash => $self->hash_in($vectors->{$place}), $hash);
    };
    my $place = $self->{routine}{holds_hash} =
        (first { $holds->($_) } $self->{routine}{holds_hash} // (), sort keys $vectors->%*)
        // $run->refuse(
        "after $done bytes, no register holds the hash that the specification gives");
    $vectors->{$place} = unknown("hash $occasion", size($vectors->{$place}));
    $run->{owes} = {$run->{owes}->%*, hash => $self->hash_in($vectors->{$place}), from => $done};
    return $place;
}

sub _owe_counter ($self, $run) {
    $run->{owes} = {$run->{owes}->%*, counter => unknown('final counter', 16)};
    return $self->put($run->{memory}, $self->counter_field, $run->{owes}{counter});
}

# A routine stores its final counter before it starts on the data.
sub _replace_counter ($self, $run, $field) {
    my $blocks = as_word($run->quotient(linear(undef, 1, 15), 4), 4);
    $self->require_same($run, $field,
        $run->{owes}{counter}
            // counter_after($self->value(chain => 16), $blocks, $self->counts eq 'little-endian'));
    return $self->_owe_counter($run);
}

sub require_output ($self, $run, $bytes) {
    $self->require_same($run, out => excerpt($self->{expected}{out}, 0, $bytes))
        if $self->{expected}{out};
    return;
}

# Checks the hash and the counter after so many bytes. Returns the place of the hash, if there is one.
sub check_point ($self, $run, $done, $occasion) {
    $run->refuse('it is not at the start of a block')   if $done < 0 || $done % 16;
    $self->_replace_counter($run, $self->counter_field) if $self->counts;
    return $self->hash_field ? $self->_replace_hash($run, $done, $occasion) : ();
}

# A copy of the run for a call that starts $done bytes on, and has this length.
sub at_length ($, $run, $done, $length) {
    my $values = $run->{values};
    return $run->copy(
        low    => $length,
        high   => $length,
        values => {map { $_ => advanced($values->{$_}, $done, $length) } keys $values->%*}
    );
}

# Runs a path to its end, from this block, at one of its lengths.
sub finish ($self, $path, $block, $length) {
    my $run = $self->{run} = $self->at_length($path, 0, $length);
    $run->refuse('its last batch is out of reach')
        if $self->counts && $self->hash_field && $length > $self->{length};
    my $case = $self->with(length => $length, inputs => {in => excerpt($self->{data}, 0, $length)});
    my (undef, $expected) = $case->claim;
    $expected->{$self->hash_field}    = $self->_hash_after($run, $length) if $self->hash_field;
    $expected->{$self->counter_field} = $run->{owes}{counter}             if $run->{owes}{counter};
    return $self->conclude($run, $block, $expected);
}

1;
