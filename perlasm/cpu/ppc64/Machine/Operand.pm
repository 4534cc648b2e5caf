package Machine::Operand;

# Makes instructions: the spelling of every kind of operand, its type for Perlasm::Effects, and
# addresses. AltiVec's loads and stores take no offset, so most addresses go through r12.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp                     qw(confess);
use cpu::ppc64::Instructions qw(row_for);
use Exporter                 qw(import);
use Perlasm::Effects         qw(effects_from_row);
use Perlasm::Instruction;
use Perlasm::Memory qw(at is_memory);
use Perlasm::Register;

our @EXPORT_OK = qw(named instruction line address_into access access_indexed push_frame);

sub _name ($register) { return ($register->file eq 'vector' ? 'v' : 'r') . $register->number }

my %NAMED = map { _name($_) => $_ } Perlasm::Register->all('gpr', 32, 8),
    Perlasm::Register->all('vector', 32, 16);

# A register that no scope lends, such as named('r1').
sub named ($name) { return $NAMED{$name} // confess "no register is called '$name'" }

my $ADDRESS = named('r12');

# Each operand becomes a hash with its `text` and its fields for Perlasm::Effects.
sub _operand ($operand) {
    confess 'an operand is undefined'                         if !defined $operand;
    confess 'only loads and stores can take a memory operand' if is_memory($operand);
    return $operand                                           if ref $operand eq 'HASH';
    return {text => $operand, number => $operand} if $operand =~ /\A-?\d+\z/xms;
    return {text => $operand, label  => $operand} if !ref $operand;
    return {
        text     => q{%} . _name($operand),
        slot     => $operand->slot,
        places   => [$operand->id],
        shape    => $operand->file,
        is_whole => $operand->file eq 'gpr',
    };
}

sub instruction ($mnemonic, $operands) {
    my @operands = map { _operand($_) } $operands->@*;
    my $text     = Perlasm::Instruction->spell($mnemonic, map { $_->{text} } @operands);
    return Perlasm::Instruction->cached($mnemonic, $text, qr/%r1\b/xms,
        sub () { effects_from_row(row_for($mnemonic, @operands), @operands) });
}

sub line ($mnemonic, @operands) { return instruction($mnemonic, \@operands) }

# Leaves the flags alone. No term may be r0, which these instructions would take for zero.
sub address_into ($result, $memory) {
    my ($sum, @terms) = $memory->registers;
    my @steps = ((map { ['add', $_] } @terms), $memory->offset ? ['addi', $memory->offset] : ())
        or return line('mr', $result, $sum);
    my @code;
    for my $step (@steps) {
        push @code, line($step->[0], $result, $sum, $step->[1]);
        $sum = $result;
    }
    return @code;
}

sub _displaced ($base, $offset) {
    my $term = _operand($base);
    return {text => "$offset($term->{text})", terms => [$term], offset => $offset};
}

# A load or store that takes a register and an offset, such as ld.
sub access ($mnemonic, $register, $memory) {
    my @terms = $memory->registers;
    return line($mnemonic, $register, _displaced(@terms, $memory->offset)) if @terms == 1;
    return (address_into($ADDRESS, $memory), access($mnemonic, $register, at($ADDRESS)));
}

# One that takes only one or two registers, such as lvx.
sub access_indexed ($mnemonic, $register, $memory) {
    my @terms = map { _operand($_) } $memory->registers;
    return (address_into($ADDRESS, $memory), access_indexed($mnemonic, $register, at($ADDRESS)))
        if @terms > 2 || $memory->offset;
    my $text = join ', ', @terms == 1 ? 0 : (), map { $_->{text} } @terms;
    return line($mnemonic, $register, {text => $text, terms => \@terms, offset => 0});
}

# Moves the stack pointer down, and stores $chain where it then points.
sub push_frame ($chain, $bytes) {
    return line('stdu', $chain, {_displaced(named('r1'), -$bytes)->%*, step => -$bytes});
}

1;
