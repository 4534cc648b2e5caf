package Harness::Loopback;

# Ports and certificates for servers on 127.0.0.1.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use IO::Socket::INET;

use Harness::Process qw(find_program must_run);

our @EXPORT_OK = qw(accepts_connections curl_command free_port is_free_port make_certificate);

sub is_free_port ($port) {
    my @address = (LocalAddr => '127.0.0.1', LocalPort => $port);
    return IO::Socket::INET->new(@address, Proto => 'tcp')
        && IO::Socket::INET->new(@address, Proto => 'udp') ? 1 : 0;
}

# From below the ephemeral range, where no client can take it before the server does.
sub free_port () {
    state %given;
    for (1 .. 1000) {
        my $port = 10_000 + int rand 22_000;
        return $port if !$given{$port}++ && is_free_port($port);
    }
    die "no port is free on loopback\n";
}

sub accepts_connections ($port) {
    return defined IO::Socket::INET->new(PeerAddr => '127.0.0.1', PeerPort => $port);
}

# Self-signed, for 127.0.0.1. Returns the paths of the certificate and its key.
sub make_certificate ($folder) {
    my ($certificate, $key) = ("$folder/certificate.pem", "$folder/key.pem");
    must_run(
        [
            find_program('openssl'),
            qw(req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2),
            qw(-subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1),
            -keyout => $key,
            -out    => $certificate
        ],
        env => {OPENSSL_CONF => '/dev/null'}
    );
    return ($certificate, $key);
}

# Ignores the user's curlrc and proxies.
sub curl_command ($certificate, @arguments) {
    my @plainly = qw(--disable --silent --show-error --fail --noproxy *);
    return [find_program('curl'), @plainly, '--cacert' => $certificate, @arguments];
}

1;
