#!/usr/bin/env perl

# system_call(a, b, c, d, e, f, number), which enters Linux with no C library
# (provider/host/system.h). The number comes last, so that the arguments are nearly all in the
# registers where Linux wants them. It is plain text, outside the secrecy check: it is given only
# addresses and lengths.
# usage: system_call.pl ARCHITECTURE

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Perlasm::Unit qw(print_unit);

my %BODY = (
    x86_64  => '.intel_syntax noprefix; endbr64; mov r10, rcx; mov rax, [rsp+8]; syscall; ret',
    aarch64 => 'bti c; mov x8, x6; svc 0; ret',
);

my ($architecture) = @ARGV;
my $body = $BODY{$architecture} // die "add $architecture to the table in $0\n";

print <<~"END" or die "cannot write the assembly: $!\n";
    .text
    .globl system_call
    .hidden system_call
    .type system_call, %function
    .balign 16
    system_call:
    .cfi_startproc
    $body
    .cfi_endproc
    .size system_call, .-system_call
    END
print_unit($architecture);
