package verify::Specification;

# What the kernels must compute, written to be read beside the standards. Every sub works on unknown
# bytes, for the proof, and on known ones, for the standards' vectors in test/proof/specification.t.
#
# A mode takes the round keys, its state and the input. It gives the output and the next state.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                qw(import);
use List::Util              qw(first reduce);
use verify::Symbolic::Byte  qw(linear_sum substitute tabulate);
use verify::Symbolic::Field qw(dot);
use verify::Symbolic::Word  qw(:all);

our @EXPORT_OK = qw(
    sub_bytes shift_rows mix_columns inv_sub_bytes inv_shift_rows inv_mix_columns key_expansion cipher
    inv_cipher ecb cbc_encrypt cbc_decrypt cfb wrap_steps ctr xts ocb trailing_zeros hash_key ghash gcm_tag
    multiples product before_last_round last_round counter_after counters
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# ---- AES: FIPS 197 ----

# Section 4.2
sub _times ($x, $y) {
    return $y ? ($y & 1 ? $x : 0) ^ _times($x << 1 ^ ($x & 0x80 ? 0x11b : 0), $y >> 1) : 0;
}

# Section 5.1.1. Two copies of a byte, shifted, are that byte rotated.
sub _affine ($x) {
    return 0xff & reduce { $a ^ $x * 0x101 >> $b } 0x63, 0, 4 .. 7;
}

# The powers of 3 are all the bytes but 0, so the inverse of 3^i is 3^(255 - i).
my @POWERS = (1);
push @POWERS, _times($POWERS[-1], 3) for 1 .. 255;
my %INVERSE = (0 => 0, map { $POWERS[$_] => $POWERS[255 - $_] } 0 .. 254);
my @SBOX    = map { _affine($INVERSE{$_}) } 0 .. 255;
my %UNDONE  = map { $SBOX[$_] => $_ } 0 .. 255;

my $SBOX     = tabulate(sub ($x) { $SBOX[$x] });
my $INV_SBOX = tabulate(sub ($x) { $UNDONE{$x} });
my %TIMES    = map { $_ => tabulate(\&_times, $_) } 1 .. 14;

sub _substituted ($box, $state) {
    state %known;
    return $known{$box}{$state} //= word(map { substitute($box, $_) } bytes_in($state));
}

# Byte 4c + r of a state is row r of column c. Each row of the matrix is the one above, rotated.
sub _mixed ($state, @first_row) {
    state %known;
    my $entry = sub ($bytes, $c, $r) {
        linear_sum(map { ($TIMES{$first_row[$_]}, $bytes->[4 * $c + ($r + $_) % 4]) } 0 .. 3);
    };
    return $known{$first_row[0]}{$state} //= do {
        my @bytes = bytes_in($state);
        word(map { $entry->(\@bytes, $_ >> 2, $_ % 4) } 0 .. 15);
    };
}

sub sub_bytes     ($state) { return _substituted($SBOX,     $state) }
sub inv_sub_bytes ($state) { return _substituted($INV_SBOX, $state) }

sub shift_rows ($state) {
    return pick($state, map { ($_ + 4 * ($_ % 4)) % 16 } 0 .. 15);
}

sub inv_shift_rows ($state) {
    return pick($state, map { ($_ - 4 * ($_ % 4)) % 16 } 0 .. 15);
}
sub mix_columns     ($state) { return _mixed($state, 2,  3,  1,  1) }
sub inv_mix_columns ($state) { return _mixed($state, 14, 11, 13, 9) }

# Section 5.2
sub key_expansion ($key) {
    my @w = pieces($key, 4);
    my ($nk, $rcon) = (scalar @w, 1);
    for my $i ($nk .. 4 * ($nk + 7) - 1) {
        my $temp = $w[$i - 1];
        if ($i % $nk == 0) {
            $temp = xor_words(sub_bytes(pick($temp, 1, 2, 3, 0)), word($rcon, 0, 0, 0));
            $rcon = _times($rcon, 2);
        }
        elsif ($nk > 6 && $i % $nk == 4) {
            $temp = sub_bytes($temp);
        }
        $w[$i] = xor_words($w[$i - $nk], $temp);
    }
    return [pieces(join(q{}, @w), 16)];
}

# Section 5.1
sub before_last_round ($keys, $block) {
    state %known;
    return $known{join q{}, $keys->@*}{$block} //= do {
        my $state = xor_words($block, $keys->[0]);
        $state = xor_words(mix_columns(shift_rows(sub_bytes($state))), $_)
            for $keys->@[1 .. $#{$keys} - 1];
        $state;
    };
}

