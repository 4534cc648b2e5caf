#!/usr/bin/env perl

# A kernel that uses the CPU's AES and carry-less instructions: all that provider/kernels/hardware.h
# makes into parts.
# usage: hardware.pl ARCHITECTURE KERNEL

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::HardwareKey qw(expand_key invert_key);

use ghash::CarrylessPowers    qw(extend_hash_key);
use kernels::HardwareBlocks   qw(block_routines);
use kernels::HardwareCounting qw(counting_routines);
use kernels::HardwareHashing  qw(set_key set_gcm_keys absorb_routines tag);
use kernels::Schedules        qw(schedules_of);
use Machine                   qw(function aligned_at);
use Machine::Target;
use modes::Contracts qw(contract_of);
use Perlasm::Unit    qw(print_unit);

my ($architecture, $kernel) = @ARGV;
my ($prefix,       $target) = ("fastaes_$kernel", Machine::Target->named($kernel));

# Beyond this length, the rounds that caching saves pay for building and wiping its table.
my $caching_bytes = 6143;

sub routine ($name, $its_target, $body, $key_type) {
    return function(
        name   => "${prefix}_$name",
        target => $its_target,
        contract_of($name, $key_type),
        body => $body
    );
}

sub counting ($name, %spec) {
    return counting_routines(name => "${prefix}_$name", target => $target, %spec);
}

sub stitch ($direction) {
    return counting(
        "gcm_$direction",
        stitch        => $direction,
        schedules     => schedules_of($kernel),
        caching_bytes => $caching_bytes
    );
}

sub extend ($key, $) { return extend_hash_key(aligned_at($key)) }

my $one_lane = $target->one_lane;

# What a GCM record runs comes first, to share pages and cache lines.
print_unit(
    $architecture,
    routine('gcm_set_keys', $one_lane, \&set_gcm_keys, 'hardware_gcm_key'),
    routine('ghash_extend', $target,   \&extend,       'carryless_key'),
    routine('gcm_tag',      $one_lane, \&tag,          'hardware_gcm_key'),
    (map { stitch($_) } qw(encrypt decrypt)),
    routine('ghash_set_key', $one_lane, \&set_key, 'carryless_key'),
    absorb_routines("${prefix}_ghash_absorb", $target),
    absorb_routines("${prefix}_ghash_absorb_reversed", $target, is_reversed => 1),
    routine('expand_key', $one_lane, \&expand_key, 'hardware_aes_key'),
    routine('invert_key', $one_lane, \&invert_key, 'hardware_aes_key'),
    counting('ctr',               caching_bytes    => $caching_bytes),
    counting('ctr_little_endian', is_little_endian => 1),
    block_routines($prefix, $target),
);
