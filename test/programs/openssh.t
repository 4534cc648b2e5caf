#!/usr/bin/env perl

# sshd and ssh each use fastaes against a peer that does not, in the sandbox and across rekeys.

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
use Harness::Loopback qw(free_port);
use Harness::OpenSSL  qw(with_fastaes without_fastaes);
use Harness::Process  qw(children_of must_run start);
use Harness::Proof    qw(needed_program usage_is usage_of);

my ($sshd, $ssh, $keygen, $ssh_agent, $ssh_add) =
    map { needed_program($_) } qw(sshd ssh ssh-keygen ssh-agent ssh-add);

plan skip_all => 'sshd refuses this account, whose password is locked'
    if (getpwuid $>)[1] =~ /\A!/x;

# More than the two windows can hold, so that a session lasts until its output is read.
my $sample = sample_bytes(8_000_009);
my $folder = scratch_folder();
my $input  = write_file("$folder/sample", $sample);

# Debian leaves this empty folder to the service, and sshd will not start as root without it.
mkdir '/run/sshd', 0755 if $> == 0;

my %passphrase_of = (host => q{}, open => q{}, locked => 'passphrase');
must_run([$keygen, qw(-q -t ed25519 -a 1), -N => $passphrase_of{$_}, -f => "$folder/$_"],
    without_fastaes())
    for keys %passphrase_of;
write_file("$folder/authorized", join q{}, map { read_file("$folder/$_.pub") } qw(open locked));
write_file("$folder/known", 'server ' . read_file("$folder/host.pub"));

# OpenSSH shields the private keys in its memory with AES-CTR, which would pass for use by a
# session. So the side that has fastaes leaves its key with an agent.
my $agent = start([$ssh_agent, '-D', -a => "$folder/agent"], without_fastaes());
$agent->await_message(qr/Agent[ ]pid/x);
must_run(
    [$ssh_add, "$folder/host", "$folder/open"],
    without_fastaes(SSH_AUTH_SOCK => "$folder/agent")
);
unlink "$folder/host", "$folder/open";
chmod 0600, "$folder/host.pub";    # sshd first takes it for a private key

# Asking for the passphrase holds a login in the sandbox, with its cipher already running.
mkfifo("$folder/passphrase", 0600) or die "cannot create a pipe in $folder: $!\n";
chmod 0755,
    write_file("$folder/askpass",
    "#!/bin/sh\necho asking >&2\nexec timeout 300 cat $folder/passphrase\n");

sub start_server (%options) {
    my $port   = free_port();
    my $config = write_file("$folder/sshd_config", <<"END");
ListenAddress 127.0.0.1:$port
HostKey $folder/host.pub
HostKeyAgent $folder/agent
KexAlgorithms curve25519-sha256
AuthorizedKeysFile $folder/authorized
AuthenticationMethods publickey
StrictModes no
PidFile none
PermitUserRC no
DisableForwarding yes
SetEnv HOME=$folder
ForceCommand cat
END
    my $server = start([$sshd, qw(-D -e), -f => $config], %options);
    $server->await_message(qr/Server[ ]listening/x);
    return ($server, $port);
}

sub start_client ($port, $cipher, $key, %options) {
    my @settings = map { (-o => $_) } "UserKnownHostsFile=$folder/known",
        "IdentityAgent=$folder/agent",
        qw(HostKeyAlias=server GlobalKnownHostsFile=none
        StrictHostKeyChecking=yes UpdateHostKeys=no IdentitiesOnly=yes RekeyLimit=1M);
    my @command =
        ($ssh, qw(-v -T -F none), @settings, -c => $cipher, -i => "$folder/$key", -p => $port);
    return start([@command, '127.0.0.1'], %options, input => $input, held => 1);
}

sub descendants_of ($pid) {
    return map { ($_, descendants_of($_)) } children_of($pid);
}

sub seccomp_filters ($pid) {
    return read_file("/proc/$pid/status") =~ /^Seccomp_filters:\s*(\d+)/mx ? $1 : 0;
}

sub check_echo ($client, $label) {
    my $result    = $client->finish;
    my $exchanges = () = $result->{errors} =~ /SSH2_MSG_NEWKEYS[ ]received/gx;

    is fingerprint($result->{output}), fingerprint($sample), "$label: the data comes back intact"
        or diag $result->{errors};
    cmp_ok $exchanges, '>', 2, "$label: across rekeys";
    return;
}

sub check_server ($cipher, $usage) {
    my ($server, $port) = start_server(with_fastaes());
    my $client = start_client($port, $cipher, 'locked',
        without_fastaes(SSH_ASKPASS => "$folder/askpass", SSH_ASKPASS_REQUIRE => 'force'));
    my $label = "sshd with $cipher";

    $client->await_message(qr/^asking$/mx);
    my @sandboxed =
        grep { seccomp_filters($_) > seccomp_filters($server->pid) } descendants_of($server->pid);
SKIP: {
        skip 'this kernel does not count seccomp filters', 1
            if read_file("/proc/$$/status") !~ /^Seccomp_filters/mx;
        usage_is usage_of(@sandboxed), $usage, "$label: fastaes is $usage in the sandbox";
    }
    write_file("$folder/passphrase", "$passphrase_of{locked}\n");

    $client->await_held_output;
    usage_is usage_of(descendants_of($server->pid)), $usage,       "$label: and in the session";
    usage_is usage_of($client->pid),                 'not-loaded', "$label: the client has none";
    check_echo($client, $label);
    return;
}

sub check_client ($cipher, $usage) {
    my ($server, $port) = start_server(without_fastaes());
    my $client = start_client($port, $cipher, 'open.pub', with_fastaes());
    my $label  = "ssh with $cipher";

    $client->await_held_output;
    usage_is usage_of($client->pid),                 $usage,       "$label: fastaes is $usage";
    usage_is usage_of(descendants_of($server->pid)), 'not-loaded', "$label: the server has none";
    check_echo($client, $label);
    return;
}

my %usage_with = (
    'aes128-ctr'                    => 'used',
    'aes256-gcm@openssh.com'        => 'used',
    'chacha20-poly1305@openssh.com' => 'idle'
);
for my $cipher (sort keys %usage_with) {
    check_server($cipher, $usage_with{$cipher});
    check_client($cipher, $usage_with{$cipher});
}

done_testing;
