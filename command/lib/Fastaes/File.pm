package Fastaes::File;

# Reads and replaces config files.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd            qw(abs_path);
use Exporter       qw(import);
use Fcntl          qw(F_SETFD LOCK_EX S_IMODE);
use File::Basename qw(dirname);
use File::Glob     qw(bsd_glob);
use File::Temp;

our @EXPORT_OK = qw(
    check_size diff has_hard_links is_same_file lock_folder_of output_of read_file replace_file
    resolve with_parents
);

my $MOST_MEBIBYTES = 16;

# Any user can lock a folder, and must not be able to block a rollback that way.
my $LOCK_SECONDS = 60;

# The file that a path leads to through any symbolic links. It need not exist yet.
sub resolve ($path) {
    length $path or die "the name of the config is empty\n";
    die "$path is a pipe: save the config to a file first\n" if -p $path || -S _;
    return abs_path($path) // die "cannot reach $path: $!\n";
}

# An absolute path, and each folder above it.
sub with_parents ($path) {
    return $path, $path eq dirname($path) ? () : with_parents(dirname($path));
}

# Its bytes, or undef if it does not exist.
sub read_file ($path) {
    open my $file, '<:raw', $path or return $!{ENOENT} ? undef : die "cannot read $path: $!\n";
    defined read $file, my ($text), ($MOST_MEBIBYTES << 20) + 1 or die "cannot read $path: $!\n";
    close $file;
    return check_size($path, $text);
}

sub check_size ($path, $text) {
    die "$path is over the limit of $MOST_MEBIBYTES MiB for a config\n"
        if length($text // q{}) > $MOST_MEBIBYTES << 20;
    return $text;
}

# A file that has been removed still has its name.
sub is_same_file ($one, $other) {
    my ($inode, $other_inode) = map { join q{:}, (stat)[0, 1] } $one, $other;
    return $one eq $other || ($inode ne q{} && $inode eq $other_inode);
}

# Replacing such a file leaves the old text under its other names.
sub has_hard_links ($path) {
    return ((lstat $path)[3] // 0) > 1;
}

# Keeps other runs of this command out for as long as the result lives. The file itself cannot
# carry the lock, since it is replaced.
sub lock_folder_of ($path) {
    open my $folder, '<', dirname($path) or return;
    local $SIG{ALRM} = sub { };
    alarm $LOCK_SECONDS;
    flock $folder, LOCK_EX;
    alarm 0;
    return $folder;
}

# A reader sees the old file or the new one, never a part, even after a power cut. The new one has
# the owner and mode of $model, if that exists, and can otherwise be read by everyone.
sub replace_file ($path, $text, $model = undef) {
    my $file = _staging_file(dirname($path));
    print {$file} $text and $file->flush or die "cannot write $path: $!\n";
    chmod 0644, $file;
    if (defined $model && -f $model) {
        _copy_attributes($model, $file)
            or $model ne $path
            or die "cannot keep the owner and mode of $path: $!\n";
    }
    $file->sync or die "cannot write $path: $!\n";
    rename $file->filename, $path
        or die "cannot replace $path: $!", ($!{EBUSY} ? ' (it is a mount point)' : q{}), "\n";
    $file->unlink_on_destroy(0);
    return;
}

# SIGKILL can leave one behind. The caller holds the lock, so no other run is writing it.
sub _staging_file ($folder) {
    unlink grep { lstat && -f _ && -o _ } bsd_glob(quotemeta($folder) . '/.fastaes-????????');
    return
        eval { File::Temp->new(TEMPLATE => '.fastaes-XXXXXXXX', DIR => $folder) }
        // die "cannot create a file in $folder: $!\n";
}

# Returns whether the owner and the mode were kept.
sub _copy_attributes ($from, $to) {
    my ($mode, $owner, $group) = (stat $from)[2, 4, 5];

    # Core Perl cannot reach access lists and security labels. GNU cp can, where it exists.
    output_of(qw(cp --attributes-only --preserve=all --no-preserve=timestamps --), $from, "$to");
    my $kept_owner = chown $owner, $group, $to;
    return chmod(S_IMODE($mode), $to) && $kept_owner;
}

# All that a program prints, on either stream. Its status is left in $?.
sub output_of (@command) {
    open my $pipe, q{-|}, 'sh', '-c', '"$@" 2>&1', 'sh', @command or die "cannot run sh: $!\n";
    my $output = join q{}, readline $pipe;
    close $pipe;
    return $output;
}

sub diff ($path, $old, $new) {
    my @files = map { _nameless_file($_ // q{}) } $old, $new;
    my $diff  = output_of(
        qw(diff -a -u),
        -L => $path,
        -L => $path,
        map { '/dev/fd/' . fileno $_ } @files
    );
    die "cannot run diff\n" if $? != 0 && $? != 1 << 8;
    return $diff;
}

# Child processes inherit it, and nothing is left of it however this one ends.
sub _nameless_file ($text) {
    open my $file, '+>:raw', undef or die "cannot create a temporary file: $!\n";
    print {$file} $text and $file->flush or die "cannot write a temporary file: $!\n";
    fcntl $file, F_SETFD, 0;
    return $file;
}

1;
