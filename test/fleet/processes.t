#!/usr/bin/env perl

# `fastaes status PID` on unusual processes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Fastaes::Process qw(environment_value);
use Fleet            qw(command compile status_of);
use Harness::Files   qw(read_file);
use Harness::OpenSSL qw(with_fastaes without_fastaes);
use Harness::Process qw(run start wait_until);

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

done_testing;
