package verify::Keys;

# What each kind of key holds. The routines that make keys must leave just this, and those that use
# keys may count on no more. Each sub gives a hash from fields to words, where 'round_keys+32' starts
# 32 bytes into its field.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                qw(import);
use Perlasm::Layout         qw(layout_constant offset_of size_of);
use verify::Specification   qw(inv_mix_columns product);
use verify::Symbolic::Field qw(dot);
use verify::Symbolic::Word  qw(excerpt from_number pick word);

our @EXPORT_OK =
    qw(aes_header hardware_aes_key carryless_key multiplier diagonals new_key_bytes within);

sub within ($prefix, %fields) {
    return map { ("$prefix.$_" => $fields{$_}) } keys %fields;
}

sub _block ($field, $index) { return join q{+}, $field, 16 * $index }

sub _header (%numbers) {
    return within(header => map { $_ => from_number($numbers{$_}, 4) } keys %numbers);
}

sub aes_header ($type, $keys, $is_inverted) {
    return _header(bytes_used => size_of($type), rounds => $#{$keys}, is_inverted => $is_inverted);
}

# To decrypt, the keys are those of the equivalent inverse cipher (FIPS 197, section 5.3.5). The last
# key, and on Arm the one before it, are also where AES-256 has them.
sub hardware_aes_key ($keys, $is_inverted, $isa) {
    my @keys = $keys->@*;
    @keys = reverse $keys[0], (map { inv_mix_columns($_) } @keys[1 .. $#keys - 1]), $keys[-1]
        if $is_inverted;
    return (
        aes_header('hardware_aes_key', $keys, $is_inverted),
        round_keys => join(q{}, @keys),
        map { (_block(round_keys => 15 - $_) => $keys[-$_]) } 1, $isa->{key_comes_first} ? 2 : ()
    );
}

# A new key is ready for four blocks.
sub new_key_bytes () { return 64 }

# $h is verify::Specification's hash_key. With `dot` for a product, x^128 is the number 1.
sub carryless_key ($h, $lanes, $is_extended) {
    my $count  = layout_constant('CARRYLESS_VECTOR_POWERS');
    my @powers = (word(1, (0) x 14, 0xc2), $h);
    push @powers, dot($powers[-1], $h) while @powers <= ($is_extended ? $count * $lanes : 4);
    my ($type, $room) = $lanes == 4 ? ('wide_carryless_key', 8) : ('carryless_key', 4);
    my $highest = $is_extended ? $room : 4;
    return (
        (_block(low_powers => $room - $highest) => join q{}, @powers[reverse 0 .. $highest]),
        $is_extended
        ? (
            _header(bytes_used => size_of($type), max_input_bytes => -1),
            vector_powers => join q{},
            @powers[map { $_ * $lanes } reverse 1 .. $count]
            )
        : _header(
            bytes_used      => offset_of("$type.vector_powers"),
            max_input_bytes => new_key_bytes()
        )
    );
}

# Row r of a struct multiplier holds byte r of the element's product with each low and high nibble.
sub multiplier ($element) {
    my @products = map { product(word($_, (0) x 15), $element) } 0 .. 15, map { 16 * $_ } 0 .. 15;
    return pick(join(q{}, @products), map { 16 * ($_ % 32) + int($_ / 32) } 0 .. 16 * 32 - 1);
}

# The matrix that multiplies by the element, from its second diagonal on: see ghash::Streams. Row r of the
# multiplier for the element times x^(8n) is diagonal 16 + r - n, unless r is 0.
sub diagonals ($element) {
    my ($z16, $z15) = map { multiplier(product($_, $element)) } word(0xe1, (0) x 15),
        word((0) x 15, 0x80);
    return excerpt($z16, 32) . excerpt($z15, 15 * 32) . excerpt(multiplier($element), 32);
}

1;
