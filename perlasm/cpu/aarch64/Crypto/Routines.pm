package Crypto::Routines;

# The routines of include/kernel.h that process data, put together from Keystream and Ghash.
#
# Each crypt routine starts as a version with no loop and few registers to wipe, which hands longer
# buffers on. The last chunk holds at least one byte, and is finished outside the loop.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Crypto::Keystream;
use Crypto::Rounds;
use Crypto::Shape     qw(chunk_blocks chunk_bytes field short_blocks short_bytes);
use Machine::Function qw(function);
use Machine::Operand  qw(at stepping);
use Machine::Scalar   qw(:all);
use Machine::Tail;
use Machine::Vector     qw(:all);
use Perlasm::Layout     qw(size_of);
use Perlasm::Interleave qw(interleave even_pattern);
use Pmull::Field
    qw(montgomery_reduce new_sum reverse_bytes schoolbook_accumulate schoolbook_multiply);
use Pmull::Ghash;
use Pmull::Powers qw(power);

our @EXPORT_OK = qw(crypt_functions absorb tag);

sub _generate_as_needed ($job) {
    my $generate = sub ($blocks) { $job->{stream}->generate($blocks) };
    return $generate->(short_blocks()) if $job->{is_short};
    return (compare($job->{bytes}, short_bytes()),
        either('a', [$generate->(chunk_blocks())], [$generate->(short_blocks())]));
}

# The stitch: generates one chunk of keystream while the multiplier hashes $ciphertext.
sub _generate_and_hash ($job, $ciphertext) {
    my @hashing = $job->{ghash}->multiply_chunk($ciphertext);
    my $weave   = sub (@rounds) {
        interleave(even_pattern(scalar @rounds, scalar @hashing), \@rounds, \@hashing);
    };
    return $job->{stream}->generate(chunk_blocks(), $weave);
}

sub _ctr ($job) {
    my $stream    = $job->{stream};
    my @more_left = compare($job->{bytes}, chunk_bytes());
    my $loop      = sub () {
        repeat_while('a', $stream->generate(chunk_blocks()), $stream->apply_chunk, @more_left);
    };
    return (
        $job->{is_short} ? () : (@more_left, only_if('a', $loop->())),
        _generate_as_needed($job),
        $stream->apply_rest
    );
}

# Hashing runs one chunk behind, since it needs the output.
sub _encrypt ($job) {
    my ($stream, $ghash) = $job->@{qw(stream ghash)};
    my $chunk =
        sub () { ($stream->apply_chunk, _generate_and_hash($job, at($job->{out}, -chunk_bytes()))) };
    return (
          $job->{is_short}
        ? $stream->generate(short_blocks())
        : ($stream->generate(chunk_blocks()), $ghash->for_each_chunk($chunk)),
        $ghash->start_last_chunk,
        $stream->apply_rest(
            on_whole_block => sub ($, $output) { $ghash->add_whole_block($output) },
            on_last_block  =>
                sub ($, $output, $tail) { ($tail->clear_padding($output), $ghash->finish($output)) }
            ,
        ),
    );
}

# Each chunk is hashed before the output can overwrite it.
sub _decrypt ($job) {
    my ($stream, $ghash) = $job->@{qw(stream ghash)};
    my $chunk = sub () { (_generate_and_hash($job, at($job->{in})), $stream->apply_chunk) };
    return (
        $job->{is_short} ? () : $ghash->for_each_chunk($chunk),
        $ghash->start_last_chunk,
        _generate_as_needed($job),
        $stream->apply_rest(
            on_whole_block => sub ($input, $) { $ghash->add_whole_block($input) },
            on_last_block  => sub ($input, @) { $ghash->finish($input) },
        ),
    );
}

# The stitch finds the hash key behind the AES key.
sub _find_hash_key ($hash_key, $aes_key) {
    my $size = size_of('armv8_key');
    return lea($hash_key, at($aes_key, $size + -$size % 16));
}

sub _crypt_body ($operation, %job) {
    $job{hash_key} = gpr('hash key') if $operation ne 'ctr';
    $job{stream}   = Crypto::Keystream->new(%job{qw(aes_key message in out bytes)},
        blocks => $job{is_short} ? short_blocks() : chunk_blocks());
    return ($job{stream}->start, _ctr(\%job)) if $operation eq 'ctr';

    $job{ghash} = Pmull::Ghash->new(
        %job{bytes},
        key  => $job{hash_key},
        hash => field($job{message}, 'gcm_state.hash')
    );
    return (_find_hash_key(@job{qw(hash_key aes_key)}),
        $job{stream}->start, $job{ghash}->start,
        ($operation eq 'encrypt' ? \&_encrypt : \&_decrypt)->(\%job));
}

# aes_operation_fn for 'ctr', 'encrypt' or 'decrypt': NAME, and NAME_public for a public counter.
sub crypt_functions ($name, $target, $operation) {
    my @roles   = qw(aes_key message in out bytes);
    my $version = sub ($is_short, %spec) {
        my $body = sub (@registers) {
            _crypt_body($operation, is_short => $is_short, map { $_ => shift @registers } @roles);
        };
        return function(%spec, target => $target, arguments => \@roles, body => $body);
    };
    my $hand_on = sub ($, $, $, $, $bytes, @) {
        (compare($bytes, short_bytes()), jump_if('a', "${name}_long"))
    };
    return ((map { $version->(1, name => $_, dispatch => $hand_on) } $name, "${name}_public"),
        $version->(0, name => "${name}_long"));
}

# ghash_absorb_fn
sub absorb ($key, $hash, $in, $bytes) {
    my $ghash = Pmull::Ghash->new(key => $key, hash => at($hash), bytes => $bytes);
    my $block = vector('block');
    my $chunk = sub () {
        ($ghash->multiply_chunk(at($in)), add($in, chunk_bytes()), subtract($bytes, chunk_bytes()))
    };
    my @count_block = subtract($bytes, 16);
    return (
        $ghash->start,
        $ghash->for_each_chunk($chunk),
        $ghash->start_last_chunk,
        @count_block,
        only_if(
            'a',
            repeat_while(
                'a',                             load($block, stepping($in, 16)),
                $ghash->add_whole_block($block), @count_block
            )
        ),
        add($bytes, 16),
        Machine::Tail->new($bytes)->load_from($block, $in),
        $ghash->finish($block),
    );
}

# gcm_stitch.tag, as hash * H^2 + lengths * H under one reduction.
sub tag ($aes_key, $message, $tag) {
    my $hash_key = gpr('hash key');
    my ($mask,   $value) = vectors('tag mask', 'value');
    my ($rounds, $sum)   = (Crypto::Rounds->new($aes_key), new_sum());
    return (
        _find_hash_key($hash_key, $aes_key),
        $rounds->start(field($message, 'gcm_state.first_counter')),
        clear($mask),
        $rounds->common_rounds($mask),
        neon('shl.2d', $value, field($message, 'gcm_state.aad_bytes'), 3),    # and text_bytes
        schoolbook_multiply($sum, $value, power($hash_key, 1)),
        reverse_bytes($value, field($message, 'gcm_state.hash')),
        schoolbook_accumulate($sum, $value, power($hash_key, 2)),
        montgomery_reduce($value, $sum),
        reverse_bytes($value, $value),
        $rounds->remaining_rounds($mask),
        $rounds->finish($mask, $value),
        store(at($tag), $mask),
    );
}

1;
