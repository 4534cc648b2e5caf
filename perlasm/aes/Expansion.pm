package aes::Expansion;

# The key expansion of FIPS 197, section 5.2, four words at a time, for any method and any CPU.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Field      qw(power);
use Exporter        qw(import);
use Machine         qw(:all);
use Perlasm::Layout qw(field);
use Perlasm::Scope  qw(scope);

our @EXPORT_OK = qw(expand);

# Each new word is the old one XOR the new word before it. So each takes in all the old words up to
# its own, and then the $seed that precedes the first.
sub _next_words ($words, $seed) {
    return scope(
        sub {
            my $shifted = vector('shifted');
            return (
                shift_bytes_up($shifted, $words, 4),
                xor_bytes($words, $words, $shifted),
                shift_bytes_up($shifted, $words, 8),
                xor3($words, $shifted, $seed),
            );
        }
    );
}

# The same, with SubWord(seed) ^ $addend for a seed. In AES-256 the old words are ready a step before
# the seed, so they join the addend, and the seed waits for one XOR less.
sub _next_words_by_sbox ($r, $words, $addend, $key_bytes) {
    my ($seed, $substitute) = $r->@{qw(seed substitute)};
    return ($substitute->($seed, $addend), _next_words($words, $seed)) if $key_bytes < 32;
    return (_next_words($words, $addend), $substitute->($seed, $words), copy($words, $seed));
}

# The next words 0 to 3. Their seed is the last word so far, rotated and substituted.
sub _lower_words ($r, $key_bytes) {
    my $last_word = ($key_bytes - 4) % 16;
    my $rotation  = lane_constant('rot_word', pack 'C*', (map { $last_word + $_ } 1, 2, 3, 0) x 4);
    return explain(
        'Words 0 to 3: the seed is SubWord(RotWord(last word)) ^ round constant.',
        lookup($r->{seed}, $r->{$key_bytes == 16 ? 'lower' : 'upper'}, $rotation),
        _next_words_by_sbox($r, $r->{lower}, aligned_at($r->{constant}), $key_bytes),
        add($r->{constant}, 16),
    );
}

# Words 4 to 7, if the key has them, follow from the four just made.
sub _upper_words ($r, $key_bytes) {
    return if $key_bytes == 16;
    return explain(
        'The other words: the seed is word 3, which AES-256 substitutes.',
        broadcast_word($r->{seed}, $r->{lower}, 3),
        $key_bytes == 32
        ? _next_words_by_sbox($r, $r->{upper}, lane_constant('zero', "\0" x 16), $key_bytes)
        : _next_words($r->{upper}, $r->{seed}),
    );
}

# One turn of the loop makes as many words as the key has.
sub _expand ($r, $key_bytes) {
    my ($cursor, $rounds) = ($r->{cursor}, $key_bytes / 4 + 6);
    return explain(
        "Expand a key of $key_bytes bytes for $rounds rounds.",
        store_word(field($r->{key}, 'aes_key.rounds'), $rounds),
        lea($r->{last_key}, at($cursor, 16 * $rounds)),
        $key_bytes > 16
        ? ($key_bytes == 24 ? \&load_half : \&load)->($r->{upper}, at($r->{material}, 16))
        : (),
        repeat_while(
            'b' => 'next_words',
            $key_bytes > 16 ? store(at($cursor, 16), $r->{upper}) : (),
            _lower_words($r, $key_bytes),
            add($cursor, $key_bytes),
            store(at($cursor), $r->{lower}),
            _upper_words($r, $key_bytes),
            compare($cursor, $r->{last_key}),
        ),
    );
}

# Takes the registers `key`, `material` and `bytes`, and fills the memory `round_keys` and the key's
# number of rounds. It leaves the register `last_key` pointing at the last round key.
# substitute(word, addend) applies the S-box to a vector of four equal words, and XORs the addend.
sub expand (%r) {
    my $constants =
        vector_constant('round_constants', pack 'V*', map { (power(2, $_)) x 4 } 0 .. 9);
    return scope(
        sub {
            @r{qw(lower upper seed)} = vectors('words 0-3', 'words 4-7', 'seed');
            @r{qw(cursor constant)}  = map { gpr($_) } 'cursor', 'round constant';
            my ($aes_128, $aes_192, $aes_256) = map { [_expand(\%r, $_)] } 16, 24, 32;
            return (
                lea($r{cursor},   $r{round_keys}),
                lea($r{constant}, $constants),
                load($r{lower}, at($r{material})),
                store(at($r{cursor}), $r{lower}),
                compare($r{bytes}, 24),
                either('b', 'aes128', $aes_128, [either('a', 'aes256', $aes_256, $aes_192)]),
            );
        }
    );
}

1;
