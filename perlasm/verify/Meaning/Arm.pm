package verify::Meaning::Arm;

# What each instruction of 32-bit Arm computes. verify::Meaning::X86_64 explains the tables.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use verify::Meaning::Rows  qw(:all);
use verify::Symbolic::Word qw(:all);

my %SCALAR = (
    (map { $_ => 'copy' } qw(mov movw ldrb)),
    (map { $_ => 'transfer' } qw(ldr pop str strb push)),
    (map { $_ => 'subtract' } qw(sub subs cmp)),
    (map { $_ => 'and' } qw(and tst)),
    add => 'add',
    bic => 'and_not',
    mul => 'multiply',
    lsl => 'shift_left',
    lsr => 'shift_right',
);

sub _same ($index) { return $index }

sub _move ($how, $x = q{}) {
    die "vmov has a meaning only with the number 0\n" if $how->{numbers}[0];
    return $x;
}

my %WHOLE = (
    (
        map {
            $_ => sub ($, $x) { $x }
        } qw(vld1 vst1 vpush vpop)
    ),
    vmov => \&_move,
    vdup => sub ($how, $x) { excerpt($x, 0, $how->{element}) x 16 },
    veor => plainly(\&xor_words),
    vand => plainly(\&and_words),
    vorr => plainly(\&or_words),
    vbic => sub ($, $x, $y) { and_words($x, not_word($y)) },
    vadd => on_elements(\&add_words),
    vmul => on_elements(\&multiply_words),
    vceq => comparing(sub ($x, $y) { $x == $y }),
    vshl => shifting(1),
    vshr => sub ($how, $x) { shifting(-1, undef, $how->{is_signed})->($how, $x) },
    vext => sub ($how, $low, $high) { excerpt($low . $high, $how->{numbers}[0] * $how->{element}) },
    vzip => sub ($how, @words) {
        join q{}, map { interleaved($_)->($how, @words) } 0, 1;
    },
    vtbl => sub ($, $table, $indexes) { lookup($table, $indexes, \&_same) },
);

# The mnemonic gives the type of the elements, as in vshr.s32.
sub _layout ($operand, $mnemonic) {
    my ($type, $bits) = $mnemonic =~ /[.](\D?)(\d+)\z/xms;
    my ($index) = $operand->{text} =~ /\[(\d)\]/xms;
    return (
        $bits ? (element => $bits / 8, is_signed => $type eq 's') : (),
        defined $index ? (start => 4 * $index, bytes => 4, keeps_rest => 1) : ()
    );
}

sub isa_description ($class) {
    return {
        scalar               => \%SCALAR,
        conditions           => {qw(beq e bne ne bhi a bhs ae blo b bls be)},
        whole                => \%WHOLE,
        row_name             => sub ($mnemonic) { $mnemonic =~ s/[.].*//rxms },
        alignment            => sub ($) { 1 },
        layout               => \&_layout,
        vector_bytes         => 8,
        pointer_bytes        => 4,
        stack_alignment      => 8,
        return_address_bytes => 0,
        red_zone_bytes       => 0,
        writes_both          => {'vzip.8' => 1},
        walking_register     => 'gpr12',
        has_one_pool         => 1,
        preserved => {(map { ("gpr$_" => 4) } 4 .. 11, 14), map { ("vector$_" => 8) } 8 .. 15},
    };
}

1;
