package kernels::HardwareHashing;

# The routines of a hardware kernel around the hash: its key, data without a cipher, and GCM's tag.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::HardwareKey qw(expand_key);
use aes::HardwareRounds;
use Exporter qw(import);
use ghash::Carryless;
use ghash::CarrylessField
    qw(new_sum montgomery_reduce reverse_bytes schoolbook_accumulate schoolbook_multiply);
use ghash::CarrylessPowers qw(hash_key_in hash_key_type power_of_h set_hash_key short_bytes);
use kernels::Versions      qw(by_length);
use Machine                qw(:all);
use modes::Contracts       qw(contract_of);
use Perlasm::Layout        qw(field);
use Perlasm::Scope         qw(scope);

our @EXPORT_OK = qw(set_key set_gcm_keys absorb_routines tag);

# ghash_set_key_fn
sub set_key ($key, $block) {
    my $h = vector('H');
    return (load($h, aligned_at($block)), set_hash_key(aligned_at($key), $h));
}

# The stitch's set_keys. The CPU starts on H = AES(0) while the later round keys are still to come.
sub set_gcm_keys ($key, @material) {
    my @expand = scope(sub { expand_key($key, @material) });
    my ($h, $aes) = (vector('H'), aes::HardwareRounds->new(key => $key));
    return (
        @expand,
        explain('H is the encryption of a zero block.', clear($h)),
        $aes->rounds([$h]),
        $aes->finish($h), set_hash_key(hash_key_in($key), $h)
    );
}

sub _absorb ($options, $key, $hash, $in, $bytes) {
    my $ghash = ghash::Carryless->new(
        $options->%*,
        key   => aligned_at($key),
        hash  => aligned_at($hash),
        bytes => $bytes
    );
    my $turn = sub () {
        return (
            $ghash->multiply_batch(at($in)),
            add($in, $ghash->batch_bytes),
            subtract($bytes, $ghash->batch_bytes)
        );
    };
    my @batches     = ($ghash->start, $ghash->for_each_batch($turn));
    my $tail        = new_tail($bytes, $ghash->is_short ? short_bytes() : $ghash->batch_bytes);
    my $last_vector = vector('last vector');
    return (
        @batches, $tail->prepare,
        $tail->load_from($last_vector, $in),
        $ghash->finish($in, $tail, $last_vector)
    );
}

# ghash_absorb_fn. The entry point takes short data itself. The options are ghash::Carryless's.
sub absorb_routines ($name, $target, %options) {
    my $kind    = $options{is_reversed} ? 'ghash_absorb_reversed' : 'ghash_absorb';
    my $routine = sub (%version) {
        return function(
            %version{qw(name dispatch remark)},
            target => $target,
            contract_of($kind, hash_key_type($target), ($version{lengths} // {})->%*),
            body => sub (@registers) { _absorb({%options, %version{'is_short'}}, @registers) },
        );
    };
    return map { $routine->($_->%*) } by_length({name => $name, is_short => 1},
        {name => "${name}_long", from => short_bytes() + 1});
}

# The stitch's tag, as hash * H^2 + lengths * H under one reduction.
sub tag ($key, $state, $tag) {
    my ($mask, $value, $aad_length) = vectors('tag mask', 'value', 'AAD length');
    my ($aes, $sum) = (aes::HardwareRounds->new(key => $key), new_sum());
    my $hash_key = hash_key_in($key);
    return (
        explain(
            'Encrypt the first counter, which masks the tag.',
            load($mask, field($state, 'gcm_state.first_counter'))
        ),
        $aes->rounds([$mask]),
        explain(
            'The block of the two lengths, in bits, times H.',
            load_half($value, field($state, 'gcm_state.text_bytes'))
        ),
        load_half($aad_length, field($state, 'gcm_state.aad_bytes')),
        low_halves($value, $value, $aad_length),
        shift_halves_left($value, $value, 3),
        schoolbook_multiply($sum, $value, power_of_h($hash_key, 1)),
        explain(
            'The hash times H^2: once for what it owes, and once for the lengths.',
            reverse_bytes($value, field($state, 'gcm_state.hash'))
        ),
        schoolbook_accumulate($sum, $value, power_of_h($hash_key, 2)),
        montgomery_reduce($sum),
        explain('Add the mask, and store the tag.', reverse_bytes($sum->{high}, $sum->{high})),
        $aes->finish($mask),
        xor_bytes($mask, $mask, $sum->{high}),
        store(aligned_at($tag), $mask),
    );
}

1;
