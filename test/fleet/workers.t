#!/usr/bin/env perl

# A server's use of fastaes outlives the workers that made it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Copy qw(cp);
use Test::More;

use Fleet             qw(compile needed status_of);
use Harness::Files    qw(scratch_folder write_file);
use Harness::Loopback qw(free_port make_certificate);
use Harness::Nginx;
use Harness::OpenSSL qw(build_folder source_folder with_fastaes without_fastaes);
use Harness::Process qw(must_run start wait_until);

sub is_used_by_the_departed ($pid) {
    my $report = wait_until(
        'the workers that used it have exited',
        sub {
            my $status = status_of($pid);
            return !grep({ $_->{used} } $status->{processes}->@*) && $status;
        }
    );
    is "$report->{state} $report->{exit}", 'used 0', 'still used, once the worker has gone';
    like $report->{text}, qr/\A$pid[ ]\S+\s+used[ ]by[ ]its[ ]family/x, 'the text says by whom';
    return;
}

subtest 'nginx after a reload' => sub {
    needed($_) for qw(nginx curl);
    my ($nginx, $other) = map { Harness::Nginx->new(with_fastaes(), files => {a => 'hello'}) } 1, 2;
    is status_of($nginx->master)->{state}, 'idle', 'idle at first';
    $nginx->download('a');
    $nginx->reload;
    is_used_by_the_departed($nginx->master);
    is status_of($other->master)->{state}, 'idle', 'another nginx stays idle';
};

subtest 'PostgreSQL after its backends have exited' => sub {
    my ($programs) = map { s{/initdb\z}{}xr } reverse glob '/usr/lib/postgresql/*/bin/initdb';
    plan skip_all => 'PostgreSQL is missing; try tools/setup services' if !$programs;

    # It refuses to run as root, and another user may be unable to reach the build.
    my ($folder, $port) = (scratch_folder(), free_port());
    my @as_user =
        $> == 0 ? (needed('setpriv'), qw(--reuid=65534 --regid=65534 --clear-groups)) : ();
    my ($certificate, $key) = make_certificate($folder);
    cp($_, $folder)
        for build_folder() . '/provider/fastaes.so', source_folder() . '/conf/openssl.cnf';
    my $password = int rand 1e15;
    chmod 0600, write_file("$folder/password", $password);
    chown 65_534, 65_534, $folder, glob "$folder/*" if $> == 0;

    must_run(
        [
            @as_user, "$programs/initdb", qw(--no-sync --no-locale -A scram-sha-256 -U test),
            "--pwfile=$folder/password", "$folder/data"
        ]
    );
    my @settings = map { (-c => $_) } 'listen_addresses=127.0.0.1', "port=$port",
        'unix_socket_directories=', 'ssl=on', "ssl_cert_file=$certificate", "ssl_key_file=$key";
    my $server = start(
        [@as_user, "$programs/postgres", -D => "$folder/data", @settings],
        with_fastaes(OPENSSL_CONF => "$folder/openssl.cnf", OPENSSL_MODULES => $folder)
    );
    $server->await_message(qr/ready[ ]to[ ]accept/x);
    is status_of($server->pid)->{state}, 'idle', 'idle at first';

    my $target =
        "host=127.0.0.1 port=$port user=test password=$password dbname=postgres sslmode=require";
    is must_run(["$programs/psql", qw(-X -A -t -c), 'SELECT 6 * 7', $target], without_fastaes()),
        "42\n", 'it answers over TLS';
    is_used_by_the_departed($server->pid);
    $server->stop('INT');
};

is must_run([compile('reloading', '-lcrypto')], without_fastaes(FASTAES_COUNTERS => 'on')), "1 0\n",
    'providers share one page, which goes with the last of them';

done_testing;
