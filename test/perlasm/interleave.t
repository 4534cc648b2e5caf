#!/usr/bin/env perl

# Two streams merge by a pattern, and only if they are independent.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(../lib ../../perlasm/lib);
use Test::More;

use Harness::Perlasm qw(refuses);
use Perlasm::Instruction;
use Perlasm::Interleave qw(even_pattern interleave paced_pattern);

sub step ($name, %registers) { return Perlasm::Instruction->new($name, $name, \%registers) }

# One instruction for each character.
sub stream ($names) {
    return [map { step($_) } split //xms, $names];
}

sub merged ($pattern, @streams) {
    return join q{}, map { $_->mnemonic } interleave($pattern, @streams);
}

is merged('ab',  stream('123'),   stream('xyz')), '1x2y3z',  'a pattern repeats';
is merged('baa', stream('12345'), stream('xy')),  'x12y345', 'the longer stream runs out its rest';
is merged('ab',  stream(q{}),     stream('xy')),  'xy',      'a stream may be empty';
is merged('ab',  map { [step($_, reads => ['key'], writes => [$_])] } qw(p q)), 'pq',
    'both streams may read one register';

# How far a stream is ever ahead of its share, in instructions.
sub worst_lead ($pattern) {
    my ($share, $lead, $worst) = (($pattern =~ tr/a//) / length $pattern, 0, 0);
    for my $turn (split //xms, $pattern) {
        $lead += ($turn eq 'a') - $share;
        $worst = abs $lead if abs $lead > $worst;
    }
    return $worst;
}

my @uneven;
for my $length_a (0 .. 12) {
    for my $length_b (1 .. 12) {
        my $pattern = even_pattern($length_a, $length_b);
        push @uneven, "$length_a, $length_b: $pattern"
            if ($pattern =~ tr/a//) != $length_a
            || ($pattern =~ tr/b//) != $length_b
            || worst_lead($pattern) > 1;
    }
}
is_deeply \@uneven, [], 'an even pattern uses up both streams, at one pace';

my $is_slow = sub ($instruction) { $instruction->mnemonic eq 'S' };
my $paced =
    merged(paced_pattern(4, stream('xSSxSxxxSx'), $is_slow), stream('1234'), stream('xSSxSxxxSx'));
is $paced =~ tr/1-4x/./r, '.SS....S....S.', 'a pace fills the gaps between slow runs equally';
refuses 'a pace needs two runs', sub { paced_pattern(4, stream('xSSx'), $is_slow) };

my ($reader, $writer) = ([step('r', reads => ['x'])], [step('w', writes => ['x'])]);
refuses 'the streams collide on x', sub { interleave('ab', $_->@*) }
    for [$writer, $reader], [$reader, $writer], [$writer, $writer];

my $fixed = [step('jmp', ends_block => 1)];
refuses 'cannot move', sub { interleave('ab', $_->@*) }
    for [$fixed, $reader], [$reader, $fixed];
refuses "pattern '$_' must consist of both", sub { interleave($_, $reader, $reader) }
    for q{}, qw(aa b abc);

done_testing;
