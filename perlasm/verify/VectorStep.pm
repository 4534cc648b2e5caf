package verify::VectorStep;

# Turns a vector instruction into a sub that runs it on a verify::Run, by the verify::Meaning of its row.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter               qw(import);
use List::Util             qw(first sum0);
use verify::Meaning        qw(meaning_of);
use verify::Scalar         qw(as_word from_word sum);
use verify::Step           qw(address_reader scalar_reader with_pointer_step);
use verify::Symbolic::Word qw(pieces size word zeros);

our @EXPORT_OK = qw(vector_step register_access);

sub _packed ($bytes) { return length zeros($bytes) }

# Adds to a vector operand its `registers`, and where in them it lies.
sub _located ($operand, $instruction, $isa) {
    my @registers = grep { /\Avector/xms } ($operand->{places} // [])->@* or return $operand;
    return {
        $operand->%*,
        registers => \@registers,
        start     => 0,
        $isa->{layout}->($operand, $instruction->mnemonic)
    };
}

sub _register_reader ($operand) {
    my ($start, $length, @registers) =
        (_packed($operand->{start}), _packed($operand->{bytes}), $operand->{registers}->@*);
    return sub ($cpu) { join q{}, $cpu->{vectors}->@{@registers} }
        if @registers > 1;
    return sub ($cpu) { substr $cpu->{vectors}{$registers[0]}, $start, $length };
}

sub _register_writer ($operand, $isa) {
    my ($start, $length, @registers) =
        (_packed($operand->{start}), _packed($operand->{bytes}), $operand->{registers}->@*);
    return
        sub ($cpu, $word) { $cpu->{vectors}->@{@registers} = pieces($word, $isa->{vector_bytes}) }
        if @registers > 1;
    return sub ($cpu, $word) { substr $cpu->{vectors}{$registers[0]}, $start, $length, $word }
        if $operand->{keeps_rest};
    my $rest = zeros($isa->{vector_bytes} - $operand->{bytes});
    return sub ($cpu, $word) { $cpu->{vectors}{$registers[0]} = $word . $rest };
}

# The runs of bytes that a mask selects, each as [start, count].
sub _selected ($cpu, $mask, $bytes) {
    my $number = $cpu->{values}{$mask->{places}[0]};
    $cpu->refuse('a mask is not known') if ref $number || !defined $number;
    my ($bits, @runs) = substr unpack('b*', pack 'q<', $number), 0, $bytes;
    push @runs, [$-[0], $+[0] - $-[0]] while $bits =~ /1+/gxms;
    return @runs;
}

sub _reader ($operand, $instruction, $program, $mask) {
    return _register_reader($operand) if $operand->{registers};
    if (!$operand->{terms}) {
        my $scalar = scalar_reader($operand, $instruction, $program);
        return sub ($cpu) { as_word($scalar->($cpu), $operand->{bytes}) };
    }
    if (!$instruction->{effects}{address}) {
        my $pointer = scalar_reader($operand, $instruction, $program);
        return sub ($cpu) { word($cpu->past_alignment($pointer->($cpu))) };
    }
    my ($bytes, $address) = (
        $instruction->{effects}{bytes},
        address_reader($instruction->{effects}{address}, $program)
    );
    return sub ($cpu) { $cpu->read_around($address->($cpu)) }
        if $program->{isa}{rounds_address_down}{$instruction->mnemonic};
    return sub ($cpu) { $cpu->read_memory($address->($cpu), $bytes) }
        if !$mask;
    return sub ($cpu) {
        my $word = zeros($bytes);
        substr $word, _packed($_->[0]), _packed($_->[1]),
            $cpu->read_memory(sum($address->($cpu), $_->[0], 1, 8), $_->[1])
            for _selected($cpu, $mask, $bytes);
        return $word;
    };
}

sub _memory_writer ($instruction, $program, $mask) {
    my $address = address_reader($instruction->{effects}{address}, $program);
    return sub ($cpu, $word) { $cpu->write_memory($address->($cpu), $word, $instruction) }
        if !$mask;
    return sub ($cpu, $word) {
        $cpu->write_memory(sum($address->($cpu), $_->[0], 1, 8),
            substr($word, _packed($_->[0]), _packed($_->[1])), $instruction)
            for _selected($cpu, $mask, size($word));
    };
}

sub _writer ($operand, $instruction, $program, $mask) {
    return _memory_writer($instruction, $program, $mask) if $operand->{terms};
    return sub ($cpu, $word) { $cpu->{values}{$operand->{places}[0]} = from_word($word) }
        if !$operand->{registers};
    my $write = _register_writer($operand, $program->{isa});
    return $write if !$mask;
    my $old =
        $operand->{is_partial} ? _register_reader($operand) : sub ($) { zeros($operand->{bytes}) };
    return sub ($cpu, $word) {
        my $merged = $old->($cpu);
        substr $merged, _packed($_->[0]), _packed($_->[1]), substr $word, _packed($_->[0]),
            _packed($_->[1])
            for _selected($cpu, $mask, size($word));
        $write->($cpu, $merged);
    };
}

# The row as a sub of the inputs alone. Most lanes recur from length to length, so results are kept.
sub _function ($instruction, $bytes, %numbers) {
    state %results;
    my $text = $instruction->{effects}{row};
    my ($row, $in_lane) = meaning_of($text, %numbers);
    my $known = $results{join q{ }, $text, map { $_ // q{} } @numbers{qw(n element)}} //= {};
    if ($in_lane && $bytes > 16) {
        my ($length, @starts) = map { _packed(16 * $_) } 1, 0 .. $bytes / 16 - 1;
        return sub (@words) {
            my $result = q{};
            for my $start (@starts) {
                my @lanes = map { substr $_, $start, $length } @words;
                $result .= $known->{join q{}, @lanes} //= $row->(@lanes);
            }
            return $result;
        };
    }
    my ($padding, $length) = (zeros($bytes), _packed($bytes));
    return sub (@words) { substr $row->(@words) . $padding, 0, $length }
        if !$in_lane && $instruction->{effects}{address};
    return sub (@words) {
        substr +($known->{join q{,}, @words} //= $row->(@words)) . $padding, 0, $length;
    };
}

# vzeroupper has no operands. Its effects say all.
sub _zeroing_step ($effects, $isa) {
    my @registers = map { s/upper/vector/rxms } $effects->{zeroed}->@*;
    my ($start, $zeros) = (_packed(16), zeros($isa->{vector_bytes} - 16));
    return
        sub ($cpu) { substr $_, $start, length $zeros, $zeros for $cpu->{vectors}->@{@registers} };
}

# Such as XOR of a register with itself, which may well hold something unusable.
sub _cancels ($effects) {
    return !$effects->{sources}->@* && !$effects->{address};
}

sub vector_step ($instruction, $program) {
    my ($effects, $isa) = ($instruction->{effects}, $program->{isa});
    return _zeroing_step($effects, $isa) if !$effects->{results}->@* && !$effects->{address};
    my @outputs = map { _located($_, $instruction, $isa) } $effects->{outputs}->@*;
    my @inputs  = map { _located($_, $instruction, $isa) } $effects->{inputs}->@*;
    my @sizes   = map { $_->{terms} ? $effects->{bytes} : $_->{bytes} } @outputs;
    my $mask    = first { $_->{is_mask} } @inputs;
    die "'@{[$instruction->mnemonic]}' has no meaning with a mask\n"
        if $mask && !$isa->{masks_bytes}{$instruction->mnemonic};

    my $function = _function(
        $instruction, sum0(@sizes),
        n       => (first { defined } map { $_->{number} } @inputs),
        element => (first { defined } map { $_->{element} } @outputs, @inputs),
    );
    my @readers = map { _reader($_, $instruction, $program, $mask) }
        grep { ($_->{places} || $_->{terms}) && !$_->{is_mask} } @inputs;
    @readers = (sub ($) { zeros($inputs[0]{bytes}) }) x @readers if _cancels($effects);
    my @writers = map { _writer($_, $instruction, $program, $mask) } @outputs;
    my $one     = sub ($cpu) {
        $writers[0]->($cpu, $function->(map { $_->($cpu) } @readers));
    };
    my $several = sub ($cpu) {
        my @words = pieces($function->(map { $_->($cpu) } @readers), $sizes[0]);
        $_->($cpu, shift @words) for @writers;
    };
    return with_pointer_step($effects, @writers == 1 ? $one : $several);
}

# The subs that `read` and `write` just this operand.
sub register_access ($operand, $instruction, $program) {
    my $located = {_located($operand, $instruction, $program->{isa})->%*, keeps_rest => 1};
    return (
        read  => _register_reader($located),
        write => _register_writer($located, $program->{isa})
    );
}

1;
