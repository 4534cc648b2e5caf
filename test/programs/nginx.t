#!/usr/bin/env perl

# nginx serves files through fastaes to clients that do not use it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files    qw(fingerprint read_file sample_bytes scratch_folder write_file);
use Harness::Loopback qw(free_port);
use Harness::Nginx;
use Harness::OpenSSL qw(build_folder source_folder with_fastaes without_fastaes);
use Harness::Process qw(children_of is_running start wait_until);
use Harness::Proof   qw(needed_program run_inspected usage_is usage_of);

needed_program($_) for qw(nginx curl);
my $wrk = needed_program('wrk');

# `large` outlasts every buffer between nginx and a client that is not reading.
my %files = (small => sample_bytes(20_001), medium => sample_bytes(3_000_017));
my $large = sample_bytes(24_000_001);

sub check_suite ($version, $suite, $usage) {

    # Without CBC, session tickets cannot pass for use by the records.
    my $nginx = Harness::Nginx->new(with_fastaes(FASTAES_MODES => 'gcm'), files => \%files);
    my @only  = (
        "--tlsv$version", '--tls-max', $version,
        $version eq '1.3' ? '--tls13-ciphers' : '--ciphers', $suite
    );

    usage_is usage_of($nginx->master, $nginx->workers), 'idle', "$suite: fastaes starts idle";
    my $client = run_inspected($nginx->curl('medium', @only), without_fastaes());
    is fingerprint($client->{output}), fingerprint($files{medium}),
        "$suite: TLS $version delivers the file";
    usage_is $client->{usage},          'not-loaded', "$suite: the client has no fastaes";
    usage_is usage_of($nginx->workers), $usage,       "$suite: in the workers it is $usage";
    return;
}

# Runs the commands at the top of the example, with a pause before the last, which stops nginx.
sub check_example () {
    my $example = read_file(source_folder() . '/conf/nginx.conf');
    my ($tree, $port, $example_port) =
        (scratch_folder(), free_port(), Harness::Nginx::example_port());
    $example =~ s/:$example_port\b/:$port/gx;

    mkdir "$tree/conf" or die "cannot create $tree/conf: $!\n";
    write_file("$tree/conf/nginx.conf", $example);
    symlink build_folder(), "$tree/build";

    my @commands = $example =~ /^[#][ ]{5}(.*)/gmx;
    splice @commands, -1, 0, 'head -c 2000000 /dev/zero';
    my $shell = start(
        [qw(sh -c), join "\n", "cd $tree || exit", @commands],
        env  => {OPENSSL_CONF => '/dev/null', TMPDIR => $tree, no_proxy => q{*}},
        held => 1
    );
    $shell->await_held_output;
    my ($master) = map { read_file($_) =~ /(\d+)/x } glob "$tree/*/nginx.pid";
    my $usage    = usage_of(children_of($master // -1));
    my $result   = $shell->finish;

    is $result->{output} =~ tr/\0//dr, "hello\n", 'the commands in conf/nginx.conf serve a page'
        or diag $result->{errors};
    usage_is $usage, 'used', 'they use fastaes';
    ok wait_until('nginx stops', sub { !is_running($master) }), 'and they stop nginx';
    return;
}

# One download is left half done in an old worker, and must finish after the change.
sub check_change ($nginx, $change) {
    my $straddler = start($nginx->curl('large'), without_fastaes(), held => 1);
    $straddler->await_held_output;
    my @old = $nginx->workers;

    $nginx->$change;
    is fingerprint($nginx->download('medium')), fingerprint($files{medium}),
        "after the $change, a new download is intact";
    usage_is usage_of($nginx->workers), 'used', 'the new workers use fastaes';
    usage_is usage_of(@old),            'used', 'an old one is still at work with it';
    is fingerprint($straddler->finish->{output}), fingerprint($large),
        'and finishes its download intact';
    return;
}

sub check_under_load () {
    my $nginx = Harness::Nginx->new(with_fastaes(), files => {%files, large => $large});

    # nginx may close a kept connection just as it is reused, which wrk would count as an error.
    my @load = ($wrk, qw(-t 1 -c 16 -d 2m --timeout 2m -H), 'Connection: close');
    my $load = start([@load, $nginx->url('small')], without_fastaes());

    $load->await('the load arrives', sub { usage_of($nginx->workers) ne 'idle' });
    check_change($nginx, $_) for qw(reload upgrade);

    # wrk can miss a single interrupt.
    wait_until('wrk stops', sub { $load->has_ended || !kill 'INT', $load->pid });
    my $report = $load->finish->{output};
    like $report,             qr/^\s*[1-9]\d*[ ]requests[ ]in/mx, 'wrk made requests all the while';
    unlike $report,           qr/Socket[ ]errors|Non-2xx/x,       'none of them failed';
    unlike $nginx->error_log, qr/\[(?:error|crit|alert|emerg)\]/x, 'nginx logged no error';
    return;
}

for my $size (qw(128_GCM_SHA256 256_GCM_SHA384)) {
    check_suite('1.2', "ECDHE-ECDSA-AES$size" =~ tr/_/-/r, 'used');
    check_suite('1.3', "TLS_AES_$size",                    'used');
}
check_suite('1.3', 'TLS_CHACHA20_POLY1305_SHA256', 'idle');
check_example();
check_under_load();

done_testing;
