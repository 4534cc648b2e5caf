package verify::Meaning::AArch64;

# What each AArch64 instruction computes. verify::Meaning::X86_64 explains the tables.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use verify::Meaning::Rows   qw(:all);
use verify::Specification   qw(:all);
use verify::Symbolic::Field qw(carryless_product);
use verify::Symbolic::Word  qw(:all);

my %SCALAR = (
    (map { $_ => 'copy' } qw(mov adr ldrb ldrh)),
    (map { $_ => 'transfer' } qw(ldr ldp str strb strh stp)),
    (map { $_ => 'subtract' } qw(sub subs cmp)),
    (map { $_ => 'and' } qw(and ands tst)),
    add  => 'add',
    orr  => 'or',
    eor  => 'xor',
    bic  => 'and_not',
    mul  => 'multiply',
    lsl  => 'shift_left',
    lsr  => 'shift_right',
    asr  => 'shift_right_signed',
    clz  => 'leading_zeros',
    rbit => 'reverse_bits',
    rev  => 'reverse_bytes',
);

my %CONDITIONS = qw(b.eq e b.ne ne b.hi a b.hs ae b.lo b b.ls be cbz e);

sub _same ($index) { return $index }

sub _only_zero ($how, $result) {
    return $how->{numbers}[0] == 0 ? $result : die "this has a meaning only with the number 0\n";
}

my %WHOLE = (
    (
        map {
            $_ => sub ($, @words) { join q{}, @words }
        } qw(mov fmov ldr ldp str stp)
    ),
    movi => sub ($how) { _only_zero($how, q{}) },
    dup  => sub ($how, $x) { excerpt($x, 0, $how->{element}) x 16 },
    eor  => plainly(\&xor_words),
    eor3 => plainly(\&xor_words),
    and  => plainly(\&and_words),
    orr  => plainly(\&or_words),
    bic  => sub ($, $x, $y) { and_words($x, not_word($y)) },
    add  => on_elements(\&add_words),
    mul  => on_elements(\&multiply_words),
    cmeq => comparing(sub ($x, $y) { $x == $y }),
    cmhi => comparing(sub ($x, $y) { $x > $y }),
    cmlt => sub ($how, $x) {
        _only_zero($how, on_elements(sub ($y) { shifted($y, -64, 'signed') })->($how, $x));
    },
    shl  => shifting(1),
    ushr => shifting(-1),
    ext  => sub ($how, $low,   $high) { excerpt($low . $high, $how->{numbers}[0]) },
    tbl  => sub ($,    $table, $indexes) { lookup($table, $indexes, \&_same) },
    zip1 => interleaved(0),
    zip2 => interleaved(1),

    aese   => sub ($, $x, $key) { shift_rows(sub_bytes(xor_words($x, $key))) },
    aesd   => sub ($, $x, $key) { inv_sub_bytes(inv_shift_rows(xor_words($x, $key))) },
    aesmc  => plainly(\&mix_columns),
    aesimc => plainly(\&inv_mix_columns),
    pmull  => plainly(\&carryless_product),
    pmull2 => sub ($, @words) {
        carryless_product(map { excerpt($_, 8) } @words);
    },
);

my %BYTES = (b => 1, h => 2, s => 4, d => 8, q => 16);

# A shape is like '1x4s' or '1xs[3]'.
sub _layout ($operand, $) {
    my ($letter, $index) = $operand->{shape} =~ /([bhsdq])(?:\[(\d+)\])?\z/xms;
    return (
        element    => $BYTES{$letter},
        start      => ($index // 0) * $BYTES{$letter},
        keeps_rest => defined $index
    );
}

sub isa_description ($class) {
    return {
        scalar               => \%SCALAR,
        conditions           => \%CONDITIONS,
        whole                => \%WHOLE,
        row_name             => sub ($mnemonic) { $mnemonic },
        alignment            => sub ($) { 1 },
        layout               => \&_layout,
        key_comes_first      => 1,
        vector_bytes         => 16,
        pointer_bytes        => 8,
        stack_alignment      => 16,
        return_address_bytes => 0,
        red_zone_bytes       => 0,
        preserved => {(map { ("gpr$_" => 8) } 18 .. 30), map { ("vector$_" => 8) } 8 .. 15},
    };
}

1;
