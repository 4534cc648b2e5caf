#!/usr/bin/env perl

# What the benchmark measures and prints. No assertion depends on how fast anything is.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use File::Temp;
use JSON::PP   qw(decode_json);
use List::Util qw(all uniq);
use Test::More;

use Harness::Files   qw(write_file);
use Harness::Process qw(must_run run);

my $build   = $ENV{FASTAES_BUILD};
my @bench   = ("$build/command/bench/fastaes-bench", '--seconds', '0.01');
my @kernels = uniq must_run(["$build/test/list-kernels"]) =~ /^(\S+)[ ]auto$/gmx;

sub results (@options) { return decode_json(must_run([@bench, '--json', @options]))->{results}->@* }

sub values_of ($field, @results) {
    return [uniq map { $_->{$field} } @results];
}

sub is_close ($one, $other) { return abs($one / $other - 1) < 0.02 }

sub is_consistent ($result) {
    my ($ours, $theirs) = $result->@{qw(fastaes default)};
    return is_close($result->{lead}, $theirs->{nanoseconds} / $ours->{nanoseconds})
        && (!$result->{bytes}
        || is_close($ours->{cycles_per_byte} * $result->{bytes},      $ours->{cycles})
        && is_close($ours->{bytes_per_second} * $ours->{nanoseconds}, 1e9 * $result->{bytes}));
}

my @usual = results();
is_deeply values_of(size      => @usual), [qw(40 576 1500 4096 imix 16384 0)], 'the usual sizes';
is_deeply values_of(operation => @usual), [qw(encrypt decrypt fresh key)], 'the usual operations';
ok((all { is_consistent($_) } @usual), 'leads, rates and cycles a byte follow from the times');
my ($mix) = grep { $_->{size} eq 'imix' } @usual;
ok is_close($mix->{bytes}, (7 * 40 + 4 * 576 + 1500) / 12), 'the Internet mix has its mean length';

my @every_kernel = results(
    qw(--kernel all --cipher AES-192-GCM --cipher aes-192-ctr --size 1k --offset 3 --in-place --contexts 3),
    '--operation', 'encrypt,decrypt,fresh,hash,key,iv'
);
my %is_listed = map { $_ => 1 } @kernels;
my @measured  = values_of(kernel => @every_kernel)->@*;
ok @measured > 0 && (all { $is_listed{$_} } @measured), "`all` takes real kernels: @measured";
is scalar @every_kernel, 11 * @measured, 'each gets every operation that its cipher has';

my @sweep =
    values_of(bytes => results(qw(--cipher aes-128-ctr --operation encrypt --size sweep)))->@*;
is "@sweep[0, -1]", '1 1048576', 'the sweep runs from 1 byte to 1 MiB';
cmp_ok scalar(grep { $_ % 16 } @sweep), '>', @sweep / 2, 'and is mostly ragged';

my $json = File::Temp->new;
write_file($json,
    must_run([@bench, qw(--json --cipher aes-256-gcm --size 16 --size 1k --size imix)]));
my $chart = must_run(["$ENV{FASTAES_SOURCE}/tools/chart", $json]);
is scalar(() = $chart =~ /stroke-width="2"[ ]points="\S+[ ]\S+"/gx), 3,
    'the chart has a line through both sizes for each operation that has sizes';

my $table = run([@bench, qw(--cipher aes-256-gcm --size 576 --operation decrypt)]);
like $table->{output}, qr/^decrypt \s+ 576 (?:\s+ \d+ \s+ [\d.]+){2} \s+ [\d.]+x$/mx, 'the table';
is $table->{errors}, q{}, 'no progress is shown off a terminal';

my $papers = must_run([@bench, '--papers']);
like $papers, qr/^$_:/mx, "the table of $_" for 'K.*Schwabe', 'Hamburg', 'Gueron';
like $papers, qr/^\Q$_\E \s .* \d[.]\d/mx, "$_ has figures in one"
    for grep { $_ ne 'portable' } @measured;

my @refusals = (
    [2, 'no cipher "aes-128-cbc"',  qw(--cipher aes-128-cbc)],
    [2, 'no operation "sign"',      qw(--operation sign)],
    [2, 'a size must be a number',  qw(--size 0)],
    [2, 'a size must be a number',  qw(--size 12x)],
    [2, 'a size must be a number',  qw(--size 99999999999999999999m)],
    [2, '--seconds must be',        qw(--seconds nan)],
    [2, '--size needs a value',     qw(--size)],
    [2, 'no option --sise',         qw(--sise 1)],
    [2, 'nothing to measure',       qw(--cipher aes-128-ctr --operation hash)],
    [2, '--papers chooses its own', qw(--papers --size 1)],
    [1, 'choices on this CPU',      qw(--kernel abacus)],
    [1, 'there is no module',       qw(--module /nonexistent/fastaes.so)],
    [1, 'cannot open libcrypto',    qw(--libcrypto /nonexistent/libcrypto.so)],
    [1, 'provider disagree', qw(--cipher aes-128-ctr --module), "$build/test/bench/careless.so"],
);

for my $refusal (@refusals) {
    my ($status, $complaint, @options) = $refusal->@*;
    my $result = run([@bench, @options]);
    is_deeply [$result->@{qw(status output)}], [$status << 8, q{}], "refused: $complaint";
    like $result->{errors}, qr/\Q$complaint\E/x, 'with its reason';
}

done_testing;
