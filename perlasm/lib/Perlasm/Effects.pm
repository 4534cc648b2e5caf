package Perlasm::Effects;

# Works out what one instruction does, from its operands and its row in Machine::Effects.
#
# A row is a list of phrases. The first says what becomes of the first operand, while the others
# are only read:
#
#     writes, updates     it gets the result. One that is updated is an input too
#     merges              a register is updated, but memory is only written
#     reads               it is only read
#     loads, stores       all the registers are filled from the memory operand, or written to it
#     jumps, branches     always, or on a condition, to the operand that is a label
#     returns
#
# Any of these may follow:
#
#     sets flags          to values that do not depend on the old ones. Otherwise: updates flags
#     reads flags
#     if zero, unless zero            the branch tests just the zero flag
#     also reads PLACE..., also writes PLACE..., zeroes PLACE...
#     N bytes             the size of the memory operand, where the CPU's default is wrong
#     takes address       the memory operand is not touched: its address is the input
#     masked by operand N             which bytes of memory are touched depends on that operand
#     variable time       the inputs may change how long it takes
#     cancels             given one register twice, the result does not depend on it
#     copies, adds, subtracts, rounds down        lets the secrecy check follow pointers
#
# A place is the id of a register, such as 'gpr3', or 'flags'. Each CPU's Machine::Operand hands in
# its operands as hashes of these types:
#
#     register    {places, shape, is_whole (as wide as a pointer), is_partial (writing it keeps the
#                 rest), zeroes (the places that writing it clears), slot, is_mask}
#     memory      {terms (registers), symbol, offset, bytes, step (added to the first term after)}
#     others      {number}, {label}, {word}

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp       qw(confess);
use Exporter   qw(import);
use List::Util qw(all any first sum0 uniq);

our @EXPORT_OK = qw(same_row row_of effects_from_row);

my %IS_ACTION = map { $_ => 1 } qw(writes updates merges reads loads stores jumps branches returns);
my %IS_TRAIT  = map { $_ => 1 } qw(cancels copies adds subtracts), 'sets flags', 'updates flags',
    'reads flags', 'if zero', 'unless zero', 'takes address', 'variable time', 'rounds down';

# Entries for a CPU's table, which maps each mnemonic to its row.
sub same_row ($row, @mnemonics) {
    return map { $_ => $row } @mnemonics;
}

sub row_of ($table, $mnemonic) {
    my (undef, $file) = caller;
    return $table->{$mnemonic} // confess "'$mnemonic' has no row: add one to $file";
}

sub _parse ($text) {
    my ($action, @phrases) = split /,\s*/xms, $text;
    confess "a row cannot start with '$action'" if !$IS_ACTION{$action};
    my %row = (action => $action, map { $_ => [] } 'also reads', 'also writes', 'zeroes');
    for (@phrases) {
        if (/\A(also[ ]reads|also[ ]writes|zeroes)[ ](.+)/xms) {
            $row{$1} = [split q{ }, $2];
        }
        elsif (/\A(?:(\d+)[ ]bytes?|masked[ ]by[ ]operand[ ](\d))\z/xms) {
            $row{defined $1 ? 'bytes' : 'mask'} = $1 // $2;
        }
        else {
            $row{$_} = $IS_TRAIT{$_} // confess "a row cannot say '$_'";
        }
    }
    return \%row;
}

