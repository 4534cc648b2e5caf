package Machine::Operand;

# Makes instructions: the spelling of every kind of operand, and its type for Perlasm::Effects.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp                      qw(confess);
use cpu::x86_64::Instructions qw(row_for);
use Exporter                  qw(import);
use List::Util                qw(max);
use Perlasm::Effects          qw(effects_from_row);
use Perlasm::Instruction;
use Perlasm::Memory qw(at aligned_at at_symbol is_memory);
use Perlasm::Register;

our @EXPORT_OK = qw(at aligned_at at_symbol is_memory gpr_name named instruction);

my @LEGACY_GPRS   = qw(ax cx dx bx sp bp si di);
my %GPR_SUFFIX    = (1  => 'b',    2  => 'w',    4  => 'd', 8 => q{});
my %VECTOR_PREFIX = (16 => 'xmm',  32 => 'ymm',  64 => 'zmm');
my %SIZE_NAME     = (1  => 'byte', 2  => 'word', 4  => 'dword', 8 => 'qword');
my $RSP           = 4;

sub gpr_name ($number, $bytes) {
    return "r$number$GPR_SUFFIX{$bytes}" if $number >= 8;
    my $name = $LEGACY_GPRS[$number];
    return
          $bytes == 8 ? "r$name"
        : $bytes == 4 ? "e$name"
        : $bytes == 2 ? $name
        :               ($name =~ s/x//rxms) . 'l';
}

sub _register_text ($register) {
    return gpr_name($register->number, $register->bytes) if $register->file eq 'gpr';
    return 'k' . $register->number                       if $register->file eq 'mask';
    return $VECTOR_PREFIX{$register->bytes} . $register->number;
}

my %NAMED = map { _register_text($_) => $_ }
    Perlasm::Register->all('gpr',    16, keys %GPR_SUFFIX),
    Perlasm::Register->all('vector', 32, keys %VECTOR_PREFIX);

# A register that no scope lends, such as named('rsp'). As an operand, the name alone will do.
sub named ($name) { return $NAMED{$name} // confess "no register is called '$name'" }

sub _memory_text ($memory) {
    my @terms = (
        defined $memory->symbol ? ('rip', $memory->symbol) : (),
        map { gpr_name($_->number, 8) } $memory->registers
    );
    confess "an address cannot be the sum of @terms" if @terms > 2;
    return sprintf '%s[%s%s]', $memory->size ? "$SIZE_NAME{$memory->size} ptr " : q{},
        join(q{+}, @terms),
        $memory->offset ? sprintf '%+d', $memory->offset : q{};
}

sub _text ($operand) {
    return $operand // confess 'an operand is undefined' if !ref $operand;
    return is_memory($operand) ? _memory_text($operand) : _register_text($operand);
}

# SSE leaves the upper lanes of its result alone, while VEX and EVEX clear them.
sub _typed_register ($register, $is_sse = 0) {
    my ($file, $number, $bytes) = ($register->file, $register->number, $register->bytes);
    my %typed = (places => [$register->id], bytes => $bytes, shape => "$file$bytes");
    if ($file eq 'gpr') {
        @typed{qw(is_whole is_partial slot)} = ($bytes == 8, $bytes < 4, $register->slot);
        $typed{shape} .= 'sp' if $number == $RSP;
    }
    elsif ($file eq 'vector') {
        push $typed{$bytes > 16 ? 'places' : 'zeroes'}->@*, "upper$number" if !$is_sse;
        $typed{shape} .= 'evex' if $number >= 16;
    }
    return \%typed;
}

sub _typed_memory ($memory, $default_bytes) {
    return {
        terms  => [map { _typed_register($_->as(8)) } $memory->registers],
        symbol => $memory->symbol,
        offset => $memory->offset,
        bytes  => $memory->size // $default_bytes,
    };
}

sub _typed_operands ($mnemonic, @operands) {
    @operands = map { ref ? $_ : $NAMED{$_} // $_ } @operands;
    my $widest = max map { $_->bytes } grep { ref && !is_memory($_) } @operands;
    my @typed  = map {
              is_memory($_)  ? _typed_memory($_, $widest)
            : ref            ? _typed_register($_, scalar $mnemonic !~ /\Av/xms)
            : /\A-?\d+\z/xms ? {number => $_}
            : {label => $_}
    } @operands;

    my $step = {push => -8, pop => 8}->{$mnemonic} // return @typed;
    return (@typed, {_typed_memory(at(named('rsp'), $step < 0 ? $step : 0), 8)->%*, step => $step});
}

sub _effects ($mnemonic, $operands, %option) {
    my @typed = _typed_operands($mnemonic, $operands->@*);
    if ($option{mask}) {
        $typed[0]{is_partial} = !$option{zeroing};
        push @typed, {_typed_register($option{mask})->%*, is_mask => 1};
        $typed[-1]{shape} .= 'zeroing' if $option{zeroing};
    }
    return effects_from_row(row_for($mnemonic, @typed), @typed);
}

# The options are an AVX-512 `mask`, and whether it is `zeroing`.
sub instruction ($mnemonic, $operands, %option) {
    my @texts = map { _text($_) } $operands->@*;
    $texts[0] .= '{' . _text($option{mask}) . '}' . ($option{zeroing} ? '{z}' : q{})
        if $option{mask};
    my $text = Perlasm::Instruction->spell($mnemonic, @texts);
    my $made = Perlasm::Instruction->cached($mnemonic, $text, qr/rsp/xms,
        sub () { _effects($mnemonic, $operands, %option) });
    my ($name) = map { is_memory($_) && $_->name || () } $operands->@*;
    return $name ? $made->with_roles(sub ($roles) { "$roles [$name]" }) : $made;
}

1;
