#!/usr/bin/env perl

# GHASH for CPUs without a carry-less multiplier: what provider/kernels/simd/ghash.h makes into parts.
# usage: software_ghash.pl ARCHITECTURE VARIANT shuffle|masked|table

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use ghash::KasperSchwabe qw(absorb_by_table absorb_masked);
use ghash::Rows          qw(multiply_blocks tabulate);
use ghash::Streams       qw(fold_streams);
use Machine              qw(function);
use Machine::Target;
use Perlasm::Layout qw(layout_constant);
use Perlasm::Unit   qw(print_unit);

my ($architecture, $variant, $method) = @ARGV;
my $STREAMS = Machine::Target->named($variant)->width;
my $POWERS  = layout_constant('SHUFFLE_POWERS');

my @BLOCKS  = (hash   => 'block', data => 'uint8_t[16 * blocks]', blocks => 'number');
my %ABSORBS = (writes => ['hash'], length => {of => 'blocks'});

# Only those that use `all_lanes` gain from a vector of more than one.
my %ROUTINES_OF = (
    shuffle => {
        tabulate => {
            body      => \&tabulate,
            arguments => [multiplier => 'multiplier', element => 'block'],
            writes    => ['multiplier'],
        },
        multiply => {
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
        masked => {body => \&absorb_masked, arguments => [key => 'masked_key', @BLOCKS], %ABSORBS},
    },
    table => {
        table => {
            body      => \&absorb_by_table,
            arguments => [key => 'table_key', @BLOCKS],
            exempt    => 'addresses',
            %ABSORBS,
        },
    },
);

my $routines = $ROUTINES_OF{$method} // die "no method '$method'\n";

sub routine ($name, %spec) {
    my $target = Machine::Target->named($variant);
    $target = $target->one_lane if !delete $spec{all_lanes};
    return function(%spec, name => "fastaes_ghash_${variant}_$name", target => $target);
}

print_unit($architecture, map { routine($_, $routines->{$_}->%*) } sort keys $routines->%*);
