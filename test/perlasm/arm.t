#!/usr/bin/env perl

# On 32-bit Arm, one scratch register serves both addresses and large numbers.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use Test::More;
use lib map { "$FindBin::RealBin/$_" } '../lib', map { "../../perlasm/$_" } qw(. lib cpu/arm);
use Harness::Perlasm qw(as_text refuses);
use Machine          qw(:all);
use Machine::Target;

# $body gets r0 and q8. Returns the text of the function, with no directives.
sub generate ($body) {
    my @code = function(
        name      => 'probe',
        target    => Machine::Target->new,
        arguments => [base => 'secret bytes'],
        body      => sub ($base) { $body->($base, vector('x')) },
    );
    return as_text(grep { $_->mnemonic !~ /\A[.]/xms } map { $_->members } @code);
}

sub spells ($name, $expected, $body) { return like generate($body), qr/\Q$expected\E/xms, $name }

my $LOAD = 'vld1.8 {d16, d17}, [r12]!';

spells(
    'the next vector needs no new address',
    "add r12, r0, #16; $LOAD; $LOAD",
    sub ($p, $x) { (load($x, at($p, 16)), load($x, at($p, 32))) }
);
spells(
    'a near one takes a step',
    "$LOAD; sub r12, r12, #32; $LOAD",
    sub ($p, $x) { (load($x, at($p, 32)), load($x, at($p, 16))) }
);

my %FORGETS = (
    'the base has moved'      => sub ($p) { add($p, 1) },
    'a large number was used' => sub ($p) { compare($p, 0x1234) },
    'a branch may arrive'     => sub ($p) { only_if('z', compare($p, 0)) },
);
for my $reason (sort keys %FORGETS) {
    spells(
        "the address is computed anew once $reason",
        "add r12, r0, #32; $LOAD",
        sub ($p, $x) { (load($x, at($p, 16)), $FORGETS{$reason}->($p), load($x, at($p, 32))) }
    );
}

refuses(
    'both operands of cmp',
    sub {
        generate(sub ($p, $) { compare(at($p), 0x1234) });
    }
);
refuses(
    'both the value and its address',
    sub {
        generate(sub ($p, $) { store_word(at($p, 4096), 1) });
    }
);

done_testing;
