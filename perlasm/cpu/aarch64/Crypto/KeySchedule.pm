package Crypto::KeySchedule;

# The key expansion of FIPS 197, section 5.2, four words at a time.
#
# SubWord comes from aese with a key of zeros: on four equal columns ShiftRows does nothing.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Crypto::Shape    qw(field);
use Machine::Operand qw(at);
use Machine::Scalar  qw(:all);
use Machine::Vector  qw(:all);
use Perlasm::Layout  qw(size_of);

our @EXPORT_OK = qw(expand_key);

# Each new word is the sum of the old words up to its own, and of the seed.
sub _next_words ($r, $words) {
    my $add_shifted = sub ($bytes) {
        (ext($r->{spare}, $r->{zero}, $words, 16 - $bytes), eor($words, $words, $r->{spare}))
    };
    return ($add_shifted->(4), $add_shifted->(8), eor($words, $words, $r->{seed}));
}

# The round constant is the low byte of each word, doubled in AES's field after every use.
sub _add_round_constant ($r, $words) {
    my ($constant, $overflow) = $r->@{qw(constant spare)};
    return (
        eor($words, $words, $constant),
        neon('cmlt.16b', $overflow, $constant, 0),
        neon('and.16b',  $overflow, $overflow, $r->{polynomial}),
        neon('add.16b',  $constant, $constant, $constant),
        eor($constant, $constant, $overflow),
    );
}

sub _lower_words ($r) {
    return (
        aese($r->{seed}, $r->{zero}),
        _add_round_constant($r, $r->{seed}),
        _next_words($r, $r->{low})
    );
}

# The key's words 4 to 7, if it has them, follow from the four just made.
sub _upper_words ($r, $key_bytes) {
    return if $key_bytes == 16;
    return (
        duplicate($r->{seed}, '4s', $r->{low}, 3),
        $key_bytes == 32 ? aese($r->{seed}, $r->{zero}) : (),
        _next_words($r, $r->{high}),
    );
}

sub _expand ($r, $key_bytes) {
    my $rounds    = $key_bytes / 4 + 6;
    my $has_upper = $key_bytes > 16;
    my $last_word = ($key_bytes - 4) % 16;
    my $rot_word  = lane_constant('rot_word', pack 'C*', (map { $last_word + $_ } 1, 2, 3, 0) x 4);
    return (
        mov($r->{end},                          $rounds),
        mov(field($r->{key}, 'aes_key.rounds'), $r->{end}->as(4)),
        lea($r->{end}, at($r->{cursor}, 16 * $rounds)),
        $has_upper ? load($r->{high}->as($key_bytes - 16), at($r->{material}, 16)) : (),
        repeat_while(
            'b',
            $has_upper ? store(at($r->{cursor}, 16), $r->{high}) : (),
            tbl($r->{seed}, $r->{$has_upper ? 'high' : 'low'}, $rot_word),
            _lower_words($r),
            add($r->{cursor}, $key_bytes),
            store(at($r->{cursor}), $r->{low}),
            _upper_words($r, $key_bytes),
            compare($r->{cursor}, $r->{end}),
        ),
    );
}

# aes_expand_key_fn
sub expand_key ($key, $material, $bytes) {
    my %r = (key => $key, material => $material);
    @r{qw(low high)} = vectors('words 0-3', 'words 4-7');
    $r{$_}           = vector($_) for qw(seed spare zero constant polynomial);
    $r{$_}           = gpr($_)    for qw(cursor end);
    return (
        mov($r{end},                            size_of('armv8_key')),
        mov(field($key, 'aes_key.bytes_used'),  $r{end}->as(4)),
        mov($r{end},                            0),
        mov(field($key, 'aes_key.is_inverted'), $r{end}->as(4)),
        lea($r{cursor}, field($key, 'armv8_key.round_keys')),
        clear($r{zero}),
        neon('movi.4s',  $r{constant},   1),
        neon('movi.16b', $r{polynomial}, 0x1b),
        load($r{low}, at($material)),
        store(at($r{cursor}), $r{low}),
        compare($bytes, 24),
        either('b', [_expand(\%r, 16)], [either('a', [_expand(\%r, 32)], [_expand(\%r, 24)])]),
        load($r{high}, at($r{end}, -16)),
        store_pair(field($key, 'armv8_key.final_keys'), $r{high}, $r{low}),
    );
}

1;
