#!/usr/bin/env perl

# AES for CPUs without the AES instructions: all that provider/kernels/simd/aes.h makes into parts.
# usage: software_aes.pl ARCHITECTURE VARIANT METHOD...     the methods that get a part of their own

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Bitsliced;
use aes::Bytesliced;
use aes::ClassicalVperm;
use aes::SerialVperm;
use aes::SoftwareKey qw(expand_key invert_key);
use aes::Vperm;
use aes::Wiring qw(with_spill_slots);
use Machine     qw(function);
use Machine::Target;
use modes::Batches;
use modes::Contracts qw(contract_of);
use modes::Ctr;
use modes::Operations qw(block_routine rounds_direction);
use modes::ReplayedCtr;
use Perlasm::Layout qw(field layout_constant);
use Perlasm::Unit   qw(print_unit);

my ($architecture, $variant, @parts) = @ARGV;
my ($prefix, $target) = ("fastaes_aes_$variant", Machine::Target->named($variant));

# OCB is left to the fall-back in C, since its mode holds registers that the rounds cannot spare.
my @PARALLEL = qw(ecb_encrypt ecb_decrypt cbc_decrypt cfb_decrypt xts_encrypt xts_decrypt);
my @SERIAL   = qw(cbc_encrypt cfb_encrypt);

# A CPU that shuffles 32 bytes slices bytes rather than bits, and only to encrypt. For decryption,
# the classical inversion has more tables than there are registers.
my ($SLICED, $FORWARDS) =
    $target->has('pair_shuffles') ? qw(bytesliced aes::ClassicalVperm) : qw(bitsliced aes::Vperm);
my %CLASS_OF = (
    vperm      => {encrypt => $FORWARDS,        decrypt => 'aes::Vperm'},
    bitsliced  => {encrypt => 'aes::Bitsliced', decrypt => 'aes::Bitsliced'},
    bytesliced => {encrypt => 'aes::Bytesliced'},
);

# One vector of vperm is a long chain of dependent steps, and four hide its latency. A sliced
# batch has one size, so its routines leave undone what does not fill a batch, except in CTR.
my %SIZES_OF =
    (vperm => [1, 2, 4], bitsliced => [layout_constant('BITSLICED_VECTORS')], bytesliced => [16]);

sub on_key ($name, $body) {
    my %spec = (name => "${prefix}_$name", target => $target->one_lane, body => $body);
    return with_spill_slots(sub { function(%spec, contract_of($name, 'software_aes_key')) });
}

sub on_blocks ($method, $operation, $classes = $CLASS_OF{$method}) {
    my $least = $SIZES_OF{$method}[0] == 1 ? 16 : $SIZES_OF{$method}[0] * $target->width;
    my %spec  = (
        name       => "${prefix}_${method}_$operation",
        target     => $target,
        key        => 'software_aes_key',
        sizes      => $SIZES_OF{$method},
        lengths    => {from => $least, step => $least},
        new_method => sub ($key, $direction) {
            $classes->{$direction}->new(key => $key, direction => $direction);
        },
    );
    return with_spill_slots(sub { block_routine($operation, %spec) });
}

# The options are those of modes::Batches, which rounds the last batch up to one of the `sizes`. With
# a `state_type`, the sliced keys lie in the state.
sub counting ($method, $operation, %option) {
    my $state_type = delete $option{state_type};
    my $body       = sub ($key, $state, $in, $out, $bytes) {
        my @keys = $state_type ? (sliced_keys => field($state, "$state_type.sliced_keys")) : ();
        return modes::Batches->new(
            state  => $state,
            in     => $in,
            out    => $out,
            bytes  => $bytes,
            method => $CLASS_OF{$method}{encrypt}->new(key => $key, direction => 'encrypt', @keys),
            mode   => 'modes::Ctr',
            sizes  => $SIZES_OF{$method},
            registers_are_scarce => 1,
            %option,
        )->run_on_bytes;
    };
    my %spec = (
        name   => "${prefix}_${method}_$operation",
        target => $target,
        contract_of(
            $operation =~ s/_cached//rxms,
            'software_aes_key', from => $option{least_bytes} // 1
        ),
        public => [$option{counter_is_public} ? 'state.chain' : ()],
    );
    if ($state_type) {
        $spec{arguments} = [map { $_ eq 'chain_state' ? $state_type : $_ } $spec{arguments}->@*];
        $spec{writes}    = [$spec{writes}->@*, 'state.sliced_keys'];
    }
    return with_spill_slots(sub { function(%spec, body => $body) });
}

sub cached_counting ($method) {
    return counting(
        $method, 'ctr_cached',
        mode              => 'modes::ReplayedCtr',
        sizes             => [$SIZES_OF{$method}[-1]],
        counter_is_public => 1,
        least_bytes       => modes::ReplayedCtr->least_bytes,
        state_type        => $method eq 'bitsliced' && 'caching_state_' . $target->width,
    );
}

sub other_parallel_routines ($method) {
    my @operations = grep { $CLASS_OF{$method}{rounds_direction($_)} } @PARALLEL;
    return (counting($method, 'ctr_little_endian', is_little_endian => 1),
        map { on_blocks($method, $_) } @operations);
}

print_unit(
    $architecture,
    on_key('expand_key', \&expand_key),
    on_key('invert_key', \&invert_key),
    counting('vperm', 'ctr', sizes => [1 .. 4]),
    counting($SLICED, 'ctr'),
    (map { cached_counting($_) } @parts),
    (map { on_blocks('vperm', $_, {encrypt => 'aes::SerialVperm'}) } @SERIAL),
    map { other_parallel_routines($_) } 'vperm',
    $SLICED,
);
