#!/usr/bin/env perl

# nginx runs CBC suites and session tickets on fastaes, which offers no other mode here.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use POSIX qw(mkfifo);
use Test::More;

use Harness::Files    qw(fingerprint read_file sample_bytes scratch_folder write_file);
use Harness::Loopback qw(make_certificate);
use Harness::Nginx;
use Harness::OpenSSL qw(with_fastaes without_fastaes);
use Harness::Process qw(must_run);
use Harness::Proof   qw(needed_program usage_is usage_of);

my (undef, $gnutls, $openssl) = map { needed_program($_) } qw(nginx gnutls-cli openssl);

my $folder        = scratch_folder();
my $file          = sample_bytes(300_017);
my $ticket_key    = write_file("$folder/ticket.key", sample_bytes(80));
my ($certificate) = make_certificate($folder);

# Long, so that nginx has many blocks to decrypt too.
my $request = write_file("$folder/request", "GET /file HTTP/1.0\r\nX: " . 'x' x 3000 . "\r\n\r\n");

my $pipe = "$folder/pipe";
mkfifo($pipe, 0600) or die "cannot make $pipe: $!\n";

my @WITH_CBC = with_fastaes(FASTAES_MODES => 'cbc');

# All share a certificate, since nginx resumes only the sessions of its own.
sub start_nginx ($directives, %options) {
    my $edit = sub ($config) {
        $config =~ s/^\s*ssl_certificate(?:_key)?[ ]\K/$folder\//gmx;
        return $config =~ s/ssl_ciphers[ ].*/$directives/rx;
    };
    return Harness::Nginx->new(%options, files => {file => $file}, edit => $edit);
}

# Returns what GnuTLS says of the connection.
sub download_with_gnutls ($label, $nginx, $priority, @options) {
    my @command = (
        $gnutls, '127.0.0.1', @options,
        '--port'       => $nginx->port,
        '--x509cafile' => $certificate,
        '--logfile'    => "$folder/log",
        '--priority'   => "NORMAL:-VERS-ALL:+VERS-TLS1.2:+SHA256:+SHA384:$priority",
    );

    # Its input stays open. At the end of that, it would close the connection, and nginx might
    # answer with a reset.
    open my $input, '+<', $pipe or die "cannot open $pipe: $!\n";
    syswrite $input, read_file($request);
    my (undef, $body) = split /\r\n\r\n/x, must_run(\@command, input => $pipe), 2;
    close $input;
    is fingerprint($body // q{}), fingerprint($file), "$label: GnuTLS gets the file";
    return read_file("$folder/log");
}

# With MAC-then-encrypt, the cipher must find the MAC behind the padding. For SHA-1 and SHA-256,
# OpenSSL may take a combined cipher of its own then.
sub check_suite ($suite, $order) {
    my $nginx = start_nginx("ssl_ciphers $suite; ssl_session_tickets off;", @WITH_CBC);
    my $label = "$suite, $order";

    usage_is usage_of($nginx->workers), 'idle', "$label: fastaes starts idle";
    my $log = download_with_gnutls($label, $nginx, $order =~ /\AMAC/x ? '%NO_ETM' : '%FORCE_ETM');
    like $log, qr/AES-\d+-CBC/x, "$label: it agreed on CBC";
    is $log =~ /\bEtM\b/x ? 'encrypt-then-MAC' : 'MAC-then-encrypt', $order,
        "$label: in that order";
    usage_is usage_of($nginx->workers), 'used', "$label: nginx used fastaes";
    return;
}

sub connect_with_openssl ($nginx, $version, @options) {
    my @command = ($openssl, qw(s_client -ign_eof -connect), '127.0.0.1:' . $nginx->port);
    return must_run([@command, $version, @options], without_fastaes(), input => $request);
}

# The records are AES-GCM on default, so only a ticket can key fastaes.
sub check_tickets ($version, $our_part) {
    my %nginx = map {
        $_ => start_nginx("ssl_session_ticket_key $ticket_key;",
            $_ eq $our_part ? @WITH_CBC : without_fastaes())
    } qw(seals opens);

    connect_with_openssl($nginx{seals}, $version, -sess_out => "$folder/session");
    ok
        scalar(connect_with_openssl($nginx{opens}, $version, -sess_in => "$folder/session") =~
            /^Reused,/mx),
        "$version: one nginx resumes the other's session";
    usage_is usage_of($nginx{$_}->workers), $_ eq $our_part ? 'used' : 'not-loaded',
        "$version: the one that $_ the ticket " . ($_ eq $our_part ? 'used fastaes' : 'has none')
        for qw(seals opens);
    return;
}

sub check_resumption_by_gnutls () {
    my $nginx = start_nginx('ssl_ciphers ECDHE-ECDSA-AES256-SHA384;', @WITH_CBC);
    like download_with_gnutls('a ticket and CBC', $nginx, '%NO_ETM', '--resume'),
        qr/is[ ]a[ ]resumed[ ]session/x, 'in a resumed session';
    return;
}

check_suite("ECDHE-ECDSA-$_",            'encrypt-then-MAC') for qw(AES128-SHA AES256-SHA384);
check_suite('ECDHE-ECDSA-AES256-SHA384', 'MAC-then-encrypt');
for my $version (qw(-tls1_2 -tls1_3)) {
    check_tickets($version, $_) for qw(seals opens);
}
check_resumption_by_gnutls();

done_testing;
