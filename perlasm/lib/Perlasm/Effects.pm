package Perlasm::Effects;

# Derives what one instruction reads and writes, from its operands and its row (Perlasm::Formula).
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

use Carp             qw(confess);
use Exporter         qw(import);
use List::Util       qw(all any first sum0 uniq);
use Perlasm::Formula qw(parsed);

our @EXPORT_OK = qw(effects_from_row);

# The name of what a row does, if that is one function of its operands in their order.
sub _operation ($row) {
    my $value = $row->{value};
    return $value =~ /\A(?:registers|memory)/xms ? 'transfer' : $value =~ /\Ax/xms ? 'copy' : q{}
        if !ref $value;
    my ($name, @arguments) = $value->@*;
    my $is_direct = "@arguments" eq "@{$row->{operands}}" || "@arguments" =~ /\Aregisters\S*\z/xms;
    return q{} if $name eq 'unknown' || !$is_direct;
    return $name eq 'address' ? 'copy' : $name;
}

sub _applies ($term, $function) {
    return ref $term && ($term->[0] eq $function || any { _applies($_, $function) } $term->@*);
}

# The parsed row, and what follows from it for any operands.
sub _studied ($text) {
    my $row = parsed($text);
    return {
        $row->%*,
        gives         => {map { $_ => 1 } $row->{results}->@*},
        gives_places  => [grep { !/\A(?:[rxy]|registers|memory)\z/xms } $row->{results}->@*],
        operation     => _operation($row),
        takes_address => _applies($row->{value}, 'address'),
    };
}

