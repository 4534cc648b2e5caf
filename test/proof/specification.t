#!/usr/bin/env perl

# The specification that the kernels are proven against passes the standards' vectors, and the algebra
# of unknown bytes agrees with plain arithmetic.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(../lib ../../perlasm ../../perlasm/lib);
use List::Util qw(all);
use Test::More;

use Harness::Files          qw(read_file);
use verify::Specification   qw(:all);
use verify::Symbolic::Field qw(any_element carryless_product dot is_zero_in_field);
use verify::Symbolic::Word  qw(:all);

my $FOLDER       = '/usr/lib/python3/dist-packages/cryptography_vectors/ciphers/AES';
my $MOST_VECTORS = 60;    # of each file, spread evenly

sub hex_word ($digits) { return known(pack 'H*', $digits) }

sub aes ($key, $cipher = \&cipher) {
    my $keys = key_expansion($key);
    return sub ($block) { $cipher->($keys, $block) };
}

sub parsed ($text) {
    my %field = lc($text) =~ /^(\w+)[ ]=[ ]*(\w*)/gxms;
    return {(map { $_ => hex_word($field{$_}) } keys %field), bits => $field{dataunitlen}};
}

sub vectors_in ($path) {
    my @records = grep { /^count/ixms } split /\n\s*\n/xms, read_file($path);
    my $stride  = 1 + int(@records / $MOST_VECTORS);
    return map { parsed($records[$_]) } grep { $_ % $stride == 0 } keys @records;
}

# $pairs gives what was computed and what it should be, in turn, or nothing for a vector that does not apply.
sub passes ($name, $files, $pairs) {
    my @results =
        grep { $_->@* } map { [$pairs->($_)] } map { vectors_in($_) } glob "$FOLDER/$files";
    my $wrong = grep {
        my %want = $_->@*;
        !all { $_ eq $want{$_} } keys %want
    } @results;
    return ok @results && !$wrong, "$name: " . @results . ' vectors';
}

