package Harness::Process;

# A child process that does not outlive its object.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use File::Temp;
use IO::Select;
use List::Util  qw(first);
use POSIX       qw(WNOHANG _exit);
use Time::HiRes qw(sleep time);
use sigtrap     qw(die normal-signals);    # so that an interrupted test still stops its servers

use Harness::Files qw(read_file);

our @EXPORT_OK = qw(children_of find_program is_running must_run run start wait_until);

# Only a hang should reach this, however busy the machine is.
my $PATIENCE_SECONDS = 120;

# Returns the condition's first true value.
sub wait_until ($what, $condition) {
    my $deadline = time + $PATIENCE_SECONDS;
    while (time < $deadline) {
        my $value = $condition->();
        return $value if $value;
        sleep 0.01;
    }
    die "gave up waiting until $what\n";
}

# The system's own comes first: a private build on the PATH may bring another OpenSSL.
sub find_program ($name) {
    return first { -f && -x } map { "$_/$name" } qw(/usr/bin /usr/sbin), split /:/x, $ENV{PATH};
}

sub _state_and_parent ($pid) {
    return read_file("/proc/$pid/stat") =~ /.*[)][ ](\S)[ ](\d+)/sx ? ($1, $2) : ('X', 0);
}

sub is_running ($pid) {
    my ($state) = _state_and_parent($pid);
    return $state !~ /[XZ]/x;
}

sub children_of ($pid) {
    my @everyone = map { m{(\d+)\z}x } glob '/proc/[0-9]*';
    return grep { (_state_and_parent($_))[1] == $pid && is_running($_) } @everyone;
}

sub _become ($command, $options, $output, $errors) {
    local %ENV = (%ENV, %{$options->{env} // {}});
    open STDIN,  '<',  $options->{input} // '/dev/null' or _exit(126);
    open STDOUT, '>&', $output                          or _exit(126);
    open STDERR, '>&', $errors                          or _exit(126);
    exec {$command->[0]} @$command or print {*STDERR} "cannot run $command->[0]: $!\n";
    return _exit(127);
}

# Options: `env`, variables to add; `input`, a file; and `held`, which sends the output to a pipe
# that only finish() drains, so that a program with much to say stays alive to be inspected.
sub start ($command, %options) {
    my $self = bless {name => $command->[0], errors => File::Temp->new}, __PACKAGE__;
    my $output;
    if ($options{held}) {
        pipe $self->{pipe}, $output or die "cannot make a pipe: $!\n";
    }
    else {
        $output = $self->{output} = File::Temp->new;
    }
    $self->{pid} = fork // die "cannot fork: $!\n";
    _become($command, \%options, $output, $self->{errors}) if $self->{pid} == 0;
    return $self;
}

# Returns { status, output, errors }.
sub run ($command, %options) {
    return start($command, %options, held => 1)->finish;
}

# Returns the output.
sub must_run ($command, %options) {
    my $result = run($command, %options);
    die "@$command failed:\n$result->{output}$result->{errors}\n" if $result->{status} != 0;
    return $result->{output};
}

sub pid ($self) {
    return $self->{pid};
}

# All that it has printed so far, but for held output.
sub transcript ($self) {
    return join q{}, map { read_file($_->filename) } grep { defined } @$self{qw(output errors)};
}

sub has_ended ($self) {
    $self->{status} = $? if !defined $self->{status} && waitpid($self->{pid}, WNOHANG) > 0;
    return defined $self->{status};
}

# Like wait_until, but does not wait for a process that has ended.
sub await ($self, $what, $condition) {
    return wait_until(
        $what,
        sub {
            my $has_ended = $self->has_ended;
            my $value     = $condition->();
            die "$self->{name} ended before $what:\n", $self->transcript, "\n"
                if $has_ended && !$value;
            return $value;
        }
    );
}

sub await_message ($self, $pattern) {
    return $self->await("it printed $pattern", sub { scalar($self->transcript =~ $pattern) });
}

sub await_held_output ($self) {
    return wait_until("$self->{name} writes", sub { IO::Select->new($self->{pipe})->can_read(1) });
}

# Lets it run to its end. Returns { status, output, errors }.
sub finish ($self) {
    my $output = q{};
    if ($self->{pipe}) {
        1 while sysread $self->{pipe}, $output, 1 << 16, length $output;
    }
    $self->{status} //= waitpid($self->{pid}, 0) > 0 ? $? : -1;
    $output = read_file($self->{output}->filename) if $self->{output};
    return {
        status => $self->{status},
        output => $output,
        errors => read_file($self->{errors}->filename)
    };
}

sub stop ($self, $signal = 'TERM') {
    kill $signal, $self->{pid} if !$self->has_ended;
    return $self->finish;
}

sub DESTROY ($self) {
    local ($?, $!) = (0, 0);
    return if !$self->{pid} || $self->has_ended;
    kill 'KILL', $self->{pid};
    waitpid $self->{pid}, 0;
    return;
}

1;
