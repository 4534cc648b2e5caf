#!/usr/bin/env perl

# Real programs get AES from fastaes through the block, on each release of OpenSSL.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Harness::Files    qw(fingerprint read_file sample_bytes scratch_folder write_file);
use Harness::Loopback qw(accepts_connections free_port make_certificate);
use Harness::Nginx;
use Harness::OpenSSL qw(for_each_release suits_system_programs);
use Harness::Process qw(start);
use Harness::Proof   qw(needed_program run_inspected usage_is usage_of);
use Tool             qw(enabled isolate);

isolate();
needed_program($_) for qw(nginx curl);

my $FILE = sample_bytes(1 << 20);

# With GCM alone, a use is one by TLS and not by the random generator.
my $config = enabled("openssl_conf = start\n[start]\n", [qw(--modes gcm)]);

sub check_transfer ($name, $client, $environment, @servers) {
    my $result = run_inspected($client, env => $environment);
    is fingerprint(substr $result->{output}, -length $FILE), fingerprint($FILE),
        "$name: the file arrives";
    usage_is($result->{usage},   'used', "$name: the client runs on fastaes");
    usage_is(usage_of(@servers), 'used', "$name: so does the server");
    return;
}

sub check_nginx ($name, $prefix = undef) {
    my %environment =
        (OPENSSL_CONF => $config, $prefix ? (LD_LIBRARY_PATH => _libraries($prefix)) : ());
    my $nginx = Harness::Nginx->new(env => \%environment, files => {a => $FILE});
    like read_file('/proc/' . $nginx->master . '/maps'), qr{\Q$prefix\E/lib/libcrypto}x,
        "$name: nginx has that release"
        if $prefix;
    return check_transfer("$name, nginx and curl", $nginx->curl('a'), \%environment,
        $nginx->workers);
}

# Only OpenSSL's own, since the folder has other libraries too.
sub _libraries ($prefix) {
    my $folder = scratch_folder();
    symlink "$prefix/lib/$_", "$folder/$_"
        or die "cannot link $_: $!\n"
        for qw(libcrypto.so.3 libssl.so.3);
    return $folder;
}

# For a release that the system's nginx and curl cannot run on.
sub check_own_server ($name, $prefix) {
    my ($folder,      $port) = (scratch_folder(), free_port());
    my ($certificate, $key)  = make_certificate($folder);
    write_file("$folder/a", $FILE);
    my $server = start(
        [
            qw(env -C), $folder, "$prefix/bin/openssl", qw(s_server -WWW -accept),
            "127.0.0.1:$port",
            -cert => $certificate,
            -key  => $key
        ],
        env => {OPENSSL_CONF => $config}
    );
    $server->await('it listens', sub { accepts_connections($port) });
    my @client = (
        "$prefix/bin/openssl", qw(s_client -quiet -connect),
        "127.0.0.1:$port",     -CAfile => $certificate
    );
    my $request = write_file("$folder/request", "GET /a HTTP/1.0\r\n\r\n");
    return check_transfer(
        "$name, s_server and s_client",
        ['sh', '-c', 'exec "$@" <"$0"', $request, @client],
        {OPENSSL_CONF => $config},
        $server->pid
    );
}

check_nginx('the system');
for_each_release(
    '3.0',
    sub ($prefix, $release) {
        (suits_system_programs($release) ? \&check_nginx : \&check_own_server)->($release, $prefix);
    }
);

done_testing;
