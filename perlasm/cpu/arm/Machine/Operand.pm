package Machine::Operand;

# Makes instructions: the spelling of every kind of operand, its type for Perlasm::Effects, and
# addresses. NEON's loads and stores take no offset, so most addresses go through a scratch register.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp                   qw(confess);
use cpu::arm::Instructions qw(row_for);
use Exporter               qw(import);
use List::Util             qw(sum0);
use Perlasm::Effects       qw(effects_from_row);
use Perlasm::Instruction;
use Perlasm::Memory qw(at aligned_at is_memory);
use Perlasm::Register;

our @EXPORT_OK = qw(
    at aligned_at is_memory named half element register_list stacked stepping instruction
    is_immediate address_into access_word access_vector without_repeated_addresses
);

my %GPR_NAME = (13 => 'sp', 14 => 'lr');

sub _register_text ($register) {
    return 'q' . $register->number if $register->file eq 'vector';
    return $GPR_NAME{$register->number} // 'r' . $register->number;
}

my %NAMED = map { _register_text($_) => $_ } Perlasm::Register->all('gpr', 15, 4),
    Perlasm::Register->all('vector', 16, 16);

# A register that no scope lends, such as named('sp').
sub named ($name) { return $NAMED{$name} // confess "no register is called '$name'" }

# Never lent out.
my $SCRATCH = named('r12');

# The lower (0) or upper (1) half of a vector. Like every operand here, it is a hash with its `text`
# and its fields for Perlasm::Effects.
sub half ($vector, $which) {
    my $number = 2 * $vector->number + $which;
    return {text => "d$number", places => ["vector$number"], bytes => 8, shape => 'd'};
}

# One 32-bit word of a vector.
sub element ($vector, $index) {
    my $half = half($vector, $index >> 1);
    return {
        $half->%*,
        text       => sprintf('%s[%d]', $half->{text}, $index % 2),
        shape      => 'word',
        is_partial => 1
    };
}

sub _operand ($operand) {
    confess 'an operand is undefined'                         if !defined $operand;
    confess 'only loads and stores can take a memory operand' if is_memory($operand);
    return $operand                                           if ref $operand eq 'HASH';
    return {text => "#$operand", number => $operand} if $operand =~ /\A-?\d+\z/xms;
    return {text => $operand, label => $operand} if !ref $operand;
    my %register = (text => _register_text($operand), slot => $operand->slot);
    return {%register, places => [$operand->id], bytes => 4, shape => 'r', is_whole => 1}
        if $operand->file eq 'gpr';
    return {
        %register,
        places => [map { half($operand, $_)->{places}->@* } 0, 1],
        bytes  => 16,
        shape  => 'q'
    };
}

# General registers, or the halves of vectors.
sub register_list (@registers) {
    my @halves =
        map { ref eq 'HASH' || $_->file eq 'gpr' ? _operand($_) : (half($_, 0), half($_, 1)) }
        @registers;
    return {
        text   => '{' . join(', ', map { $_->{text} } @halves) . '}',
        places => [map { $_->{places}->@* } @halves],
        bytes  => sum0(map { $_->{bytes} } @halves),
        shape  => @halves . $halves[0]{shape},
    };
}

sub _memory ($text, $offset, $step, @registers) {
    return {
        text   => $text,
        terms  => [map { _operand($_) } @registers],
        offset => $offset,
        step   => $step
    };
}

# The memory of a push, for negative $bytes, or of a pop. The assembly does not name it.
sub stacked ($bytes) { return _memory(undef, $bytes < 0 ? $bytes : 0, $bytes, named('sp')) }

# The memory at $pointer, which then moves on by the $bytes that were accessed.
sub stepping ($pointer, $bytes) {
    return _memory('[' . _register_text($pointer) . ']!', 0, $bytes, $pointer);
}

sub _effects ($mnemonic, @operands) {
    my $bytes = sum0 map { $_->{bytes} // () } @operands;
    my @typed = map      { $_->{terms} ? {$_->%*, bytes => $bytes} : $_ } @operands;
    return effects_from_row(row_for($mnemonic, @typed), @typed);
}

sub instruction ($mnemonic, $operands) {
    my @operands = map { _operand($_) } $operands->@*;
    my $text     = Perlasm::Instruction->spell($mnemonic, map { $_->{text} // () } @operands);
    return Perlasm::Instruction->cached($mnemonic, $text, qr/sp/xms,
        sub () { _effects($mnemonic, @operands) });
}

# An immediate has eight bits, which may be shifted by an even distance.
sub _immediate_parts ($magnitude) {
    return if !$magnitude;
    my $shift = 0;
    $shift += 2 while $magnitude >> $shift > 0xff;
    my $top = $magnitude >> $shift << $shift;
    return ($top, _immediate_parts($magnitude - $top));
}

sub is_immediate ($number) { return $number >= 0 && (() = _immediate_parts($number)) <= 1 }

# Leaves the flags alone. $result may be any term of the sum.
sub address_into ($result, $memory) {
    my ($sum, @terms) = $memory->registers;
    my @steps = (
        (map { ['add', $_] } @terms),
        map { [$memory->offset < 0 ? 'sub' : 'add', $_] } _immediate_parts(abs $memory->offset)
    ) or return instruction('mov', [$result, $sum]);
    my @code;
    for my $step (@steps) {
        push @code, instruction($step->[0], [$result, $sum, $step->[1]]);
        $sum = $result;
    }
    return @code;
}

sub _bundle (@instructions) { return Perlasm::Instruction->bundle($SCRATCH->id, @instructions) }

sub _bracketed ($offset, @registers) {
    my $text = join ', ', (map { _register_text($_) } @registers), $offset ? "#$offset" : ();
    return _memory("[$text]", $offset, undef, @registers);
}

# ldr, str, ldrb or strb
sub access_word ($mnemonic, $register, $memory) {
    my ($offset, @terms) = ($memory->offset, $memory->registers);
    return instruction($mnemonic, [$register, _bracketed($offset, @terms)])
        if @terms == 1 && abs $offset < 4096 || @terms == 2 && !$offset;
    confess 'both the value and its address need the scratch register'
        if $mnemonic =~ /\Astr/xms && $SCRATCH->is($register);
    return _bundle(address_into($SCRATCH, $memory),
        instruction($mnemonic, [$register, _bracketed(0, $SCRATCH)]));
}

# vld1.8 or vst1.8, of a vector or a half. The `span` serves without_repeated_addresses.
sub access_vector ($mnemonic, $vector, $memory) {
    my ($list, @terms) = (register_list($vector), $memory->registers);
    return instruction($mnemonic, [$list, _bracketed(0, @terms)])
        if @terms == 1 && !$memory->offset;
    my $access = _bundle(address_into($SCRATCH, $memory),
        instruction($mnemonic, [$list, stepping($SCRATCH, $list->{bytes})]));
    $access->{span} =
        {base => $terms[0]->id, start => $memory->offset, end => $memory->offset + $list->{bytes}}
        if @terms == 1;
    return $access;
}

# How far the scratch register must move from the end of one vector access to the start of the next,
# if one instruction can do that.
sub _short_gap ($previous, $next) {
    return if !$previous || !$next || $previous->{base} ne $next->{base};
    my $gap = $next->{start} - $previous->{end};
    return is_immediate(abs $gap) ? $gap : ();
}

# A vector access leaves the scratch register just past its bytes. Where the next one is near, this
# steps on from there instead of computing the address anew.
sub without_repeated_addresses (@code) {
    my ($previous, @kept);
    for my $line (@code) {
        my ($gap) = _short_gap($previous, $line->{span});
        push @kept, address_into($SCRATCH, at($SCRATCH, $gap)) if $gap;
        push @kept, defined $gap ? ($line->members)[-1] : $line;

        my %changes = map { $_ => 1 } map { $_->writes } $line->members;
        undef $previous
            if $previous
            && ($line->{label} || $changes{$SCRATCH->id} || $changes{$previous->{base}});
        $previous = $line->{span} // $previous;
    }
    return @kept;
}

1;