sub last_round ($keys, $state) {
    state %known;
    return xor_words($known{$state} //= shift_rows(sub_bytes($state)), $keys->[-1]);
}

sub cipher ($keys, $block) { return last_round($keys, before_last_round($keys, $block)) }

# Section 5.3
sub inv_cipher ($keys, $block) {
    state %known;
    return $known{join q{}, $keys->@*}{$block} //= do {
        my $state = xor_words($block, $keys->[-1]);
        $state = inv_mix_columns(xor_words(inv_sub_bytes(inv_shift_rows($state)), $_))
            for reverse $keys->@[1 .. $#{$keys} - 1];
        xor_words(inv_sub_bytes(inv_shift_rows($state)), $keys->[0]);
    };
}

# ---- SP 800-38A. $aes is cipher or inv_cipher, with its keys ----

sub ecb ($aes, $in) {
    return join q{}, map { $aes->($_) } pieces($in, 16);
}

sub cbc_encrypt ($aes, $chain, $in) {
    my $out = q{};
    $out .= $chain = $aes->(xor_words($_, $chain)) for pieces($in, 16);
    return ($out, $chain);
}

sub cbc_decrypt ($aes, $chain, $in) {
    my @c = ($chain, pieces($in, 16));
    return (join(q{}, map { xor_words($aes->($c[$_]), $c[$_ - 1]) } 1 .. $#c), $c[-1]);
}

sub cfb ($aes, $chain, $in, $encrypts) {
    my @out;
    for my $block (pieces($in, 16)) {
        push @out, xor_words($block, $aes->($chain));
        $chain = $encrypts ? $out[-1] : $block;
    }
    return (join(q{}, @out), $chain);
}

# The last 32 bits count, big-endian (SP 800-38D, inc32), or the first, little-endian (RFC 8452).
sub counter_after ($counter, $blocks, $is_little_endian) {
    state %known;
    my $order = $is_little_endian ? sub ($block) { $block } : \&reversed;
    return $known{!$is_little_endian}{$counter . $blocks} //= do {
        my $number = $order->($counter);
        $order->(add_words(excerpt($number, 0, 4), $blocks) . excerpt($number, 4));
    };
}

sub counters ($first, $count, $is_little_endian) {
    state %known;
    my $list = $known{!$is_little_endian}{$first} //= [$first];
    push $list->@*, counter_after($list->[-1], word(1, 0, 0, 0), $is_little_endian)
        while $list->@* < $count;
    return $list->@[0 .. $count - 1];
}

sub ctr ($aes, $counter, $in, $is_little_endian = 0) {
    my @blocks   = pieces($in, 16);
    my @counters = counters($counter, @blocks + 1, $is_little_endian);
    my $out      = join q{},
        map { xor_words($_, excerpt($aes->(shift @counters), 0, size($_))) } @blocks;
    return ($out, @counters);
}

# ---- Key wrap: the steps of RFC 3394, section 2.2, as include/kernel.h cuts them ----

sub wrap_steps ($aes, $chain, $in) {
    my $out = q{};
    $out .= $chain = $aes->(xor_words($_, excerpt($chain, 0, 8) . zeros(8))) for pieces($in, 16);
    return ($out, $chain);
}

# ---- XTS on whole blocks: IEEE 1619 ----

# Times x, for a little-endian block. $rest is what x^128 equals.
sub _doubled ($block, $rest) {
    state %known;
    return $known{$block . $rest} //=
        xor_words(shifted($block, 1), and_words(shifted($block, -127, 'signed'), $rest));
}

sub xts ($aes, $tweak, $in) {
    my $out = q{};
    for my $block (pieces($in, 16)) {
        $out .= xor_words($aes->(xor_words($block, $tweak)), $tweak);
        $tweak = _doubled($tweak, word(0x87, (0) x 15));
    }
    return ($out, $tweak);
}

# ---- OCB on whole blocks: RFC 7253, sections 4.2 and 4.3 ----

sub trailing_zeros ($i) {
    return first { $i >> $_ & 1 } 0 .. 63;
}

# The state has the blocks `L`, the `offset`, the `checksum`, and how many blocks are `done`.
sub ocb ($aes, $state, $in, $encrypts) {
    my ($offset, $checksum, $i, $out) = ($state->@{qw(offset checksum done)}, q{});
    for my $block (pieces($in, 16)) {
        $offset = xor_words($offset, $state->{L}[trailing_zeros(++$i)]);
        my $result = xor_words($offset, $aes->(xor_words($block, $offset)));
        $checksum = xor_words($checksum, $encrypts ? $block : $result);
        $out .= $result;
    }
    return ($out, $offset, $checksum);
}

# ---- GHASH's product, bit by bit: SP 800-38D, algorithm 1 ----

# V_0 to V_127. The first bit of a block is its lowest power.
sub multiples ($y) {
    state %known;
    my $next = sub ($v) {
        my $last_bit = (masks_of_bits(excerpt($v, 15)))[0];
        return xor_words(reversed(shifted(reversed($v), -1)),
            and_words($last_bit x 16, word(0xe1, (0) x 15)));
    };
    my $v = $known{$y} //= [$y];
    push $v->@*, $next->($v->[-1]) while $v->@* < 128;
    return $v->@*;
}

sub product ($x, $y) {
    state %known;
    my @x = map { reverse masks_of_bits($_) } pieces($x, 1);
    return $known{$x . $y} //= masked_sum(\@x, [multiples($y)]);
}

# ---- GHASH (SP 800-38D), by way of POLYVAL's product: RFC 8452, appendix A ----

sub hash_key ($h) { return _doubled(reversed($h), word(1, (0) x 14, 0xc2)) }

# As include/kernel.h has it, one multiplication behind: hash = hash * H + block.
sub ghash ($key, $hash, $in) {
    my @blocks = pieces($in . zeros(-size($in) % 16), 16);
    return reversed(reduce { xor_words(dot($a, $key), reversed($b)) } reversed($hash), @blocks);
}

# The two lengths are in bytes, and little-endian. The block of zeros pays the last multiplication.
sub gcm_tag ($aes, $key, $state) {
    my $lengths = join q{}, map { reversed(shifted($_, 3)) } $state->@{qw(aad_bytes text_bytes)};
    return xor_words(ghash($key, $state->{hash}, $lengths . zeros(16)),
        $aes->($state->{first_counter}));
}

1;