sub _places (@operands) {
    return map { $_->{terms} ? _places($_->{terms}->@*) : ($_->{places} // [])->@* } @operands;
}

# The operands that are written, and those that are read.
sub _outputs_and_inputs ($action, @operands) {
    my @memory = grep { $_->{terms} } @operands;
    my @others = grep { !$_->{terms} } @operands;
    return (\@others, \@memory)   if $action eq 'loads';
    return (\@memory, \@others)   if $action eq 'stores';
    return ([],       \@operands) if $action !~ /writes|updates|merges/xms;

    my ($result, @rest) = @operands;
    my $is_input = $action eq 'updates' || $action eq 'merges' && !$result->{terms};
    return ([$result], [$is_input ? $result : (), @rest]);
}

# A sum is {plus => [registers], minus => [registers], constant, symbol}.
sub _address ($memory) {
    return {
        plus     => $memory->{terms},
        minus    => [],
        constant => $memory->{offset},
        $memory->%{symbol}
    };
}

sub _sum ($row, $outputs, $inputs) {
    return                        if !all { $_->{is_whole} } $outputs->@*;
    return _address($inputs->[0]) if $row->{'takes address'};
    return                        if !any { $row->{$_} } qw(copies adds subtracts);
    return                        if !all { $_->{is_whole} || defined $_->{number} } $inputs->@*;

    my @plus  = $inputs->@*;
    my @minus = $row->{subtracts} ? splice @plus, 1 : ();
    return {
        plus     => [grep { $_->{places} } @plus],
        minus    => [grep { $_->{places} } @minus],
        constant => sum0(map { $_->{number} // 0 } @plus) - sum0(map { $_->{number} // 0 } @minus),
    };
}

sub _cancels ($row, $inputs) {
    return
           $row->{cancels}
        && $inputs->@* == 2
        && (all { $_->{places} } $inputs->@*)
        && join(q{ }, _places($inputs->[0])) eq join q{ }, _places($inputs->[1]);
}

sub _data_effects ($row, $outputs, $inputs) {
    my @registers = grep { $_->{places} } $outputs->@*;
    my @read =
        _cancels($row, $inputs) ? () : grep { $_->{places} || $row->{'takes address'} } $inputs->@*;
    my $changes_flags = $row->{'sets flags'} || $row->{'updates flags'};
    return (
        sources => [
            uniq _places(@read, grep { $_->{is_partial} } @registers),
            $row->{'also reads'}->@*,
            $row->{'reads flags'} || $row->{'updates flags'} ? 'flags' : ()
        ],
        results => [_places(@registers), $row->{'also writes'}->@*, $changes_flags ? 'flags' : ()],
        zeroed  => [$row->{zeroes}->@*,  map { ($_->{zeroes} // [])->@* } @registers],
        sum         => scalar _sum($row, $outputs, $inputs),
        rounds_down => $row->{'rounds down'},
    );
}

sub _memory_effects ($row, $outputs, $inputs, @operands) {
    my $memory = first { $_->{terms} } @operands;
    return if !$memory || $row->{'takes address'};
    my @masks =
        ((grep { $_->{is_mask} } @operands), $row->{mask} ? $operands[$row->{mask} - 1] : ());
    return (
        address => _address($memory),
        bytes   => $row->{bytes} // $memory->{bytes} // confess('the size of memory is not known'),
        loads   => (any { $_ == $memory } $inputs->@*),
        stores  => (any { $_ == $memory } $outputs->@*),
        masks   => [_places(@masks)],
        step    => $memory->{step},
        is_copy => $row->{copies} && (all { $_->{is_whole} || $_ == $memory } @operands),
    );
}

sub _control_effects ($row, @operands) {
    my $action = $row->{action};
    my ($label) = map { $_->{label} // () } @operands;
    return (ends_block => 1, returns => 1) if $action eq 'returns';
    if ($action eq 'jumps' || $action eq 'branches') {
        return (
            ends_block     => 1,
            label          => $label // confess('a branch must name its label'),
            is_conditional => $action eq 'branches',
            steers         => 'a branch',
            if_zero        => $row->{'if zero'} ? 1 : $row->{'unless zero'} ? 0 : undef,
        );
    }
    confess "'$label' is not a register, a number or memory" if defined $label;
    return $row->{'variable time'} ? (steers => 'the time of an instruction') : ();
}

# Instructions of one form differ only in their numbers, and in the names of their registers.
sub _form (@operands) {
    my (%ordinal, $count);
    my $register = sub ($operand) {
        $operand->{shape} . q{#} . ($ordinal{$operand->{places}[0]} //= ++$count);
    };
    my $memory = sub ($operand) {
        join q{ }, '[', (map { $register->($_) } $operand->{terms}->@*),
            $operand->{symbol} ? 'symbol' : (), $operand->{bytes} // (), $operand->{offset} <=> 0,
            $operand->{step} ? 'step' : (), ']';
    };
    return join q{,}, map {
              $_->{places}         ? $register->($_)
            : $_->{terms}          ? $memory->($_)
            : defined $_->{number} ? $_->{number} <=> 0
            : $_->{word} // 'label'
    } @operands;
}

# Every place of the `results`, and memory if it `stores`, may depend on every place of the
# `sources`, and on memory if it `loads`. `reads` and `writes` list all the places involved. One
# that `is_plain` does nothing but compute registers from registers. `outputs` and `inputs` are the
# operands themselves, in their order.
sub effects_from_row ($text, @operands) {
    state %parsed;
    my $row     = $parsed{$text} //= _parse($text);
    my @flow    = _outputs_and_inputs($row->{action}, @operands);
    my %effects = (
        form    => _form(@operands),
        outputs => $flow[0],
        inputs  => $flow[1],
        _data_effects($row, @flow),
        _memory_effects($row, @flow, @operands),
        _control_effects($row, @operands),
    );
    my @pointers = $effects{address} ? _places($effects{address}{plus}->@*) : ();
    $effects{reads} = [uniq $effects{sources}->@*, @pointers];
    $effects{writes} =
        [$effects{results}->@*, $effects{zeroed}->@*, $effects{step} ? $pointers[0] : ()];
    $effects{is_plain} = !(any { $effects{$_} } qw(address sum rounds_down steers returns))
        && !any { $_ eq 'flags' } $effects{results}->@*;
    return \%effects;
}

1;
