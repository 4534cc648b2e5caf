#!/usr/bin/env perl

# How `fastaes profile` stops a command: on a signal, on Ctrl-C, and after --seconds.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use POSIX qw(SIGINT);
use Test::More;

use Fleet            qw(command finish_profile profile_of start_profile);
use Harness::Process qw(is_running run start);

# Names each signal that it gets, and exits a moment after the first INT or TERM.
my $SERVER = <<'END';
use Time::HiRes 'sleep';
$| = 1;
exit if @ARGV && fork;
require POSIX, POSIX::setsid() if @ARGV;
$SIG{$_} = sub { print "got $_[0]\n"; $stop ||= $_[0] =~ /INT|TERM/ } for qw(HUP ALRM INT TERM);
print "ready $$\n";
sleep 0.05 until $stop or time > $^T + 200;
sleep 0.1 for 1 .. 6;
exit 5;
END
my @SERVER = (q{--}, $^X, -e => $SERVER);

sub signals_in ($text) {
    return join q{ }, $text =~ /^got[ ](\w+)/gxm;
}

subtest 'signals to fastaes alone' => sub {
    my $profile = start_profile(\@SERVER);
    $profile->await_message(qr/ready/x);
    kill 'HUP', $profile->pid;
    $profile->await_message(qr/got[ ]HUP/x);
    kill 'TERM', $profile->pid;

    my $report = finish_profile($profile);
    is signals_in($report->{output}), 'HUP TERM', 'are passed on';
    is $report->{status} >> 8,        5,          'and the exit status comes back';
};

subtest 'Ctrl-C' => sub {
    my $profile = start(['setsid', command(profile => @SERVER)->@*]);
    $profile->await_message(qr/ready/x);
    kill 'INT', -$profile->pid;

    my $result = $profile->finish;
    is signals_in($result->{output}), 'INT', 'arrives once';
    like $result->{errors}, qr/Cannot[ ]tell/x, 'and is followed by the report';
};

subtest 'a signal to the group, and then to fastaes alone' => sub {
    my $profile = start(['setsid', command(profile => @SERVER)->@*]);
    $profile->await_message(qr/ready/x);
    kill 'HUP', -$profile->pid;
    $profile->await_message(qr/got[ ]HUP/x);

    # This one comes back only once the first has been dealt with.
    kill 'ALRM', $profile->pid;
    $profile->await_message(qr/got[ ]ALRM/x);
    kill $_, $profile->pid for qw(HUP TERM);
    is signals_in($profile->finish->{output}), 'HUP ALRM HUP TERM', 'each arrives once';
};

subtest 'a command that dies of Ctrl-C' => sub {
    my $report = profile_of([qw(sh -c), 'kill -INT $$']);
    is_deeply [$report->@{qw(status exit)}], [SIGINT, 128 + SIGINT],
        'takes fastaes along after the report, so that a script stops too';
};

subtest 'a daemon' => sub {
    my $profile = start_profile([@SERVER, 'detach']);
    $profile->await_message(qr/ready/x);
    $profile->await_message(qr/in[ ]the[ ]background/x);
    kill 'INT', $profile->pid;

    my $report = finish_profile($profile);
    is signals_in($report->{output}), 'TERM', 'is followed, and stopped';
    ok !is_running($report->{output} =~ /ready[ ](\d+)/x), 'before the report';
};

subtest '--seconds' => sub {
    my $report = finish_profile(start_profile([qw(--seconds 0.3 sh -c), 'sleep 200 & sleep 200']));
    is $report->{status}, 0, 'stopping a command is no failure';
    is_deeply $report->{warnings}, [], 'and its children stop too';
};

subtest 'a daemon that will not stop' => sub {
    my $script =
        '$SIG{TERM} = sub { print "got TERM\n" }; exit if fork; $| = 1; print "ready $$\n"; sleep 100 for 1, 2';
    my $profile = start_profile([$^X, -e => $script]);
    $profile->await_message(qr/in[ ]the[ ]background/x);
    kill 'INT', $profile->pid;
    $profile->await_message(qr/got[ ]TERM/x);
    kill 'INT', $profile->pid;

    my $report = finish_profile($profile);
    my ($pid) = $report->{output} =~ /ready[ ](\d+)/x;
    like "$report->{warnings}->@*", qr/still[ ]run:[ ]$pid\z/x, 'is named after a second Ctrl-C';
    ok kill('KILL', $pid), 'and was not killed';
};

subtest 'nohup' => sub {
    my @show = qw(grep SigIgn /proc/self/status);
    is run(['nohup', command(profile => @show)->@*])->{output}, run(['nohup', @show])->{output},
        'the command ignores the same signals as without fastaes';
};

done_testing;
