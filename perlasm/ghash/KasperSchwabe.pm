package ghash::KasperSchwabe;

# The two GHASH methods of Käsper and Schwabe, section 5. Each multiplies one block at a time, in one
# lane, and takes its key from the portable C.
#
# `masked` stores H x^i for all 128 values of i. Each bit of the hash becomes a mask of all ones or all
# zeros, which is ANDed with its multiple and XORed into the product.
#
# `table` stores H times every value of each of the 32 nibbles, and XORs the 32 entries that the hash
# selects. THE ADDRESSES REVEAL THE HASH, AND SO H. It is built only on request, as the paper's
# baseline and as a known leak that the constant-time checks must find.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter        qw(import);
use ghash::Field    qw(load_nibble_mask nibble_table);
use Machine         qw(:all);
use Perlasm::Layout qw(offset_of);
use Perlasm::Scope  qw(scope);

our @EXPORT_OK = qw(absorb_masked absorb_by_table);

my $WORDS = 4;

# Horner's rule. $multiply adds $state times H to four sums, so that no one chain of XORs is long.
sub _absorb ($multiply, $key, $hash, $data, $blocks) {
    my ($state, @sums) = vectors('state', ('sum') x $WORDS);
    return (
        load($state, aligned_at($hash)),
        repeat(
            $blocks,
            $blocks,
            'each_block',
            explain('Multiply the hash by H, into four sums.', map { clear($_) } @sums),
            scope(sub { $multiply->(\@sums, $state, $key) }),
            explain('Add the sums to the next block.', load($state, at($data))),
            (map { xor_bytes($state, $state, $_) } @sums),
            add($data, 16),
        ),
        store(aligned_at($hash), $state),
    );
}

# For the top bit of each word of $bits, adds the multiple of H that it stands for, or zero.
sub _conditional_xors ($sums, $bits, $multiples) {
    my ($masks, $term) = vectors(qw(masks term));
    my $for_word = sub ($word) {
        return (
            broadcast_word($term, $masks, $word),
            and_bytes($term, $term, $multiples->plus(32 * 16 * $word)),
            xor_bytes($sums->[$word], $sums->[$word], $term),
        );
    };
    return explain(
        "Each word's top bit masks one multiple of H.",
        spread_word_signs($masks, $bits),
        map { $for_word->($_) } 0 .. $WORDS - 1
    );
}

# Constant-time: each bit of $state becomes a mask for its multiple of H. With the bytes of each word
# reversed, doubling the word brings its bits to the top in the order of their degrees.
sub _multiply_masked ($sums, $state, $key) {
    my ($multiples, $counter) = map { gpr($_) } qw(multiples counter);
    my $bits_per_turn = 4;
    my $next_bit      = sub ($bit) {
        return (scope(sub { _conditional_xors($sums, $state, aligned_at($multiples, 16 * $bit)) }),
            double_words($state, $state));
    };
    return (
        lookup($state, $state, nibble_table('big_endian_words', sub ($byte) { $byte ^ 3 })),
        lea($multiples, at($key, offset_of('masked_key.multiples'))),
        repeat(
            $counter, 32 / $bits_per_turn,
            'next_bits',
            (map { $next_bit->($_) } 0 .. $bits_per_turn - 1),
            add($multiples, 16 * $bits_per_turn),
        ),
    );
}

# NOT constant-time: each nibble of $state becomes part of an address.
sub _multiply_by_table ($sums, $state, $key) {
    my ($mask, $high, $scaled) = vectors(qw(mask high scaled));
    my $offset     = gpr('offset');
    my $offsets    = stack_slot(32);    # of the 16 high nibbles, then of the low ones
    my $times_16   = nibble_table('times_16', sub ($nibble) { 16 * $nibble });
    my $add_nibble = sub ($nibble) {
        my $sum   = $sums->[$nibble % $WORDS];
        my $table = aligned_at($key, offset_of('table_key.products'), 256 * $nibble);
        return (load_byte($offset, $offsets->plus(16 * ($nibble % 2), $nibble >> 1)),
            xor_bytes($sum, $sum, $table->plus($offset)));
    };
    return (
        load_nibble_mask($mask),
        split_nibbles($state, $high, $mask),
        lookup($scaled, $times_16, $high),
        store($offsets, $scaled),
        lookup($scaled, $times_16, $state),
        store($offsets->plus(16), $scaled),
        explain(
            'NOT CONSTANT-TIME: each nibble of the hash selects an entry.',
            map { $add_nibble->($_) } 0 .. 31
        ),
    );
}

# Both take the key, the hash, the data and its number of whole blocks.
sub absorb_masked   (@arguments) { return _absorb(\&_multiply_masked,   @arguments) }
sub absorb_by_table (@arguments) { return _absorb(\&_multiply_by_table, @arguments) }

1;
