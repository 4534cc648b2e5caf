package verify::Tails;

# Proves the last batch of a counter mode or a hash once, for every key size, counter and length of what
# came before.
#
# A path gets here when it first needs to know its exact length. By then the keystream has at most its
# last round to go. Its bytes give way to unknown ones, as the hash does. Paths then differ only in
# leftovers, which are scrambled, and what remains is run for each number of bytes that may be left.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util             qw(min);
use verify::Snapshot       qw(differences scramble);
use verify::Specification  qw(before_last_round counters last_round);
use verify::Symbolic::Word qw(bytes_in pieces unknown word xor_words);

sub new ($class) { return bless {}, $class }

sub _unknown_states ($count) { return pieces(unknown('last states', 16 * $count), 16) }

# What a register may hold of a block, from before the last round to the keystream.
sub _forms ($keys, $state) {
    my $keystream = last_round($keys, $state);
    return bytes_in(
        join q{}, $state,
        xor_words($state,     $keys->[-2]),
        xor_words($keystream, $keys->[-1]), $keystream
    );
}

sub _counters ($call, $count) {
    return counters($call->value(chain => 16), $count, $call->counts eq 'little-endian');
}

sub _forget_keystream ($call, $run, $done, $count) {
    state(%known, %unknown_forms);
    my ($keys, @counters) = ($call->round_keys, _counters($call, $done / 16 + $count));
    splice @counters, 0, $done / 16;
    my $words = $known{join q{}, $keys->$#*, @counters} //= {};
    my %new_name;
    my $renamed = sub ($word) {
        @new_name{map { _forms($keys, before_last_round($keys, $_)) } @counters} =
            ($unknown_forms{$count} //= [map { _forms($keys, $_) } _unknown_states($count)])->@*
            if !%new_name;
        my @bytes = bytes_in($word);
        return $new_name{$bytes[0]} ? word(map { $new_name{$_} // $_ } @bytes) : $word;
    };
    $_ = $words->{$_} //= $renamed->($_) for values $run->{vectors}->%*;
    return;
}

# Takes a path of a verify::LongCall, which is about to run this block.
sub add ($self, $call, $run, $block, $done) {
    my ($low, $high) = map { $_ - $done } $run->@{qw(low high)};
    $call->require_output($run, $done);
    $run->refuse('it has written beyond the data that is done')
        if ($run->{written_to}{out} // 0) > $done;
    my ($holder) = $call->check_point($run, $done, 'in the last batch');
    _forget_keystream($call, $run, $done, ($high + 15) >> 4) if $call->counts;
    my $tail =
        $self->{join q{ }, $block->{number}, $high, $holder // (), $call->{misalignment} // ()} //=
        {call => $call, run => $run, block => $block, done => $done, low => $low, high => $high};
    $tail->{low}           = min $tail->{low}, $low;
    $tail->{scrambled}{$_} = 1 for differences($run, $tail->{run}, $done - $tail->{done});
    return;
}

sub _prove ($tail, $bytes) {
    my ($call, $owes) = ($tail->{call}, $tail->{run}{owes});
    my $case = $call->with(length => $bytes, data_name => 'last in', inputs => {$owes->%{hash}});
    if ($call->counts) {
        my ($keys, $count, %keystream) = ($call->round_keys, ($bytes + 15) >> 4);
        @keystream{_counters($call, $count)} =
            map { last_round($keys, $_) } _unknown_states($count);
        $case->{cipher} = sub ($counter) { $keystream{$counter} };
    }
    my ($given, $expected) = $case->claim;
    $expected->{$call->counter_field} = $owes->{counter} if $call->counts;

    my $run = $call->{run} = $call->at_length($tail->{run}, $tail->{done}, $bytes);
    $run->@{qw(accesses written_to bytes_before)} = ([], {}, $tail->{done});
    $run->{memory}{in}                            = $given->{in};
    $run->{memory}{out}                           = unknown('old out', $bytes) if $expected->{out};
    return $call->conclude($run, $tail->{block}, $expected);
}

# Returns the number of cases. $notice is told which call each belongs to.
sub prove ($self, $notice) {
    my $cases = 0;
    for my $tail ($self->@{sort keys $self->%*}) {
        my $step = $tail->{run}{step};
        $notice->($tail->{call});
        scramble($tail->{run}, 'in the last batch', keys $tail->{scrambled}->%*);
        $cases += _prove($tail, $_ * $step) for $tail->{low} / $step .. $tail->{high} / $step;
    }
    return $cases;
}

1;
