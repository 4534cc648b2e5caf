#!/usr/bin/env perl

# The AArch64 side of the perlasm library: what it spells, what it refuses, and what its wrapper adds.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use Test::More;
use lib map { "$FindBin::RealBin/$_" } '../lib', map { "../../perlasm/$_" } qw(. lib cpu/aarch64);
use cpu::OneLane      qw(lane_constant);
use Harness::Perlasm  qw(as_text refuses);
use Machine::Crypto   qw(aes_last_round aes_round);
use Machine::Function qw(function stack_slot);
use Machine::Operand  qw(at at_symbol stepping);
use Machine::Scalar   qw(:all);
use Machine::Target;
use Machine::Vector     qw(:all);
use Perlasm::Interleave qw(interleave);
use Perlasm::Scope      qw(scope vector vectors);

# $body gets x0, x1, v16 and v17. Returns the text of the whole function, and of the body alone.
sub generate ($body, @features) {
    my @body;
    my @function = function(
        name      => 'probe',
        target    => Machine::Target->new(@features),
        arguments => [base => 'block', index => 'number'],
        body      => sub (@pointers) { @body = $body->(@pointers, vectors(qw(x y))) },
    );
    return map { as_text($_->@*) =~ s/\n[ ]/; /grxms } \@function, \@body;    # bundles have lines
}

sub spells ($expected, @arguments) { return is((generate(@arguments))[1], $expected, $expected) }

sub refuses_body ($complaint, @arguments) {
    return refuses($complaint, sub { generate(@arguments) });
}

my %ADDRESSES = (
    'ldr q16, [x0]'        => sub ($p, $) { at($p) },
    'ldr q16, [x0, -256]'  => sub ($p, $) { at($p, -256) },
    'ldr q16, [x0, 65520]' => sub ($p, $) { at($p, 65_520) },
    'ldr q16, [x0, x1]'    => sub ($p, $i) { at($p, $i) },
    'ldr q16, [x0], 16'    => sub ($p, $) { stepping($p, 16) },
    'ldr q16, [x0, -16]!'  => sub ($p, $) { stepping($p, -16) },
    'ldr q16, table+32'    => sub (@) { at_symbol('table')->plus(32) },
    'sub x16, x0, 272; ldr q16, [x16]'                   => sub ($p, $) { at($p, -272) },
    'add x16, x0, 4096; add x16, x16, 1; ldr q16, [x16]' => sub ($p, $) { at($p, 4097) },
    'add x16, x0, x1; ldr q16, [x16, 16]'                => sub ($p, $i) { at($p, $i, 16) },
    'adr x16, table+0; add x16, x16, x1; ldr q16, [x16]' =>
        sub ($, $i) { at_symbol('table')->plus($i) },
);
for my $text (sort keys %ADDRESSES) {
    spells($text, sub ($p, $i, $x, $) { load($x, $ADDRESSES{$text}->($p, $i)) });
}

spells('add x16, x0, 1024; stp q16, q17, [x16]', sub ($p, $, @v) { store_pair(at($p, 1024), @v) });
spells('ldrb w1, [x0, 3]', sub ($p, $i, @) { movzx($i, at($p, 3)->sized(1)) });
spells('ldr q16, [x0]; eor v16.16b, v17.16b, v16.16b', sub ($p, $, $x, $y) { eor($x, $y, at($p)) });
spells('ldr q18, [x0]; eor v16.16b, v16.16b, v18.16b', sub ($p, $, $x, $) { eor($x, $x, at($p)) });
spells('ldr q18, [x0]; aese v16.16b, v18.16b',
    sub ($p, $, $x, $) { aes_last_round('encrypt', $x, at($p)) }, 'aes');
spells('tbl v16.16b, {v16.16b, v17.16b}, v17.16b', sub ($, $, $x, $y) { lookup($x, [$x, $y], $y) });

my $three_way = sub ($, $, $x, $y) { xor3($x, $y, vector('z')) };
spells('eor3 v16.16b, v16.16b, v17.16b, v18.16b', $three_way, 'sha3');
spells('eor v16.16b, v16.16b, v17.16b; eor v16.16b, v16.16b, v18.16b', $three_way);

spells('aese v16.16b, v17.16b; aesmc v16.16b, v16.16b; add x0, x0, 1',
    sub ($p, $, $x, $y) { interleave('ab', [aes_round('encrypt', $x, $y)], [add($p, 1)]) }, 'aes');

refuses_body('a round needs aes', sub ($, $, $x, $y) { aes_last_round('encrypt', $x, $y) },
    'pmull');
refuses_body('pmull needs pmull',     sub ($, $, $x, $y) { pmull($x, $x, $y) }, 'aes');
refuses_body('must be consecutive',   sub ($, $, $x, $y) { lookup($x, [$y, $x], $y) });
refuses_body('only loads and stores', sub ($p, $i, @) { compare($i, at($p)) });
refuses_body('out of reach',          sub ($p, $, $x, $) { load($x, at($p, 1 << 24)) });
refuses_body('is undefined',          sub ($p, @) { add($p, undef) });
refuses_body('not 16 bytes long',     sub (@) { lane_constant('short', 'abc') });
refuses('needs a function', sub { stack_slot(16) });

my %spec = (
    name      => 'probe',
    target    => Machine::Target->new,
    arguments => [],
    body      => sub () { () }
);
refuses(
    'more arguments than',
    sub {
        function(%spec, arguments => [map { $_ => 'number' } 1 .. 9]);
    }
);
refuses(
    'may use only the arguments',
    sub {
        function(%spec, dispatch => sub () { clear(vector('v')) });
    }
);
refuses_body('no vector register is left', sub (@) { vectors(('one too many') x 31); () });
refuses_body('too much for small stacks',  sub (@) { stack_slot(16_384); () });
refuses_body('collide on vector17',
    sub ($p, $, $x, $y) { interleave('ab', [load_pair($x, $y, at($p))], [clear($y)]) });
refuses_body('collide on gpr0',
    sub ($p, $, $x, $y) { interleave('ab', [load($x, stepping($p, 16))], [load($y, at($p))]) });

my ($plain) = generate(
    sub (@) {
        scope(sub { mov(gpr('secret'), 1) });
    }
);
like $plain, qr/probe:;[ ][.]cfi_startproc;[ ]hint[ ]34;/xms, 'a function opens with a landing pad';
ok index($plain, 'mov x2, 1; movi v16.2d, 0; movi v17.2d, 0; mov x2, 0; ret') > 0,
    'and wipes just what it borrowed';

my ($crowded) = generate(sub (@) { vectors(('more') x 23); () });
like $crowded, qr/stp[ ]d8,[ ]d9,.*ldp[ ]d8,[ ]d9,/xms,
    "the caller's vectors are saved when borrowed";
unlike $crowded, qr/d10|movi[ ]v8/xms, 'only those, and reloading them is their wiping';

my ($framed) = generate(sub (@) { stack_slot(5000); () });
my ($turns, $loop, $rest) = $framed =~ /mov[ ]x17,[ ](\d+);(.*)b[.]ne(.*)/xms;
my ($in_loop, $after) = map { scalar(() = /stp[ ]q16/gxms) } $loop, $rest;
is 32 * ($turns * $in_loop + $after),                 5024, 'a frame is wiped to its end';
is scalar(() = $framed =~ /str[ ]xzr,[ ]\[sp\]/gxms), 2,    'and probed on the way down';

done_testing;
