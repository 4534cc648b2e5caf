#!/usr/bin/env perl

# One three-operand form is lowered to SSE, VEX or EVEX, or refused.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } '../lib', map { "../../perlasm/$_" } qw(. lib cpu/x86_64);
use Test::More;

use Harness::Files   qw(scratch_folder write_file);
use Harness::Perlasm qw(as_text lend_on refuses);
use Harness::Process qw(find_program run);
use cpu::Flow        qw(:all);
use Machine::Operand qw(aligned_at at at_symbol instruction);
use Machine::Scalar  qw(:all);
use Machine::Tail;
use Machine::Target qw(target);
use Machine::Vector qw(:all);
use Perlasm::Scope  qw(vector vectors);

sub new_target (@traits) { return Machine::Target->new(@traits) }

my %target = (
    sse2   => new_target(16),
    ssse3  => new_target(16, qw(ssse3)),
    avx    => new_target(16, qw(ssse3 avx aes pclmul)),
    avx2   => new_target(32, qw(ssse3 avx avx2 aes pclmul)),
    avx512 => new_target(64, qw(ssse3 avx avx2 avx512 aes pclmul vaes vpclmul)),
);

# These are the operands of every case: vectors 0 to 2, and memory at rax.
my ($x, $y, $z, $pointer);

sub lower ($name, $case) {
    return lend_on(
        $target{$name},
        sub {
            ($x, $y, $z, $pointer) = (vectors(qw(x y z)), gpr('pointer'));
            $case->();
        }
    );
}

sub lowers ($name, $case, $expected) {
    return is as_text(lower($name, $case)), $expected, "$name: $expected";
}

sub refuses_on ($name, $complaint, $case) {
    return refuses $complaint, sub { lower($name, $case) };
}

sub high_vector () { return (vectors(3 .. 16))[-1] }

lowers sse2   => sub { pxor($x, $y, $z) }, 'movdqa xmm0, xmm1; pxor xmm0, xmm2';
lowers avx2   => sub { pxor($x, $y, $z) }, 'vpxor ymm0, ymm1, ymm2';
lowers avx512 => sub { pxor($x, $y, $z) }, 'vpxord zmm0, zmm1, zmm2';
lowers avx512 => sub { clear($x) }, 'vpxor xmm0, xmm0, xmm0';
lowers avx512 => sub { clear(high_vector()) }, 'vpxord xmm16, xmm16, xmm16';
lowers sse2   => sub { load($x, at($pointer, -16)) }, 'movdqu xmm0, [rax-16]';
lowers avx512 => sub { store(aligned_at($pointer, 64), $x) }, 'vmovdqa64 [rax+64], zmm0';
lowers sse2   => sub { copy($x, $x) }, q{};
lowers sse2   => sub { psrld($x, $y, 3) }, 'movdqa xmm0, xmm1; psrld xmm0, 3';
lowers avx    => sub { psrld($x, at($pointer), 3) }, 'vmovdqu xmm0, [rax]; vpsrld xmm0, xmm0, 3';
lowers sse2   => sub { pshufd($x, $y, 2, 3, 0, 1) }, 'pshufd xmm0, xmm1, 78';
lowers avx    => sub { xor3($x, $y, $z) }, 'vpxor xmm0, xmm0, xmm1; vpxor xmm0, xmm0, xmm2';
lowers avx512 => sub { xor3($x, $y, $z) }, 'vpternlogd zmm0, zmm1, zmm2, 150';
lowers avx2   => sub { broadcast($x, at_symbol('table')) }, 'vbroadcasti128 ymm0, [rip+table]';
lowers
    avx2 => sub { xor_lanes_together($x, $y) },
    'vextracti128 xmm1, ymm0, 1; vpxor xmm0, xmm0, xmm1';
lowers avx2 => sub { aesenc(($x->as(16)) x 3) }, 'vaesenc xmm0, xmm0, xmm0';
lowers sse2 => sub { movzx($pointer->as(4), at($pointer)->sized(1)) }, 'movzx eax, byte ptr [rax]';

is as_text(either('a', 'big', [mov('eax', 1)], [repeat_while('nz', 'again', mov('eax', 2))])) =~
    s/_\d+//grxms,
    'jbe .Lnot_big; mov eax, 1; jmp .Lafter_big; .Lnot_big:; .Lagain:; mov eax, 2; jnz .Lagain; .Lafter_big:',
    'branches are structured';

sub effects ($name, $case) {
    my ($final) = reverse lower($name, $case);
    return join ' -> ', map { join q{ }, sort $_->@* } [$final->reads], [$final->writes];
}

is effects(sse2 => sub { pxor($x, $x, $y) }), 'vector0 vector1 -> vector0', 'SSE reads its result';
is effects(avx => sub { pxor($x, $y, at($pointer)) }), 'gpr0 vector1 -> upper0 vector0',
    'an address is read';
is effects(avx => sub { store(at($pointer), $x) }), 'gpr0 vector0 -> ',
    'a store writes no register';
is effects(avx => sub { add($pointer, 1) }), 'gpr0 -> flags gpr0', 'arithmetic writes the flags';
is effects(avx => sub { compare($pointer, 1) }), 'gpr0 -> flags',  'a comparison writes only those';

