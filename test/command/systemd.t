#!/usr/bin/env perl

# Under a running systemd, a service gets fastaes and keeps the policy that it would have without.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Path qw(make_path);
use JSON::PP   qw(decode_json);
use Test::More;

use DebianRoot;
use Harness::Files    qw(fingerprint read_file sample_bytes);
use Harness::Loopback qw(make_certificate);
use Harness::OpenSSL  qw(for_each_release source_folder);
use Harness::Process  qw(must_run run);
use Systemd;
use Tool qw(compiled);

plan skip_all => $_ for DebianRoot::obstacle();

my $machine = Systemd->new;

END {
    local $? = 0;    # the exit status comes back at the end of the block
    $machine->stop if $machine;
}

my ($UNITS, $LIBRARY) = ('/etc/systemd/system', '/opt/fastaes/fastaes-preload.so');
my $OBSERVE = "Type=oneshot\nExecStart=/usr/bin/observe\nStandardOutput=truncate:/seen";
must_run(['cp', compiled('observe.c', undef, qw(-lssl -lcrypto)), $machine->path('/usr/bin')]);

# Each has three more suites, those of TLS 1.3.
my ($USUAL, $STRICT) = (7, 4);

sub policy ($suites) {
    return "openssl_conf = openssl_init\n[openssl_init]\nssl_conf = ssl\n[ssl]\n"
        . "system_default = policy\n[policy]\nCipherString = $suites\n";
}
$machine->put('/etc/ssl/openssl.cnf', policy('ECDHE+AESGCM'));
$machine->put('/etc/strict.cnf',      policy('ECDHE-RSA-AES256-GCM-SHA384'));
my $STRICTER = 'Environment=OPENSSL_CONF=/etc/strict.cnf';

sub put_unit ($path, $settings) {
    $machine->put($path =~ m{\A/}x ? $path : "$UNITS/$path",
        "[Unit]\nStartLimitIntervalSec=0\n[Service]\n$settings\n");
    return $machine->must(qw(systemctl daemon-reload));
}

sub switch_on ($unit, @options) {
    return $machine->must(qw(fastaes enable --service), $unit, @options);
}

sub refusal ($unit) {
    my $result = run($machine->command(qw(fastaes enable --service), $unit));
    return $result->{status} == 1 << 8 && $result->{errors};
}

# The number of suites, and the provider of AES.
sub gets ($unit) {
    $machine->must(qw(systemctl start), $unit);
    my %seen = read_file($machine->path('/seen')) =~ /^(.+)=(.*)$/gxm;
    return $seen{random} ? "$seen{suites} $seen{'AES-256-GCM'}" : 'no random numbers';
}

sub services () {
    return decode_json(run($machine->command(qw(fastaes status --json)))->{output})->{services};
}

subtest 'our files cannot be reached' => sub {
    put_unit('plain.service', $OBSERVE);
    is gets('plain'), "$USUAL default", 'before';
    switch_on('plain');
    is gets('plain'), "$USUAL FastAES", 'enabled';

    put_unit('plain.service.d/jail.conf',
        "TemporaryFileSystem=/etc/ssl /opt\nBindReadOnlyPaths=/etc/ssl/openssl.cnf");
    is gets('plain'), "$USUAL default", 'in a sandbox that shows only openssl.cnf';
    put_unit('plain.service.d/jail.conf', q{});

    for my $file (map { $machine->path($_) } '/opt/fastaes/fastaes.so', $LIBRARY) {
        rename $file, "$file.away" or die "cannot move $file: $!\n";
        $machine->put('/seen', q{});
        is gets('plain'), "$USUAL default", 'without ' . $file =~ s{.*/}{}xr;
        rename "$file.away", $file or die "cannot restore $file: $!\n";
    }
};

