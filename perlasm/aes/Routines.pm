package aes::Routines;

# The routines that provider/kernels/simd/aes.h makes into AES parts.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Bitsliced;
use aes::Ctr         qw(one_batch batches cached_batches);
use aes::KeySchedule qw(expand_key);
use aes::Vperm;
use aes::Wiring     qw(routine);
use Exporter        qw(import);
use Perlasm::Layout qw(layout_constant);

our @EXPORT_OK = qw(aes_routines);

sub aes_routines ($variant, $target) {
    my $prefix    = "fastaes_aes_$variant";
    my $vectors   = layout_constant('VPERM_VECTORS');
    my $bitsliced = aes::Bitsliced->new;
    my $ctr       = sub ($name, $shape, $method) {
        routine(
            "${prefix}_$name", $target,
            sub (@arguments) { $shape->($method, @arguments) },
            qw(key message in out bytes)
        );
    };
    return (
        routine("${prefix}_expand_key", $target->one_lane, \&expand_key, qw(key material bytes)),
        routine(
            "${prefix}_slice_keys",                            $target,
            sub ($key) { $bitsliced->slice_round_keys($key) }, 'key'
        ),
        (map { $ctr->("vperm_$_", \&one_batch, aes::Vperm->new($_)) } 1 .. $vectors - 1),
        $ctr->('vperm',            \&batches,        aes::Vperm->new($vectors)),
        $ctr->('vperm_cached',     \&cached_batches, aes::Vperm->new($vectors)),
        $ctr->('bitsliced',        \&batches,        $bitsliced),
        $ctr->('bitsliced_cached', \&cached_batches, $bitsliced),
    );
}

1;
