package Systemd;

# Boots systemd in a throwaway Debian root, with its own processes, mounts, network and control
# group. None of the usual start-up units runs. The command is installed there as `fastaes`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Basename qw(dirname);
use File::Find     qw(finddepth);
use File::Path     qw(make_path remove_tree);
use File::Temp     qw(tempdir);

use DebianRoot;
use Harness::Files   qw(write_file);
use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(children_of must_run run start wait_until);

my $BOOT = <<'END';
set -e
cd "$1"
mount -t proc none proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro none sys
mount -t cgroup2 none sys/fs/cgroup
mount -t tmpfs -o mode=755 none run
pivot_root . mnt
umount --lazy /mnt
exec env -i container=other /lib/systemd/systemd --unit=basic.target --log-target=null
END

sub new ($class) {
    my $self = bless {root => DebianRoot->new}, $class;
    $self->_install;
    for my $target (qw(sysinit basic)) {
        remove_tree(map { $self->path("/$_/systemd/system/$target.target.wants") } qw(etc lib));
        $self->put("/etc/systemd/system/$target.target", "[Unit]\nDefaultDependencies=no\n");
    }

    # Not a scratch folder, since those are emptied at exit.
    $self->{groups} = tempdir('fastaes-XXXXXXXX', TMPDIR => 1);
    must_run([qw(mount -t cgroup2 none), $self->{groups}]);
    $self->{group} = tempdir('fastaes-XXXXXXXX', DIR => $self->{groups});
    $self->{boot}  = start(
        [
            qw(sh -c),
            'echo $$ >"$0/cgroup.procs" && exec "$@"',
            $self->{group},
            qw(unshare --mount --pid --net --uts --ipc --cgroup --fork --kill-child),
            qw(sh -c),
            $BOOT,
            'sh',
            $self->path(q{})
        ]
    );
    $self->{pid} = $self->{boot}->await('it forks', sub { (children_of($self->{boot}->pid))[0] });
    $self->{boot}
        ->await('systemd listens', sub { -e "/proc/$self->{pid}/root/run/systemd/private" });
    $self->must(qw(systemctl start basic.target));
    return $self;
}

sub _install ($self) {
    my ($build, $folder) = (build_folder(), '/opt/fastaes');
    my @parts = map { "$build/$_" }
        qw(provider/fastaes.so provider/fastaes-preload.so command/fastaes-probe);
    make_path($self->path($folder));
    must_run([qw(cp -r), source_folder() . '/command/lib', @parts, $self->path($folder)]);
    chmod 0755, $self->put('/usr/bin/fastaes', <<~"END");
        #!/usr/bin/perl -I$folder/lib
        use Fastaes::Command;
        my %paths = (probe => '$folder/fastaes-probe', bench => '/none', modules => ['$folder/fastaes.so']);
        exit Fastaes::Command::main(\\%paths, \@ARGV);
        END
    return;
}

# Where a file of the root is, seen from outside. That excludes /run.
sub path ($self, $inside) {
    return $self->{root}->path($inside);
}

sub put ($self, $inside, $text) {
    make_path(dirname($self->path($inside)));
    return write_file($self->path($inside), $text);
}

sub command ($self, @command) {
    return [qw(nsenter --all --target), $self->{pid}, qw(env -i PATH=/usr/sbin:/usr/bin), @command];
}

sub must ($self, @command) {
    return must_run($self->command(@command));
}

sub stop ($self) {
    my $boot = delete $self->{boot} or return;
    $boot->stop('KILL');
    wait_until(
        'the control group is empty',
        sub {
            finddepth({wanted => sub { rmdir }, no_chdir => 1}, $self->{group});
            !-d $self->{group};
        }
    );
    run([qw(umount), $self->{groups}]);
    rmdir $self->{groups};
    return;
}

sub DESTROY ($self) {
    local ($?, $!) = (0, 0);
    return $self->stop;
}

1;
