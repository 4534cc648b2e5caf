#!/usr/bin/env perl

# Translated instructions do what the real ones do, and fault where they would.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use POSIX qw(SIGSEGV);
use Test::More;

use Harness::Files   qw(read_file sample_bytes scratch_folder write_file);
use Harness::Process qw(must_run run);

plan skip_all => 'translated code needs AVX2 and AES-NI'
    if grep { read_file('/proc/cpuinfo') !~ /\b$_\b/x } qw(avx2 aes);

my $folder     = scratch_folder();
my @translator = ($^X, "$FindBin::RealBin/translate.pl");

# Registers 0 to 2 start with the three 64-byte thirds of the data, which rdi points to. Register 0
# is stored back at the end.

# This CPU runs these, and so gives the right answer.
my @AVX2 = (
    'vaesdec xmm0, xmm1, xmm2',
    'vaesdeclast xmm0, xmm0, [rdi+65]',
    'vaesimc xmm0, xmm2',
    'vpsrlq ymm2, ymm2, 58; vpsllvq ymm0, ymm1, ymm2',
    'vpsrlq ymm2, ymm2, 57; vpsrlvq ymm0, ymm1, ymm2',
    'vpalignr ymm0, ymm0, ymm1, 5',
    'vpandn ymm0, ymm1, ymm0',
    'vpblendd ymm0, ymm1, ymm2, 0x6c',
    'vperm2i128 ymm0, ymm0, ymm1, 0x03',
    'vperm2i128 ymm0, ymm0, [rdi+70], 0x28',
    'vpermq ymm0, ymm0, 0x2d',
    'vpbroadcastb ymm0, byte ptr [rdi+191]',
    'vpbroadcastd ymm0, xmm0',
    'vinserti128 ymm0, ymm1, xmm0, 1',
    'vextracti128 [rdi+176], ymm1, 1',
    'vpextrq rax, xmm1, 1; vpinsrd xmm0, xmm2, eax, 2',
    'vzeroupper',
    'vzeroall',
);

# For these, quadword i of the data holds i. The answers, register 0's quadwords, are worked out
# from the instructions' definitions.
#<<<
my %AVX512 = (
    'valignq zmm0, zmm1, zmm2, 6'                => [22, 23, 8 .. 13],
    'valignq ymm0, ymm0, ymm1, 5'                => [9, 10, 11, 0, (0) x 4],
    'valignd zmm0, zmm1, [rdi+128], 2'           => [17 .. 23, 8],
    'vshufi64x2 zmm0, zmm1, zmm2, 0x4b'          => [14, 15, 12, 13, 16 .. 19],
    'vshufi32x4 ymm0, ymm1, ymm2, 1'             => [10, 11, 16, 17, (0) x 4],
    'vpermq zmm0, zmm1, 0x1b'                    => [11, 10, 9, 8, 15, 14, 13, 12],
    'vinserti32x4 zmm0, zmm0, xmm2, 2'           => [0 .. 3, 16, 17, 6, 7],
    'vinserti64x4 zmm0, zmm1, ymm0, 1'           => [8 .. 11, 0 .. 3],
    'vextracti32x4 xmm0, zmm1, 3'                => [14, 15, (0) x 6],
    'vextracti64x4 ymm0, zmm2, 1'                => [20 .. 23, (0) x 4],
    'vbroadcasti64x4 zmm0, [rdi+160]'            => [(20 .. 23) x 2],
    'mov eax, 9; vpbroadcastq zmm0, rax'         => [(9) x 8],
    'vpaddq zmm0, zmm0, [rdi+184]{1to8}'         => [23 .. 30],
    'vpternlogq zmm0, zmm1, zmm2, 0xca'          => [16 .. 23],
    'vpternlogq zmm1, zmm0, zmm2, 0x30; vmovdqa64 zmm0, zmm1' => [(8) x 8],
    'vmovdqa64 zmm31, zmm1; vzeroall; vmovdqa64 zmm0, zmm31'  => [8 .. 15],
    'mov eax, 0x81; kmovw k2, eax; vpaddq zmm0{k2}, zmm1, zmm2'    => [24, 1 .. 6, 38],
    'mov eax, 0x0c; kmovd k2, eax; vpxord zmm0{k2}{z}, zmm1, zmm2' => [0, 24, (0) x 6],
    'mov eax, 0xff; kmovq k1, rax; kshiftrq k3, k1, 7; vmovdqu8 zmm0{k3}, [rdi+184]' => [23, 1 .. 7],
    'mov eax, 1; kmovq k1, rax; vmovdqu64 [rdi+184]{k1}, zmm1; vmovdqa64 zmm0, [rdi+128]' => [16 .. 22, 8],

    # Flags, general registers and the red zone outlast a mask and an alignment check.
    'mov ecx, 3; kmovq k1, rcx; mov [rsp-8], rcx; stc; vmovdqa64 zmm1{k1}, [rdi]; '
        . 'adc rcx, [rsp-8]; vmovq xmm0, rcx' => [7, (0) x 7],
);
#>>>

