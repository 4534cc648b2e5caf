package Fastaes::Process;

# What /proc says about running processes. Any of them may exit between two calls.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(any first sum0);
use POSIX      qw(_SC_CLK_TCK sysconf);

our @EXPORT_OK = qw(
    all_processes cpu_seconds environment_value has_openssl is_signal_pending mapped_code
    mapping_inode proc_folder process process_tree service_in service_of
);

# The folder that describes a process. Once its main thread has exited, /proc/PID shows a zombie
# with no memory, and only the folders of its other threads tell the truth.
sub proc_folder ($pid) {
    return "/proc/$pid" if _is_alive("/proc/$pid");
    return (first { _is_alive($_) } glob "/proc/$pid/task/*") // "/proc/$pid";
}

sub _is_alive ($folder) {
    return (_read_file("$folder/stat") // q{}) =~ /[)][ ][^ZX][ ][^)]*\z/x;
}

# {pid, name, parent}, or undef if it has exited.
sub process ($pid) {
    my $line = _read_file("/proc/$pid/stat") // return;
    my ($name, $state, $parent) = $line =~ /\A\d+ \s [(](.*)[)] \s (\S) \s (\d+)/sx or return;
    return if $state =~ /[ZX]/x && !_is_alive(proc_folder($pid));
    return {pid => 0 + $pid, name => $name =~ tr/ -~/?/cr, parent => 0 + $parent};
}

sub all_processes () {
    opendir my $folder, '/proc' or return;
    return map { process($_) } sort { $a <=> $b } grep { /\A\d+\z/x } readdir $folder;
}

# The process, then its descendants, each with its depth below the first.
sub process_tree ($pid) {
    my $root = process($pid) or return;
    my %children;
    push $children{$_->{parent}}->@*, $_ for all_processes();
    return _subtree($root, 0, \%children);
}

sub _subtree ($process, $depth, $children) {
    return {$process->%*, depth => $depth},
        map { _subtree($_, $depth + 1, $children) } (delete $children->{$process->{pid}} // [])->@*;
}

# [{path, start, deleted}] for each program or library in the process; undef and $! if unreadable.
sub mapped_code ($pid) {
    my $maps = _read($pid, 'maps') // return;
    my (@files, %is_code);
    for my $line (split /\n/x, $maps) {
        my ($start, $access, $offset, $path) =
            $line =~ m{\A(\w+)-\w+ \s (\S+) \s (\w+) [^/]+ (/.*)}x
            or next;
        $is_code{$path} = 1 if $access =~ /x/;
        push @files, [$path, unpack 'Q>', pack 'H16', sprintf '%016s', $start]
            if $offset !~ /[^0]/x;
    }
    return [map { _mapping($_->@*) } grep { $is_code{$_->[0]} } @files];
}

sub _mapping ($path, $start) {
    my $deleted = $path =~ s/[ ][(]deleted[)]\z//x;
    return {path => $path, start => $start, deleted => !!$deleted};
}

# The inode of the mapping that starts at this address, if there is one.
sub mapping_inode ($pid, $address) {
    my $start = sprintf '%08x', $address;
    return (_read($pid, 'maps') // q{}) =~ /^$start-(?:\S+[ ]){4}(\d+)/xm ? 0 + $1 : undef;
}

# Whether these files of mapped_code include OpenSSL 3 or later. Node may have it built in.
sub has_openssl ($files) {
    my $libcrypto = qr/libcrypto [\w-]* [.]so[.][3-9] (?:[.]\d+)*/x;
    return any { $_->{path} =~ m{/(?: $libcrypto | node(?:js)? )\z}x } $files->@*;
}

# Whether the environment that it started with can still be read, and one variable of it. nginx and
# sshd write their titles over theirs, padded with null bytes.
sub environment_value ($pid, $name) {
    my $environment = _read($pid, 'environ') // return 0;
    my ($value) = $environment =~ /(?:\A|\0)\Q$name\E=([^\0]*)/x;
    return (scalar($environment !~ /(?:\A|\0)[^=\0]*\0/x), $value);
}

# In user and kernel mode, with the children that it has waited for.
sub cpu_seconds ($pid) {
    my @fields = split q{ }, (_read_file("/proc/$pid/stat") // return 0) =~ s/.*[)]//xsr;
    return sum0(grep { defined } @fields[11 .. 14]) / sysconf(_SC_CLK_TCK);
}

# For a signal below 32 that was sent to the whole process.
sub is_signal_pending ($pid, $number) {
    my ($mask) = (_read($pid, 'status') // q{}) =~ /^ShdPnd:.*(\w{8})$/xm or return 0;
    return hex($mask) >> ($number - 1) & 1;
}

# The systemd service that it belongs to, if any.
sub service_of ($pid) {
    return service_in(_read($pid, 'cgroup') // q{});
}

# The innermost unit on a cgroup's path owns the process, and that may be a login's scope.
sub service_in ($cgroups) {
    my ($unit) = $cgroups =~ m{.* / ([\w@.:\\-]+ [.] (?:service|scope)) (?:/|$)}xma;
    return ($unit // q{}) =~ /[.]service\z/x ? $unit : undef;
}

sub _read ($pid, $name) {
    return _read_file(proc_folder($pid) . "/$name");
}

sub _read_file ($path) {
    open my $file, '<', $path or return;
    my $text = join q{}, readline $file;
    close $file;
    return $text;
}

1;
