package aes::HardwareKey;

# Fills struct hardware_aes_key, and turns it round for decryption. Both work on single blocks.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Expansion  qw(expand);
use Exporter        qw(import);
use Machine         qw(:all);
use Machine::Crypto qw(key_comes_first aes_last_round inverse_mix_columns);
use Perlasm::Layout qw(field size_of);
use Perlasm::Scope  qw(scope);

our @EXPORT_OK = qw(expand_key invert_key);

sub _round_keys ($key) { return field($key, 'hardware_aes_key.round_keys') }

# On four equal columns ShiftRows does nothing, so the last round is the S-box and an XOR. On
# x86-64, aeskeygenassist is several times slower.
sub _substitute ($word, $addend) {
    return aes_last_round('encrypt', $word, $addend) if !key_comes_first();
    return (aes_last_round('encrypt', $word, lane_constant('zero', "\0" x 16)),
        xor_bytes($word, $word, $addend));
}

sub _place_last_keys ($key, $last_key) {
    my $copy  = vector('round key');
    my $place = sub ($back) {
        (
            load($copy, aligned_at($last_key, -16 * $back)),
            store(_round_keys($key)->plus(16 * (14 - $back)), $copy)
        )
    };
    return explain("Copy the last round's keys to where they lie for every key size.",
        map { $place->($_) } 0 .. key_comes_first());
}

# aes_expand_key_fn
sub expand_key ($key, $material, $bytes) {
    my $last_key = gpr('last round key');
    return (
        store_word(field($key, 'aes_key.bytes_used'),  size_of('hardware_aes_key')),
        store_word(field($key, 'aes_key.is_inverted'), 0),
        expand(
            key        => $key,
            material   => $material,
            bytes      => $bytes,
            round_keys => _round_keys($key),
            last_key   => $last_key,
            substitute => \&_substitute,
        ),
        scope(sub { _place_last_keys($key, $last_key) }),
    );
}

# aes_invert_key_fn. The equivalent inverse cipher (FIPS 197, section 5.3.5) takes the keys in
# reverse, with InvMixColumns on all but the ends. That map has order 4, so three more undo it.
sub invert_key ($key) {
    my ($front, $back, $last_key) = map { gpr($_) } 'front', 'back', 'last round key';
    my @pair        = vectors('front key', 'back key');
    my $is_inverted = field($key, 'aes_key.is_inverted');
    my $exchange    = sub ($mixes) {
        return (
            load($pair[0], aligned_at($front)),
            load($pair[1], aligned_at($back)),
            (map { inverse_mix_columns($_) } (@pair) x $mixes),
            store(aligned_at($back),  $pair[0]),
            store(aligned_at($front), $pair[1]),
            add($front, 16),
            subtract($back, 16),
        );
    };
    my $inner_keys = sub ($mixes, $flag) {
        [
            repeat_while('be', 'each_pair_of_keys', $exchange->($mixes), compare($front, $back)),
            store_word($is_inverted, $flag)
        ];
    };
    return (
        load_word($back, field($key, 'aes_key.rounds')),
        shift_left($back, 4),
        lea($last_key, _round_keys($key)->plus($back)),
        lea($front,    _round_keys($key)),
        mov($back, $last_key),
        explain('Exchange the first and last round keys.', $exchange->(0)),
        explain(
            'Exchange the others, with InvMixColumns once to invert or thrice to undo that.',
            compare($is_inverted->sized(4), 0)
        ),
        either('e', 'encrypting', $inner_keys->(1, 1), $inner_keys->(3, 0)),
        _place_last_keys($key, $last_key),
    );
}

1;
