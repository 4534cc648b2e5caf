#!/usr/bin/env perl

# The wrapper saves what the caller keeps, and wipes what the body borrowed.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } '../lib', map { "../../perlasm/$_" } qw(. lib cpu/x86_64);
use Test::More;

use List::Util qw(max);

use Harness::Perlasm  qw(as_text refuses);
use Perlasm::Scope    qw(scope vectors);
use Machine::Function qw(function stack_slot);
use Machine::Scalar   qw(gpr jump mov);
use Machine::Target;

my %target = (
    16 => Machine::Target->new(16),
    32 => Machine::Target->new(32, qw(avx avx2)),
    64 => Machine::Target->new(64, qw(avx avx2 avx512)),
);

sub wrap ($width, $body, %more) {
    return function(name => 'f', target => $target{$width}, arguments => [], body => $body, %more);
}

sub numbers ($count) {
    return [map { $_ => 'number' } 1 .. $count];
}

sub instructions (@code) {
    return as_text(grep { $_->mnemonic !~ /\A(?:[.](?!L)|f:)/xms } @code);
}

# A body that does nothing but this.
sub borrowing ($borrow) {
    return sub (@) { scope($borrow); () };
}

is as_text(wrap(16, sub { () })),
    '.globl f; .hidden f; .type f, %function; .balign 32; f:; .cfi_startproc; endbr64; ret; '
    . '.cfi_endproc; .size f, .-f', 'a function is hidden, sized, unwindable and a branch target';

is instructions(
    wrap(
        16,
        sub (@arguments) {
            map { mov($_, 0) } @arguments;
        },
        arguments => numbers(6)
    )
    ),
    'endbr64; ' . join(q{}, map { "mov $_, 0; " } qw(rdi rsi rdx rcx r8 r9)) . 'ret',
    'arguments arrive as System V has it';

is instructions(wrap(16, borrowing(sub { gpr($_) for 1 .. 6 }), arguments => numbers(5))),
    'endbr64; push rbx; push r12; xor eax, eax; xor r9d, r9d; xor r10d, r10d; xor r11d, r11d; '
    . 'pop r12; pop rbx; ret', 'borrowed registers are restored or cleared';

is instructions(wrap(16, borrowing(sub { vectors(1, 2) }))),
    'endbr64; pxor xmm0, xmm0; pxor xmm1, xmm1; ret', 'vectors are cleared';
like instructions(wrap(32, sub { () })), qr/vzeroupper;[ ]ret/xms,
    'wide code cleans the upper halves';
is_deeply [instructions(wrap(64, borrowing(sub { vectors(1 .. 32) }))) =~ /vpxord?[ ]xmm(\d+)/gxms],
    [0 .. 31], 'zmm16 to zmm31 are cleared by name';

like instructions(
    wrap(16, borrowing(sub { gpr($_) for 1 .. 10 }), dispatch => sub () { jump('g') })),
    qr/\Aendbr64;[ ]jmp[ ]g;[ ]push/xms, 'a dispatch comes before anything is saved';

# Follows the stack pointer, the page probes and the wiping loop. Addresses count from the frame.
sub trace_frame (@code) {
    my @lines = split /;[ ]/xms, instructions(@code);
    my %trace = (depth => 0, longest_step => 0, wiped => []);
    my ($step, $rax, $loop_start) = (0);
    my %action = (
        'sub rsp, (\d+)' => sub ($bytes) {
            $trace{depth} += $bytes;
            $trace{longest_step} = max $trace{longest_step}, $step += $bytes;
        },
        'mov dword ptr \[(rsp)\]'      => sub ($) { $step      = 0 },
        'lea rax, \[rsp\+(\d+)'        => sub ($offset) { $rax = $offset },
        'sub rax, (\d+)'               => sub ($bytes) { $rax -= $bytes },
        'movaps \[rax\+?(\d*)\], .mm0' =>
            sub ($offset) { push $trace{wiped}->@*, $rax + ($offset || 0) },
        'movaps \[rsp\+?(\d*)\], .mm0' => sub ($offset) { push $trace{wiped}->@*, $offset || 0 },
    );
    my $at = 0;
    while (defined(my $line = $lines[$at++])) {
        $loop_start = $at         if $line =~ /:\z/xms;
        $at         = $loop_start if $line =~ /\Ajne/xms && $rax > 0;
        for my $pattern (keys %action) {
            $action{$pattern}->($1) if $line =~ /(?-x:$pattern)/xms;
        }
    }
    return \%trace;
}

sub frame_is_right ($width, $vectors, $left_to_body) {
    my $body =
        borrowing(sub { stack_slot($vectors * $width, body_wipes => $left_to_body * $width) });
    my $trace = trace_frame(wrap($width, $body));
    my @wiped = sort { $a <=> $b } $trace->{wiped}->@*;
    return
           $trace->{depth} == $vectors * $width
        && $trace->{longest_step} < 4096
        && "@wiped" eq join q{ }, map { $_ * $width } $left_to_body .. $vectors - 1;
}

for my $width (sort keys %target) {
    my @sizes = (1 .. 34, map { $_ / $width } 2048, 2112, 4096, 4160, 12 * 1024);
    is_deeply [grep { !frame_is_right($width, $_, 0) } @sizes], [],
        "width $width: every frame is probed and wiped";
    is_deeply [grep { !frame_is_right($width, 30, $_) } 1 .. 30], [],
        "width $width: but for what the body wipes";
}

my @slots;
wrap(
    32,
    borrowing(
        sub {
            @slots = map { stack_slot($_) } 1, 33, 32;
        }
    )
);
is_deeply [map { $_->offset } @slots], [0, 32, 96], 'slots are aligned and apart';

sub refuses_body ($complaint, $borrow, %more) {
    return refuses $complaint, sub { wrap(16, borrowing($borrow), %more) };
}

refuses 'a stack slot needs a function', sub { stack_slot(16) };
refuses_body 'more arguments than travel in registers', sub { }, arguments => numbers(7);
refuses_body 'may use only the arguments', sub { }, dispatch => sub () { mov(gpr('spare'), 0) };
refuses_body 'no gpr register is left',    sub { gpr($_) for 1 .. 15 };
refuses_body 'too much for small stacks',  sub { stack_slot($_) for 12 * 1024, 1 };
refuses_body 'only the start of the first slot', sub { stack_slot(16, body_wipes => $_) for 0, 16 };
refuses_body 'only whole vectors of its slot', sub { stack_slot(64, body_wipes => $_) }
    for 8, 80;

done_testing;
