package verify::StandIns;

# Proves a round of software AES once, for any state, and then only puts in the state at hand.
#
# Before such a block, the vectors of its `state` are replaced by stand-ins, and the run notes what they
# `stood_for`. So the block gets the same inputs in every round and every batch, and its work is
# remembered. For a bitsliced block, the vectors become the slices of the stand-ins. Which blocks and
# vectors are chosen changes only the speed: any eight vectors are the slices of some others.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter               qw(import);
use List::Util             qw(any uniq);
use verify::Step           qw(is_vector);
use verify::Symbolic::Word qw(:all);
use verify::VectorStep     qw(register_access);

our @EXPORT_OK = qw(with_stand_ins settle);

my ($BITS, $GATES_OF_A_CIRCUIT) = (8, 30);

sub _stand_ins ($bytes) { return unknown('stand-ins', $bytes) }

# Bit i of each byte of vector j changes places with bit j of that byte of vector i.
sub _transposed ($cpu, $vectors) {
    state %known;
    return $vectors if $cpu->{state}->@* != $BITS;
    return $known{$vectors} //= do {
        my @vectors = pieces($vectors, size($vectors) / $BITS);
        join q{}, map { gathered_bits($_, @vectors) } 0 .. $BITS - 1;
    };
}

# The word, with the stand-ins replaced by what they stand for.
sub _real ($cpu, $word) {
    state %known;
    my $stood_for = $cpu->{stood_for} // return $word;
    return $known{$stood_for}{$word} //=
        with_values($word, _stand_ins(size($stood_for)), $stood_for);
}

sub _read_state ($cpu) {
    return join q{}, map { $_->{read}->($cpu) } $cpu->{state}->@*;
}

sub _write_state ($cpu, $vectors) {
    my @vectors = pieces($vectors, size($vectors) / $cpu->{state}->@*);
    $_->{write}->($cpu, shift @vectors) for $cpu->{state}->@*;
    return;
}

# Leaves no stand-in in the run. From one round to the next they may stay, which saves much work.
sub settle ($cpu) {
    _write_state($cpu, _real($cpu, _read_state($cpu))) if $cpu->{stood_for};
    undef $cpu->{stood_for};
    return 1;
}

sub _enter ($cpu) {
    $cpu->{stood_for}    = _real($cpu, _transposed($cpu, _read_state($cpu)));
    $cpu->{first_access} = $cpu->{accesses}->@*;
    return _write_state($cpu, _transposed($cpu, _stand_ins(size($cpu->{stood_for}))));
}

# Stand-ins remain only in the state. What the circuit has left in other registers and on the stack is
# given up, so that any use of it stops the proof.
sub _leave ($cpu, @written) {
    my $stand_ins = _stand_ins(size($cpu->{stood_for}));
    my $state     = _read_state($cpu);
    _write_state($cpu, zeros(size($state)));
    for my $place (@written) {
        my $value = $cpu->{values}{$place};
        my $word  = ref $value eq 'SCALAR' ? $value->$* : $cpu->{vectors}{$place} // next;
        next if !depends_on($word, $stand_ins);
        $value ? delete $cpu->{values}{$place} : ($cpu->{vectors}{$place} = unusable(size($word)));
    }
    _write_state($cpu, $state);

    my @writes =
        grep { $_->[4] } $cpu->{accesses}->@[$cpu->{first_access} .. $cpu->{accesses}->$#*];
    for my $write (@writes) {
        my ($name, $start, $length, undef, $instruction) = $write->@*;
        my $word = substr $cpu->{memory}{$name}, $start, $length;
        next if !depends_on($word, $stand_ins);
        $word = $cpu->{regions}{$name}{is_stack} ? unusable(size($word)) : _real($cpu, $word);
        $cpu->repeat([$name, $start, $length, $word, $instruction]);
    }
    return;
}

sub _number_of ($operand) { return $operand->{places}[0] =~ s/\D//grxms }

# The first vectors that are read before they are written, eight at most. Blocks that agree on them share the list.
sub _state_of ($program, @instructions) {
    my %is_written = map { $_ => 1 } map { $_->writes } @instructions;
    my (%is_taken, @state);
    for my $instruction (@instructions) {
        my %is_read = map { $_ => 1 } $instruction->{effects}{sources}->@*;
        for my $operand (grep { $_->{places} } $instruction->{effects}{inputs}->@*) {
            my @places = $operand->{places}->@*;
            next if any {
                !/\A(?:vector|upper)/xms || !$is_read{$_} || !$is_written{$_} || $is_taken{$_}
            } @places;
            $is_taken{$_} = 1 for @places;
            push @state, {$operand->%*, register_access($operand, $instruction, $program)};
        }
        $is_taken{$_} = 1 for $instruction->writes;
    }
    @state = sort { _number_of($a) <=> _number_of($b) } splice @state, 0, $BITS;
    return if uniq(map { $_->{bytes} } @state) != 1;
    return $program->{states}{join q{ }, map { $_->{places}->@* } @state} //= \@state;
}

# Nobody follows the stand-ins through general registers, so no data may come from one.
sub _uses_general_register ($instruction) {
    my $effects = $instruction->{effects};
    return ($effects->{stores} || is_vector($instruction)) && any { /\Agpr/xms }
        $effects->{sources}->@*;
}

# A large Boolean circuit, or the loop over the rounds of vperm's blocks side by side.
sub _is_round ($block, @instructions) {
    my $name = $block->{routine}{name};
    return $GATES_OF_A_CIRCUIT <= grep { $_->mnemonic =~ /and|bic|\A[vp]*or/xms } @instructions
        if $name =~ /bitsliced/xms;
    return
           $name =~ /vperm_(?!c.b_encrypt)/xms
        && $block == ($block->{target} // 0)
        && !any { $_->{effects}{stores} } @instructions;
}

# If the block is such a one, gives it its `state`, and returns what verify::Memo wraps it in.
sub with_stand_ins ($program, $block, @instructions) {
    return if !_is_round($block, @instructions);
    return if any { _uses_general_register($_) } @instructions;
    $block->{state} = _state_of($program, @instructions) // return;
    my @written = uniq map { s/upper/vector/rxms } map { $_->writes } @instructions;
    return sub (@steps) {
        (
            [\&_enter, $instructions[0]],
            @steps, [sub ($cpu) { _leave($cpu, @written) }, $instructions[-1]]
        );
    };
}

1;
