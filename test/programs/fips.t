#!/usr/bin/env perl

# fastaes stands aside for a provider named `fips`, under every release.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Build   qw(compile_for_release);
use Harness::Files   qw(scratch_folder);
use Harness::OpenSSL qw(by_property for_each_release with_fastaes with_preload without_fastaes);
use Harness::Process qw(must_run run);

my @FETCHES = ('fetch=', 'fetch=?fips=yes', 'fetch=provider=fastaes');

# The name, whether a config prefers fastaes, the steps of fips.c, and what they print.
#<<<
my @CASES = (
    ['fips after a config',     1, ['load=fips', @FETCHES],                'default fips nobody'],
    ['fips after fastaes',      0, [qw(load=fastaes load=fips), @FETCHES], 'fips fips nobody'],
    ['fips before fastaes',     0, [qw(load=fips load=fastaes), @FETCHES], 'fips fips nobody'],
    ['another name is no FIPS', 1, [qw(load=other fetch=)],                'fastaes'],
    ['fips after the same fetches', 1, [@FETCHES, 'load=fips', @FETCHES],
        'fastaes fastaes fastaes default fips nobody'],
    ['what the program holds outlasts that', 0,
        [qw(load=fastaes load=fastaes fetch= load=fips fetch= encrypt unload unload unload)],
        'fastaes fips cea7403d4d606b6e'],
    ['a provider with a child context does not prevent that', 1,
        [qw(load=parent fetch= load=fips fetch=provider=fastaes)], 'fastaes nobody'],
    ['racing threads come to no harm', 1, [qw(fetch= load=fips race fetch=fips=yes encrypt)],
        'fastaes fips cea7403d4d606b6e'],
);
#>>>

sub check ($prefix, $release) {
    my $program = compile_for_release($prefix, 'programs/fips.c');
    for my $case (@CASES) {
        my ($name, $is_preferred, $steps, $expected) = @$case;
        my %ways =
            $is_preferred
            ? ('by property' => [with_fastaes(by_property())], 'by order' => [with_fastaes()])
            : ('by the program' => [without_fastaes()]);
        for my $way (sort keys %ways) {
            my $output = must_run([$program, @$steps], $ways{$way}->@*);
            is join(q{ }, split q{ }, lc $output), $expected, "$release, $way: $name";
        }
    }
    like must_run([$program, qw(fetch= load=fips fetch= fetch=provider=fastaes)], with_preload()),
        qr/\AFastAES\n(?:default|fips)\nnobody\n\z/x, "$release, preloaded: fips after a fetch";
    like must_run([$program, qw(load=fips fetch= info)], with_fastaes()),
        qr/^kernel=none[ ]ghash=none[ ][(].*FIPS/mx, "$release: the build info says why";
    return;
}

check('/usr', 'system');
for_each_release('3.0', \&check);

# To the module, a static program looks like one on any other C library.
my $strict = scratch_folder() . '/strict';
must_run(
    [
        qw(cc -static -DSTRICT_LOCKS -o), $strict,
        "$FindBin::RealBin/fips.c",       '-Wl,--wrap=pthread_rwlock_wrlock',
        split q{ },                       must_run([qw(pkg-config --static --libs libcrypto)])
    ]
);
is must_run([$strict, qw(fetch= load=fips fetch=)], with_fastaes()), "FastAES\ndefault\n",
    'static: fips after a fetch';
is run([$strict, qw(load=parent child fetch= load=fips fetch=)], with_fastaes())->{status}, 0,
    'static: a fetch in a child context takes no lock twice';

done_testing;
