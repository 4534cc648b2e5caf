#!/usr/bin/env perl

# QUIC runs on fastaes at either end, against a peer that does not use it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use File::Basename qw(basename);
use Test::More;

use Harness::Build    qw(compile_for_release);
use Harness::Files    qw(fingerprint sample_bytes scratch_folder write_file);
use Harness::Loopback qw(free_port make_certificate);
use Harness::OpenSSL  qw(for_each_release with_fastaes without_fastaes);
use Harness::Process  qw(start);
use Harness::Proof    qw(run_inspected usage_is usage_of);

my $folder  = scratch_folder();
my $sample  = sample_bytes(2_000_003);
my $input   = write_file("$folder/sample",  $sample);
my $request = write_file("$folder/request", "\n");
my ($certificate, $key) = make_certificate($folder);

sub check ($prefix, $program, $our_end, $modes, $suite) {
    my $label = basename($prefix) . " $our_end, $suite, modes $modes";
    my %options =
        map { $_ => [$_ eq $our_end ? with_fastaes(FASTAES_MODES => $modes) : without_fastaes()] }
        qw(client server);
    my $port = free_port();
    my $server =
        start([$program, $port, $certificate, $key], $options{server}->@*, input => $input);
    $server->await_message(qr/^listening/mx);

    my @client = (
        "$prefix/bin/openssl", qw(s_client -quic -alpn sample -quiet -verify_return_error),
        -CAfile       => $certificate,
        -ciphersuites => $suite,
        -connect      => "127.0.0.1:$port"
    );
    my $client = run_inspected(\@client, $options{client}->@*, input => $request);
    my %usage  = (client => $client->{usage}, server => usage_of($server->pid));

    is fingerprint($client->{output}), fingerprint($sample), "$label: the stream arrives intact"
        or diag $server->transcript;
    usage_is delete $usage{$our_end}, 'used',       "$label: it used fastaes";
    usage_is + (values %usage)[0],    'not-loaded', "$label: the peer has none";
    return;
}

for_each_release(
    '3.5',
    sub ($prefix, $) {
        my $program = compile_for_release($prefix, 'programs/quic_server.c');
        for my $end (qw(client server)) {
            check($prefix, $program, $end, 'all', 'TLS_AES_256_GCM_SHA384');

            # Alone, each shows its own use: GCM for the packets, and ECB for their headers.
            check($prefix, $program, $end, $_, 'TLS_AES_128_GCM_SHA256') for qw(gcm ecb);
        }
    }
);

done_testing;
