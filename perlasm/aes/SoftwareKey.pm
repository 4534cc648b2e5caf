package aes::SoftwareKey;

# Fills struct software_aes_key, and turns it round for decryption. Both work on single blocks.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Expansion   qw(expand);
use aes::Permutation qw(rotate_columns_by);
use aes::Vperm;
use aes::Wiring               qw(update run_to_memory constant add_sbox_constant);
use Exporter                  qw(import);
use Machine                   qw(:all);
use Perlasm::Circuit          qw(shuffle);
use Perlasm::Circuit::Compile qw(in_memory);
use Perlasm::Layout           qw(field size_of);
use Perlasm::Scope            qw(scope);

our @EXPORT_OK = qw(expand_key invert_key);

# Fills all that depends on the direction. $final_key points at the end of the schedule.
sub _prepare ($key, $final_key, $direction) {
    my $vperm     = aes::Vperm->new(key => $key, direction => $direction);
    my @rotations = map { constant('rotate_columns', rotate_columns_by($_)->@*) } 1, 2;
    my $convert   = sub ($plain, $fall_behind, $converted) {
        my $round_key = $vperm->round_key(add_sbox_constant(in_memory($plain)), @rotations);
        return run_to_memory($converted, shuffle($round_key, $fall_behind));
    };
    my @ends = (
        in_memory($vperm->key_field('schedule')),
        add_sbox_constant(in_memory(aligned_at($final_key)))
    );
    @ends = reverse @ends if $vperm->decrypts;
    return explain(
        "From the schedule, make the keys that $direction.",
        store_word(field($key, 'aes_key.is_inverted'), $vperm->decrypts ? 1 : 0),
        run_to_memory($vperm->key_field('first_key'), $ends[0]),
        run_to_memory($vperm->key_field('last_key'),  $ends[1]),
        scope(sub { $vperm->convert_keys($convert) }),
    );
}

# aes_expand_key_fn
sub expand_key ($key, $material, $bytes) {
    my $vperm      = aes::Vperm->new(key => $key, direction => 'encrypt');
    my $final_key  = gpr('final round key');
    my $substitute = sub ($word, $addend) {
        my $constants = add_sbox_constant(in_memory($addend));
        return update([$word],
            sub ($wire) { $vperm->substitute($vperm->enter($wire)) ^ $constants });
    };
    return (
        store_word(field($key, 'aes_key.bytes_used'), size_of('software_aes_key')),
        expand(
            key        => $key,
            material   => $material,
            bytes      => $bytes,
            round_keys => $vperm->key_field('schedule'),
            last_key   => $final_key,
            substitute => $substitute,
        ),
        _prepare($key, $final_key, 'encrypt'),
    );
}

# aes_invert_key_fn
sub invert_key ($key) {
    my $final_key = gpr('final round key');
    return (
        load_word($final_key, field($key, 'aes_key.rounds')),
        shift_left($final_key, 4),
        lea($final_key, field($key, 'software_aes_key.schedule')->plus($final_key)),
        compare(field($key, 'aes_key.is_inverted')->sized(4), 0),
        either('e', 'encrypting', map { [_prepare($key, $final_key, $_)] } qw(decrypt encrypt)),
    );
}

1;
