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
use POSIX      qw(uname);
use Test::More;

use Harness::Files   qw(write_file);
use Harness::Process qw(must_run run);

my $build    = $ENV{FASTAES_BUILD};
my @bench    = ("$build/command/bench/fastaes-bench", '--seconds', '0.01');
my @kernels  = uniq must_run(["$build/test/list-kernels"]) =~ /^(\S+)[ ]auto$/gmx;
my @careless = ('--module', "$build/test/bench/careless.so");

my @ciphers = sort map { lc } must_run([qw(openssl list -cipher-algorithms -provider fastaes)],
    env => {FASTAES_MODES => 'all'}) =~ /\b(AES-\d+-[\w-]+) .* @[ ]fastaes$/gimx;
my @modes = grep { !/\Awrap-/x } map { /\Aaes-128-(.+)/x } @ciphers;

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

my @plain = results();
my @usual = grep { $_->{mode} =~ /\A(?:gcm|ctr)\z/x } @plain;
is_deeply values_of(cipher => @usual), [qw(aes-128-gcm aes-256-gcm aes-128-ctr aes-256-ctr)],
    'the usual ciphers';
is_deeply values_of(size      => @usual), [qw(40 576 1500 4096 imix 16384 0)], 'the usual sizes';
is_deeply values_of(operation => @usual), [qw(encrypt decrypt fresh key)], 'the usual operations';
ok((all { is_consistent($_) } @plain), 'leads, rates and cycles a byte follow from the times');
my ($mix) = grep { $_->{size} eq 'imix' } @usual;
ok is_close($mix->{bytes}, (7 * 40 + 4 * 576 + 1500) / 12), 'the Internet mix has its mean length';

is_deeply [sort(uniq(must_run(\@bench) =~ /^aes-\d+-(\S+),/gmx))], \@modes,
    "a plain run has every mode: @modes";

my @directions = qw(encrypt decrypt fresh fresh-decrypt);
my @streams    = qw(stream stream-decrypt);
my %operations_of;
push $operations_of{$_->{cipher}}->@*, $_->{operation}
    for results(qw(--cipher all --operation all --size imix));
is_deeply [sort keys %operations_of], \@ciphers, '`all` takes every cipher of the module';
is "@{$operations_of{$_}}[0 .. 3]", "@directions", "$_ runs both ways, with a warm and a new key"
    for @ciphers;
is "@{$operations_of{'aes-128-gcm'}}",
    "@directions tls12 tls12-decrypt ssh ssh-decrypt @streams hash key iv", 'the operations of GCM';
is "@{$operations_of{'aes-128-ctr'}}", "@directions ssh ssh-decrypt @streams key iv", 'of CTR';
is "@{$operations_of{'aes-128-cbc'}}", "@directions padded padded-decrypt @streams key iv",
    'of CBC';
is "@{$operations_of{'aes-128-wrap'}}", "@directions key", 'of key wrap';

is_deeply values_of(cipher => results(qw(--mode CTR --size 1))), [qw(aes-128-ctr aes-256-ctr)],
    'a mode stands for its common key sizes';
is_deeply [map { "@$_{qw(cipher operation size)}" }
        results('--trial', 'id-aes256-GCM:decrypt:1k,aes-128-ctr:key:0')],
    ['aes-256-gcm decrypt 1024', 'aes-128-ctr key 0'], 'rows are taken as given, by any name';
is scalar results(qw(--cipher aes-128-gcm --size 576 --contexts 10000 --operation), 'tls12,ssh'), 2,
    "TLS 1.2's and OpenSSH's calls run on 10000 contexts";

my $alone = run([@bench, @careless, qw(--json --seconds 1e-6 --trial aes-128-copy:encrypt:64m)]);
is_deeply [decode_json($alone->{output})->{results}[0]->@{qw(lead default)}], [undef, undef],
    'a cipher with no peer is timed alone';
is $alone->{errors}, "3 updates\n", 'with no time left, a message is checked and then timed once';

my @every_kernel = results(
    qw(--kernel all --cipher AES-192-GCM --cipher aes-192-ctr --size 1k --offset 3 --in-place --contexts 3),
    '--operation', 'encrypt,decrypt,fresh,hash,key,iv'
);
my %is_listed = map { $_ => 1 } @kernels;
my @measured  = values_of(kernel => @every_kernel)->@*;
ok @measured > 0 && (all { $is_listed{$_} } @measured), "`all` takes real kernels: @measured";
is scalar @every_kernel, 11 * @measured, 'each gets every operation that its cipher has';

my @odd = results(qw(--cipher aes-128-cbc --cipher aes-128-xts --operation encrypt --size), '5,40');
is_deeply [map { "@$_{qw(mode size bytes)}" } @odd], ['cbc 5 16', 'cbc 40 48', 'xts 40 40'],
    'CBC takes whole blocks, and XTS at least one';

is_deeply values_of(
    bytes => results(qw(--mode cbc --size 5 --in-place --operation), 'stream,padded-decrypt')),
    [5], 'but any length in a stream, or with padding';
is_deeply [
    map { "@$_{qw(mode size bytes)}" } results(
        qw(--cipher aes-128-wrap --cipher aes-128-wrap-pad --operation decrypt --in-place --size),
        '5,17'
    )
    ],
    ['wrap 17 24', 'wrap 5 5', 'wrap 17 17'],
    'key wrap takes two half blocks or more, unless it pads';

