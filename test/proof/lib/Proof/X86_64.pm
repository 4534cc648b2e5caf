package Proof::X86_64;

# What the tests of the proof need to know of x86-64. Proof::Observer explains the methods.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Harness::Files qw(read_file);

my @GPRS = (qw(rax rcx rdx rbx rsp rbp rsi rdi), map { "r$_" } 8 .. 15);
my @KEPT = qw(rbx rbp r12 r13 r14 r15);

my %HAS = map { $_ => 1 } split q{ },
    (read_file('/proc/cpuinfo') =~ /^flags[^:]*:([^\n]*)/xms)[0] // q{};

# The class is this machine's CPU, and this object an emulated one.
sub with_avx512 ($class) { return bless {avx512bw => 1}, $class }

# The numbers of vectors and of masks, the bytes of a vector, its name and how it is moved.
sub _registers ($class) {
    my $has = ref $class ? $class : \%HAS;
    return
          $has->{avx512bw} ? (32, 8, 64, 'zmm', 'vmovdqu64')
        : $has->{avx}      ? (16, 0, 32, 'ymm', 'vmovdqu')
        :                    (16, 0, 16, 'xmm', 'movdqu');
}

sub preamble      ($class) { return '.intel_syntax noprefix' }
sub pointer_bytes ($class) { return 8 }
sub jump          ($class) { return 'jmp' }
sub flag_bits     ($class) { return (zero => 1 << 6, carry => 1 << 0, sign => 1 << 7) }

sub cannot_run ($class) {
    return (xgetbv => 'it faults unless ecx is 0 or 1', syscall => 'it would call Linux at random');
}

sub places ($class) {
    my ($vectors, $masks, $width) = $class->_registers;
    return (
        (map { ("vector$_" => 16, "upper$_" => $width - 16) } 0 .. $vectors - 1),
        (map { ("mask$_"   => 8) } 0 .. $masks - 1),
        (map { ("gpr$_"    => 8) } keys @GPRS),
    );
}

sub harness ($class, $offset) {
    my ($vectors, $masks, undef, $prefix, $move) = $class->_registers;
    my $at    = sub ($place) { "[rip+machine_state+$offset->{$place}]" };
    my @moves = (
        (map { [$move,   "$prefix$_", $at->("vector$_")] } 0 .. $vectors - 1),
        (map { ['kmovq', "k$_",       $at->("mask$_")] } 0 .. $masks - 1),
        (map { ['mov',   $GPRS[$_],   $at->("gpr$_")] } keys @GPRS),
    );
    return (
        'run_form:',
        (map { "push $_" } @KEPT),
        'mov [rip+saved], rsp',
        'mov [rip+saved+8], rdi',
        'push qword ptr ' . $at->('flags'),
        'popfq',
        (map { "$_->[0] $_->[1], $_->[2]" } @moves),
        'jmp qword ptr [rip+saved+8]',
        'taken:',
        'mov byte ptr ' . $at->('taken') . ', 1',
        'finished:',
        (map { "$_->[0] $_->[2], $_->[1]" } @moves),
        'mov rsp, [rip+saved]',
        'pushfq',
        'pop qword ptr ' . $at->('flags'),
        (map { "pop $_" } reverse @KEPT),
        'ret',
    );
}

1;
