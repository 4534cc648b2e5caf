package Machine::Operand;

# Makes instructions: the spelling of every kind of operand, its type for Perlasm::Effects, and the
# addresses that take two instructions.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp                       qw(confess);
use cpu::aarch64::Instructions qw(row_for);
use Exporter                   qw(import);
use List::Util                 qw(sum0);
use Perlasm::Effects           qw(effects_from_row);
use Perlasm::Instruction;
use Perlasm::Memory qw(at aligned_at at_symbol is_memory);
use Perlasm::Register;

our @EXPORT_OK = qw(
    at aligned_at at_symbol is_memory named arranged register_list stepping instruction bundle
    address_into access access_pair
);

my %VECTOR_PREFIX = (1 => 'b', 2 => 'h', 4 => 's', 8 => 'd', 16 => 'q');
my %ELEMENT_BYTES = reverse %VECTOR_PREFIX;
my %ZERO_BYTES    = (wzr => 4, xzr => 8);
my $SP            = 31;

sub _register_text ($register) {
    return $VECTOR_PREFIX{$register->bytes} . $register->number if $register->file eq 'vector';
    return 'sp'                                                 if $register->number == $SP;
    return ($register->bytes == 8 ? 'x' : 'w') . $register->number;
}

my %NAMED = map { _register_text($_) => $_ } Perlasm::Register->all('gpr', 32, 4, 8),
    Perlasm::Register->all('vector', 32, keys %VECTOR_PREFIX);

