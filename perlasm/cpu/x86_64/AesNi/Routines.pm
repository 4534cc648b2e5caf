package AesNi::Routines;

# The routines of include/kernel.h that process data, put together from Keystream and Ghash.
#
# Each comes in up to three versions that hand longer buffers on to the next: `short` has no loop,
# `counting` takes any buffer, and `cached` takes long ones with a public counter. In all of them
# the last chunk holds at least one byte, and is finished outside the loop.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use AesNi::CachedCounters;
use AesNi::Counters;
use AesNi::Keystream;
use AesNi::Rounds;
use AesNi::Shape qw(chunk_bytes chunk_vectors field reverse_bytes short_bytes);
use Clmul::Field qw(new_sum montgomery_reduce schoolbook_accumulate schoolbook_multiply);
use Clmul::Ghash;
use Clmul::Powers       qw(short_power);
use Perlasm::Layout     qw(size_of);
use Perlasm::Interleave qw(interleave paced_pattern);
use Perlasm::Scope      qw(scope);
use Perlasm::Unit       qw(new_label place);
use Machine::Function   qw(function);
use Machine::Operand    qw(at aligned_at);
use Machine::Scalar     qw(:all);
use Machine::Tail;
use Machine::Target qw(target);
use Machine::Vector qw(:all);

our @EXPORT_OK = qw(crypt_functions absorb_functions tag);

# From here on, the rounds that caching saves pay for building and wiping its table.
my $CACHING_BYTES = 6144;

# Repeats what $chunk returns, which hashes one chunk, while more than a chunk is left.
sub _for_each_chunk ($job, $chunk) {
    return if $job->{is_short};
    my $ghash     = $job->{ghash};
    my @more_left = compare($job->{bytes}, chunk_bytes());
    my $loop      = sub () {
        ($ghash->start_chunks, repeat_while('a', $chunk->(), $ghash->end_chunk, @more_left))
    };
    return (@more_left, only_if('a', scope($loop)));
}

# $finish gets the tail, and a register with the padded last vector of the input.
sub _last_chunk ($job, $finish) {
    my $tail =
        Machine::Tail->new($job->{bytes}, $job->{is_short} ? short_bytes() : chunk_bytes());
    my $last_vector = vector('last vector');
    return (
        $tail->prepare,
        $tail->load_from($last_vector, $job->{in}),
        $finish->($tail, $last_vector)
    );
}

# The stitch: generates one chunk of keystream while the multiplier hashes $ciphertext. The
# multiplies are the scarcest resource, so they set the pace. Ciphertext that `is_fresh` is still on
# its way to memory, so there the hashing starts a round late, and ends after the last round.
sub _generate_and_hash ($job, $ciphertext, %option) {
    my @pairs       = $job->{ghash}->multiply_chunk($ciphertext);
    my @late        = $option{is_fresh} ? (pop @pairs)->@* : ();
    my @hashing     = map { $_->@* } @pairs;
    my $is_multiply = sub ($instruction) { $instruction->mnemonic =~ /pclmulqdq/xms };
    my $weave       = sub (@rounds) {
        interleave(paced_pattern(scalar @rounds, \@hashing, $is_multiply), \@rounds, \@hashing);
    };
    return ($job->{stream}->generate_chunk(weave => $weave, head_start => $option{is_fresh}),
        @late);
}

# The loop is entered halfway, so that one copy of the rounds serves the last chunk too.
sub _ctr ($job) {
    my ($stream, $entry) = ($job->{stream}, new_label('entry'));
    my @generate = $stream->generate_as_needed;
    return (
          $job->{is_short}
        ? @generate
        : (
            jump($entry),
            repeat_while(
                'a', $stream->apply_chunk, place($entry), @generate,
                compare($job->{bytes}, chunk_bytes())
            )
        ),
        _last_chunk($job, sub (@rest) { $stream->apply_rest(@rest) }),
    );
}

# Hashing runs one chunk behind, since it needs the output.
sub _encrypt ($job) {
    my ($stream, $ghash, $out) = $job->@{qw(stream ghash out)};
    return (
        $stream->generate_as_needed(compactly => !$job->{is_short}),
        _for_each_chunk(
            $job,
            sub () {
                (
                    $stream->apply_chunk,
                    _generate_and_hash($job, at($out, -chunk_bytes()), is_fresh => 1)
                )
            }
        ),
        _last_chunk(
            $job,
            sub (@rest) { ($stream->apply_rest(@rest, 'keep'), $ghash->finish($out, @rest)) }
        ),
    );
}

# Each chunk is hashed before the output can overwrite it.
sub _decrypt ($job) {
    my ($stream, $ghash, $in) = $job->@{qw(stream ghash in)};
    return (
        _for_each_chunk($job, sub () { (_generate_and_hash($job, at($in)), $stream->apply_chunk) }),
        $stream->generate_as_needed(compactly => !$job->{is_short}),
        _last_chunk($job, sub (@rest) { ($ghash->finish($in, @rest), $stream->apply_rest(@rest)) }),
    );
}