sub _places (@operands) {
    return map { $_->{terms} ? _places($_->{terms}->@*) : ($_->{places} // [])->@* } @operands;
}

# The operands that are written, and those that are read.
sub _outputs_and_inputs ($row, @operands) {
    my $gives = $row->{gives};
    if ($gives->{registers} || $gives->{memory}) {
        my @memory = grep { $_->{terms} } @operands;
        my @others = grep { !$_->{terms} } @operands;
        return $gives->{memory} ? (\@memory, \@others) : (\@others, \@memory);
    }
    return ([$gives->{x} ? @operands[keys $row->{results}->@*] : ()], \@operands) if !$gives->{r};

    my $spare = (grep { !$_->{is_mask} } @operands) - $row->{operands}->@*;
    confess 'these operands do not fit the row' if $spare != 0 && $spare != 1;
    return ([$operands[0]], [@operands[$spare .. $#operands]]);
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
    return                        if grep { !$_->{is_whole} } $outputs->@*;
    return _address($inputs->[0]) if $row->{takes_address};
    return if $row->{operation} !~ /\A(?:copy|add|subtract)\z/xms || $row->{bytes};
    return if !all { $_->{is_whole} || defined $_->{number} } $inputs->@*;

    my @plus  = $inputs->@*;
    my @minus = $row->{operation} eq 'subtract' ? splice @plus, 1 : ();
    return {
        plus     => [grep { $_->{places} } @plus],
        minus    => [grep { $_->{places} } @minus],
        constant => sum0(map { $_->{number} // 0 } @plus) - sum0(map { $_->{number} // 0 } @minus),
    };
}

# Given one register twice, the result does not depend on it.
sub _cancels ($row, $inputs) {
    return
           $row->{operation} eq 'xor'
        && $inputs->@* == 2
        && (all { $_->{places} } $inputs->@*)
        && join(q{ }, _places($inputs->[0])) eq join q{ }, _places($inputs->[1]);
}

# A shift by no bits leaves the flags alone.
sub _keeps_flags ($row, $inputs) {
    return $row->{'keeps flags'}
        || $row->{gives}{flags}
        && $row->{operation} =~ /\Ashift/xms
        && ($inputs->[-1]{number} // 0) % 32 == 0;
}

sub _data_effects ($row, $outputs, $inputs) {
    my @registers = grep { $_->{places} } $outputs->@*;
    my @read =
        _cancels($row, $inputs) ? () : grep { $_->{places} || $row->{takes_address} } $inputs->@*;
    my $gives_zero = $row->{value} eq '0';
    return (
        sources => [
            uniq _places(@read, grep { $_->{is_partial} } @registers),
            $row->{places}->@*,
            _keeps_flags($row, $inputs) ? 'flags' : ()
        ],
        results => [_places(@registers), $gives_zero ? () : $row->{gives_places}->@*],
        zeroed  => [
            map { $_->@* } $gives_zero ? $row->{gives_places} : (),
            map { $_->{zeroes} // () } @registers
        ],
        sum         => scalar _sum($row, $outputs, $inputs),
        rounds_down => $row->{operation} eq 'and'
            && @registers
            && $registers[0]{is_whole}
            && $registers[0] == $inputs->[0],
    );
}

# Whether it moves one whole register to or from memory.
sub _is_copy ($row, $bytes, @others) {
    return
           ($row->{operation} eq 'copy' || $row->{operation} eq 'transfer')
        && @others == 1
        && $others[0]{is_whole}
        && $bytes == ($others[0]{bytes} // 8);
}

sub _memory_effects ($row, $outputs, $inputs, @operands) {
    my $memory = first { $_->{terms} } @operands;
    return if !$memory || $row->{takes_address};
    my $bytes = $row->{bytes} // $memory->{bytes} // confess 'the size of memory is not known';
    return (
        address => _address($memory),
        bytes   => $bytes,
        loads   => scalar(grep { $_ == $memory } $inputs->@*),
        stores  => scalar(grep { $_ == $memory } $outputs->@*),
        masks   => [_places(grep { $_->{is_mask} } @operands)],
        step    => $memory->{step},
        is_copy => _is_copy($row, $bytes, grep { $_ != $memory } @operands),
    );
}

sub _control_effects ($row, @operands) {
    my $control = $row->{control} // q{};
    my ($label) = map { $_->{label} // () } @operands;
    return (ends_block => 1, returns => 1) if $control eq 'return';
    if ($control =~ /\Ajump/xms) {
        my $condition = $row->{value}[0];
        return (
            ends_block     => 1,
            label          => $label // confess('a branch must name its label'),
            is_conditional => $control eq 'jump if',
            condition      => $condition eq 'unknown' ? undef : $condition,
            steers         => 'a branch',
            if_zero        => $row->{places}->@* ? {e => 1, ne => 0}->{$condition} : undef,
        );
    }
    confess "'$label' is not a register, a number or memory" if defined $label;
    return $row->{'variable time'} ? (steers => 'the time of an instruction') : ();
}

sub _memory_form ($ordinal, $memory) {
    return join q{ }, '[', _form($ordinal, $memory->{terms}->@*), $memory->{symbol} ? 'symbol' : (),
        $memory->{bytes} // (), $memory->{offset} <=> 0, $memory->{step} ? 'step' : (), ']';
}

# Instructions of one form differ only in their numbers, and in the names of their registers.
# $ordinal numbers those as they come.
sub _form ($ordinal, @operands) {
    return join q{,}, map {
              $_->{places} ? "$_->{shape}#" . ($ordinal->{$_->{places}[0]} //= keys $ordinal->%*)
            : $_->{terms}  ? _memory_form($ordinal, $_)
            : defined $_->{number} ? $_->{number} <=> 0
            : $_->{word} // 'label'
    } @operands;
}

# Every place of the `results`, and memory if it `stores`, may depend on every place of the
# `sources`, and on memory if it `loads`. `reads` and `writes` list all the places involved. One
# that `is_plain` does nothing but compute registers from registers. `outputs` and `inputs` are the
# operands themselves, in their order. `rounds_down` is for an AND in place, such as aligns the stack.
sub effects_from_row ($text, @operands) {
    state %studied;
    my $row     = $studied{$text} //= _studied($text);
    my @flow    = _outputs_and_inputs($row, @operands);
    my %effects = (
        row       => $text,
        operation => $row->{operation},
        form      => _form({}, @operands),
        outputs   => $flow[0],
        inputs    => $flow[1],
        _data_effects($row, @flow),
        _memory_effects($row, @flow, @operands),
        _control_effects($row, @operands),
    );
    my @pointers = $effects{address} ? _places($effects{address}{plus}->@*) : ();
    $effects{reads} = [uniq $effects{sources}->@*, @pointers];
    $effects{writes} =
        [$effects{results}->@*, $effects{zeroed}->@*, $effects{step} ? $pointers[0] : ()];
    $effects{is_plain} =
        !$row->{gives}{flags} && !grep { $_ } @effects{qw(address sum rounds_down steers returns)};
    return \%effects;
}

1;
