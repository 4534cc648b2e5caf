#!/usr/bin/env perl

# The Debian package from installation to removal, on the stock config, under a running nginx and
# sshd. Their clients run outside the root, without fastaes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Copy qw(cp);
use File::Path qw(make_path);
use JSON::PP   qw(decode_json);
use Test::More;

use DebianRoot;
use Harness::Files    qw(fingerprint read_file sample_bytes scratch_folder write_file);
use Harness::Loopback qw(accepts_connections free_port make_certificate);
use Harness::OpenSSL  qw(source_folder);
use Harness::Process  qw(children_of find_program must_run run start);
use Tool              qw(isolate);

plan skip_all => 'a throwaway root takes root'           if $> != 0;
plan skip_all => 'this system is not Debian'             if !DebianRoot::release();
plan skip_all => 'debootstrap is not installed'          if !find_program('debootstrap');
plan skip_all => 'apt has no mirror for this release'    if !DebianRoot::mirror();
plan skip_all => 'mount namespaces are not allowed here' if !isolate();

my $root = DebianRoot->new;
my ($SITE, $CONFIG)       = ('/srv/site', $root->path('/etc/ssl/openssl.cnf'));
my ($STOCK, $FILE)        = (read_file($CONFIG), sample_bytes(300_000));
my ($web_port, $ssh_port) = (free_port(), free_port());
my $client = scratch_folder();
my ($nginx, $sshd, $session);

sub inside (@command) {
    return must_run($root->command(@command));
}

sub build_packages (@versions) {
    my $folder = scratch_folder();
    for my $version (@versions) {
        my $package = must_run(
            [source_folder() . '/tools/package', $folder],
            env => {FASTAES_PACKAGE_VERSION => $version}
        );
        cp($package =~ s/\n//xr, $root->path("/tmp/$version.deb")) or die "no package: $!\n";
    }
    return;
}

sub prepare_servers () {
    my $site = $root->path($SITE);
    make_path("$site/html", $root->path('/run/sshd'));
    make_certificate($site);
    write_file("$site/html/file", $FILE);
    write_file("$site/nginx.conf",
        read_file($root->path('/usr/share/fastaes/conf/nginx.conf')) =~ s/:8443\b/:$web_port/gxr);

    must_run([qw(ssh-keygen -q -t ed25519 -N), q{}, -f => "$client/key"]);
    write_file("$site/authorized_keys", read_file("$client/key.pub"));
    write_file("$site/sshd_config",     <<~"END");
        ListenAddress 127.0.0.1:$ssh_port
        AuthorizedKeysFile $SITE/authorized_keys
        Ciphers aes256-gcm\@openssh.com
        END
    return;
}

sub ssh (@arguments) {
    my @options = (
        'BatchMode=yes',
        'StrictHostKeyChecking=accept-new',
        "UserKnownHostsFile=$client/known_hosts"
    );
    return [
        qw(ssh -F none -l root -p), $ssh_port,
        -i => "$client/key",
        (map { "-o$_" } @options), @arguments
    ];
}

sub restart_servers () {
    $_->stop for grep { defined } $session, $nginx, $sshd;
    $nginx = start($root->command(nginx => -p => $SITE, qw(-c nginx.conf -g), 'daemon off;'));
    $sshd  = start($root->command(qw(/usr/sbin/sshd -D -e -f), "$SITE/sshd_config"));
    $nginx->await('nginx has workers', sub { children_of($nginx->pid) == 2 });
    $sshd->await('sshd listens', sub { accepts_connections($ssh_port) });
    $session = start(ssh(qw(-M -N -S), "$client/session", '127.0.0.1'));
    $session->await('ssh has logged in', sub { -S "$client/session" });
    return;
}

sub check_servers () {
    my @workers = children_of($nginx->pid);
    my @cat     = ('127.0.0.1', cat => "$SITE/html/file");
    my %ways    = (
        'nginx serves' => [
            qw(curl --disable --silent --show-error --noproxy * --cacert),
            $root->path("$SITE/certificate.pem"),
            "https://127.0.0.1:$web_port/file"
        ],
        'a new login works'        => ssh(@cat),
        'the open session goes on' => ssh(-S => "$client/session", '-oProxyCommand=false', @cat),
    );
    is fingerprint(must_run($ways{$_})), fingerprint($FILE), $_ for sort keys %ways;
    is_deeply [children_of($nginx->pid)], \@workers, 'from the same workers';
    unlike read_file($root->path("$SITE/error.log")), qr/exited[ ]on[ ]signal/x, 'none has crashed';
    return;
}

sub states_are ($state) {
    for my $server ([nginx => $nginx], [sshd => $sshd]) {
        my $report = run($root->command(qw(fastaes status --json), $server->[1]->pid));
        is decode_json($report->{output})->{state}, $state, "$server->[0] is $state";
    }
    return;
}

sub check_restart ($state) {
    restart_servers();
    check_servers();
    states_are($state);
    return;
}

build_packages(qw(1.0 1.1));

subtest 'installing enables nothing' => sub {
    inside(qw(dpkg --install /tmp/1.0.deb));
    is inside(qw(dpkg --verify fastaes)),                      q{},    'the files are intact';
    is read_file($CONFIG),                                     $STOCK, 'the config is untouched';
    is run($root->command(qw(fastaes status)))->{status} >> 8, 1,      'status says so';
    prepare_servers();
    check_restart('not-loaded');
};

subtest 'enable' => sub {
    my $output = inside(qw(fastaes enable));
    like $output,   qr{\AChanged[ ]/etc/ssl/openssl[.]cnf}x,   'it finds the config';
    unlike $output, qr/Warning: (?![ ]that[ ]is[ ]a[ ]loss)/x, 'and has no warning about it';
    is_deeply [sort $output =~ /^\s+(\S+)[ ][(]PID/gxm], [qw(nginx sshd)], 'it lists the servers';
    like inside(qw(fastaes status)), qr/^AES-256-GCM\s+fastaes/xm, 'status says so';
    check_servers();
    check_restart('used');
};

my $enabled = read_file($CONFIG);
for my $step ([upgrade => '1.1'], [downgrade => '1.0']) {
    my ($name, $version) = $step->@*;
    subtest $name => sub {
        inside(qw(dpkg --install), "/tmp/$version.deb");
        is inside(qw(dpkg-query --show fastaes)), "fastaes\t$version\n", 'the version';
        is read_file($CONFIG),                    $enabled,              'fastaes stays enabled';
        check_servers();
        states_are('replaced');
        check_restart('used');
    };
}

subtest 'removal disables first' => sub {
    my $other = write_file($root->path('/tmp/other.cnf'), $enabled);
    inside(qw(env OPENSSL_CONF=/tmp/other.cnf dpkg --remove fastaes));
    is read_file($CONFIG),                         $STOCK,   'the config is as Debian ships it';
    is read_file($other),                          $enabled, 'whatever OPENSSL_CONF says';
    is inside(qw(find /usr /etc -name *fastaes*)), q{},      'no file is left';
    check_servers();
    restart_servers();
    check_servers();
};

subtest 'a config that still names the missing module locks nobody out' => sub {
    write_file($CONFIG, $enabled);
    restart_servers();
    check_servers();
};

$_->stop for $session, $nginx, $sshd;
done_testing;
