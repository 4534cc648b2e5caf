package aes::KeySchedule;

# The key expansion of FIPS 197, section 5.2, four words at a time and with the S-box of vperm.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Field           qw(power);
use Aes::Machine         qw(:all);
use aes::NestedInversion qw(to_tower invert sbox_output);
use aes::Permutation     qw(shift_rows_by);
use aes::Vperm;
use aes::Wiring               qw(run update run_to_memory constant add_sbox_constant key_field);
use Exporter                  qw(import);
use Perlasm::Circuit          qw(shuffle);
use Perlasm::Circuit::Compile qw(consumed kept);
use Perlasm::Layout           qw(offset_of size_of);
use Perlasm::Scope            qw(scope);

our @EXPORT_OK = qw(expand_key);

my $ZERO_BYTE = 0x80;    # as the index of a shuffle

sub _pick ($bytes, @indices) {
    return shuffle($bytes, constant('pick', map { $_ < 0 || $_ > 15 ? $ZERO_BYTE : $_ } @indices));
}

# Word $index in every place, rotated by so many bytes.
sub _spread_word ($words, $index, $rotation) {
    return _pick($words, map { 4 * $index + ($_ + $rotation) % 4 } 0 .. 15);
}

# SubWord, but for the constant.
sub _substitute ($word) { return sbox_output(invert(to_tower($word))) }

# Each new word is the old one plus the new word before it, so it takes in all the old words up to
# its own, and whatever precedes the first.
sub _running_sums ($words) {
    $words ^= _pick($words, -$_ .. 15 - $_) for 4, 8;
    return $words;
}

# Words 0 to 3 of the next key-length of the schedule, from word $index of $previous.
sub _lower_words ($words, $previous, $index, $round_constants) {
    my $seed = _substitute(_spread_word($previous, $index, 1));
    my $rest =
        add_sbox_constant(_running_sums($words)) ^ _pick($round_constants, (0, -1, -1, -1) x 4);
    return $rest ^ $seed;
}

sub _upper_words ($words, $lower, $key_bytes) {
    my $seed = _spread_word($lower, 3, 0);
    return _running_sums($words) ^ $seed if $key_bytes == 24;
    return add_sbox_constant(_running_sums($words)) ^ _substitute($seed);
}

# One turn makes as many words as the key has.
sub _turn ($r, $key_bytes) {
    my $lower = sub ($words, $round_constants) {
        my @last_word = $key_bytes == 16 ? ($words, 3) : (kept($r->{upper}), $key_bytes / 4 - 5);
        return (_lower_words($words, @last_word, $round_constants),
            _pick($round_constants, 1 .. 16));
    };
    my $upper = sub ($words) { _upper_words($words, kept($r->{lower}), $key_bytes) };
    return (
        $key_bytes > 16 ? store(at($r->{cursor}, 16), $r->{upper}) : (),
        update([$r->@{qw(lower round_constants)}], $lower),
        add($r->{cursor}, $key_bytes),
        store(at($r->{cursor}), $r->{lower}),
        $key_bytes > 16 ? update([$r->{upper}], $upper) : (),
    );
}

sub _expand ($r, $key_bytes) {
    my $rounds = $key_bytes / 4 + 6;
    return (
        mov($r->{end},                                  $rounds),
        mov(at($r->{key}, offset_of('aes_key.rounds')), $r->{end}->as(4)),
        mov($r->{end},                                  $rounds - 1),
        mov(key_field($r->{key}, 'inner_rounds'),       $r->{end}),
        run_to_memory(
            key_field($r->{key}, 'missed_shifts'),
            constant('shift_rows', shift_rows_by($rounds)->@*)
        ),
        $key_bytes > 16  ? load($r->{upper}, at($r->{material}, $key_bytes - 16))         : (),
        $key_bytes == 24 ? update([$r->{upper}], sub ($words) { _pick($words, 8 .. 23) }) : (),
        lea($r->{end}, at($r->{cursor}, 16 * $rounds)),
        repeat_while('b', _turn($r, $key_bytes), compare($r->{cursor}, $r->{end})),
    );
}

sub _plain_schedule ($key, $material, $bytes) {
    my %r = (key => $key, material => $material, map { $_ => gpr($_) } qw(cursor end));
    $r{$_} = vector($_) for qw(lower upper round_constants);
    return (
        mov($r{end},                                    size_of('software_aes_key')),
        mov(at($key, offset_of('aes_key.bytes_used')),  $r{end}->as(4)),
        mov($r{end},                                    0),
        mov(at($key, offset_of('aes_key.is_inverted')), $r{end}->as(4)),
        lea($r{cursor}, key_field($key, 'schedule')),
        run([$r{round_constants}], constant('round_constants', map { power(2, $_) } 0 .. 15)),
        load($r{lower}, at($material)),
        store(at($r{cursor}), $r{lower}),
        compare($bytes, 24),
        either('b', [_expand(\%r, 16)], [either('a', [_expand(\%r, 32)], [_expand(\%r, 24)])]),
        run_to_memory(key_field($key, 'last_key'), add_sbox_constant(consumed($r{lower}))),
    );
}

# aes_expand_key_fn, on single blocks.
sub expand_key ($key, @material) {
    return (scope(sub { _plain_schedule($key, @material) }), aes::Vperm::prepare_round_keys($key));
}

1;
