#!/usr/bin/env perl

# curl, Python and Node download through fastaes from a server that does not use it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files qw(fingerprint read_file sample_bytes scratch_folder write_file);
use Harness::Nginx;
use Harness::OpenSSL qw(source_folder with_fastaes without_fastaes);
use Harness::Proof   qw(needed_program run_inspected usage_is usage_of);

my ($python, $node) = map { needed_program($_) } qw(python3 node curl nginx);

# Both take a certificate, a URL and a TLS version.
my $PYTHON_CLIENT = <<'END';
import ssl, sys, urllib.request
certificate, url, version = sys.argv[1:]
context = ssl.create_default_context(cafile=certificate)
context.minimum_version = context.maximum_version = ssl.TLSVersion["TLSv" + version.replace(".", "_")]
sys.stdout.buffer.write(urllib.request.urlopen(url, context=context).read())
END

my $NODE_CLIENT = <<'END';
const [certificate, url, version] = process.argv.slice(1);
const ca = fs.readFileSync(certificate);
const only = { minVersion: "TLSv" + version, maxVersion: "TLSv" + version };
https.get(url, { ca, ...only }, (response) => response.pipe(process.stdout));
END

my $sample = sample_bytes(3_000_017);
my $nginx  = Harness::Nginx->new(without_fastaes(), files => {sample => $sample});
my @target = ($nginx->certificate, $nginx->url('sample'));

my %command_for = (
    curl   => sub ($version) { $nginx->curl('sample', "--tlsv$version", '--tls-max', $version) },
    Python => sub ($version) { [$python, qw(-I -c), $PYTHON_CLIENT, @target, $version] },
    Node   => sub ($version) { [$node,   '-e',      $NODE_CLIENT,   @target, $version] },
);

for my $client (sort keys %command_for) {
    for my $version (qw(1.2 1.3)) {
        my $result =
            run_inspected($command_for{$client}->($version), with_fastaes(no_proxy => q{*}));
        is fingerprint($result->{output}), fingerprint($sample),
            "$client downloads over TLS $version";
        usage_is $result->{usage}, 'used', "$client used fastaes";
    }
}
usage_is usage_of($nginx->workers), 'not-loaded', 'the server has none';

my $folder = scratch_folder();
my $config = read_file(source_folder() . '/conf/openssl.cnf') =~ s/^nodejs_conf.*//mrx;
my $result = run_inspected($command_for{Node}->('1.3'),
    with_fastaes(OPENSSL_CONF => write_file("$folder/no-node.cnf", $config)));
usage_is $result->{usage}, 'not-loaded', 'Node needs nodejs_conf';

done_testing;
