#!/usr/bin/env perl

# `fastaes status PID` on unusual processes, and `fastaes status --all`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Copy qw(cp);
use File::Path qw(make_path);
use Test::More;

use Fastaes::Process qw(environment_value service_in);
use Fleet            qw(command compile status_of);
use Harness::Files   qw(read_file scratch_folder);
use Harness::OpenSSL qw(build_folder source_folder with_fastaes without_fastaes);
use Harness::Process qw(must_run run start wait_until);

my $headless = compile('headless', '-lcrypto');

sub await_zombie ($process) {
    my $pid = $process->pid;
    wait_until('its main thread exits', sub { read_file("/proc/$pid/stat") =~ /[)][ ]Z/x });
    return $process;
}

my $with   = await_zombie(start([$headless], with_fastaes(COLOUR => 'green')));
my $report = status_of($with->pid);
is "$report->{state} $report->{exit}",             'used 0', 'a process outlives its main thread';
is + (environment_value($with->pid, 'COLOUR'))[1], 'green',  'and so does its environment';

my $modules = scratch_folder() . "/\e[31m";
make_path($modules);
cp(build_folder() . '/provider/fastaes.so', $modules) or die "cannot copy the module: $!\n";
my $odd = await_zombie(start([$headless], with_fastaes(OPENSSL_MODULES => $modules)));
like status_of($odd->pid)->{text}, qr{/[?]\[31m/fastaes[.]so}x, 'a path cannot steer the terminal';

my $without = await_zombie(start([$headless], without_fastaes()));
$report = status_of($without->pid);
is "$report->{state} $report->{exit}", 'not-loaded 1', 'the same without fastaes';
like $report->{text}, qr/only[ ]when[ ]it[ ]starts/x, 'where a restart may help';

my $zombie = await_zombie(start(['true']));
like run(command(status => $zombie->pid))->{errors}, qr/there[ ]is[ ]no[ ]process/x,
    'a process with no thread left is gone';

my $sleeper = start([qw(sleep 600)]);
wait_until('it sleeps', sub { read_file('/proc/' . $sleeper->pid . '/comm') eq "sleep\n" });
$report = status_of($sleeper->pid);
is "$report->{state} $report->{exit}", 'not-loaded 1', 'a program with no libcrypto';
ok !$report->{processes}[0]{libcrypto}, 'is marked in JSON';
like $report->{text},   qr/neither[ ]is[ ]the[ ]libcrypto/x, 'is told the cause';
unlike $report->{text}, qr/start/ix,                         'and is not told to restart';

my ($version) = run(command('--version'))->{output} =~ /(\S+)$/x;
$report = status_of('--all');
my %listed = map { $_->{pid} => $_ } $report->{processes}->@*;
is $report->{exit}, 0, '--all succeeds';
is_deeply [$listed{$with->pid}->@{qw(name state version)}], ['headless', 'used', $version],
    'and lists a user of fastaes';
is $listed{$without->pid}{state}, 'not-loaded', 'a process that has only libcrypto';
ok !$listed{$sleeper->pid}, 'but not one that has none';
like $report->{text}, qr/^\s* ${\ $with->pid} \s+ headless \s+ used \s+ \S+ \s+ \Q$version\E $/xm,
    'the text says the same';

my %UNITS = (
    '0::/system.slice/nginx.service'                                      => 'nginx.service',
    '0::/system.slice/system-postgresql.slice/postgresql@15-main.service' =>
        'postgresql@15-main.service',
    '0::/system.slice/a\x2db.service/worker'                  => 'a\x2db.service',
    '0::/user.slice/user@0.service/app.slice/web.service'     => 'web.service',
    '0::/user.slice/user@0.service/app.slice/terminal.scope'  => undef,
    "2:cpu:/\n1:name=systemd:/system.slice/ssh.service\n0::/" => 'ssh.service',
);
is service_in("$_\n"), $UNITS{$_}, 'a unit: ' . ($UNITS{$_} // 'none') for sort keys %UNITS;

SKIP: {
    skip 'changing user takes root', 1 if $> != 0;

    # The checkout may be closed to that user, and Perl gives up at a folder that it cannot search.
    my $copy = scratch_folder();
    must_run([qw(cp -r), source_folder() . '/command/lib/Fastaes', $copy]);
    my $as_user = 'require Fastaes::Command; $) = "65534 65534"; $< = $> = 65534; '
        . 'exit Fastaes::Command::main({modules => ["/none"]}, qw(status --all))';
    like run([$^X, -e => $as_user], env => {PERL5LIB => $copy})->{output},
        qr/no[ ]permission[ ]to[ ]look[ ]at[ ]\d+/x,
        'another user is told what is missing';
}

is run(command(status => $_->@*))->{status} >> 8, 2, "status $_->@* is bad usage"
    for [qw(--all 1)], [qw(--all --prometheus)], [qw(--prometheus --json)],
    [qw(--all --config /dev/null)];

done_testing;
