package modes::Contracts;

# The contract of each operation of include/kernel.h, in the terms of Perlasm::Signature. All
# routines that do one operation share it, whatever their method and their CPU.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp            qw(confess);
use Exporter        qw(import);
use Perlasm::Layout qw(layout_constant);

our @EXPORT_OK = qw(contract_of);

my %ANY_BYTES    = (of => 'bytes', from => 1);
my %WHOLE_BLOCKS = (of => 'bytes', from => 16, step => 16);
my %ONE_OCB_RUN  = (%WHOLE_BLOCKS, to => 16 * layout_constant('OCB_RUN_BLOCKS'));

sub _cipher ($state, $length, @fields) {
    my @data = (in => 'uint8_t[bytes]', out => 'uint8_t[bytes]', bytes => 'number');
    return {
        after_key => [state => $state, @data],
        writes    => ['out', map { "state.$_" } @fields],
        length    => $length,
        overlap   => {out => 'in'},
    };
}

sub _both_ways ($mode, $contract) {
    return map { ("${mode}_$_" => $contract) } qw(encrypt decrypt);
}

sub _absorbing ($length) {
    my @arguments = (hash => 'block', in => 'uint8_t[bytes]', bytes => 'number');
    return {after_key => \@arguments, writes => ['hash'], length => $length};
}

my %SETS_KEY = (
    after_key => [material => 'uint8_t[bytes]', bytes => 'number'],
    writes    => ['key'],
    length    => {of => 'bytes', from => 16, to => 32, step => 8},
);

my %CONTRACTS = (
    expand_key   => \%SETS_KEY,
    gcm_set_keys => \%SETS_KEY,
    invert_key   => {after_key => [], writes => ['key']},

    _both_ways(ecb => _cipher('number', \%WHOLE_BLOCKS)),
    (
        map { _both_ways($_ => _cipher('chain_state', \%WHOLE_BLOCKS, 'chain')) }
            qw(cbc cfb xts wrap)
    ),
    (map { $_ => _cipher('chain_state', \%ANY_BYTES, 'chain') } qw(ctr ctr_little_endian)),
    _both_ways(ocb => _cipher('ocb_state', \%ONE_OCB_RUN, qw(offset checksum))),
    _both_ways(gcm => _cipher('gcm_state', \%ANY_BYTES,   qw(counter hash))),
    gcm_tag => {after_key => [state => 'gcm_state', tag => 'block'], writes => ['tag']},

    ghash_set_key         => {after_key => [h => 'block'], writes => ['key']},
    ghash_extend          => {after_key => [bytes => 'number'], writes => ['key']},
    ghash_absorb          => _absorbing(\%ANY_BYTES),
    ghash_absorb_reversed => _absorbing(\%WHOLE_BLOCKS),
);

# What `function` needs for an operation on a key of this type. A routine that takes only some
# lengths says so with `from`, `to` or `step`.
sub contract_of ($operation, $key_type, %lengths) {
    my $row = $CONTRACTS{$operation} // confess "'$operation' has no contract";
    return (
        computes  => $operation,
        arguments => [key => $key_type, $row->{after_key}->@*],
        length    => $row->{length} && {$row->{length}->%*, %lengths},
        $row->%{qw(writes overlap)},
    );
}

1;
