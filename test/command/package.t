#!/usr/bin/env perl

# The Debian packages from installation to removal, on the stock config, under a running nginx and
# sshd. Their clients run outside the root, without fastaes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Basename qw(basename);
use File::Path     qw(make_path);
use JSON::PP       qw(decode_json);
use Test::More;

use DebianRoot;
use Harness::Files    qw(fingerprint read_file sample_bytes scratch_folder write_file);
use Harness::Loopback qw(accepts_connections free_port make_certificate);
use Harness::Process  qw(children_of must_run run start);
use Packages          qw(build_packages released_package version);

plan skip_all => $_ for DebianRoot::obstacle();

my $root = DebianRoot->new;
my ($SITE, $FILE)         = ('/srv/site', sample_bytes(300_000));
my ($web_port, $ssh_port) = (free_port(), free_port());
my $client = scratch_folder();
my ($nginx, $sshd, $session);

sub inside (@command) {
    return must_run($root->command(@command));
}

# The conffile, and the link to it, which 0.2.0 replaces.
sub configs () {
    return inside(qw(cat /etc/ssl/openssl.cnf /usr/lib/ssl/openssl.cnf));
}

# Copies a package into the root, and returns its path there.
sub bring ($package) {
    my $path = '/srv/' . basename($package);
    write_file($root->path($path), read_file($package));
    return $path;
}

sub apt_get (@arguments) {
    return inside(qw(env DEBIAN_FRONTEND=noninteractive apt-get -qy --allow-downgrades),
        @arguments);
}

sub installed () {
    my $format = '${db:Status-Status} ${Package}=${Version}\n'
        ;    ## no critic (RequireInterpolationOfMetachars)
    return join q{ },
        inside(qw(dpkg-query --show --showformat), $format) =~ /^installed[ ](fastaes.*)/gmx;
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

my $STOCK = configs();
my ($THIS, $NEXT) = (version(), version() . '.1');
my ($package, $module_only) = map { bring($_) } build_packages('deb', version => $THIS);
my ($next_package) = map { bring($_) } build_packages('deb', version => $NEXT);

sub check_module_alone () {
    is installed(), "fastaes-module=$THIS", 'the module is installed alone';
    like inside(qw(env OPENSSL_CONF=/usr/share/fastaes/conf/openssl.cnf openssl list -providers)),
        qr/^\s+fastaes\n .*\n \s+version:[ ]\Q$THIS\E$/imx, 'and loads with its example config';
    return;
}

unlike inside(qw(dpkg-deb --field), $module_only, 'Depends'), qr/perl/x, 'the module needs no Perl';

for my $installer ([qw(dpkg --install)], [qw(apt-get -qy install)]) {
    subtest "@{$installer}" => sub {
        my $check_whole = sub ($name) {
            inside($installer->@*, $package);
            is installed(), "fastaes=$THIS", $name;
            inside(qw(fastaes enable --modes gcm));
            like inside(qw(openssl list -providers)), qr/FastAES/x, 'it has command and module';
        };
        $check_whole->('what tools/package prints installs by itself');
        inside($installer->@*, $module_only);
        check_module_alone();
        is configs(), $STOCK, 'the command has disabled fastaes before it went';
        $check_whole->('the whole package takes its place again');
        inside(qw(dpkg --remove fastaes));
    };
}

subtest 'installing enables nothing' => sub {
    apt_get(install => $package);
    is inside(qw(fastaes --version)),     "fastaes $THIS\n",      'the command has their version';
    is inside(qw(dpkg --verify fastaes)), q{},                    'the files are intact';
    is configs(),                         $STOCK,                 'the config is untouched';
    is run($root->command(qw(fastaes status)))->{status} >> 8, 1, 'status says so';
    prepare_servers();
    check_restart('not-loaded');
};

subtest 'enable' => sub {
    my $output = inside(qw(fastaes enable));
    like $output,   qr{\AChanged[ ]\S+/ssl/openssl[.]cnf}x,    'it finds the config';
    unlike $output, qr/Warning: (?![ ]that[ ]is[ ]a[ ]loss)/x, 'and has no warning about it';
    like join(q{ }, sort $output =~ /^\s+(\S+)[ ][(]PID/gxm),
        qr/\Anginx[ ]sshd(?:[ ]sshd-session)?\z/x,    # a program of its own since OpenSSH 9.8
        'it lists the servers';
    like inside(qw(fastaes status)), qr/^\s*gcm\s+fastaes/ixm, 'status says so';
    check_servers();
    check_restart('used');
};

sub check_replacement ($replacement, $version) {
    my $before = configs();
    apt_get(install => $replacement);
    is installed(), "fastaes=$version", 'the version';
    is configs(),   $before,            'fastaes stays enabled';
    check_servers();
    states_are('replaced');
    check_restart('used');
    return;
}

sub check_removal () {
    my $text = "openssl_conf = start\n[start]\n";
    write_file($root->path('/tmp/other.cnf'), $text);
    inside(
        qw(fastaes enable --config /tmp/other.cnf --module),
        inside(qw(find /usr -name fastaes.so)) =~ /(.+)/x
    );
    inside(qw(env OPENSSL_CONF=/tmp/other.cnf apt-get -qy remove fastaes));
    is configs(),                                  $STOCK, 'the config is as Debian ships it';
    isnt read_file($root->path('/tmp/other.cnf')), $text,  'whatever OPENSSL_CONF says';
    is inside(qw(find /usr /etc -name *fastaes*)), q{},    'no file is left';
    check_servers();
    restart_servers();
    check_servers();
    return;
}

subtest 'upgrade', \&check_replacement, $next_package, $NEXT;
subtest 'removal disables first', \&check_removal;

sub check_migration ($version) {
    apt_get(
        install => bring(
            released_package($version)
                // plan skip_all => "this checkout lacks the commit of $version"
        )
    );
    inside(qw(fastaes enable), $version eq '0.1.0' ? () : ('--modes', 'gcm,xts'));
    restart_servers();

    # On a terminal, as an administrator would see it.
    my $shown = must_run(
        [
            'script', '--quiet', '--return', '--command',
            "@{$root->command(qw(dpkg --install), $package)}", '/dev/null'
        ]
    );
    unlike $shown,  qr/Measuring/x,                       'the upgrade shows no progress line';
    like configs(), qr/BEGIN[ ]fastaes[ ][(]format[ ]3/x, 'it migrates the config';
    is inside(qw(dpkg-divert --list /usr/lib/ssl/*)), q{}, 'which is not diverted';
    my @modes = inside(qw(openssl list -cipher-algorithms)) =~
        /AES-128-(GCM|CTR|XTS|OCB)\b.*[@][ ]FastAES/gix;
    is join(q{,}, sort map { uc } @modes), $version eq '0.1.0' ? 'CTR,GCM' : 'GCM,XTS',
        'and keeps its modes';
    check_servers();
    check_restart('used');
    check_removal();
    return;
}

subtest "from the package of $_", \&check_migration, $_ for qw(0.1.0 0.2.0);

subtest 'a config that still names the missing module locks nobody out' => sub {
    apt_get(install => $package);
    inside(qw(fastaes enable));
    inside(qw(find /usr -name fastaes.so -delete));
    isnt configs(), $STOCK, 'the config is still enabled';
    restart_servers();
    check_servers();
};

$_->stop for $session, $nginx, $sshd;
done_testing;
