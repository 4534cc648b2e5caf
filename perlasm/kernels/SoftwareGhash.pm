package kernels::SoftwareGhash;

# The routines of each GHASH method, as provider/kernels/simd declares them.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp                 qw(confess);
use Exporter             qw(import);
use Machine              qw(function);
use ghash::KasperSchwabe qw(absorb_by_table absorb_masked);
use ghash::Rows          qw(multiply_group tabulate);
use ghash::Streams       qw(fold_streams);

our @EXPORT_OK = qw(ghash_routines);

my @HASH = (hash => 'block');
my @DATA = (data => 'secret bytes');

# Only those that use `all_lanes` gain from a vector of more than one.
my %ROUTINES_OF = (
    shuffle => {
        tabulate => {
            body      => \&tabulate,
            arguments => [multiplier => 'multiplier', element => 'block'],
        },
        multiply => {
            body      => \&multiply_group,
            all_lanes => 1,
            arguments => [
                powers => 'multiplier',
                @HASH,
                end    => 'secret bytes',
                blocks => 'number',
                addend => 'secret bytes',
            ],
        },
        fold => {
            body      => \&fold_streams,
            all_lanes => 1,
            arguments =>
                [key => 'shuffle_key', streams => 'secret bytes', @HASH, @DATA, steps => 'number'],
        },
    },
    masked => {
        masked => {
            body      => \&absorb_masked,
            arguments => [key => 'masked_key', @HASH, @DATA, blocks => 'number'],
        },
    },
    table => {
        table => {
            body      => \&absorb_by_table,
            arguments => [key => 'table_key', @HASH, @DATA, blocks => 'number'],
            exempt    => 'addresses',
        },
    },
);

sub _routine ($name, $target, %routine) {
    my $all_lanes = delete $routine{all_lanes};
    return function(%routine, name => $name, target => $all_lanes ? $target : $target->one_lane);
}

sub ghash_routines ($method, $variant, $target) {
    my $routines = $ROUTINES_OF{$method} // confess "no method '$method'";
    return map { _routine("fastaes_ghash_${variant}_$_", $target, $routines->{$_}->%*) }
        sort keys $routines->%*;
}

1;
