package Harness::Files;

# Scratch files for tests that run real programs.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Digest::SHA qw(sha256_hex sha512);
use Exporter    qw(import);
use File::Temp  qw(tempdir);

our @EXPORT_OK = qw(fingerprint read_file sample_bytes scratch_folder write_file);

# Removed at exit. Anyone may enter it, since servers drop their privileges.
sub scratch_folder () {
    my $folder = tempdir('fastaes-XXXXXXXX', TMPDIR => 1, CLEANUP => 1);
    chmod 0755, $folder or die "cannot open up $folder: $!\n";
    return $folder;
}

# A file that does not exist, or no longer does, reads as empty.
sub read_file ($path) {
    open my $file, '<:raw', $path or return q{};
    my $content = do { local $/ = undef; <$file> };
    close $file;
    return $content // q{};
}

sub write_file ($path, $content) {
    open my $file, '>:raw', $path or die "cannot create $path: $!\n";
    print {$file} $content;
    close $file or die "cannot write $path: $!\n";
    return $path;
}

# The same on every run. The period is odd, so that a misplaced block or record shows.
sub sample_bytes ($length) {
    my $period = join(q{}, map { sha512($_) } 1 .. 1024) . q{.};
    return substr $period x (1 + $length / length $period), 0, $length;
}

# Stands for a long string in a comparison, so that a failure prints one line.
sub fingerprint ($bytes) {
    return length($bytes) . ' bytes with SHA-256 ' . sha256_hex($bytes);
}

1;
