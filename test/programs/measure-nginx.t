#!/usr/bin/env perl

# tools/measure-nginx fills its table, and refuses to measure an nginx that lacks fastaes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::OpenSSL qw(source_folder);
use Harness::Process qw(run);
use Harness::Proof   qw(needed_program);

needed_program($_) for qw(nginx curl python3);

my @one_round = (source_folder() . '/tools/measure-nginx', qw(--seconds 0));

my $result = run(\@one_round);
plan skip_all => "no permission to read nginx's memory"
    if $result->{errors} =~ /no-permission|smaps_rollup/x;
plan skip_all => 'this kernel keeps no scheduler statistics' if $result->{errors} =~ /schedstat/x;

is $result->{status}, 0, 'one round runs' or diag $result->{errors};
for my $row ('GB', 'request', 'in turn', 'handshake', 'connection', 'start-up') {
    like $result->{output}, qr/\Q$row\E,[ ]\w+(?:[ ]+(?!0[.]00[ ])\d+[.]\d+){3}/x,
        "it has figures for $row";
}

like run([@one_round, qw(--tls 1.2 --bits 128)], env => {FASTAES_KERNEL => 'none-such'})->{errors},
    qr/fastaes[ ]should[ ]be[ ]used/x, 'it notices when OpenSSL falls back to default';
like run([@one_round, qw(--nginx /nonexistent/nginx)])->{errors}, qr{/nonexistent/nginx}x,
    'it runs the nginx that it is given';
is run([@one_round, qw(--bits 192)])->{status} >> 8, 2, 'it refuses a key size that TLS lacks';

done_testing;
