#!/usr/bin/env perl

# BTI, PAC, unwind data and DIT on AArch64. The other tests here run with BTI and PAC enforced too.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use Test::More;
use lib $FindBin::RealBin, "$FindBin::RealBin/../lib";
use CrossTest        qw(cross_or_skip program_passes);
use Harness::Process qw(must_run);

my $cross = cross_or_skip();
my ($branch_targets, $unwinding, $dit) =
    $cross->build(map { "test/cross/$_" } qw(branch-targets unwinding dit));

sub inspect ($tool, @options) { return must_run([$cross->tool($tool), @options, $cross->module]) }

like inspect(qw(readelf --notes)), qr/AArch64[ ]feature:[ ]BTI,[ ]PAC/xms, 'the module is marked';
program_passes($cross->emulate([$branch_targets]), 'BTI is enforced in the loaded module');
isnt $cross->emulate([$branch_targets], cpu => 'neoverse-n1')->{status}, 0,
    'that test fails without BTI';

my %functions = inspect('nm') =~ /^(\w+)[ ][tT][ ](\w+)$/gxms;
my %described = map { $_ => 1 } inspect(qw(readelf --debug-dump=frames)) =~ /pc=(\w+)/gxms;
ok scalar(grep { /\Afastaes_armv8/xms } values %functions), 'the generated routines have symbols';
is_deeply [@functions{grep { !$described{$_} } sort keys %functions}], [],
    'every function has unwind data';
program_passes($cross->emulate([$unwinding]), 'the unwind data is right');

my @others = qw(asimd aes pmull sha3);
program_passes($cross->emulate([$dit], features => [@others, 'dit']), 'DIT');
like $cross->emulate([$dit], features => \@others)->{output},
    qr/^not[ ]ok[^\n]*runs[ ]with[ ]DIT/xms,
    'that test fails if DIT is not reported';

done_testing;
