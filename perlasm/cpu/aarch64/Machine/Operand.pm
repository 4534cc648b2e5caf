package Machine::Operand;

# The spelling of every kind of operand, and the addresses that take two instructions.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp     qw(confess);
use Exporter qw(import);
use Perlasm::Instruction;
use Perlasm::Memory qw(at aligned_at at_symbol is_memory);

our @EXPORT_OK = qw(
    at aligned_at at_symbol is_memory arranged register_list stepping instruction bundle
    address_into access access_pair
);

my %VECTOR_PREFIX = (1 => 'b', 2 => 'h', 4 => 's', 8 => 'd', 16 => 'q');

# Never lent out. It holds an address, and only within one bundle.
my $SCRATCH = 'x16';

sub _spelled ($text, @registers) { return {text => $text, registers => \@registers} }

sub _is_register ($operand) { return ref $operand eq 'Perlasm::Register' }

# arranged($vector, '4s') is v0.4s, and arranged($vector, 's[3]') is one element.
sub arranged ($vector, $arrangement) {
    return _spelled('v' . $vector->number . ".$arrangement", $vector);
}

# Vectors that were allocated one after the other are consecutive.
sub register_list (@vectors) {
    confess 'the registers of a list must be consecutive'
        if grep { $vectors[$_]->number != ($vectors[0]->number + $_) % 32 } keys @vectors;
    return _spelled('{' . join(', ', map { arranged($_, '16b')->{text} } @vectors) . '}', @vectors);
}

# The memory at $pointer, which moves on by $bytes after the access; or back, before it.
sub stepping ($pointer, $bytes) {
    my $base = _text($pointer);
    my $text = $bytes < 0 ? "[$base, $bytes]!" : "[$base], $bytes";
    return {_spelled($text, $pointer)->%*, steps => 1};
}

sub _text ($operand) {
    return $operand // confess 'an operand is undefined'      if !ref $operand;
    confess 'only loads and stores can take a memory operand' if is_memory($operand);
    return $operand->{text}                                   if !_is_register($operand);
    return $VECTOR_PREFIX{$operand->bytes} . $operand->number if $operand->file eq 'vector';
    return ($operand->bytes == 8 ? 'x' : 'w') . $operand->number;
}

sub _ids (@operands) {
    return
        map { $_->id } map { _is_register($_) ? $_ : $_->{registers}->@* } grep { ref } @operands;
}

# The first operand is written, and the others are read. Options: the number of `results` if it is
# not 1, `updates` (the results are read too), and `sets_flags`.
sub instruction ($mnemonic, $operands, %option) {
    my @texts   = map { _text($_) } $operands->@*;
    my @sources = $operands->@*;
    my @results = splice @sources, 0, $option{results} // 1;
    return Perlasm::Instruction->new(
        mnemonic => $mnemonic,
        operands => \@texts,
        reads    => [_ids(@sources, $option{updates} ? @results : ())],
        writes   => [
            _ids(@results, grep { ref eq 'HASH' && $_->{steps} } @sources),
            $option{sets_flags} ? 'flags' : ()
        ],
    );
}

# Instructions that move as one, so that no interleaving can part them.
sub bundle (@instructions) {
    return $instructions[0] if @instructions == 1;
    return Perlasm::Instruction->new(
        mnemonic => join("\n", map { $_->text } @instructions) =~ s/\A\t//rxms,
        reads    => [map { $_->reads } @instructions],
        writes   => [map { $_->writes } @instructions],
    );
}

sub _label_of ($memory) {
    my $symbol = $memory->symbol;
    return defined $symbol && $symbol ne 'sp' ? sprintf '%s%+d', $symbol, $memory->offset : undef;
}

# Without the label, if there is one.
sub _terms ($memory) {
    return (($memory->symbol // q{}) eq 'sp' ? 'sp' : (), map { $_->as(8) } $memory->registers);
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
    return _spelled('[' . join(', ', map { _text($_) } grep { $_ } @terms) . ']',
        grep { ref } @terms);
}

# $reaches tells whether the instruction can encode an offset.
sub _access ($mnemonic, $registers, $memory, $reaches) {
    my $results = $mnemonic =~ /\Ald/xms ? $registers->@* : 0;
    my $through = sub ($address) {
        instruction($mnemonic, [$registers->@*, $address], results => $results);
    };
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
