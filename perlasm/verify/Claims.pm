package verify::Claims;

# What each operation of modes::Contracts claims: given these arguments, it leaves those. A claim
# joins verify::Specification to the layouts. It takes a case, which has
#
#     length, rounds    and, where they matter, is_inverted, is_extended and blocks_done
#     value(name, n)    a word of n bytes. The proof makes it unknown
#     aes_key(keys, is_inverted), hash_key(h, is_extended)      the fields of this kernel's keys
#
# and returns two hashes of words, the given and the expected, named as in verify::Keys. A third may
# say what is `carried`: the state for a call that would go on, where the routine does not leave that.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter               qw(import);
use List::Util             qw(min);
use Perlasm::Layout        qw(layout_constant);
use verify::Keys           qw(diagonals multiplier);
use verify::Specification  qw(:all);
use verify::Symbolic::Word qw(:all);

our @EXPORT_OK = qw(claim_of);

# A function of one block, and the key that goes with it.
sub _aes ($case, $direction) {
    my $keys = $case->round_keys($direction eq 'decrypt');
    return ($case->{cipher} // sub ($block) { cipher($keys, $block) }, $case->aes_key($keys, 0))
        if $direction eq 'encrypt';
    return (sub ($block) { inv_cipher($keys, $block) }, $case->aes_key($keys, 1));
}

# What users of a hash key may count on. Its header is the C's business.
sub _powers ($case, $is_extended) {
    my %fields = $case->hash_key($case->h, $is_extended);
    return %fields{grep { !/header/xms } keys %fields};
}

sub _input ($case) { return $case->value(in => $case->{length}) }

sub _ecb ($direction) {
    return sub ($case) {
        my ($aes, %key) = _aes($case, $direction);
        return ({%key, in => _input($case)}, {out => ecb($aes, _input($case))});
    };
}

sub _chained ($direction, $mode, @more) {
    return sub ($case) {
        my ($aes, %key) = _aes($case, $direction);
        my %given = (%key, in => _input($case), 'state.chain' => $case->value(chain => 16));
        my ($out, $chain) = $mode->($aes, @given{qw(state.chain in)}, @more);
        return (\%given, {out => $out, 'state.chain' => $chain});
    };
}

# The routine leaves the tweak as it is, so the next one is only `carried`.
sub _xts ($direction) {
    return sub ($case) {
        my ($given, $expected) = _chained($direction, \&xts)->($case);
        return ($given, {$expected->%{out}}, {$expected->%{'state.chain'}});
    };
}

# `steps` and `doublings` are filled only as far as include/kernel.h promises.
sub _ocb ($direction) {
    my $count = layout_constant('OCB_STEPS');
    return sub ($case) {
        my ($aes,  %key)    = _aes($case, $direction);
        my ($done, $blocks) = ($case->{blocks_done}, $case->{length} / 16);
        my %state = (
            done => $done,
            L    => [pieces($case->value(doublings => 16 * layout_constant('OCB_DOUBLINGS')), 16)],
            map { $_ => $case->value($_ => 16) } qw(offset checksum)
        );
        my ($past, @steps) = ($done % $count, zeros(16));
        push @steps, xor_words($steps[-1], $state{L}[trailing_zeros($done - $past + $_)])
            for 1 .. min $past + $blocks, $past ? $count : $count - 1;
        shift @steps;
        my %given = (
            %key,
            in                  => _input($case),
            'state.blocks_done' => from_number($done, 4),
            'state.doublings'   =>
                join(q{}, $state{L}->@[0 .. length(sprintf '%b', $done + $blocks) - 1]),
            'state.steps' => join(q{}, @steps),
            map { ("state.$_" => $state{$_}) } qw(offset checksum)
        );
        my %expected;
        @expected{qw(out state.offset state.checksum)} =
            ocb($aes, \%state, $given{in}, $direction eq 'encrypt');
        return (\%given, \%expected);
    };
}

sub _gcm ($direction) {
    return sub ($case) {
        my ($aes, %key) = _aes($case, 'encrypt');
        my ($h, $in, $counter, $hash) =
            ($case->h, _input($case), map { $case->value($_ => 16) } qw(chain hash));

        # Every plaintext is some ciphertext, decrypted. Starting from that lets all key sizes and both
        # directions share the work on the hash.
        ($in) = ctr($aes, $counter, $in) if $direction eq 'encrypt' && !$case->{inputs}{in};
        my ($out, $next) = ctr($aes, $counter, $in);
        my ($keystream) = ctr($aes, $counter, zeros(size($in) + -size($in) % 16));
        return (
            {
                %key, _powers($case, $case->{is_extended}),
                in              => $in,
                'state.counter' => $counter,
                'state.hash'    => $hash
            },
            {
                out               => $out,
                'state.counter'   => $next,
                'state.keystream' => excerpt($keystream, size($keystream) - 16),
                'state.hash'      => ghash($h, $hash, $direction eq 'encrypt' ? $out : $in)
            }
        );
    };
}

sub _gcm_tag ($case) {
    my ($aes, %key) = _aes($case, 'encrypt');
    my %state = map { $_ => $case->value($_ => /bytes/xms ? 8 : 16) }
        qw(hash first_counter aad_bytes text_bytes);
    return ({%key, _powers($case, 0), map { ("state.$_" => $state{$_}) } keys %state},
        {tag => gcm_tag($aes, $case->h, \%state)});
}

sub _absorb ($reorder) {
    return sub ($case) {
        my %given = (
            _powers($case, $case->{is_extended}),
            in   => _input($case),
            hash => $case->value(hash => 16)
        );
        return (
            \%given,
            {
                hash => ghash(
                    $case->h, $given{hash},
                    join q{}, map { $reorder->($_) } pieces($given{in}, 16)
                )
            }
        );
    };
}

sub _expand_key ($case) {
    my $material = $case->value(material => $case->{length});
    return ({material => $material}, {$case->aes_key(key_expansion($material), 0)});
}

sub _gcm_set_keys ($case) {
    my ($given, $expected) = _expand_key($case);
    my $h = hash_key(cipher(key_expansion($given->{material}), zeros(16)));
    return ($given, {$expected->%*, $case->hash_key($h, 0)});
}

sub _invert_key ($case) {
    return map { +{$case->aes_key($case->round_keys, $_)} } $case->{is_inverted},
        1 - $case->{is_inverted};
}

sub _ghash_set_key ($case) {
    my $h = $case->value(H => 16);
    return ({h => $h}, {$case->hash_key(hash_key($h), 0)});
}

sub _tabulate ($case) {
    my $element = $case->value(H => 16);
    return ({element => $element}, {'multiplier.rows' => multiplier($element)});
}

# Groups of blocks, each block times its own element. The C makes those H, H^2, and so on. A group's last
# block is given as its sum less the products, so that no factor is itself a product.
sub _multiply_groups ($case) {
    my $count    = min $case->{length} + 1, layout_constant('SHUFFLE_POWERS');
    my @elements = pieces($case->value(H => 16 * $count), 16);
    my ($hash, @values) = pieces($case->value(in => 16 * $case->{length} + 32), 16);
    my %given = (hash => $hash, powers => join(q{}, map { multiplier($_) } @elements));
    my @blocks;
    while (my @group = splice @values, 0, $count) {
        my $sum     = pop @group;
        my @factors = reverse $hash, @group;
        push @blocks, @group,
            xor_words($sum, map { product($factors[$_], $elements[$_]) } keys @factors);
        $hash = $sum;
    }
    return ({%given, last_block => pop @blocks, data => join q{}, @blocks}, {hash => $hash});
}

# Each stream takes every so many blocks: stream = stream G + block. Returns the blocks, which are those
# that make these sums. Every block is such a one, and this way no factor is itself a product.
sub _blocks_for ($sums, $streams, $g) {
    return map {
        $_ < $streams ? $sums->[$_] : xor_words($sums->[$_], product($sums->[$_ - $streams], $g))
    } keys $sums->@*;
}

sub _multiply_masked ($case) {
    my ($h, @sums) =
        ($case->value(H => 16), pieces($case->value(in => 16 * $case->{length} + 16), 16));
    my ($hash, @blocks) = _blocks_for(\@sums, 1, $h);
    return ({'key.multiples' => join(q{}, multiples($h)), hash => $hash, data => join q{}, @blocks},
        {hash => $sums[-1]});
}

# The C makes G = H^streams. The hash of the streams is then that of the data.
sub _fold_streams ($case) {
    my ($g, $streams) = ($case->value(H => 16), $case->streams);
    my @sums = pieces($case->value(in => 16 * $streams * ($case->{length} + 1)), 16);
    my ($hash, @blocks) = _blocks_for(\@sums, $streams, $g);
    return ({'key.diagonals+32' => diagonals($g), hash => $hash, data => join q{}, @blocks},
        {streams => join q{}, @sums[-$streams .. -1]});
}

my %CLAIMS = (
    tabulate        => \&_tabulate,
    multiply_groups => \&_multiply_groups,
    multiply_masked => \&_multiply_masked,
    fold_streams    => \&_fold_streams,

    expand_key   => \&_expand_key,
    invert_key   => \&_invert_key,
    gcm_set_keys => \&_gcm_set_keys,
    gcm_tag      => \&_gcm_tag,

    (
        map {
            (
                "ecb_$_"  => _ecb($_),
                "xts_$_"  => _xts($_),
                "ocb_$_"  => _ocb($_),
                "wrap_$_" => _chained($_, \&wrap_steps),
                "gcm_$_"  => _gcm($_)
            )
        } qw(encrypt decrypt)
    ),
    cbc_decrypt       => _chained(decrypt => \&cbc_decrypt),
    cfb_encrypt       => _chained(encrypt => \&cfb, 1),
    cfb_decrypt       => _chained(encrypt => \&cfb, 0),
    ctr_little_endian => _chained(encrypt => \&ctr, 'little-endian'),

    ghash_set_key => \&_ghash_set_key,
    ghash_extend  => sub ($case) {
        map { +{$case->hash_key($case->h, $_)} } 0, 1;
    },
    ghash_absorb          => _absorb(sub ($block) { $block }),
    ghash_absorb_reversed => _absorb(\&reversed),
);

# An operation that is not listed runs AES forwards, and does what the specification has under its name.
sub claim_of ($operation) {
    return $CLAIMS{$operation} if $CLAIMS{$operation};
    my $specified = verify::Specification->can($operation)
        // die "'$operation' is neither in perlasm/verify/Specification.pm nor in Claims.pm\n";
    return _chained(encrypt => $specified);
}

1;