# Follows the code on symbols. Returns what it leaves in each register that it writes.
sub simulate (@code) {
    my %value;
    for my $line (@code) {
        my ($mnemonic, @operands) = split /,?[ ]/xms, as_text($line);
        my @inputs = map { $value{$_} // $_ } @operands[-2, -1];
        @inputs = sort @inputs if $mnemonic =~ /padd/xms;
        $value{$operands[0]} = $mnemonic =~ /mov/xms ? $inputs[1] : "(@inputs)";
    }
    return join q{,}, map { "$_=$value{$_}" } sort keys %value;
}

# Returns 'right', 'refused' or what went wrong.
sub outcome ($name, $operation, @spellings) {
    my $case = sub {
        my %operand = (
            xmm0       => $x,
            xmm1       => $y,
            xmm2       => $z,
            '[rax]'    => at($pointer),
            '[rax+16]' => aligned_at($pointer, 16)
        );
        __PACKAGE__->can($operation)->($x, @operand{@spellings});
    };
    my @code = eval { lower($name, $case) } or return $@ =~ /overwrite|aligned/xms ? 'refused' : $@;
    my @expected = $operation eq 'paddd' ? sort @spellings : @spellings;
    return simulate(@code) eq "xmm0=(@expected)" ? 'right' : as_text(@code);
}

# Of the 25 pairs of sources, only those that would need a spare register may be refused.
my @sources  = qw(xmm0 xmm1 xmm2 [rax] [rax+16]);
my %refusals = (sse2 => {paddd => 3, pandn => 9}, avx => {paddd => 0, pandn => 2});
for my $name (sort keys %refusals) {
    for my $operation (qw(paddd pandn)) {
        my %count = (refused => 0);
        for my $one (@sources) {
            $count{outcome($name, $operation, $one, $_)}++ for @sources;
        }
        my $refused = $refusals{$name}{$operation};
        is_deeply \%count, {right => 25 - $refused, refused => $refused},
            "$name: $operation is right however its operands overlap";
    }
}

refuses 'no vector has 24 bytes',                sub { new_target(24) };
refuses 'a width of 64 needs avx512',            sub { new_target(64, qw(avx avx2)) };
refuses 'there is no target outside a function', sub { target() };
refuses q{no condition 'l'}, $_ for sub { only_if('l') }, sub { jump_if('l', 'away') };

refuses_on sse2  => 'pshufb needs ssse3',         sub { pshufb($x, $x, $y) };
refuses_on ssse3 => 'aesenc needs aes',           sub { aesenc($x, $x, $y) };
refuses_on ssse3 => 'pclmulqdq needs pclmul',     sub { pclmulqdq($x, $x, $y, 0) };
refuses_on avx2  => 'aesenc needs vaes',          sub { aesenc($x, $x, $y) };
refuses_on avx2  => 'pclmulqdq needs vpclmul',    sub { pclmulqdq($x, $x, $y, 0) };
refuses_on avx   => 'vpbroadcastq needs avx2',    sub { broadcast_half($x, at($pointer)) };
refuses_on avx2  => 'pxor mixes registers',       sub { pxor($x, $y, $z->as(16)) };
refuses_on avx2  => 'copy mixes registers',       sub { copy($x->as(16), $y) };
refuses_on avx2  => 'psllq mixes registers',      sub { psllq($x->as(16), $y, 1) };
refuses_on avx2  => 'no vector register is left', sub { high_vector() };
refuses_on sse2  => 'pandn would overwrite its second source', sub { pandn($x, $y, $x) };
refuses_on sse2  => q{SSE's pandn needs aligned memory},       sub { pandn($x, $x, at($pointer)) };
refuses_on sse2  => q{SSE's pshufd needs aligned memory}, sub { pshufd($x, at($pointer), 0 .. 3) };
refuses_on sse2  => q{constant 'short' is not 16 bytes},  sub { lane_constant('short', 'abc') };
refuses_on sse2  => 'an address cannot be the sum',       sub { load($x, at(($pointer) x 3)) };
refuses_on
    sse2 => 'an address cannot be the sum',
    sub { load($x, at_symbol('table')->plus($pointer)) };
refuses_on sse2 => 'an operand is undefined', sub { instruction('mov', [$pointer, undef]) };

sub tail_round_trip () {
    my $tail = Machine::Tail->new($pointer, target->width);
    return ($tail->prepare, $tail->load_from($x, $pointer), $tail->store_to($pointer, $x));
}

my $assembler = find_program('x86_64-linux-gnu-as');

sub assembles_for ($extensions, @code) {
    my $scratch = scratch_folder();
    my $file    = write_file(
        "$scratch/code.s", join "\n",
        '.intel_syntax noprefix',
        (map { $_->text } @code), q{}
    );
    return run([$assembler, "-march=generic64$extensions", '-o', "$scratch/code.o", $file])
        ->{status} == 0;
}

SKIP: {
    my %extensions =
        (ssse3 => '+ssse3', avx => '+avx', avx2 => '+avx2', avx512 => '+avx512bw+avx512vl+bmi2');
    skip 'there is no assembler for x86-64', 1 if !$assembler;
    ok assembles_for($extensions{$_}, lower($_, \&tail_round_trip)),
        "$_: a tail needs no more than the target has"
        for sort keys %extensions;
    ok !assembles_for('+avx', lower(avx2 => \&tail_round_trip)), 'and more would show';
}

done_testing;
