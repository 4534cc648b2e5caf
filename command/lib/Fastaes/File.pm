package Fastaes::File;

# Reads and replaces config files.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd            qw(abs_path);
use Exporter       qw(import);
use Fcntl          qw(LOCK_EX S_IMODE);
use File::Basename qw(dirname);
use File::Temp;

our @EXPORT_OK =
    qw(has_hard_links lock_folder_of print_diff read_file replace_file resolve scratch_file);

# Any user can lock a folder, and must not be able to block a rollback that way.
my $LOCK_SECONDS = 60;

# The file that a path leads to through any symbolic links. It need not exist yet.
sub resolve ($path) {
    length $path or die "the name of the config is empty\n";
    die "$path is a pipe: save the config to a file first\n" if -p $path || -S _;
    return abs_path($path) // die "cannot reach $path: $!\n";
}

# Its bytes, or undef if it does not exist.
sub read_file ($path) {
    open my $file, '<:raw', $path or return $!{ENOENT} ? undef : die "cannot read $path: $!\n";
    my $text = do { local $/ = undef; readline $file };
    defined $text or die "cannot read $path: $!\n";
    close $file;
    return $text;
}

# Replacing such a file leaves the old text under its other names.
sub has_hard_links ($path) {
    return ((stat $path)[3] // 0) > 1;
}

# A private file, which stands for its name and lasts as long as the object.
sub scratch_file ($text, $folder = undef) {
    my $file = eval {
        File::Temp->new(
            TEMPLATE => '.fastaes-XXXXXXXX',
            $folder ? (DIR => $folder) : (TMPDIR => 1)
        );
    } or die 'cannot create a file in ', $folder // 'the temporary folder', ": $!\n";
    binmode $file;
    print {$file} $text and $file->flush or die "cannot write $file: $!\n";
    return $file;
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

# A reader sees the old file or the new one, never a part, even after a power cut. $old is what the
# file must still hold, or undef if it must not exist. A new file takes after $model, if given.
sub replace_file ($path, $old, $new, $model = undef) {
    my $file = scratch_file($new, dirname($path));
    if (defined $old) {
        _copy_attributes($path, $file) or die "cannot keep the owner and mode of $path: $!\n";
    }
    else {
        chmod 0644, $file;
        _copy_attributes($model, $file) if defined $model && -f $model;
    }
    $file->sync or die "cannot write $file: $!\n";

    (read_file($path) // "\0") eq ($old // "\0") or die "$path was changed by someone else\n";
    rename $file->filename, $path
        or die "cannot replace $path: $!", ($!{EBUSY} ? ' (it is a mount point)' : q{}), "\n";
    $file->unlink_on_destroy(0);
    return;
}

# Returns whether the owner and the mode were kept.
sub _copy_attributes ($from, $to) {
    my ($mode, $owner, $group) = (stat $from)[2, 4, 5];

    # Core Perl cannot reach access lists and security labels. GNU cp can, where it exists.
    my $copy = 'cp --attributes-only --preserve=all --no-preserve=timestamps -- "$@" 2>/dev/null';
    system 'sh', '-c', $copy, 'sh', $from, "$to";
    my $kept_owner = chown $owner, $group, $to;
    return chmod(S_IMODE($mode), $to) && $kept_owner;
}

sub print_diff ($path, $old, $new) {
    my @files = map { scratch_file($_ // q{}) } $old, $new;
    system 'diff', '-a', '-u', -L => $path, -L => $path, map { $_->filename } @files;
    die "cannot run diff\n" if $? != 0 && $? != 1 << 8;
    return;
}

1;
