#!/usr/bin/env perl

# `fastaes profile` on real programs.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Fleet             qw(finish_profile needed profile_of start_profile);
use Harness::Files    qw(fingerprint read_file sample_bytes scratch_folder write_file);
use Harness::Loopback qw(free_port);
use Harness::Nginx;
use Harness::Process qw(is_running must_run);
use Harness::Redis;

my $SAMPLE = sample_bytes(2_000_000);

sub interrupt ($profile) {
    kill 'INT', $profile->pid;
    return finish_profile($profile);
}

subtest 'nginx, as a daemon' => sub {
    needed($_) for qw(nginx curl);
    my $nginx = Harness::Nginx->new(files => {large => $SAMPLE});
    $nginx->stop;
    my $profile = start_profile([$nginx->command]);
    $nginx->adopt_master;

    is fingerprint($nginx->download('large')), fingerprint($SAMPLE), 'serves a file';
    $nginx->reload;
    is fingerprint($nginx->download('large')), fingerprint($SAMPLE), 'and again after a reload';

    my $report = interrupt($profile);
    my $gcm    = $report->{of}{'AES-256-GCM'};
    ok !is_running($nginx->master), 'Ctrl-C stops it';
    is int($gcm->{bytes} / 100_000),    40,  'both downloads are counted';
    is int($gcm->{typical_size} / 100), 163, 'in full records';
    cmp_ok $gcm->{keys},           '>=', 8,               'with four keys a connection';
    cmp_ok $report->{cpu_seconds}, '>',  $gcm->{seconds}, q{the workers' CPU time is known};
};

subtest 'Redis' => sub {
    needed($_) for qw(redis-server redis-benchmark);
    my $redis   = Harness::Redis->new;
    my $profile = start_profile([$redis->server]);
    $profile->await_message(qr/Ready[ ]to[ ]accept/x);
    must_run($redis->benchmark(1000));

    my $report = interrupt($profile);
    my $gcm    = $report->{of}{'AES-256-GCM'};
    is $report->{status}, 0, 'shuts down cleanly';
    cmp_ok $gcm->{calls},        '>=', 4000, 'each request and reply is counted';
    cmp_ok $gcm->{typical_size}, '<',  100,  'and they are short';
};

subtest 'SQLCipher' => sub {
    my @open   = (needed('sqlcipher'), scratch_folder() . '/database');
    my $key    = q{PRAGMA key = 'secret'; PRAGMA kdf_iter = 10;};
    my $report = profile_of([@open, "$key CREATE TABLE t AS SELECT zeroblob(1000000) AS b;"]);
    like must_run([@open, "$key SELECT length(b) FROM t;"]), qr/^1000000$/xm, 'writes a sound file';

    my $cbc = $report->{of}{'AES-256-CBC'};
    cmp_ok $cbc->{bytes}, '>=', 1_000_000,     'in CBC';
    cmp_ok $cbc->{keys},  '>=', $cbc->{calls}, 'with a key for each page';
    is $cbc->{fastaes}, 'default', 'which is among the modes of auto';
    is_deeply $report->{warnings}, [], 'and there is no warning';
};

sub through_sshd ($folder, $cipher) {
    my $port   = free_port();
    my $config = write_file("$folder/sshd_config", <<"END");
ListenAddress 127.0.0.1:$port
HostKey $folder/host
AuthorizedKeysFile $folder/user.pub
AuthenticationMethods publickey
KexAlgorithms curve25519-sha256
StrictModes no
PidFile none
PermitUserRC no
DisableForwarding yes
SetEnv HOME=$folder
ForceCommand cat
END
    my $profile = start_profile([needed('sshd'), qw(-D -e), -f => $config]);
    $profile->await_message(qr/Server[ ]listening/x);

    my @settings = map { (-o => $_) } "UserKnownHostsFile=$folder/known",
        qw(HostKeyAlias=server GlobalKnownHostsFile=none IdentitiesOnly=yes IdentityAgent=none BatchMode=yes);
    my @ssh  = (needed('ssh'), qw(-T -F none), @settings, -c => $cipher, -i => "$folder/user");
    my $echo = must_run([@ssh, -p => $port, '127.0.0.1'], input => "$folder/sample");
    is fingerprint($echo), fingerprint($SAMPLE), "$cipher: a login passes through the sandbox";
    return interrupt($profile);
}

subtest 'sshd' => sub {
    plan skip_all => 'sshd refuses this account, whose password is locked'
        if (getpwuid $>)[1] =~ /\A!/x;
    my $folder = scratch_folder();
    must_run([needed('ssh-keygen'), qw(-q -t ed25519), -N => q{}, -f => "$folder/$_"])
        for qw(host user);
    write_file("$folder/known",  'server ' . read_file("$folder/host.pub"));
    write_file("$folder/sample", $SAMPLE);

    # Debian leaves this empty folder to the service, and sshd will not start as root without it.
    mkdir '/run/sshd', 0755 if $> == 0;

    my $report = through_sshd($folder, 'chacha20-poly1305@openssh.com');
    cmp_ok $report->{of}{CHACHA20}{bytes}, '>', 4_000_000, 'both directions are counted';
    like "$report->{advice}->@*", qr/Ciphers[ ]aes256-gcm.*sshd_config/x, 'Ciphers is advised';

    $report = through_sshd($folder, 'aes256-gcm@openssh.com');
    is int($report->{of}{'AES-256-GCM'}{bytes} / 100_000), 40, 'both directions are counted';
    is_deeply $report->{advice}, [], 'and the advice is gone';
};

done_testing;
