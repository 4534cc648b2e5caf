package Machine::Operand;

# The spelling of every kind of operand.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp     qw(confess);
use Exporter qw(import);
use Perlasm::Instruction;
use Perlasm::Memory qw(at aligned_at at_symbol is_memory);

our @EXPORT_OK = qw(at aligned_at at_symbol is_memory gpr_name instruction);

my @LEGACY_GPRS   = qw(ax cx dx bx sp bp si di);
my %GPR_SUFFIX    = (1  => 'b',    2  => 'w',    4  => 'd', 8 => q{});
my %VECTOR_PREFIX = (16 => 'xmm',  32 => 'ymm',  64 => 'zmm');
my %SIZE_NAME     = (1  => 'byte', 2  => 'word', 4  => 'dword', 8 => 'qword');

sub gpr_name ($number, $bytes) {
    return "r$number$GPR_SUFFIX{$bytes}" if $number >= 8;
    my $name = $LEGACY_GPRS[$number];
    return {8 => "r$name", 4 => "e$name", 2 => $name, 1 => ($name =~ s/x//rxms) . 'l'}->{$bytes};
}

sub _memory_text ($memory) {
    my $symbol = $memory->symbol;
    my @terms  = (
        !defined $symbol ? () : $symbol eq 'rsp' ? $symbol : ('rip', $symbol),
        map { gpr_name($_->number, 8) } $memory->registers
    );
    confess "an address cannot be the sum of @terms" if @terms > 2;
    return sprintf '%s[%s%s]', $memory->size ? "$SIZE_NAME{$memory->size} ptr " : q{},
        join(q{+}, @terms),
        $memory->offset ? sprintf '%+d', $memory->offset : q{};
}

sub _text ($operand) {
    return $operand // confess 'an operand is undefined' if !ref $operand;
    return _memory_text($operand)                        if is_memory($operand);
    return gpr_name($operand->number, $operand->bytes)   if $operand->file eq 'gpr';
    return 'k' . $operand->number                        if $operand->file eq 'mask';
    return $VECTOR_PREFIX{$operand->bytes} . $operand->number;
}

sub _ids ($operand) {
    return if !ref $operand;
    return map { $_->id } is_memory($operand) ? $operand->registers : $operand;
}

# The first operand is written, and the others are read. Options: `updates` (the first is read
# too), `compares` (it is only read), `sets_flags`, and an AVX-512 `mask` that may be `zeroing`.
sub instruction ($mnemonic, $operands, %option) {
    my ($destination, @sources) = $operands->@*;
    my $writes_register = ref $destination && !is_memory($destination) && !$option{compares};
    my @texts           = map { _text($_) } $operands->@*;

    $texts[0] .= '{' . _text($option{mask}) . '}' . ($option{zeroing} ? '{z}' : q{})
        if $option{mask};
    push @sources, $option{mask}, $option{updates} || !$writes_register ? $destination : ();
    return Perlasm::Instruction->new(
        mnemonic => $mnemonic,
        operands => \@texts,
        reads    => [map { _ids($_) } @sources],
        writes   => [$writes_register ? $destination->id : (), $option{sets_flags} ? 'flags' : ()],
    );
}

1;
