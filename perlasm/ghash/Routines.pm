package ghash::Routines;

# The routines of each GHASH method, as provider/kernels/simd declares them.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp           qw(confess);
use Exporter       qw(import);
use Ghash::Machine qw(function);
use ghash::Paper   qw(absorb_by_table absorb_masked);
use ghash::Rows    qw(multiply_group tabulate);
use ghash::Streams qw(fold_streams);

our @EXPORT_OK = qw(ghash_routines);

# The symbols are fastaes_ghash_${variant}_ROUTINE.
sub ghash_routines ($method, $variant, $target) {
    my %routines = (
        shuffle => [
            [tabulate => \&tabulate,       $target->one_lane, qw(multiplier element)],
            [multiply => \&multiply_group, $target,           qw(powers hash end blocks addend)],
            [fold     => \&fold_streams,   $target,           qw(leaves streams hash data steps)],
        ],
        masked => [[masked => \&absorb_masked,   $target->one_lane, qw(key hash data blocks)]],
        table  => [[table  => \&absorb_by_table, $target->one_lane, qw(key hash data blocks)]],
    );
    my $routine = sub ($name, $body, $its_target, @arguments) {
        function(
            name      => "fastaes_ghash_${variant}_$name",
            target    => $its_target,
            arguments => \@arguments,
            body      => $body
        );
    };
    return map { $routine->($_->@*) } ($routines{$method} // confess "no method '$method'")->@*;
}

1;