my @FAULTS = (
    'vmovdqa64 zmm0, [rdi+32]',
    'vmovdqa [rdi+16], ymm0',
    'vmovaps xmm0, [rdi+8]',
    'vmovdqu64 zmm0, [rdi+129]',
    'valignq zmm0, zmm0, [rdi+136], 1; valignq zmm0, zmm0, zmm0, 1',
    'vshufi64x2 zmm0, zmm0, [rdi+144], 0',
    'mov eax, 0x100; kmovq k1, rax; vmovdqu8 zmm0{k1}{z}, [rdi+184]',
    'mov eax, 0x100; kmovq k1, rax; vmovdqu8 [rdi+184]{k1}, zmm0',
);

sub assembly ($move, $kind, @snippets) {
    my @lines = ('.intel_syntax noprefix', '.text');
    for my $i (keys @snippets) {
        push @lines, ".Lsnippet_$i:", (map { "$move $kind$_, [rdi+64*$_]" } 0 .. 2),
            split(/;[ ]/x, $snippets[$i]), "$move [rdi], ${kind}0", 'ret';
    }
    push @lines, '.data', '.globl snippets', '.set snippets, .',
        (map { ".quad .Lsnippet_$_" } keys @snippets), '.section .note.GNU-stack, "", @progbits';
    return write_file("$folder/snippets.s", join q{}, map { "\t$_\n" } @lines);
}

sub translated ($file) {
    return write_file("$folder/translated.s", must_run([@translator, $file]));
}

# Returns one result for each snippet.
sub run_all ($assembly, $count, $data) {
    my $input = write_file("$folder/data", $data);
    must_run([qw(cc -o), "$folder/run", "$FindBin::RealBin/run_snippet.c", $assembly]);
    return map { run(["$folder/run", $_], input => $input) } 0 .. $count - 1;
}

sub check_against_this_cpu () {
    my $file = assembly('vmovdqu', 'ymm', @AVX2);
    my ($real, $emulated) = map { [run_all($_, scalar @AVX2, sample_bytes(192))] } $file,
        translated($file);
    is unpack('H*', $emulated->[$_]{output}), unpack('H*', $real->[$_]{output}) || 'a result',
        $AVX2[$_]
        for keys @AVX2;
    return;
}

sub check_against_definitions () {
    my @snippets = (sort(keys %AVX512), @FAULTS);
    my $file     = translated(assembly('vmovdqu64', 'zmm', @snippets));
    my %result;
    @result{@snippets} = run_all($file, scalar @snippets, pack 'Q*', 0 .. 23);

    is join(q{ }, unpack 'Q8', $result{$_}{output}), "@{$AVX512{$_}}", $_ for sort keys %AVX512;
    is $result{$_}{status} % 128,                    SIGSEGV,          "a fault: $_" for @FAULTS;
    return;
}

check_against_this_cpu();
check_against_definitions();

for my $snippet ('vpconflictd zmm0, zmm1', 'pxor xmm0, xmm1', 'vpsllq zmm0, zmm1, xmm2') {
    my $result = run([@translator, assembly('vmovdqu', 'ymm', $snippet)]);
    ok $result->{status} != 0 && $result->{errors} =~ /\Q$snippet\E/x, "it stops at $snippet";
}

done_testing;
