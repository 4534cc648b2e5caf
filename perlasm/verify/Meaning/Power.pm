package verify::Meaning::Power;

# What each instruction of 64-bit POWER computes. verify::Meaning::X86_64 explains the tables.
#
# A register's word starts with its least significant byte, which AltiVec calls element 15. Loads and
# stores are those of a little-endian CPU, so for a big-endian one these serve only for bounds.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util             qw(max min);
use verify::Meaning::Rows  qw(:all);
use verify::Symbolic::Word qw(:all);

my %SCALAR = (
    (map { $_ => 'transfer' } qw(ld lwz std stdu stw stb)),
    (map { $_ => 'copy' } qw(lbz li mr)),
    (map { $_ => 'subtract' } qw(sub cmpld cmpldi)),
    (map { $_ => 'and' } qw(and andi.)),
    add   => 'add',
    addi  => 'add',
    mulli => 'multiply',
    sldi  => 'shift_left',
    srdi  => 'shift_right',
);

sub _five_bits ($index) { return $index & 31 }
sub _signed    ($byte)  { return $byte - 2 * ($byte & 0x80) }

sub _on_bytes ($code) {
    return sub ($, $x, $y) { bytewise($code, $x, $y) };
}

# Each element has its own distance, of which only the low bits count.
sub _shift_each ($direction, $bytes, $is_signed = 0) {
    my $shift = sub ($x, $count) {
        my $bits = to_number(excerpt($count, 0, 1)) // die "a vector is shifted by data\n";
        return shifted($x, $direction * ($bits % (8 * $bytes)), $is_signed);
    };
    return on_elements($shift, $bytes);
}

sub _merge ($half) {
    return sub ($how, $x, $y) { interleaved($half, 1)->($how, $y, $x) };
}

sub _splat ($bytes) {
    return sub ($how, $x) {
        excerpt(excerpt($x, 16 - $bytes * ($how->{numbers}[0] + 1)), 0, $bytes) x 16;
    };
}

my %WHOLE = (
    (
        map {
            $_ => sub ($, $x) { $x }
        } qw(lvx stvx)
    ),
    lvsl => sub ($, $misalignment) {
        word(map { to_number($misalignment) + $_ } reverse 0 .. 15);
    },
    vxor  => plainly(\&xor_words),
    vand  => plainly(\&and_words),
    vor   => plainly(\&or_words),
    vandc => sub ($, $x, $y) { and_words($x, not_word($y)) },

    vperm    => sub ($,    $x, $y, $indexes) { lookup(reversed($y . $x), $indexes, \&_five_bits) },
    vsldoi   => sub ($how, $x, $y) { excerpt($y . $x, 16 - $how->{numbers}[0]) },
    vmrghb   => _merge(1),
    vmrglb   => _merge(0),
    vspltb   => _splat(1),
    vspltw   => _splat(4),
    vspltisb => sub ($how) { word($how->{numbers}[0] & 0xff) x 16 },

    vaddubm   => _on_bytes(sub ($x, $y) { $x + $y }),
    vaddubs   => _on_bytes(sub ($x, $y) { min 255, $x + $y }),
    vaddsbs   => _on_bytes(sub ($x, $y) { 256 + max - 128, min 127, _signed($x) + _signed($y) }),
    vadduwm   => on_elements(\&add_words,                                                4),
    vmladduhm => on_elements(sub ($x, $y, $z) { add_words(multiply_words($x, $y), $z) }, 2),
    vslb      => _shift_each(1,  1),
    vsrb      => _shift_each(-1, 1),
    vsrh      => _shift_each(-1, 2),
    vslw      => _shift_each(1,  4),
    vsrw      => _shift_each(-1, 4),
    vsraw     => _shift_each(-1, 4, 'signed'),
);

sub isa_description ($class) {
    return {
        scalar       => \%SCALAR,
        conditions   => {beq => 'e', bne => 'ne', bgt => 'a', bge => 'ae', blt => 'b', ble => 'be'},
        whole        => \%WHOLE,
        row_name     => sub ($mnemonic) { $mnemonic },
        layout       => sub (@) { (bytes => 16) },
        vector_bytes => 16,
        preserved    => {(map { ("gpr$_" => 8) } 2, 13 .. 31), map { ("vector$_" => 16) } 20 .. 31},
        alignment    => sub ($instruction) { $instruction->mnemonic eq 'stvx' ? 16 : 1 },
        rounds_address_down  => {lvx => 1, stvx => 1},
        pointer_bytes        => 8,
        stack_alignment      => 16,
        return_address_bytes => 0,
        red_zone_bytes       => 288,
        has_one_pool         => 1,
    };
}

1;
