package modes::Contracts;

# The contract of each kind of routine in include/kernel.h, in the terms of Perlasm::Signature. All
# routines of one kind share it, whatever their method and their CPU.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp              qw(confess);
use Exporter          qw(import);
use modes::Operations qw(aes_operations);

our @EXPORT_OK = qw(contract_of);

my %ANY_BYTES    = (of => 'bytes', from => 1);
my %WHOLE_BLOCKS = (of => 'bytes', from => 16, step => 16);

# Takes a row as those of modes::Operations are.
sub _cipher (%row) {
    my @data = (in => 'uint8_t[bytes]', out => 'uint8_t[bytes]', bytes => 'number');
    return {
        %row{qw(summary public)},
        c_type    => 'aes_operation_fn',
        after_key => [state => $row{state}, @data],
        writes    => ['out', map { "state.$_" } $row{advances}->@*],
        length    => {$row{mode} ? %WHOLE_BLOCKS : %ANY_BYTES, to => $row{most_bytes}},
        overlap   => {out                                         => 'in'},
    };
}

sub _stitch ($direction) {
    my %row = (
        summary  => "GCM's ${direction}ion: AES_CTR32, and absorbing the ciphertext, in one pass.",
        state    => 'gcm_state',
        advances => [qw(counter hash keystream)],
    );
    return (
        "gcm_$direction"          => _cipher(%row),
        "gcm_${direction}_public" => _cipher(%row, public => ['state.counter'])
    );
}

my %ABSORBS = (
    c_type    => 'ghash_absorb_fn',
    after_key => [hash => 'block', in => 'uint8_t[bytes]', bytes => 'number'],
    writes    => ['hash'],
);

my %SETS_KEY = (
    c_type    => 'aes_expand_key_fn',
    after_key => [material => 'uint8_t[bytes]', bytes => 'number'],
    writes    => ['key'],
    length    => {of => 'bytes', from => 16, to => 32, step => 8},
);

my %CONTRACTS = (
    (map { $_->{name} => _cipher($_->%*) } aes_operations()),
    (map { _stitch($_) } qw(encrypt decrypt)),
    expand_key   => {summary => 'Makes an encrypting key.', %SETS_KEY},
    gcm_set_keys =>
        {summary => 'Makes an encrypting key, and from H = AES(0) a hash key.', %SETS_KEY},
    invert_key => {
        summary   => 'Turns an encrypting key into a decrypting one, or back.',
        c_type    => 'aes_invert_key_fn',
        after_key => [],
        writes    => ['key'],
    },
    gcm_tag => {
        summary   => 'tag = (hash H + lengths) H + AES(first_counter)',
        c_type    => 'gcm_tag_fn',
        after_key => [state => 'gcm_state', tag => 'block'],
        writes    => ['tag'],
    },
    ghash_set_key => {
        summary   => 'Makes a hash key of H, with the powers that short data needs.',
        c_type    => 'ghash_set_key_fn',
        after_key => [h => 'block'],
        writes    => ['key'],
    },
    ghash_extend => {
        summary   => 'Gives a hash key the powers of H that longer data needs.',
        c_type    => 'ghash_extend_fn',
        after_key => [bytes => 'number'],
        writes    => ['key'],
    },
    ghash_absorb => {
        summary => 'For each block, the last padded with zeros: hash = hash H + block.',
        length  => \%ANY_BYTES,
        %ABSORBS,
    },
    ghash_absorb_reversed => {
        summary => q{For POLYVAL: hash = hash H + block, with each block's bytes reversed.},
        length  => \%WHOLE_BLOCKS,
        %ABSORBS,
    },
);

# What `function` needs for a routine of this kind, on a key of this type. A routine that takes only
# some lengths says so with `from`, `to` or `step`.
sub contract_of ($kind, $key_type, %lengths) {
    my $row = $CONTRACTS{$kind} // confess "'$kind' has no contract";
    my %all = (($row->{length} // {})->%*, %lengths);
    delete @all{grep { !defined $all{$_} } keys %all};
    if (my $step = $all{step}) {
        $all{from} += -$all{from} % $step;
        $all{to}   -= $all{to} % $step if $all{to};
    }
    return (
        computes  => $kind =~ s/_public\z//rxms,
        arguments => [key => $key_type, $row->{after_key}->@*],
        length    => $row->{length} && \%all,
        $row->%{qw(summary c_type public writes overlap)},
    );
}

1;