subtest 'another OPENSSL_CONF' => sub {
    put_unit('shell.service', $OBSERVE);
    $machine->must(qw(OPENSSL_CONF=/dev/null fastaes enable --service shell));
    is gets('shell'), "$USUAL FastAES", q{in the administrator's shell does not reach the service};

    $machine->must(qw(systemctl set-environment OPENSSL_CONF=/etc/strict.cnf));
    is gets('shell'), "$STRICT FastAES", 'from the manager does';
    $machine->must(qw(systemctl unset-environment OPENSSL_CONF));

    put_unit('shell.service.d/10-policy.conf', $STRICTER);
    is gets('shell'), "$STRICT FastAES", 'as does one from a later drop-in';

    put_unit('pool@.service', $OBSERVE);
    switch_on('pool@');
    put_unit('pool@one.service.d/10-policy.conf', $STRICTER);
    is_deeply [gets('pool@one'), gets('pool@two')], ["$STRICT FastAES", "$USUAL FastAES"],
        'from one instance of a template';

    put_unit('/lib/systemd/system/real.service', $OBSERVE);
    symlink '/lib/systemd/system/real.service', $machine->path("$UNITS/alias.service");
    put_unit('real.service', "$OBSERVE\n$STRICTER");
    like switch_on('alias'), qr/real[.]service/x, 'an alias leads to the unit';
    is gets('alias'), "$STRICT FastAES", 'and from a unit that is edited in full';
};

subtest 'it works, or names the cause' => sub {
    put_unit('/srv/linked.service', $OBSERVE);
    $machine->must(qw(systemctl link /srv/linked.service));
    switch_on('linked');
    is gets('linked'), "$USUAL FastAES", 'a linked unit';

    put_unit('all.service',  "Type=oneshot\nExecStart=/bin/true\nRemainAfterExit=on");
    put_unit('part.service', "ExecStart=/bin/sleep 600\n[Unit]\nPartOf=all.service");
    $machine->must(qw(systemctl start part));
    like refusal('all'), qr/no[ ]program[ ]of[ ]its[ ]own.*part[.]service/x, 'one that runs true';

    put_unit('reset.service',                 $OBSERVE);
    put_unit('reset.service.d/override.conf', "Environment=\nEnvironment=A=b");
    like refusal('reset'), qr/override[.]conf[ ]resets[ ]Environment=/x, 'an override that resets';
    ok !-e $machine->path("$UNITS/reset.service.d/00-fastaes.conf"), 'which leaves no file';

    like switch_on('ssh', '--dry-run'), qr/Ciphers/x, 'sshd needs a line of its own';
};

subtest 'a service keeps its LD_PRELOAD' => sub {
    my $print =
        "Type=oneshot\nExecStart=/usr/bin/printenv LD_PRELOAD\nStandardOutput=truncate:/seen";
    my $after_switch = sub ($unit) {
        switch_on($unit);
        $machine->must(qw(systemctl start), $unit);
        return read_file($machine->path('/seen'));
    };
    put_unit('own.service', "$print\nEnvironment=LD_PRELOAD=libm.so.6");
    is $after_switch->('own'), "libm.so.6:$LIBRARY\n", 'from its unit';

    put_unit('heir.service', $print);
    $machine->must(qw(systemctl set-environment LD_PRELOAD=libz.so.1));
    is $after_switch->('heir'), "libz.so.1:$LIBRARY\n", 'from the manager';
    $machine->must(qw(systemctl unset-environment LD_PRELOAD));
};

subtest 'a service that format 2 switched on' => sub {
    my (undef, %files) = split /^==>[ ](.*)\n/xm,
        read_file(source_folder() . '/test/command/format-2/service.files');
    $machine->put($_, $files{$_} =~ s{/usr/lib/\S+(?=/fastaes[.]so)}{/opt/fastaes}xr)
        for keys %files;
    put_unit('web.service', $OBSERVE);
    is gets('web'), "$USUAL fastaes", 'still works';

    $machine->must(qw(fastaes migrate));
    is gets('web'), "$USUAL FastAES", 'and after the migration';
    like $machine->must(qw(systemctl show -p Environment web)), qr/FASTAES_MODES=gcm,cbc,gcm-siv/x,
        'with its modes';
    is_deeply [grep { /fastaes/x && -e $machine->path($_) } keys %files], [], 'and no old file';
};

my $FILE = sample_bytes(1 << 20);
$machine->put('/srv/a', $FILE);
my ($certificate, $key) = map { s{.*/}{/srv/}xr } make_certificate($machine->path('/srv'));
$machine->put('/etc/nginx/nginx.conf', <<~"END");
    pid /run/nginx.pid;
    events {}
    http {
        server {
            listen 127.0.0.1:443 ssl;
            root /srv;
            ssl_certificate $certificate;
            ssl_certificate_key $key;
        }
    }
    END

sub check_server ($name, $unit, $libcrypto) {
    $machine->must(qw(systemctl restart), $unit);
    my ($pid) = $machine->must(qw(systemctl show -p MainPID), $unit) =~ /(\d+)/x;
    my $state = sub {
        decode_json(run($machine->command(qw(fastaes status --json), $pid))->{output})->{state};
    };
    my @curl =
        (qw(curl -s --retry 9 --retry-connrefused --cacert), $certificate, 'https://127.0.0.1/a');

    is fingerprint($machine->must(@curl)), fingerprint($FILE), "$name: the file arrives";
    is $state->(),                         'used',             "$name: from fastaes";
    like $machine->must('cat', "/proc/$pid/maps"), qr/\Q$libcrypto\E/x, "$name: in $libcrypto";
    return;
}

subtest 'servers' => sub {
    my $counts = sub {
        map { "$_->{with_fastaes} of $_->{running}" }
            grep { $_->{unit} eq 'nginx.service' } services()->@*;
    };
    my $status =
        sub ($unit) { run($machine->command(qw(fastaes status --service), $unit))->{status} >> 8 };
    $machine->must(qw(systemctl start nginx));
    is $status->('nginx'),  1, 'status --service says no';
    is $status->('absent'), 3, 'or that it cannot tell';
    like switch_on('nginx', qw(--modes gcm)), qr/env[ ]LD_PRELOAD;/x, 'nginx gets advice';
    is_deeply [$counts->()], ['0 of 2'], 'status sees that it has yet to restart';
    check_server('nginx', 'nginx', '/usr/lib/');
    is_deeply [$counts->()], ['2 of 2'], 'and then that it has';
    is $status->('nginx'), 0, 'as does status --service';

    for_each_release(
        '3.0',
        sub ($prefix, $release) {
            my $folder = "/opt/openssl-$release";
            make_path(map { $machine->path("$folder/$_") } qw(bin lib));
            must_run(['cp', "$prefix/bin/openssl", $machine->path("$folder/bin")]);
            must_run(
                ['cp', glob("$prefix/lib/lib{ssl,crypto}.so.?"), $machine->path("$folder/lib")]);
            if ($release < 4) {
                put_unit('nginx.service.d/release.conf', "Environment=LD_LIBRARY_PATH=$folder/lib");
                return check_server("nginx on $release", 'nginx', "$folder/lib/libcrypto");
            }

            # It has another soname, and no packaged nginx is built for it.
            $machine->must(qw(systemctl stop nginx));
            put_unit('server.service',
                      "WorkingDirectory=/srv\nExecStart=$folder/bin/openssl s_server -WWW "
                    . "-accept 127.0.0.1:443 -cert $certificate -key $key");
            switch_on('server', qw(--modes gcm));
            return check_server("s_server on $release", 'server', "$folder/lib/libcrypto");
        }
    );
};

subtest 'off' => sub {
    $machine->must(qw(fastaes disable --service plain));
    is gets('plain'), "$USUAL default", 'for one';
    $machine->must(qw(fastaes disable --all));
    is gets('pool@two'),                              "$USUAL default", 'and for all';
    is $machine->must(qw(find /etc -name *fastaes*)), q{},              'which leaves no file';
};

done_testing;
