package Fastaes::Profile::Job;

# Runs a command under command/profile/reaper.c until it and all that it started have ended, and
# stops them on a signal or at a deadline.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Config;
use Exporter qw(import);
use Fcntl    qw(F_SETFD);
use IO::Select;
use List::Util  qw(sum0);
use POSIX       qw(SIGRTMAX _exit);
use Time::HiRes qw(CLOCK_MONOTONIC clock_gettime sleep);

use Fastaes::Process qw(cpu_seconds is_signal_pending process_tree);

our @EXPORT_OK = qw(run_job);

my @STOPPING = qw(INT TERM QUIT);
my @PASSING  = qw(HUP USR1 USR2 ALRM);

# How long a command may take to shut down at its deadline. It is never killed outright.
my $GRACE_SECONDS = 10;

# Takes {reaper, preload, path, arguments, seconds}. Returns {exit, signal, seconds, cpu_seconds,
# left_running}, and `failed` if the command could not be run.
sub run_job (%job) {
    my $self = bless {%job, began => _now(), signals => []}, __PACKAGE__;

    # What is ignored here, as under nohup, stays ignored in the command.
    my @caught = grep { ($SIG{$_} // q{}) ne 'IGNORE' } @STOPPING, @PASSING;
    local @SIG{@caught} = (sub ($name, @) { push $self->{signals}->@*, $name }) x @caught;

    $self->_start;
    while ($self->_read_news) {
        next if !$self->{started};
        $self->_pass_on($_) for splice $self->{signals}->@*;
        $self->_watch_deadline;
        $self->_mind_orphans if defined $self->{ended};
        last                 if $self->{has_given_up};
    }
    return $self->_outcome;
}

sub _now () {
    return clock_gettime(CLOCK_MONOTONIC);
}

sub _start ($self) {
    pipe $self->{news}, my $writer or die "cannot make a pipe: $!\n";
    $self->{pid} = fork // die "cannot start a process: $!\n";
    return if $self->{pid};

    fcntl $writer, F_SETFD, 0;
    exec {$self->{reaper}} $self->{reaper}, fileno $writer, $self->@{qw(preload path)},
        $self->{arguments}->@*
        or print {*STDERR} "fastaes: cannot run $self->{reaper}: $!\n";
    return _exit(1);
}

# Waits a moment. Returns false once the reaper has nothing left to wait for.
sub _read_news ($self) {
    IO::Select->new($self->{news})->can_read(0.2) or return 1;
    $self->{unread} //= q{};
    sysread $self->{news}, $self->{unread}, 65_536, length $self->{unread} or return 0;
    while ($self->{unread} =~ s/\A(started|failed|ended|cpu)[ ](\d+)\n//x) {
        $self->{$1} = $2;
    }
    $self->{ended_at} //= _now() if defined $self->{ended};
    return 1;
}

# The command, or once it has ended, the daemons that it left behind.
sub _targets ($self) {
    return $self->{started} if !defined $self->{ended};
    return map { $_->{pid} } grep { $_->{depth} == 1 } process_tree($self->{pid});
}

# Whether the whole process group got it, which shows in the reaper until that is told to forget it.
sub _went_to_group ($self, $signal) {
    my @names    = split q{ }, $Config{sig_name};
    my ($number) = grep { $names[$_] eq $signal } keys @names;
    return 0 if !is_signal_pending($self->{pid}, $number);

    kill SIGRTMAX - $number, $self->{pid};
    my $deadline = _now() + 1;
    sleep 0.001 while is_signal_pending($self->{pid}, $number) && _now() < $deadline;
    return 1;
}

sub _pass_on ($self, $signal) {
    my $to_group = $self->_went_to_group($signal);
    if (grep { $_ eq $signal } @STOPPING) {
        $self->{has_given_up} = defined $self->{ended} && $self->{stopped};
        $self->{is_stopping}  = 1;
        return if defined $self->{ended};
    }

    # Ctrl-C has reached the group already. A second copy would make some servers skip their clean
    # shutdown.
    kill $signal, grep { !$to_group || getpgrp($_) != getpgrp } $self->_targets;
    return;
}

sub _watch_deadline ($self) {
    my $overdue = _now() - $self->{began} - ($self->{seconds} // return);
    return if $overdue < 0;
    kill 'TERM', $self->{started} if !$self->{is_overdue} && !defined $self->{ended};
    $self->@{qw(is_overdue is_stopping)} = (1, 1);
    $self->{has_given_up} ||= $overdue > $GRACE_SECONDS;
    return;
}

# They get TERM whatever the signal was, since a shell's background jobs ignore INT.
sub _mind_orphans ($self) {
    if ($self->{is_stopping}) {
        kill 'TERM', grep { !$self->{stopped}{$_}++ } $self->_targets;
    }
    elsif (_now() > $self->{ended_at} + 0.5 && !$self->{has_explained}++) {
        print {*STDERR} "fastaes: $self->{arguments}[0] goes on in the background. ",
            "Ctrl-C stops it and prints the report.\n";
    }
    return;
}

sub _outcome ($self) {
    my (undef, @alive) = $self->{has_given_up} ? process_tree($self->{pid}) : ();
    my $cpu = ($self->{cpu} // 0) / 1e6 + sum0 map { cpu_seconds($_->{pid}) } @alive;
    kill 'KILL', $self->{pid} if $self->{has_given_up};
    waitpid $self->{pid}, 0;
    die "the command could not be started\n" if !$self->{started};

    my $status = $self->{ended} // 0;
    my $signal = $status & 127;
    return {
          exit => !$signal ? $status >> 8
        : $self->{is_overdue} && $signal == POSIX::SIGTERM ? 0
        : 128 + $signal,
        signal       => $signal,
        failed       => $self->{failed},
        seconds      => _now() - $self->{began},
        cpu_seconds  => $cpu,
        left_running => [map { $_->{pid} } @alive],
    };
}

1;
