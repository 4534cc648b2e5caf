package Harness::Nginx;

# An nginx that runs conf/nginx.conf in a folder of its own, and does not outlive its object.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Time::HiRes qw(time);

use Harness::Files    qw(read_file scratch_folder write_file);
use Harness::Loopback qw(curl_command free_port make_certificate);
use Harness::OpenSSL  qw(source_folder without_fastaes);
use Harness::Process  qw(children_of find_program is_running must_run wait_until);

sub example_port () {
    return 8443;
}

# Options: `env`, as for Harness::Process; `files`, the names and contents to serve; `port`;
# `program`, another nginx than the system's; and `edit`, a sub that returns a changed configuration.
sub new ($class, %options) {
    my $folder  = scratch_folder();
    my $self    = bless {port => free_port(), %options, folder => $folder, masters => []}, $class;
    my $example = example_port();
    my $config =
        read_file(source_folder() . '/conf/nginx.conf') =~ s/:$example\b/:$self->{port}/grx;

    $config = $options{edit}->($config) if $options{edit};
    ($self->{worker_count}) = $config =~ /^worker_processes[ ](\d+);/mx;
    ($self->{certificate})  = make_certificate($folder);
    write_file("$folder/nginx.conf", $config);
    mkdir "$folder/html" or die "cannot create $folder/html: $!\n";
    chmod 0755, "$folder/html";
    chmod 0644, write_file("$folder/html/$_", $options{files}{$_}) for keys %{$options{files}};

    $self->start;
    return $self;
}

# Returns the seconds that nginx took to open its sockets and go into the background.
sub start ($self) {
    my $began = time;
    must_run([$self->command], env => $self->{env});
    my $seconds = time - $began;
    $self->adopt_master;
    return $seconds;
}

sub command ($self) {
    return (
        $self->{program} // find_program('nginx'),
        -p => $self->{folder},
        qw(-c nginx.conf -e error.log)
    );
}

# Follows the nginx that has just been started, also by someone else.
sub adopt_master ($self) {
    my $previous = $self->master // 0;
    my $master   = wait_until('nginx writes its PID',
        sub { read_file("$self->{folder}/nginx.pid") =~ /\A(\d+)\n/x && $1 != $previous && $1 });
    push @{$self->{masters}}, $master;
    $self->_await_workers;
    return;
}

sub _await_workers ($self) {
    wait_until('nginx has its workers', sub { $self->workers == $self->{worker_count} });
    return;
}

sub master ($self) {
    return $self->{masters}[-1];
}

# Those that take new connections.
sub workers ($self) {
    return
        grep { read_file("/proc/$_/cmdline") =~ /worker[ ]process(?![ ]is[ ]shutting)/x }
        children_of($self->master);
}

sub port ($self) {
    return $self->{port};
}

sub certificate ($self) {
    return $self->{certificate};
}

sub url ($self, $name) {
    return "https://127.0.0.1:$self->{port}/$name";
}

sub error_log ($self) {
    return read_file("$self->{folder}/error.log");
}

# The command that downloads a file to its standard output.
sub curl ($self, $name, @options) {
    return curl_command($self->{certificate}, @options, $self->url($name));
}

# By a client that does not use fastaes.
sub download ($self, $name, @options) {
    return must_run($self->curl($name, @options), without_fastaes());
}

sub _await_retirement ($self, @workers) {
    for my $worker (@workers) {
        wait_until(
            'an old worker retires',
            sub { !is_running($worker) || read_file("/proc/$worker/cmdline") =~ /shutting[ ]down/x }
        );
    }
    return;
}

sub reload ($self) {
    my @old = $self->workers;
    kill 'HUP', $self->master;
    $self->_await_retirement(@old);
    $self->_await_workers;
    return;
}

# Starts the binary afresh on the same sockets. The old one finishes its connections.
sub upgrade ($self) {
    my ($old_master, @old) = ($self->master, $self->workers);
    kill 'USR2', $old_master;
    $self->adopt_master;
    kill 'QUIT', $old_master;
    $self->_await_retirement(@old);
    return;
}

sub stop ($self) {
    my @masters =
        grep { read_file("/proc/$_/cmdline") =~ /\Q$self->{folder}\E/x } splice @{$self->{masters}};
    kill 'TERM', @masters;
    for my $master (@masters) {
        wait_until('nginx stops', sub { !is_running($master) });
    }
    return;
}

sub DESTROY ($self) {
    local ($?, $!) = (0, 0);
    $self->stop;
    return;
}

1;
