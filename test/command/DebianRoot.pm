package DebianRoot;

# A throwaway copy of this Debian release, with servers, systemd and unattended-upgrades. It needs root
# and, for its mounts, a namespace of its own.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Fcntl      qw(LOCK_EX);
use File::Path qw(make_path);

use Harness::Files   qw(read_file scratch_folder);
use Harness::Process qw(find_program must_run run);
use Tool             qw(isolate);

# In no root is there a config or a module of the machine's own.
my @CLEAN_ENVIRONMENT = qw(env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin);

sub release () {
    my %system = read_file('/etc/os-release') =~ /^(\w+)="?([^"\n]*)/gxm;
    return ($system{ID} // q{}) eq 'debian' ? $system{VERSION_CODENAME} : undef;
}

sub mirror () {
    my @query    = (qw(apt-get indextargets --no-release-info --format), '$(REPO_URI)');
    my ($mirror) = split /\n/x, must_run([@query, 'Release: ' . release(), 'Component: main']);
    return $mirror;
}

# Why no root can be made here, if so. Otherwise the test now has its own mounts.
sub obstacle () {
    return 'a throwaway root takes root'           if $> != 0;
    return 'this system is not Debian'             if !release();
    return 'debootstrap is not installed'          if !find_program('debootstrap');
    return 'apt has no mirror for this release'    if !mirror();
    return 'mount namespaces are not allowed here' if !isolate();
    return;
}

sub _bootstrap ($folder) {
    my ($proxy) = must_run([qw(apt-config shell PROXY Acquire::http::Proxy)]) =~ /'(.+)'/x;

    # debootstrap mounts /proc in the folder: its own namespace takes that away again.
    must_run([qw(rm -rf --one-file-system), "$folder.partial"]);
    must_run(
        [
            qw(unshare --mount debootstrap --variant=minbase),
            '--include=curl,nginx,openssh-server,openssl,perl,systemd,unattended-upgrades',
            release(), "$folder.partial", mirror()
        ],
        env => {$proxy ? (http_proxy => $proxy) : ()}
    );
    unlink glob "$folder.partial/var/cache/apt/archives/*.deb";
    rename "$folder.partial", $folder or die "cannot rename to $folder: $!\n";
    return;
}

sub template () {
    my $cache  = ($ENV{XDG_CACHE_HOME} || "$ENV{HOME}/.cache") . '/fastaes/debian';
    my $folder = "$cache/" . release() . '-3';    # raise the number when the packages change
    make_path($cache);
    open my $lock, '>', "$cache/lock" or die "cannot create a lock in $cache: $!\n";
    flock $lock, LOCK_EX or die "cannot lock $cache: $!\n";
    _bootstrap($folder) if !-d $folder;
    close $lock;
    return $folder;
}

# The copy lives in memory, where devices work and one unmount removes everything.
my @mounted;

END {
    local $? = 0;    # the exit status comes back at the end of the block
    run([qw(umount --lazy), $_]) for @mounted;
}

sub new ($class) {
    my $template = template();
    my $folder   = scratch_folder();
    must_run([qw(mount -t tmpfs -o mode=755 none), $folder]);
    push @mounted, $folder;
    must_run([qw(cp -a), "$template/.", $folder]);
    must_run([qw(mount -t proc none), "$folder/proc"]);
    return bless {folder => $folder}, $class;
}

sub path ($self, $inside) {
    return $self->{folder} . $inside;
}

sub command ($self, @command) {
    return [@CLEAN_ENVIRONMENT, 'chroot', $self->{folder}, @command];
}

1;
