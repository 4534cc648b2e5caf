package Registers;

# Keeps AVX-512's 32 vector registers and 8 masks in memory.
#
# An instruction is translated in three steps: source() says where each input lies, the result is
# computed into the real xmm0 to xmm3, one 16-byte lane each, and write_result() stores it.
# Nothing here changes a general register, a flag or the red zone.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(
    at check_alignment emit emit_support lanes mask_at masked_source parse_operand
    scramble_registers source write_result
);

my %WIDTH = (x => 16, y => 32, z => 64);
my %LOG2  = (1 => 0,  2 => 1,  4 => 2, 8 => 3);

my ($VECTORS, $MASKS, $STAGE) = map { "rip+.Lemulated_$_" } qw(vectors masks stage);

sub emit ($mnemonic, @operands) {
    say "\t$mnemonic\t", join ', ', @operands;
    return;
}

sub at      ($address, $offset = 0) { return "[$address+$offset]" }
sub lanes   ($bytes)                { return 0 .. $bytes / 16 - 1 }
sub mask_at ($number)               { return at($MASKS, 8 * $number) }

# Every operand has its `text`. A vector register has `bytes` and the `address` where it is kept.
# Memory has `is_memory` and its `address`. Either may have `mask`, `zeroing` and `copies` ({1to8}).
sub parse_operand ($text) {
    my %operand;
    ($operand{mask})    = $text =~ /[{]k([1-7])[}]/x;
    ($operand{zeroing}) = $text =~ /[{](z)[}]/x;
    ($operand{copies})  = $text =~ /[{]1to(\d+)[}]/x;
    $text =~ s/\s*[{](?:k[1-7]|z|1to\d+)[}]//gx;
    die "unknown decoration\n" if $text =~ /[{]|\bbcst\b/x;

    if ($text =~ /\A([xyz])mm(\d+)\z/x) {
        @operand{qw(bytes address)} = ($WIDTH{$1}, join '+', $VECTORS, 64 * $2);
    }
    elsif ($text =~ /\[(.*)\]/x) {
        @operand{qw(is_memory address)} = (1, $1);
    }
    return {%operand, text => $text};
}

# Runs `body` with the address in rcx.
sub _with_address ($address, $body) {
    emit('mov', '[rip+.Lemulated_rcx]', 'rcx');
    emit('lea', 'rcx',                  at($address));
    $body->();
    emit('mov', 'rcx', '[rip+.Lemulated_rcx]');
    return;
}

# Faults unless the address is aligned. It doubles the address, which leaves the flags alone, until
# its low byte holds only the bits that must be zero.
sub check_alignment ($address, $bytes) {
    return _with_address(
        $address,
        sub {
            emit('lea',   'ecx', '[rcx+rcx]') for grep { $_ >= $bytes } 16, 32, 64, 128;
            emit('movzx', 'ecx', 'cl');
            emit('jrcxz', '1f');
            emit('hlt');    # raises SIGSEGV, as a misaligned move does
            say '1:';
        }
    );
}

# Touches only the elements that the mask selects.
sub _masked_copy (%copy) {
    die "this instruction takes no mask here\n" if !$copy{element};
    for my $end (qw(to from)) {
        _with_address($copy{$end}, sub { emit('mov', "[rip+.Lemulated_$end]", 'rcx') });
    }
    emit('lea',  'rsp', '[rsp-128]');
    emit('push', $_) for 'qword ptr ' . mask_at($copy{mask}), $copy{bytes}, $LOG2{$copy{element}};
    emit('call', '.Lemulated_masked_copy');
    emit('lea',  'rsp', '[rsp+128+24]');
    return;
}

# Where the operand's value lies. Memory is read whole, even if the instruction uses only a part.
sub source ($operand, $bytes) {
    die "'$operand->{text}' is no vector\n" if !$operand->{address};
    if (!$operand->{is_memory}) {
        die "'$operand->{text}' should have $bytes bytes\n" if $operand->{bytes} != $bytes;
        return $operand->{address};
    }
    for my $lane (lanes($bytes)) {
        if ($operand->{copies}) {
            my $suffix = {4 => 'd', 8 => 'q'}->{$bytes / $operand->{copies}};
            emit("vpbroadcast$suffix", 'xmm4', at($operand->{address}));
        }
        else {
            emit('vmovdqu', 'xmm4', at($operand->{address}, 16 * $lane));
        }
        emit('vmovdqu', at($STAGE, 16 * $lane), 'xmm4');
    }
    return $STAGE;
}

# As source(), for a load that reads only what the mask of the `target` register selects.
sub masked_source ($memory, $target, $element) {
    _masked_copy(
        to      => $STAGE,
        from    => $memory->{address},
        element => $element,
        %$target{qw(mask bytes)}
    );
    return $STAGE;
}

sub _fill ($address, @lanes) {
    emit('vmovdqu', at($address, 16 * $_), 'xmm4') for @lanes;
    return;
}

sub _zero ($address, @lanes) {
    emit('vpxor', ('xmm4') x 3) if @lanes;
    return _fill($address, @lanes);
}

# `element` is the number of bytes that one bit of a mask governs.
sub write_result ($target, $bytes, $element) {
    my $address = $target->{address} // die "'$target->{text}' is no vector\n";

    emit('vmovdqu', at($target->{mask} ? $STAGE : $address, 16 * $_), "xmm$_") for lanes($bytes);
    if ($target->{mask}) {
        _zero($address, lanes($bytes)) if $target->{zeroing};
        _masked_copy(
            to      => $address,
            from    => $STAGE,
            element => $element,
            mask    => $target->{mask},
            bytes   => $bytes
        );
    }
    _zero($address, $bytes / 16 .. 3) if !$target->{is_memory};
    return;
}

# A caller may leave anything in the registers. Without this, a routine would find them wiped.
sub scramble_registers () {
    emit('vpcmpeqd', ('xmm4') x 3);
    emit('vaesenc',  ('xmm4') x 3);
    _fill($VECTORS, lanes(32 * 64));
    _fill($MASKS,   lanes(8 * 8));
    return;
}

sub emit_support () {
    print <<~'END';
            .text
        # On the stack: the mask, the number of bytes, and log2 of an element's size.
        .Lemulated_masked_copy:
            pushfq
            .irp saved, rax, rcx, rdx, rsi, rdi, r8
            push \saved
            .endr
            mov rcx, [rsp+64]
            mov rdx, [rsp+72]
            mov r8, [rsp+80]
            mov rsi, [rip+.Lemulated_from]
            mov rdi, [rip+.Lemulated_to]
        1:  dec rdx
            js 2f
            mov rax, rdx
            shr rax, cl
            bt r8, rax
            jnc 1b
            mov al, [rsi+rdx]
            mov [rdi+rdx], al
            jmp 1b
        2:  .irp saved, r8, rdi, rsi, rdx, rcx, rax
            pop \saved
            .endr
            popfq
            ret

            .bss
            .balign 64
        .Lemulated_vectors: .zero 32 * 64
        .Lemulated_masks:   .zero 8 * 8
        .Lemulated_stage:   .zero 64
        .Lemulated_from:    .zero 8
        .Lemulated_to:      .zero 8
        .Lemulated_rcx:     .zero 8
        END
    return;
}

1;
