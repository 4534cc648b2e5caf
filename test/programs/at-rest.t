#!/usr/bin/env perl

# What a program stores through fastaes is read without it, and the other way round.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::AtRest;
use Harness::Proof qw(usage_is);

sub check ($name, $tool) {
    my $mode = $tool->mode;
    my $run  = sub ($step, $modes) { $tool->run($step, $modes, SHIM_READS_CONFIG => 1) };

    usage_is $run->('write', $mode)->{usage}, 'used', "$name writes through fastaes's $mode";
    my $plain = $run->('read', q{});
    ok $plain->{is_intact}, "$name reads that back";
    usage_is $plain->{usage}, 'not-loaded', 'without fastaes';

    usage_is $run->('write', 'gcm,ctr')->{usage}, 'idle', "$name has no use for GCM or CTR";
    my $ours = $run->('read', $mode);
    ok $ours->{is_intact}, "$name reads what default wrote";
    usage_is $ours->{usage}, 'used', 'through fastaes';
    return;
}

for my $name (Harness::AtRest::names()) {
SKIP: {
        my $tool = Harness::AtRest->new($name, 2 << 20)
            or skip "$name is missing; try tools/setup programs", 1;
        check($name, $tool);
        usage_is $tool->run('write', 'all')->{usage}, 'idle',
            'without the shim, cryptsetup never reaches fastaes, as the docs say'
            if $name eq 'cryptsetup';
    }
}

done_testing;
