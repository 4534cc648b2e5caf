#!/usr/bin/env perl

# Programs on OpenSSL 1.x read the same config, and must not notice fastaes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Basename qw(dirname);
use Test::More;

use Harness::Conda    qw(conda_package);
use Harness::Files    qw(read_file scratch_folder write_file);
use Harness::Loopback qw(accepts_connections free_port make_certificate);
use Harness::OpenSSL  qw(release_prefix source_folder);
use Harness::Process  qw(find_program must_run run start);
use Tool
    qw(built_module compiled enabled encrypting files_beside isolate new_config state_of succeeds);

isolate();

my @prefixes = (
    release_prefix('1.0.2'), release_prefix('1.1.1'), conda_package('nodejs', 16, 'openssl=1.1.1')
);
done_testing and exit if @prefixes < 3;
my ($v102, $v111, $node) = @prefixes;

# What counts in Debian 12's own config.
my $STOCK  = "HOME = .\nopenssl_conf = openssl_init\nconfig_diagnostics = 1\n[openssl_init]\n";
my $POLICY = $STOCK . <<'END';
ssl_conf = ssl_sect
[ssl_sect]
system_default = policy
[policy]
MinProtocol = TLSv1.2
CipherString = ECDHE+AESGCM
END

my ($site, $port) = (scratch_folder(), free_port());
make_certificate($site);
my $server = start(
    [
        "$v111/bin/openssl", qw(s_server -tls1 -www -accept), "127.0.0.1:$port",
        -cert => "$site/certificate.pem",
        -key  => "$site/key.pem",
    ],
    env => {OPENSSL_CONF => '/dev/null'}
);
$server->await('it listens', sub { accepts_connections($port) });
my $tls_policy = compiled('tls_policy.c', $v111, qw(-lssl -lcrypto));

sub seen_with ($config) {
    my $try    = sub (@command) { run(\@command, env => {OPENSSL_CONF => $config}) };
    my $client = $try->("$v111/bin/openssl", qw(s_client -connect), "127.0.0.1:$port");
    return {
        '1.1.1'   => $try->($tls_policy)->{output} =~ s/\n//xr,
        'TLS 1.0' => $client->{status} == 0 ? 'connects' : 'refused',
        '1.0.2'   => $try->("$v102/bin/openssl", qw(rand -hex 1))->{status} >> 8,
        'Node 16' => $try->("$node/bin/node",    -e => 'require("tls")')->{status} >> 8,
    };
}

# Exit statuses. 1.0.2 has no `ssl_conf`, and fails on a policy with or without fastaes.
my %RUNS      = ('1.0.2' => 0, 'Node 16' => 0);
my $OBEYS     = {%RUNS, '1.0.2' => 1, '1.1.1' => '7 suites, no error', 'TLS 1.0' => 'refused'};
my $NO_POLICY = seen_with(new_config($STOCK));
is_deeply { $NO_POLICY->%{keys %RUNS, 'TLS 1.0'} }, {%RUNS, 'TLS 1.0' => 'connects'},
    'they run on the stock config';

is_deeply seen_with(new_config($POLICY)), $OBEYS, 'and obey a policy';

sub check_enabled ($text, $expected) {
    my $module = write_file(scratch_folder() . '/fastaes.so', read_file(built_module()));
    my $config = enabled($text, ['--module', $module]);
    is state_of(encrypting($config)), 'used', 'OpenSSL 3 gets fastaes';
    is_deeply seen_with($config), $expected, 'the others see no change';

    unlink $module;
    check_new_programs_run($config, 'without the module');
    unlink map { dirname($config) . "/$_" } files_beside($config)->@*;
    is_deeply seen_with($config), $expected, 'nor when every file of fastaes is deleted';
    check_new_programs_run($config, 'or without any of them');
    return;
}

sub check_new_programs_run ($config, $name) {
    my @commands = (
        [find_program('openssl'), qw(rand 1)],
        map { [$_, -e => 'require("crypto").randomBytes(1)'] } find_program('node') // ()
    );
    is_deeply [map { run($_, env => {OPENSSL_CONF => $config})->{status} } @commands],
        [(0) x @commands], "programs on OpenSSL 3 run $name";
    return;
}

subtest 'the stock config', \&check_enabled, $STOCK,  $NO_POLICY;
subtest 'a policy',         \&check_enabled, $POLICY, $OBEYS;

subtest 'a policy in a folder, with a drop-in beside it' => sub {
    my $folder = scratch_folder();
    write_file("$folder/$_.cnf", $POLICY =~ s/\A.*(?=\[openssl_init\])//xsr) for qw(a z);
    my $text   = "openssl_conf = openssl_init\n[openssl_init]\n[other]\n.include = $folder\n";
    my $before = seen_with(new_config($text));
    is $before->{'1.1.1'}, $OBEYS->{'1.1.1'}, 'the policy counts';
    is_deeply seen_with(enabled($text)), $before, 'they see no change';
    ok -e "$folder/fastaes.cnf", 'from the drop-in';
};

subtest 'a list that activates nothing' => sub {
    my $text = "$POLICY\[openssl_init]\nproviders = list\n[list]\ndefault = idle\n[idle]\n";
    is_deeply seen_with(enabled($text)), seen_with(new_config($text)), 'they see no change';
};

subtest 'a copy by --output, which cannot hide its lines' => sub {
    my $copy = scratch_folder() . '/copy.cnf';
    like succeeds([enable => '--config', new_config($POLICY), '--output', $copy]),
        qr/^Note:.*OpenSSL[ ]1[.]x/xm, 'comes with a note';
    is state_of(encrypting($copy)), 'used', 'OpenSSL 3 gets fastaes';
    is_deeply seen_with($copy),
        {$OBEYS->%*, '1.1.1' => '7 suites, an error queued', 'Node 16' => 103},
        'the others keep the policy, or do not start';
};

subtest 'a block in format 1' => sub {
    my $fixture = read_file(source_folder() . '/test/command/format-1/plain.enabled');
    my $config  = new_config($fixture . $POLICY =~ s/\A\Q$STOCK\E//xr);
    my $harmed  = seen_with($config);
    is $harmed->{'TLS 1.0'}, 'connects', 'loses the policy, so these checks can fail';
    like $harmed->{'1.1.1'}, qr/error[ ]queued/x, 'it queues an error';
    my $on_stock = seen_with(new_config($fixture));
    isnt $on_stock->{$_}, 0, "it stops $_" for sort keys %RUNS;

    succeeds([enable => '--config', $config]);
    is_deeply seen_with($config), $OBEYS, 'enable mends all that';
};

done_testing;
