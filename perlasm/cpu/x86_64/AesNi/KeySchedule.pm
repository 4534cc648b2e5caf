package AesNi::KeySchedule;

# The key expansion of FIPS 197, section 5.2, four words at a time.
#
# SubWord comes from aesenclast: on four equal columns ShiftRows does nothing, which leaves the
# S-box and an XOR that can add the round constant. aeskeygenassist is several times slower.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use AesNi::Shape     qw(field);
use Perlasm::Layout  qw(offset_of size_of);
use Perlasm::Scope   qw(scope);
use Machine::Operand qw(at aligned_at);
use Machine::Scalar  qw(:all);
use Machine::Vector  qw(:all);

our @EXPORT_OK = qw(expand_key);

sub _round_constants () {
    my @powers_of_x = (1);
    push @powers_of_x, $powers_of_x[-1] << 1 ^ ($powers_of_x[-1] >> 7) * 0x11b for 2 .. 10;
    return vector_constant('round_constants', pack 'V*', map { ($_) x 4 } @powers_of_x);
}

# Each new word is the old one plus the new word before it, so each takes in all the old words up
# to its own, and then the $seed that precedes the first.
sub _next_words ($words, $seed) {
    return scope(
        sub {
            my $shifted = vector('shifted');
            return (
                (map { (pslldq($shifted, $words, $_), pxor($words, $words, $shifted)) } 4, 8),
                pxor($words, $words, $seed),
            );
        }
    );
}

# The step that opens each key-length of the schedule, from word $index of $previous.
sub _rotate_and_substitute ($r, $previous, $index) {
    my $rotation = lane_constant('rot_word', pack 'C*', (map { 4 * $index + $_ } 1, 2, 3, 0) x 4);
    return (
        pshufb($r->{seed}, $previous, $rotation),
        aesenclast($r->{seed}, $r->{seed}, aligned_at($r->{constant})),
        add($r->{constant}, 16),
        _next_words($r->{low}, $r->{seed}),
    );
}

# The key's words 4 to 7, if it has them, follow from the four just made.
sub _upper_words ($r, $key_bytes) {
    return if $key_bytes == 16;
    return (
        pshufd($r->{seed}, $r->{low}, 3, 3, 3, 3),
        $key_bytes == 32
        ? aesenclast($r->{seed}, $r->{seed}, lane_constant('zero', "\0" x 16))
        : (),
        _next_words($r->{high}, $r->{seed}),
    );
}

sub _expand ($r, $key_bytes) {
    my $rounds    = $key_bytes / 4 + 6;
    my $move_high = {16 => sub (@) { () }, 24 => \&movq, 32 => \&load}->{$key_bytes};
    my @last_word = $key_bytes == 16 ? ($r->{low}, 3) : ($r->{high}, $key_bytes / 4 - 5);
    return (
        mov(field($r->{key}, 'aes_key.rounds')->sized(4), $rounds),
        lea($r->{end}, at($r->{cursor}, 16 * $rounds)),
        $move_high->($r->{high}, at($r->{material}, 16)),
        repeat_while(
            'b',
            $key_bytes > 16 ? store(at($r->{cursor}, 16), $r->{high}) : (),
            _rotate_and_substitute($r, @last_word),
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
    @r{qw(low high seed)}       = vectors('words 0-3', 'words 4-7', 'seed');
    @r{qw(cursor end constant)} = map { gpr($_) } 'cursor', 'last round key', 'round constant';
    return (
        mov(field($key, 'aes_key.bytes_used')->sized(4),  size_of('aesni_key')),
        mov(field($key, 'aes_key.is_inverted')->sized(4), 0),
        lea($r{cursor},   at($key, offset_of('aesni_key.round_keys'))),
        lea($r{constant}, _round_constants()),
        load($r{low}, at($material)),
        store(at($r{cursor}), $r{low}),
        compare($bytes, 24),
        either('b', [_expand(\%r, 16)], [either('a', [_expand(\%r, 32)], [_expand(\%r, 24)])]),
        store(field($key, 'aesni_key.last_round_key'), $r{low}),
    );
}

1;
