#!/usr/bin/env perl

# The `counters` setting, and `fastaes status --prometheus`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Copy qw(cp);
use Test::More;

use Fastaes::Switch::Probe;
use Fastaes::Process::Usage qw(process_usage);
use Fleet                   qw(command compile needed);
use Harness::Files          qw(read_file sample_bytes scratch_folder write_file);
use Harness::Loopback       qw(accepts_connections free_port);
use Harness::Nginx;
use Harness::OpenSSL qw(build_folder by_property for_each_release source_folder with_fastaes);
use Harness::Process qw(must_run run start wait_until);

my $WORKLOAD = compile('workload', '-lcrypto');
my $ALL_WORK = {keys => 4, bytes => 6_000_000};

# With this config the random generator adds nothing to the figures.
my @COUNTING = (by_property(), FASTAES_COUNTERS => 'on');

sub held ($program, $cipher, %environment) {
    my $process = start([$program, $cipher, 'hold'], with_fastaes(%environment));
    $process->await_message(qr/done.*\n/x);
    return $process;
}

sub counters_of ($process) {
    return process_usage($process->pid)->{counters};
}

is counters_of(held($WORKLOAD, 'AES-256-GCM')), undef, 'nothing is counted by default';

my $offer = do {
    local $ENV{FASTAES_MODES} = 'all';
    Fastaes::Switch::Probe->new(build_folder() . '/command/fastaes-probe')
        ->load(build_folder() . '/provider/fastaes.so');
};

# The workload sets one key for many messages, which GCM-SIV does not allow.
for my $mode (grep { $_ ne 'gcm-siv' } $offer->{modes}->@*) {
    my $cipher  = $mode eq 'wrap' ? 'AES-128-WRAP-PAD' : "AES-128-$mode";
    my $process = held($WORKLOAD, $cipher, @COUNTING, FASTAES_MODES => 'all');
    is_deeply counters_of($process), {$mode => $ALL_WORK}, "$mode: forks and threads add up";
    is $process->transcript, must_run([$WORKLOAD, $cipher]), "$mode: the output is right";
}

my $config = write_file(
    scratch_folder() . '/openssl.cnf',
    read_file(source_folder() . '/test/programs/by-property.cnf')
        . "[fastaes_provider]\ncounters = on\n"
);
is_deeply counters_of(held($WORKLOAD, 'AES-256-GCM', OPENSSL_CONF => $config)), {gcm => $ALL_WORK},
    'the config can switch counting on';
is counters_of(held($WORKLOAD, 'AES-256-GCM', OPENSSL_CONF => $config, FASTAES_COUNTERS => 'off')),
    undef, 'and the environment overrides it';
write_file($config, read_file($config) . "counters = maybe\n");
like run(command(status => "--config=$config"), with_fastaes())->{output},
    qr/counters[ ]"maybe"[ ]is[ ]unknown/x, 'another value is explained';

for_each_release(
    '3.0',
    sub ($prefix, $release) {
        my @zeros   = (-K => 0 x 64, -iv => 0 x 32, qw(-in /dev/zero));
        my $process = start(
            ["$prefix/bin/openssl", qw(enc -aes-256-ctr), @zeros],
            held => 1,
            with_fastaes(@COUNTING)
        );
        $process->await_held_output;
        my $ctr = counters_of($process)->{ctr};
        ok $ctr->{keys} == 1 && $ctr->{bytes} >= 4096, "OpenSSL $release: an open context counts";
    }
);

sub samples ($text, $metric, $pid) {
    return join q{ }, $text =~ /^$metric [{] .* \bpid="$pid" .* [}] [ ] (\S+)$/gxm;
}

subtest 'nginx across workers and a reload' => sub {
    needed($_) for qw(nginx curl);
    my $nginx =
        Harness::Nginx->new(with_fastaes(@COUNTING), files => {a => sample_bytes(1_000_000)});
    $nginx->download('a');
    $nginx->reload;
    $nginx->download('a');
    wait_until('nginx closes the connection',
        sub { process_usage($nginx->master)->{counters}{gcm}{bytes} > 2e6 });

    # Session tickets are in CBC.
    my $text = must_run(command(qw(status --prometheus))) =~ s/.*mode="cbc".*\n//gxr;
    is int(samples($text, 'fastaes_bytes_total', $nginx->master) / 10_000), 200, 'bytes';
    is samples($text, 'fastaes_keys_total', $nginx->master), 8, 'keys';
    is samples($text, 'fastaes_used',       $nginx->master), 1, 'use';
    is samples($text, 'fastaes_\w+',        $_), q{}, 'a worker does not count them again'
        for $nginx->workers;
};

subtest 'node_exporter takes the file' => sub {
    my ($exporter, $curl) = map { needed($_) } qw(prometheus-node-exporter curl);
    my ($folder,   $port) = (scratch_folder(), free_port());
    cp($WORKLOAD, my $awkward = qq{$folder/a"b\\c\n\xe9});
    chmod 0755, $awkward;
    my $process = held($awkward, 'AES-256-GCM', @COUNTING);
    write_file("$folder/fastaes.prom", must_run(command(qw(status --prometheus))));

    my $server = start(
        [
            $exporter,
            qw(--collector.disable-defaults --collector.textfile),
            "--collector.textfile.directory=$folder",
            "--web.listen-address=127.0.0.1:$port"
        ]
    );
    $server->await('it listens', sub { accepts_connections($port) });
    my $text =
        must_run([$curl, qw(--disable --silent --noproxy *), "http://127.0.0.1:$port/metrics"]);
    like $text, qr/^node_textfile_scrape_error[ ]0$/xm, 'without an error';
    is samples($text, 'fastaes_bytes_total', $process->pid), '6e+06', 'with the figures';
    like $text, qr/\Qprogram="a\E \\" b \\\\ c [?]{2} "/x, 'and an awkward name stays text';
};

done_testing;
