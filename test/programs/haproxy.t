#!/usr/bin/env perl

# haproxy uses fastaes on both sides, between a client and a server that do not.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files    qw(fingerprint read_file sample_bytes scratch_folder write_file);
use Harness::Loopback qw(accepts_connections curl_command free_port make_certificate);
use Harness::Nginx;
use Harness::OpenSSL qw(with_fastaes without_fastaes);
use Harness::Process qw(must_run start);
use Harness::Proof   qw(needed_program usage_is usage_of);

my ($haproxy) = map { needed_program($_) } qw(haproxy nginx curl);

my $sample = sample_bytes(3_000_017);
my $origin = Harness::Nginx->new(without_fastaes(), files => {sample => $sample});
my $folder = scratch_folder();
my ($certificate, $key) = make_certificate($folder);
my $bundle = write_file("$folder/bundle.pem", read_file($certificate) . read_file($key));

for my $version (qw(1.2 1.3)) {
    my $port   = free_port();
    my $only   = "ssl-min-ver TLSv$version ssl-max-ver TLSv$version";
    my $config = write_file("$folder/haproxy.cfg", <<"END");
global
    maxconn 16
listen relay
    mode http
    timeout connect 2m
    timeout client 2m
    timeout server 2m
    bind 127.0.0.1:$port ssl crt $bundle $only
    server origin 127.0.0.1:@{[$origin->port]} ssl ca-file @{[$origin->certificate]} $only
END
    my $proxy = start([$haproxy, '-db', -f => $config], with_fastaes());
    $proxy->await('haproxy listens', sub { accepts_connections($port) });
    usage_is usage_of($proxy->pid), 'idle', "TLS $version: fastaes starts idle";

    my $received =
        must_run(curl_command($certificate, "https://127.0.0.1:$port/sample"), without_fastaes());
    is fingerprint($received), fingerprint($sample), "TLS $version: the file passes through intact";
    usage_is usage_of($proxy->pid), 'used', "TLS $version: haproxy used fastaes";
}
usage_is usage_of($origin->workers), 'not-loaded', 'the server behind it has none';

done_testing;