# A register that no scope lends, such as named('sp'). As an operand, the name alone will do.
sub named ($name) { return $NAMED{$name} // confess "no register is called '$name'" }

# Never lent out. It holds an address that is too complex for one load or store, and only until the
# end of that `bundle`.
my $SCRATCH = named('x16');

sub _is_register ($operand) { return ref $operand eq 'Perlasm::Register' }

# arranged($vector, '4s') is v0.4s, and arranged($vector, 's[3]') is one element.
sub arranged ($vector, $arrangement) {
    return {
        text        => 'v' . $vector->number . ".$arrangement",
        vectors     => [$vector],
        arrangement => $arrangement
    };
}

# Vectors that were allocated one after the other are consecutive.
sub register_list (@vectors) {
    confess 'the registers of a list must be consecutive'
        if grep { $vectors[$_]->number != ($vectors[0]->number + $_) % 32 } keys @vectors;
    my $text = '{' . join(', ', map { arranged($_, '16b')->{text} } @vectors) . '}';
    return {text => $text, vectors => \@vectors, arrangement => '16b'};
}

# The memory at $pointer, with write-back. Positive $bytes are added to the pointer after the
# access, and negative ones before it.
sub stepping ($pointer, $bytes) {
    my $base = _text($pointer);
    return {text => "[$base], $bytes", memory => at($pointer), step => $bytes} if $bytes >= 0;
    return {text => "[$base, $bytes]!", memory => at($pointer, $bytes), step => $bytes};
}

sub _text ($operand) {
    return $operand // confess 'an operand is undefined'      if !ref $operand;
    confess 'only loads and stores can take a memory operand' if is_memory($operand);
    return _is_register($operand) ? _register_text($operand) : $operand->{text};
}

sub _typed_register ($register) {
    return {
        places   => [$register->id],
        bytes    => $register->bytes,
        shape    => _register_text($register) =~ s/\d+//rxms,
        is_whole => $register->file eq 'gpr' && $register->bytes == 8,
        slot     => $register->slot,
    };
}

sub _typed_vectors ($vectors, $arrangement) {
    my ($count, $element) = $arrangement =~ /\A(\d*)([bhsdq])/xms;
    return {
        places     => [map { $_->id } $vectors->@*],
        bytes      => $vectors->@* * ($count || 1) * $ELEMENT_BYTES{$element},
        shape      => $vectors->@* . "x$arrangement",
        is_partial => !$count,
    };
}

sub _typed_text ($text) {
    return _typed_register($NAMED{$text}) if $NAMED{$text};
    return {number => 0, word => $text, bytes => $ZERO_BYTES{$text}} if $ZERO_BYTES{$text};
    return {number => $text}                                         if $text =~ /\A-?\d+\z/xms;
    return {word   => $text}                                         if $text eq 'dit';
    return {label  => $text};
}

sub _typed ($operand) {
    return _typed_text($operand)                                if !ref $operand;
    return _typed_register($operand)                            if _is_register($operand);
    return _typed_vectors($operand->@{qw(vectors arrangement)}) if $operand->{vectors};
    my $memory = $operand->{memory};
    return {
        terms  => [map { _typed_register($_->as(8)) } $memory->registers],
        symbol => $memory->symbol,
        offset => $memory->offset,
        step   => $operand->{step},
    };
}

sub _effects ($mnemonic, @operands) {
    my @typed = map      { _typed($_) } @operands;
    my $bytes = sum0 map { $_->{bytes} // () } @typed;
    $_->{bytes} = $bytes for grep { $_->{terms} } @typed;
    return effects_from_row(row_for($mnemonic, @typed), @typed);
}

sub instruction ($mnemonic, $operands) {
    my $text = Perlasm::Instruction->spell($mnemonic, map { _text($_) } $operands->@*);
    return Perlasm::Instruction->cached($mnemonic, $text, qr/sp/xms,
        sub () { _effects($mnemonic, $operands->@*) });
}

# Instructions that move as one, so that no interleaving can part them.
sub bundle (@instructions) {
    return $instructions[0] if @instructions == 1;
    return Perlasm::Instruction->bundle($SCRATCH->id, @instructions);
}

# The label of $memory and its offset, as an operand.
sub _label_of ($memory) {
    my $symbol = $memory->symbol // return;
    return {
        text   => sprintf('%s%+d', $symbol, $memory->offset),
        memory => at_symbol($symbol)->plus($memory->offset)
    };
}

sub _terms ($memory) {
    return map { $_->as(8) } $memory->registers;
}

# An immediate has 12 bits, which may be shifted by 12.
sub _immediate_parts ($magnitude) {
    confess "an offset of $magnitude is out of reach" if $magnitude >= 1 << 24;
    return grep { $_ } $magnitude & 0xfff000, $magnitude & 0xfff;
}

# Leaves the flags alone. $result may be a term of the sum.
sub address_into ($result, $memory) {
    my ($label, @terms) = (scalar _label_of($memory), _terms($memory));
    my ($sum,   @code)  = defined $label ? ($SCRATCH) : shift @terms;
    my @steps = map { ['add', $_] } @terms;
    if (defined $label) {
        return instruction('adr', [$result, $label]) if !@steps;
        push @code, instruction('adr', [$SCRATCH, $label]);
    }
    else {
        push @steps,
            map { [$memory->offset < 0 ? 'sub' : 'add', $_] } _immediate_parts(abs $memory->offset);
    }
    return instruction('mov', [$result, $sum]) if !@steps;
    while (my $step = shift @steps) {
        my $next = @steps ? $SCRATCH : $result;
        push @code, instruction($step->[0], [$next, $sum, $step->[1]]);
        $sum = $next;
    }
    return bundle(@code);
}

sub _bracketed (@terms) {
    return {
        text   => '[' . join(', ', map { _text($_) } grep { $_ } @terms) . ']',
        memory => at(@terms)
    };
}

# $reaches tells whether the instruction can encode an offset.
sub _access ($mnemonic, $registers, $memory, $reaches) {
    my $through = sub ($address) { instruction($mnemonic, [$registers->@*, $address]) };
    return $through->($memory) if !is_memory($memory);

    my ($label, $offset, @terms) = (scalar _label_of($memory), $memory->offset, _terms($memory));
    if (defined $label) {
        return $through->($label) if !@terms && $mnemonic eq 'ldr';
    }
    elsif ($reaches->($offset)) {
        return $through->(_bracketed(@terms, $offset))
            if @terms == 1 || @terms == 2 && !$offset && $registers->@* == 1;
        return bundle(
            address_into($SCRATCH, $memory->plus(-$offset)),
            $through->(_bracketed($SCRATCH, $offset))
        );
    }
    return bundle(address_into($SCRATCH, $memory), $through->(_bracketed($SCRATCH)));
}

# A load or store of $bytes bytes. Constants are addressed from the program counter, which reaches
# 1 MiB; beyond that, the link fails.
sub access ($mnemonic, $register, $memory, $bytes) {
    my $reaches = sub ($offset) {
        $offset >= -256 && ($offset < 256 || $offset % $bytes == 0 && $offset < 4096 * $bytes);
    };
    return _access($mnemonic, [$register], $memory, $reaches);
}

# ldp or stp
sub access_pair ($mnemonic, $one, $other, $memory) {
    my $bytes = $one->bytes;
    return _access($mnemonic, [$one, $other],
        $memory, sub ($offset) { $offset % $bytes == 0 && abs($offset) < 64 * $bytes });
}

1;
