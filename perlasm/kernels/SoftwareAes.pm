package kernels::SoftwareAes;

# The routines that provider/kernels/simd/aes.h makes into AES parts.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Bitsliced;
use aes::SoftwareKey qw(expand_key invert_key);
use aes::Vperm;
use aes::Wiring qw(with_spill_slots);
use Exporter    qw(import);
use Machine     qw(function);
use modes::Batches;
use modes::Ctr;
use modes::Operations qw(block_routine operation_arguments);
use modes::ReplayedCtr;
use Perlasm::Layout qw(layout_constant);

our @EXPORT_OK = qw(aes_routines);

my $KEY = 'software_aes_key';

# OCB is left to the fall-back in C, since its mode holds registers that the rounds cannot spare.
my @PARALLEL = qw(ecb_encrypt ecb_decrypt cbc_decrypt cfb_decrypt xts_encrypt xts_decrypt);
my @SERIAL   = qw(cbc_encrypt cfb_encrypt);

my %COUNTING = (
    ctr               => {mode => 'modes::Ctr'},
    ctr_little_endian => {mode => 'modes::Ctr',         is_little_endian  => 1},
    ctr_cached        => {mode => 'modes::ReplayedCtr', counter_is_public => 1},
);

# One vector of vperm is a long chain of dependent steps, and four hide its latency. A bitsliced
# batch has one size, so that routine leaves undone whatever does not fill a batch, except in CTR.
my %METHODS = (
    vperm     => {class => 'aes::Vperm', sizes => [1, 2, 4], operations => [@PARALLEL, @SERIAL]},
    bitsliced => {
        class      => 'aes::Bitsliced',
        sizes      => [layout_constant('BITSLICED_VECTORS')],
        operations => \@PARALLEL,
    },
);

sub _on_blocks ($operation, $method, %spec) {
    return block_routine(
        $operation, %spec,
        key        => $KEY,
        sizes      => $method->{sizes},
        new_method =>
            sub ($key, $direction) { $method->{class}->new(key => $key, direction => $direction) },
    );
}

# The last batch is rounded up to one of the sizes. Only long data is cached, so there one will do.
sub _counting ($operation, $method, %spec) {
    my ($row, $sizes) = ($COUNTING{$operation}, $method->{sizes});
    my $body = sub ($key, $state, $in, $out, $bytes) {
        return modes::Batches->new(
            $row->%*,
            state                => $state,
            in                   => $in,
            out                  => $out,
            bytes                => $bytes,
            method               => $method->{class}->new(key => $key, direction => 'encrypt'),
            sizes                => $row->{counter_is_public} ? [$sizes->[-1]] : $sizes,
            registers_are_scarce => 1,
        )->run_on_bytes;
    };
    return function(
        %spec,
        arguments => operation_arguments($KEY, 'chain_state'),
        public    => [$row->{counter_is_public} ? 'state.chain' : ()],
        body      => $body,
    );
}

sub _routines_of ($name, $prefix, $target) {
    my $method  = $METHODS{$name};
    my $routine = sub ($operation) {
        my $build = $COUNTING{$operation} ? \&_counting : \&_on_blocks;
        my %spec  = (name => "${prefix}_${name}_$operation", target => $target);
        return with_spill_slots(sub { $build->($operation, $method, %spec) });
    };
    return map { $routine->($_) } (sort keys %COUNTING), $method->{operations}->@*;
}

sub _key_routine ($name, $target, $body, @arguments) {
    my %spec = (name => $name, target => $target->one_lane, body => $body);
    return with_spill_slots(sub { function(%spec, arguments => [key => $KEY, @arguments]) });
}

sub aes_routines ($variant, $target) {
    my $prefix   = "fastaes_aes_$variant";
    my @material = (material => 'secret bytes', bytes => 'number');
    return (
        _key_routine("${prefix}_expand_key", $target, \&expand_key, @material),
        _key_routine("${prefix}_invert_key", $target, \&invert_key),
        map { _routines_of($_, $prefix, $target) } qw(vperm bitsliced),
    );
}

1;
