#!/usr/bin/env perl

# A kernel that uses the CPU's AES and carry-less instructions: the parts aes_KERNEL and ghash_KERNEL,
# and stitch_KERNEL.
# usage: hardware.pl ARCHITECTURE KERNEL

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::HardwareKey         qw(expand_key invert_key);
use ghash::CarrylessPowers   qw(extend_hash_key gcm_key_type hash_key_type);
use kernels::HardwareBlocks  qw(block_routines);
use kernels::HardwareCtr     qw(ctr_routines);
use kernels::HardwareHashing qw(set_key set_gcm_keys absorb_routines tag);
use kernels::Schedules       qw(schedules_of);
use kernels::Tables          qw(print_kernel cpu_needs aes_part ghash_part);
use Machine                  qw(function aligned_at);
use Machine::Target;
use modes::Contracts qw(contract_of);
use Perlasm::C       qw(c_struct);

my ($architecture, $kernel) = @ARGV;
my ($prefix,       $target) = ("fastaes_$kernel", Machine::Target->named($kernel));

sub routine ($name, $its_target, $body, $key_type) {
    return function(
        name   => "${prefix}_$name",
        target => $its_target,
        contract_of($name, $key_type),
        body => $body
    );
}

sub ctr ($name, %spec) {
    return ctr_routines(operation => $name, name => "${prefix}_$name", target => $target, %spec);
}

sub stitch ($direction) {
    my %spec = (stitch => $direction, schedules => schedules_of($kernel), has_public => 1);
    return ctr("gcm_$direction", %spec);
}

sub extend ($key, $) { return extend_hash_key(aligned_at($key)) }

my ($one_lane, $hash_key, $gcm_key) =
    ($target->one_lane, hash_key_type($target), gcm_key_type($target));

# What a GCM record runs comes first, to share pages and cache lines.
my @routines = (
    routine('gcm_set_keys', $one_lane, \&set_gcm_keys, $gcm_key),
    routine('ghash_extend', $target,   \&extend,       $hash_key),
    routine('gcm_tag',      $one_lane, \&tag,          $gcm_key),
    (map { stitch($_) } qw(encrypt decrypt)),
    routine('ghash_set_key', $one_lane, \&set_key, $hash_key),
    absorb_routines("${prefix}_ghash_absorb", $target),
    absorb_routines("${prefix}_ghash_absorb_reversed", $target, is_reversed => 1),
    routine('expand_key', $one_lane, \&expand_key, 'hardware_aes_key'),
    routine('invert_key', $one_lane, \&invert_key, 'hardware_aes_key'),
    ctr('ctr',               has_public       => 1),
    ctr('ctr_little_endian', is_little_endian => 1),
    block_routines($prefix, $target),
);

my $aes = aes_part(
    "aes_$kernel", 'hardware_aes_key', sub ($row) { "${prefix}_$row->{name}" },
    needs => cpu_needs($architecture, $target, qw(CPU_CLMUL CPU_VPCLMUL)),
    map { $_ => "${prefix}_$_" } qw(expand_key invert_key),
);
my $ghash = ghash_part(
    "ghash_$kernel", $hash_key,
    name  => $target->has('pmull') ? '"pmull"' : '"pclmul"',
    needs => cpu_needs($architecture, $target, qw(CPU_AES CPU_VAES)),
    map { $_ => "${prefix}_ghash_$_" } qw(set_key extend absorb absorb_reversed),
);
my $stitch = c_struct(
    "const struct gcm_stitch stitch_$kernel",
    (map { $_ => "${prefix}_gcm_$_" } qw(set_keys tag)),
    map { ('crypt[' . uc . ']' => "{${prefix}_gcm_$_, ${prefix}_gcm_${_}_public}") }
        qw(encrypt decrypt),
);

print_kernel(
    architecture => $architecture,
    routines     => \@routines,
    header       => 'layout/hardware.h',
    definitions  => [$aes, $ghash, $stitch]
);
