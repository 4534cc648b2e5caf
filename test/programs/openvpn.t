#!/usr/bin/env perl

# OpenVPN's data channel runs on fastaes against a peer that does not use it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files    qw(read_file scratch_folder);
use Harness::Loopback qw(free_port make_certificate);
use Harness::OpenSSL  qw(with_fastaes without_fastaes);
use Harness::Process  qw(start);
use Harness::Proof    qw(needed_program usage_is usage_of);

my $openvpn = needed_program('openvpn');
my $folder  = scratch_folder();
my ($certificate, $key) = make_certificate($folder);

# With no device there is no route either, and the traffic is OpenVPN's own pings. The control
# channel is kept off AES, so that only the data channel can key fastaes.
sub start_end ($cipher, $port, $role, %options) {
    my $status  = "$folder/status-$port";
    my @command = (
        $openvpn, @$role,
        qw(--dev null --disable-dco --local 127.0.0.1 --ping 1 --verb 3),
        qw(--tls-version-min 1.3 --tls-ciphersuites TLS_CHACHA20_POLY1305_SHA256),
        '--lport'        => $port,
        '--data-ciphers' => $cipher,
        '--ca'           => $certificate,
        '--cert'         => $certificate,
        '--key'          => $key,
        '--status', $status, 1,
    );
    my $process = start(\@command, %options);
    $process->await_message(qr/link[ ]local/x);
    return {process => $process, status => $status};
}

# Counted after the tag has been checked.
sub authenticated_bytes ($end) {
    return $end->{process}->await('a ping is decrypted',
        sub { read_file($end->{status}) =~ /^Auth[ ]read[ ]bytes,(\d+)\n/mx && $1 });
}

for my $cipher (qw(AES-128-GCM AES-256-GCM)) {
    my $port = free_port();
    my $ours = start_end($cipher, $port, [qw(--tls-server --dh none)], with_fastaes());
    usage_is usage_of($ours->{process}->pid), 'idle', "$cipher: fastaes starts idle";

    my $theirs = start_end($cipher, free_port(), [qw(--tls-client --remote 127.0.0.1), $port],
        without_fastaes());
    ok authenticated_bytes($theirs), "$cipher: the peer accepts our packets";
    ok authenticated_bytes($ours),   "$cipher: we accept the peer's";
    usage_is usage_of($ours->{process}->pid),   'used',       "$cipher: OpenVPN used fastaes";
    usage_is usage_of($theirs->{process}->pid), 'not-loaded', "$cipher: the peer has none";
    unlike join(q{}, map { $_->{process}->transcript } $ours, $theirs), qr/Decrypt[ ]error/x,
        "$cipher: neither rejected a packet";
}

done_testing;