sub both_ways ($v, $encrypt, $decrypt) {
    my ($plain, $secret) = ($v->{plaintext} // $v->{pt}, $v->{ciphertext} // $v->{ct});
    return (($encrypt->($plain))[0] => $secret, ($decrypt->($secret))[0] => $plain);
}

sub gcm ($v) {
    my ($aes, $length) = (aes($v->{key}), sub ($word) { from_number(size($word), 8) });
    my $h = hash_key($aes->(zeros(16)));
    my $j0 =
        size($v->{iv}) == 12
        ? $v->{iv}
        . word(0, 0, 0, 1)
        : ghash(
        $h,
        ghash($h, zeros(16), $v->{iv}),
        zeros(8) . reversed(from_number(8 * size($v->{iv}), 8)) . zeros(16)
        );
    my ($out) = ctr($aes, (ctr($aes, $j0, zeros(16)))[1], $v->{pt});
    my %state =
        (first_counter => $j0, aad_bytes => $length->($v->{aad}), text_bytes => $length->($out));
    my $tag = gcm_tag($aes, $h, {%state, hash => ghash($h, ghash($h, zeros(16), $v->{aad}), $out)});
    return ($out . excerpt($tag, 0, size($v->{tag})) => $v->{ct} . $v->{tag});
}

# The nonce, the L and the tag are the C's work, so they are worked out here: RFC 7253, section 4.2.
sub ocb_without_aad ($v) {
    return if size($v->{aad}) || size($v->{plaintext}) % 16 || size($v->{nonce}) != 12;
    my ($aes, $bytes) = (aes($v->{key}), size($v->{plaintext}));
    my $double = sub ($block) {
        reversed((xts(sub ($x) { $x }, reversed($block), zeros(16)))[1]);
    };
    my @l = $double->($aes->(zeros(16)));
    push @l, $double->($l[-1]) for 1 .. 5;
    my $nonce   = word(8 * (size($v->{ciphertext}) - $bytes) % 128 << 1, 0, 0, 1) . $v->{nonce};
    my $top     = $aes->(and_words($nonce, word((0xff) x 15, 0xc0)));
    my $stretch = $top . xor_words(excerpt($top, 0, 8), excerpt($top, 1, 8));
    my %state   = (
        done     => 0,
        L        => [@l[1 .. 5]],
        checksum => zeros(16),
        offset => excerpt(reversed(shifted(reversed($stretch), (bytes_in($nonce))[-1] % 64)), 0, 16)
    );
    my ($out, @sums) = ocb($aes, \%state, $v->{plaintext}, 1);
    my @back = ocb(aes($v->{key}, \&inv_cipher), \%state, $out, 0);
    return (
        excerpt($out . $aes->(xor_words(@sums, $l[0])), 0, size($v->{ciphertext})) =>
            $v->{ciphertext},
        join(q{}, @back) => join q{},
        $v->{plaintext}, @sums
    );
}

sub xts_on_blocks ($v) {
    return if $v->{bits} % 128;
    my ($key, $tweak_key) = pieces($v->{key}, size($v->{key}) / 2);
    my $tweak = aes($tweak_key)->($v->{i});
    return both_ways(
        $v,
        sub ($in) { xts(aes($key),               $tweak, $in) },
        sub ($in) { xts(aes($key, \&inv_cipher), $tweak, $in) }
    );
}

SKIP: {
    skip 'the package python3-cryptography-vectors is not installed', 7 if !-d $FOLDER;
    passes 'ECB', 'ECB/*{MMT,KeySbox}*', sub ($v) {
        both_ways(
            $v,
            sub ($in) { ecb(aes($v->{key}),               $in) },
            sub ($in) { ecb(aes($v->{key}, \&inv_cipher), $in) }
        );
    };
    passes 'CBC', 'CBC/*MMT*', sub ($v) {
        both_ways(
            $v,
            sub ($in) { cbc_encrypt(aes($v->{key}), $v->{iv}, $in) },
            sub ($in) { cbc_decrypt(aes($v->{key}, \&inv_cipher), $v->{iv}, $in) }
        );
    };
    passes 'CFB', 'CFB/CFB128MMT*', sub ($v) {
        both_ways(
            $v,
            sub ($in) { cfb(aes($v->{key}), $v->{iv}, $in, 1) },
            sub ($in) { cfb(aes($v->{key}), $v->{iv}, $in, 0) }
        );
    };
    passes 'CTR', 'CTR/*', sub ($v) {
        both_ways($v, (sub ($in) { ctr(aes($v->{key}), $v->{iv}, $in) }) x 2);
    };
    passes 'XTS', 'XTS/tweak-128hexstr/*',      \&xts_on_blocks;
    passes 'OCB', 'OCB3/{rfc7253,openssl}.txt', \&ocb_without_aad;
    passes 'GCM', 'GCM/gcmEncrypt*',            \&gcm;
}

subtest 'key wrap: RFC 3394, section 4.1' => sub () {
    my $key = hex_word('000102030405060708090a0b0c0d0e0f');
    my ($chain, @r) =
        (hex_word('a6' x 16), pieces(hex_word('00112233445566778899aabbccddeeff'), 8));
    for my $pass (0 .. 5) {
        (my $out, $chain) = wrap_steps(aes($key), $chain, join q{},
            map { reversed(from_number(2 * $pass + $_, 8)) . $r[$_] } 0, 1);
        @r = (pieces($out, 8))[1, 3];
    }
    is unpack('H*', plain(xor_words(excerpt($chain, 0, 8), word((0) x 7, 12)) . join q{}, @r)),
        '1fa68b0a8112b447aef34bd8fb5a7b829d3e862371d2cfe5', 'the wrapped key';
};

subtest "GHASH's two products agree" => sub () {
    my @blocks = map { aes(zeros(16))->(word($_, (0) x 15)) } 0 .. 5;
    is product(@blocks[$_, $_ + 1]), ghash(hash_key($blocks[$_ + 1]), $blocks[$_], zeros(16)),
        "pair $_"
        for 0 .. 4;
};

subtest 'counters wrap at 32 bits' => sub () {
    my $next = sub (@order) {
        unpack 'H*', plain((ctr(sub ($x) { $x }, hex_word('ff' x 16), zeros(17), @order))[1]);
    };
    is $next->(),                'ff' x 12 . '00000001', "GCM's";
    is $next->('little-endian'), '01000000' . 'ff' x 12, "GCM-SIV's";
};

sub on_blocks ($count, $operation) {
    return sub (@inputs) { $operation->(@inputs[0 .. $count - 1]) };
}

# Each takes two blocks and a random number.
my @OPERATIONS = (
    (map { on_blocks(2, $_) } (\&xor_words) x 3, \&and_words, \&or_words, \&dot),
    (map { on_blocks(1, $_) } \&sub_bytes, \&inv_sub_bytes, \&mix_columns, \&reversed),
    sub ($x, $, $n) { shifted($x, $n % 81 - 40, $n & 128) },
    sub ($x, $, $n) { and_words($x, word(($n & 0xff) x 16)) },
    sub ($x, $, $n) {
        lookup(word(map { $n % 2 ? $_ ^ $_ << 3 : $_ * $n & 0xff } 0 .. 15), $x, \&low_nibble);
    },
    sub ($x, $,  $n) { add_words(excerpt($x, 0, 4), from_number($n, 4)) . excerpt($x,          4) },
    sub ($x, $,  $n) { multiply_words(excerpt($x, 0, 2), from_number($n % 9, 2)) . excerpt($x, 2) },
    sub ($x, $y, $) { add_words(excerpt($x, 0, 4), excerpt($y, 0, 4)) . excerpt($y,            4) },
    sub ($x, $y, $n) { and_words((masks_of_bits($x))[$n % 128] x 16, $y) },
    sub ($x, $y, $) { lookup(linear_table($x), and_words($y, word((15) x 16)), \&low_nibble) },
    sub ($x, $y, $) { carryless_product(excerpt($x, 0, 8), excerpt($y, 8, 8)) },
);
sub low_nibble ($index) { return $index & 15 }

sub linear_table ($block) {
    my $table = zeros(1);
    $table .= xor_words($table, $_ x size($table)) for pieces(excerpt($block, 0, 4), 1);
    return $table;
}

sub agrees_on_a_random_formula () {
    my @plain = map {
        word(map { int rand 256 } 1 .. 16)
    } 0 .. 2;
    my @unknown = ((map { unknown("input $_", 16) } 0, 1), $plain[2]);
    my %truth;
    @truth{map { bytes_in($_) } @unknown[0, 1]} = map { bytes_in($_) } @plain[0, 1];
    for (1 .. 12) {
        my ($operation, $number, @inputs) =
            ($OPERATIONS[rand @OPERATIONS], int rand 2**32, map { -1 - int rand 3 } 1, 2);
        push $_->@*, $operation->($_->@[@inputs], $number) for \@plain, \@unknown;
    }
    return all { value_of($unknown[$_], \%truth) eq plain($plain[$_]) } keys @plain;
}

srand 1;
ok + (all { agrees_on_a_random_formula() } 1 .. 150), 'unknown bytes compute as known ones do';

subtest 'the field tells identities from near misses' => sub () {
    my ($h, $x, $y) = (any_element(), map { unknown($_, 16) } qw(x y));
    my $is_same = sub (@blocks) { is_zero_in_field(xor_words(@blocks)) };
    ok $is_same->(dot(xor_words($x, $y), $h), dot($x, $h), dot($y, $h)), '(x + y) h = x h + y h';
    ok $is_same->(dot(dot($x, $h), $h),             dot($x, dot($h, $h))), '(x h) h = x (h h)';
    ok $is_same->(dot($x, word(1, (0) x 14, 0xc2)), $x),                   'x^128 is 1';
    ok !$is_same->(dot($x, dot($h, $h)),            dot($x, $h)),          'x h h is not x h';
    ok !$is_same->(dot($x, $h), dot(excerpt($x, 0, 15) . excerpt($y, 15), $h)),
        'one byte of a factor matters';
    ok !$is_same->(dot($x, $h), dot($x, $h), word(0, 1, (0) x 14)), 'and one bit of a product';
};

done_testing;