# The stitch finds the hash key behind the AES key.
sub _find_hash_key ($hash_key, $aes_key) {
    my $size = size_of('aesni_key');
    return lea($hash_key, at($aes_key, $size + -$size % 64));
}

sub _crypt_body ($operation, $version, %job) {
    $job{hash_key} = gpr('hash key') if $operation ne 'ctr';
    my $short_vectors = short_bytes() / target->width;
    my %sizes         = (
        short    => [$short_vectors],
        counting => [grep { $_ > $short_vectors } 2, 4, chunk_vectors()],
        cached   => [chunk_vectors()],
    );
    $job{is_short} = $version eq 'short';
    $job{stream}   = AesNi::Keystream->new(
        %job{qw(aes_key message in out bytes)},
        sizes      => $sizes{$version},
        counters   => $version eq 'cached' ? 'AesNi::CachedCounters' : 'AesNi::Counters',
        keeps_keys => target->registers == 32 && !$job{is_short},
        plentiful  => target->registers == 32 || $job{is_short} || $operation eq 'ctr',
    );
    return ($job{stream}->start, _ctr(\%job)) if $operation eq 'ctr';

    $job{ghash} = Clmul::Ghash->new(
        %job{qw(bytes is_short)},
        key  => $job{hash_key},
        hash => field($job{message}, 'gcm_state.hash')
    );
    return (_find_hash_key(@job{qw(hash_key aes_key)}),
        $job{stream}->start, $job{ghash}->start,
        ($operation eq 'encrypt' ? \&_encrypt : \&_decrypt)->(\%job));
}

sub _unless_short ($bytes, $label) { return (compare($bytes, short_bytes()), jump_if('a', $label)) }

# aes_operation_fn for 'ctr', 'encrypt' or 'decrypt': NAME, and NAME_public for a public counter.
sub crypt_functions ($name, $target, $operation) {
    my @arguments = qw(aes_key message in out bytes);
    my %dispatch  = (
        short  => sub ($, $, $, $, $bytes, @) { _unless_short($bytes, "${name}_counting") },
        public => sub ($, $, $, $, $bytes) {
            (
                compare($bytes, $CACHING_BYTES),
                jump_if('ae', "${name}_cached"),
                _unless_short($bytes, "${name}_counting")
            )
        },
    );
    my $version_of = sub ($version) {
        return function(
            name      => $version eq 'short' ? $name : "${name}_$version",
            target    => $target,
            arguments => \@arguments,
            dispatch  => $dispatch{$version},
            body      => sub (@registers) {
                _crypt_body(
                    $operation,
                    $version eq 'public' ? 'short' : $version,
                    map { $arguments[$_] => $registers[$_] } keys @arguments
                );
            },
        );
    };
    return map { $version_of->($_) } qw(short public counting cached);
}

sub _absorb ($is_short, $key, $hash, $in, $bytes) {
    my %job   = (in => $in, bytes => $bytes, is_short => $is_short);
    my $ghash = $job{ghash} =
        Clmul::Ghash->new(%job{qw(bytes is_short)}, key => $key, hash => aligned_at($hash));
    my $chunk = sub () {
        (
            (map { $_->@* } $ghash->multiply_chunk(at($in))),
            add($in, chunk_bytes()),
            subtract($bytes, chunk_bytes())
        )
    };
    return (
        $ghash->start,
        _for_each_chunk(\%job, $chunk),
        _last_chunk(\%job, sub (@rest) { $ghash->finish($in, @rest) })
    );
}

# ghash_absorb_fn
sub absorb_functions ($name, $target) {
    my %common = (target => $target, arguments => [qw(key hash in bytes)]);
    return (
        function(
            %common,
            name     => $name,
            dispatch => sub ($, $, $, $bytes) { _unless_short($bytes, "${name}_long") },
            body     => sub (@registers) { _absorb(1, @registers) },
        ),
        function(
            %common,
            name => "${name}_long",
            body => sub (@registers) { _absorb(0, @registers) }
        ),
    );
}

# gcm_stitch.tag, as hash * H^2 + lengths * H under one reduction.
sub tag ($aes_key, $message, $tag) {
    my $hash_key = gpr('hash key');
    my ($mask,   $value) = vectors('tag mask', 'value');
    my ($rounds, $sum)   = (AesNi::Rounds->new($aes_key), new_sum());
    return (
        _find_hash_key($hash_key, $aes_key),
        load($mask, field($message, 'gcm_state.first_counter')),
        $rounds->common_rounds(0, $mask),
        $rounds->rounds_of_longer_keys($mask),
        movq($value, field($message, 'gcm_state.text_bytes')),
        load_high_half($value, field($message, 'gcm_state.aad_bytes')),
        psllq($value, $value, 3),
        schoolbook_multiply($sum, $value, short_power($hash_key, 1)),
        reverse_bytes($value, field($message, 'gcm_state.hash')),
        schoolbook_accumulate($sum, $value, short_power($hash_key, 2)),
        montgomery_reduce($sum),
        reverse_bytes($sum->{high}, $sum->{high}),
        $rounds->load_last_key,
        $rounds->last_round($mask, $sum->{high}, $value),
        store(aligned_at($tag), $mask),
    );
}

1;