my @one_row = qw(--trial aes-256-gcm:encrypt:576);
like must_run([@bench, @one_row, qw(--contexts 100 --shuffle)]), qr/100,[ ]shuffled/x,
    'shuffled contexts';
my ($counted) = results(@one_row, '--counters');
ok is_close($counted->{lead}, $counted->{uncounted}{cycles} / $counted->{fastaes}{cycles}),
    'counting is timed against fastaes without it';

SKIP: {
    my $tried = run([@bench, @one_row, '--heap']);
    skip 'this C library cannot measure its heap', 3 if $tried->{errors} =~ /needs[ ]glibc/x;
    like $tried->{output}, qr/^encrypt \s+ 576 \s+ \d+ \s+ \d+ \s+ [\d.]+x$/mx,
        'the table of heap bytes';

    my ($ctr, $gcm) = results(qw(--heap --kernel portable --cipher), 'aes-256-ctr,aes-256-gcm');
    my $round_key_bytes = 15 * 16;
    ok(
        (
            all {
                       $round_key_bytes < $ctr->{$_}{heap_bytes}
                    && $ctr->{$_}{heap_bytes} < $gcm->{$_}{heap_bytes}
            } qw(fastaes default)
        ),
        'a context holds its round keys, and in GCM more'
    );
    my ($metered) = results(qw(--heap --counters --kernel portable --cipher aes-256-ctr));
    cmp_ok $metered->{fastaes}{heap_bytes}, '>', $metered->{uncounted}{heap_bytes},
        'only the side that counts has a meter in its contexts';
}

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
like $papers, qr/^$_:/mx, "the table of $_"
    for 'K.*Schwabe', 'Hamburg', 'Gueron', 'Schwabe.s[ ]lecture';
like $papers, qr/^\Q$_\E \s .* \d[.]\d/mx, "$_ has figures in one" for @measured, 't-table';
like $papers, qr/^Core[ ]i7[ ]920 \s+ OCB[ ]decrypt \s+ 26[.]4 (?:\s+[\d.]+){8} $/mx,
    'the published figures stand beside them';
like $papers, qr/^salsa20 \s+ salsa20-x$_ \s+ \d+[.]\d+/mx, "Salsa20 on $_ blocks"
    for (uname)[4] =~ /x86_64|aarch64/x ? 1 .. 3 : ();
my $redrawn = decode_json(must_run([@bench, qw(--papers --json --kernel portable)]));
is_deeply values_of(kernel => $redrawn->{results}->@*), ['portable'],
    'no baseline passes for fastaes';
ok((grep { $_->{kernel} eq 't-table' && $_->{lead} } $redrawn->{baselines}->@*),
    'the T-tables agree with the default provider');

for my $kernel (grep { /\Avperm/x } @measured) {
    for my $row ('CTR', map { ($_, "$_ decrypt") } qw(ECB CBC OCB)) {
        like $papers, qr/^\Q$kernel\E \s+ \Q$row\E (?:\s+\d+[.]\d+){9} $/mx,
            "Hamburg's $row is redrawn in full on $kernel";
    }
}

my @refusals = (
    [2, 'no cipher "aes-128-cfb8"',           qw(--cipher aes-128-cfb8)],
    [2, 'no mode "cfb8": there are gcm, ctr', qw(--mode cfb8)],
    [2, 'a row is like',                      qw(--trial aes-128-gcm:encrypt)],
    [2, '--trial names its own',              qw(--trial aes-128-gcm:encrypt:1 --size 1)],
    [2, 'no option -xyz',                     @careless, '-xyz'],
    [2, 'no option --json=1',                 '--json=1'],
    [2, 'unexpected "now"',                   'now'],
    [2, 'no operation "sign"',                qw(--operation sign)],
    [2, 'a size must be a number',            qw(--size 0)],
    [2, 'a size must be a number',            qw(--size 12x)],
    [2, 'a size must be a number',            qw(--size 99999999999999999999m)],
    [2, '--seconds must be',                  qw(--seconds nan)],
    [2, '--size needs a value',               qw(--size)],
    [2, 'no option --sise',                   qw(--sise 1)],
    [2, 'nothing to measure',                 qw(--cipher aes-128-ctr --operation hash)],
    [2, '--papers chooses its own',           qw(--papers --size 1)],
    [2, '--papers goes with neither',         qw(--papers --heap)],
    [2, '--shuffle needs --contexts',         qw(--shuffle)],
    [1, 'choices on this CPU',                qw(--kernel abacus)],
    [1, 'there is no module',                 qw(--module /nonexistent/fastaes.so)],
    [1, 'cannot open libcrypto',              qw(--libcrypto /nonexistent/libcrypto.so)],
    [1, 'provider disagree',                  qw(--cipher aes-128-ctr), @careless],
);

for my $refusal (@refusals) {
    my ($status, $complaint, @options) = $refusal->@*;
    my $result = run([@bench, @options]);
    is_deeply [$result->@{qw(status output)}], [$status << 8, q{}], "refused: $complaint";
    like $result->{errors}, qr/\Q$complaint\E/x, 'with its reason';
}

done_testing;
