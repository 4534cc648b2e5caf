#!/usr/bin/env perl

# GHASH for CPUs without a carry-less multiplier: the part ghash_VARIANT_METHOD, whose routines
# provider/kernels/simd/ghash.c calls.
# usage: software_ghash.pl ARCHITECTURE VARIANT shuffle|masked|table

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use ghash::KasperSchwabe qw(absorb_by_table absorb_masked);
use ghash::Rows          qw(multiply_blocks tabulate);
use ghash::Streams       qw(fold_streams);
use kernels::Tables      qw(print_kernel cpu_needs ghash_part);
use Machine              qw(function);
use Machine::Target;
use Perlasm::C      qw(c_struct);
use Perlasm::Layout qw(layout_constant);

my ($architecture, $variant, $method) = @ARGV;
my ($prefix, $target) = ("fastaes_ghash_$variant", Machine::Target->named($variant));
my $STREAMS = $target->width;
my $POWERS  = layout_constant('SHUFFLE_POWERS');

my @BLOCKS  = (hash   => 'block', data => 'uint8_t[16 * blocks]', blocks => 'number');
my %ABSORBS = (writes => ['hash'], length => {of => 'blocks'});

# Only those that use `all_lanes` gain from a vector of more than one.
my %ROUTINES_OF = (
    shuffle => {
        tabulate => {
            summary   => 'Fills the 16 rows that multiply by `element`.',
            c_type    => 'ghash_tabulate_fn',
            computes  => 'tabulate',
            body      => \&tabulate,
            arguments => [multiplier => 'multiplier', element => 'block'],
            writes    => ['multiplier'],
        },
        multiply => {
            summary   => 'Absorbs the blocks at `data`, and then `last_block`.',
            c_type    => 'ghash_multiply_fn',
            computes  => 'multiply_groups',
            body      => \&multiply_blocks,
            all_lanes => 1,
            arguments => [
                powers => "multiplier[blocks + 1, at most $POWERS]",
                @BLOCKS,
                last_block => 'uint8_t[16]',
            ],
            %ABSORBS,
        },
        fold => {
            summary   => "Folds the hash and `data` into $STREAMS blocks that have the same hash.",
            c_type    => 'ghash_fold_fn',
            computes  => 'fold_streams',
            body      => \&fold_streams,
            all_lanes => 1,
            arguments => [
                key     => 'shuffle_key',
                streams => sprintf('byte_map[%d]', $STREAMS / 2),   # blocks, aligned for any vector
                hash    => 'block',
                data    => sprintf('uint8_t[%d * steps + %d]', 16 * $STREAMS, 16 * ($STREAMS - 1)),
                steps   => 'number',
            ],
            writes => ['streams'],
            length => {of => 'steps'},
        },
    },
    masked => {
        masked => {
            summary   => 'For each block: hash = hash H + block, by masked XORs.',
            c_type    => 'ghash_blocks_fn',
            computes  => 'multiply_masked',
            body      => \&absorb_masked,
            arguments => [key => 'masked_key', @BLOCKS],
            %ABSORBS
        },
    },
    table => {
        table => {
            summary   => 'For each block: hash = hash H + block, by tables. NOT CONSTANT-TIME.',
            c_type    => 'ghash_blocks_fn',
            body      => \&absorb_by_table,
            arguments => [key => 'table_key', @BLOCKS],
            exempt    => 'addresses',
            %ABSORBS,
        },
    },
);

my $routines = $ROUTINES_OF{$method} // die "no method '$method'\n";

sub routine ($name, %spec) {
    my $its_target = delete $spec{all_lanes} ? $target : $target->one_lane;
    return function(%spec, name => "${prefix}_$name", target => $its_target);
}

# A part's function that passes its arguments on, and adds one.
my %PARAMETERS = (
    set_key => 'struct hash_key *key, const block *h',
    extend  => 'struct hash_key *key, size_t bytes',
    absorb  => 'const struct hash_key *key, block *hash, const uint8_t *data, size_t bytes',
);

sub passing_on ($name, $callee, $extra) {
    my $arguments = join ', ', $PARAMETERS{$name} =~ /(\w+)(?:,|\z)/gxms, $extra;
    return "static void $name($PARAMETERS{$name})\n{\n    $callee($arguments);\n}\n";
}

sub part (@fields) {
    return ghash_part(
        "ghash_${variant}_$method", "${method}_key",
        name  => qq{"$method"},
        needs => cpu_needs($architecture, $target),
        @fields
    );
}

sub by_shuffles () {
    my @functions = qw(set_key extend absorb);
    return (
        c_struct(
            'static const struct shuffle_routines routines',
            streams => $STREAMS,
            map { $_ => "${prefix}_$_" } sort keys $routines->%*
        ),
        (map { passing_on($_, "shuffle_$_", '&routines') } @functions),
        part(map { $_ => $_ } @functions),
    );
}

# These take their keys from the portable parts.
sub by_kasper_and_schwabe () {
    return (
        passing_on('absorb', 'ghash_absorb_padded', "${prefix}_$method"),
        part(set_key => "ghash_set_${method}_key", absorb => 'absorb')
    );
}

print_kernel(
    architecture => $architecture,
    routines     => [map { routine($_, $routines->{$_}->%*) } sort keys $routines->%*],
    header       => 'kernels/simd/ghash.h',
    definitions  => [$method eq 'shuffle' ? by_shuffles() : by_kasper_and_schwabe()],
);
