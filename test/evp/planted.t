#!/usr/bin/env perl

# Shows that each test in this folder fails on a module with one fault in it.
# usage: planted.t CORE_LIBRARY ADAPTER_SOURCE...

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::Process qw(must_run run);

# The fault, the tests that must notice it, and the file with its sound and its faulty text.
my @FAULTS = (
    [
        'half the tag is compared',
        [qw(vectors contract sequences)],
        'modes/tag.c',
        '(first & prefix_mask(bytes)) |',
        '(first & 0) |'
    ],
    [
        'generated IVs repeat', [qw(callers contract sequences)],
        'evp/gcm_records.c',    'COUNTING_BYTES) + 1)',
        'COUNTING_BYTES))'
    ],
    [
        'a forged record keeps its payload', [qw(contract sequences)],
        'evp/gcm_records.c',                 'memset(payload, 0, payload_bytes);',
        q{}
    ],
    [
        'CTR counts in 32 bits', [qw(contract sequences)],
        'modes/ctr.c',           'carry_into_upper_counter(&ctr->state.chain);',
        q{;}
    ],
    [
        'an error has the wrong reason', [qw(contract sequences)],
        'evp/gcm_records.c',             'PROV_R_INVALID_AAD',
        'PROV_R_INVALID_TAG'
    ],
    [
        'an error has a text that OpenSSL does not give',
        [qw(sequences)],
        'evp/gcm_records.c',
        'FAIL_AS_DEFAULT(cipher->provider, PROV_R_INVALID_AAD',
        'FAIL(cipher->provider, PROV_R_INVALID_AAD, "too long"'
    ],
    [
        'an update writes to the context what is there already',
        [qw(sharing)], 'ciphers/xts.c',
        '*written = bytes;',
        '*written = bytes; cipher->has_key = true;'
    ],
    [
        'padding is checked in its last byte alone',
        [qw(contract)], 'modes/padding.c', 'mask_if_below((uint32_t)(wrong | wrong >> 32), 1);',
        'UINT64_MAX;'
    ],
    [
        'the MAC of a record is sought in the wrong place',
        [qw(contract records)], 'modes/padding.c',
        'step != 0; step /= 2',
        'step != 1; step /= 2'
    ],
    [
        'key wrap takes any padding',
        [qw(contract)],
        'modes/wrap.c',
        'i < SEMIBLOCK_BYTES - 1;',
        'i < 0;'
    ],
    [
        'key wrap checks half of its IV', [qw(contract)],
        'modes/wrap.c',                   'publish_verdict(wrong)',
        'publish_verdict((uint32_t)wrong)'
    ],
    [
        'a forged key stays in the output', [qw(contract sequences)],
        'modes/wrap.c',                     'store_semiblock(text, i, 0);',
        q{;}
    ],
    [
        'CBC does not rewind', [qw(contract inner-callers sequences)],
        'ciphers/cbc.c',       '.rewinds = true,',
        q{}
    ],
    [
        'XTS steals with the wrong tweak', [qw(pieces sequences)],
        'modes/xts.c',                     'block_of(tweak_step(own, 1));',
        'block_of(own);'
    ],
    [
        'OCB in pieces keeps an old last step',
        [qw(pieces)],
        'modes/ocb.c',
        'state->steps[OCB_STEPS - 2].whole ^ step;',
        'state->steps[OCB_STEPS - 1].whole;'
    ],
    [
        'GCM-SIV does not clear the top bit', [qw(pieces)],
        'modes/gcm_siv.c',                    '& ~block_from_le(0, TOP_BIT)',
        q{}
    ],
    [
        'a mode is matched by its prefix',
        [qw(offer)],
        'ciphers/registry.c',
        q{return name[length] == '\0';},
        'return length != 0;'
    ],
    [
        'a copy has no keys',
        [qw(hosting)], 'evp/context.c', 'keys_copy(&copy->keys, &original->keys);', q{}
    ],
    [
        'a failure of getrandom is ignored',
        [qw(hosting)], 'host/random.c', 'return FAIL(', 'return !FAIL('
    ],
);

my ($core_library, @adapters) = @ARGV;
my ($source,       $build)    = @ENV{qw(FASTAES_SOURCE FASTAES_BUILD)};
my $scratch   = scratch_folder();
my ($kernel)  = must_run(["$build/test/list-kernels"]) =~ /^(\S+)[ ]auto$/xms;
my ($version) = read_file("$source/meson.build")       =~ /\bversion:[ ]'([^']+)'/xms;
my @compiler  = (
    qw(cc -std=c11 -fPIC -fvisibility=hidden -D_GNU_SOURCE),
    qq{-DFASTAES_VERSION="$version"},
    (
        map { "-I$source/$_" }
            qw(include provider provider/ciphers provider/evp provider/host provider/modes)
    ),
    (map { "-I$build/$_" } qw(perlasm provider)),
    split q{ },
    must_run([qw(pkg-config --cflags libcrypto)])
);

# Objects that come before an archive replace its members.
my %object;
for my $path (@adapters) {
    my ($file) = $path =~ m{.*provider/(.*)}xms;
    $object{$file} = "$scratch/" . $file =~ tr{/}{-}r . '.o';
    must_run([@compiler, '-c', '-o', $object{$file}, $path]);
}

sub build_module (%replacement) {
    my %input = (%object, %replacement);
    return must_run(
        [@compiler, '-shared', '-o', "$scratch/fastaes.so", (sort values %input), $core_library]);
}

sub run_test ($name) {
    return run(
        ["$build/test/evp/$name", $name eq 'sequences' ? 4000 : ()],
        env =>
            {OPENSSL_MODULES => $scratch, FASTAES_TEST_KERNEL => $kernel, FASTAES_TEST_LIGHT => 1}
    );
}

build_module();
is run_test($_)->{status}, 0, "$_ passes without a fault"
    for qw(vectors contract callers hosting inner-callers offer pieces records sequences sharing);

for my $fault (@FAULTS) {
    my ($name, $tests, $file, $sound, $faulty) = $fault->@*;
    my $text = read_file("$source/provider/$file");

    $text =~ s/\Q$sound\E/$faulty/xms or die "provider/$file no longer has: $sound\n";
    build_module($file => write_file("$scratch/faulty.c", $text));
    isnt run_test($_)->{status}, 0, "$_ fails if $name" for $tests->@*;
}

done_testing;
