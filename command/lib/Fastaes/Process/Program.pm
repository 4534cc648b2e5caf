package Fastaes::Process::Program;

# Finds a command as the shell would, and tells whether its environment can reach its OpenSSL.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use Fcntl      qw(S_ISGID S_ISUID S_IXGRP);
use List::Util qw(first min);
use POSIX      qw(PATH_MAX);

use Fastaes::Process::Elf qw(read_at segments);

our @EXPORT_OK = qw(find_command);

# The shell's exit statuses.
my ($CANNOT_RUN, $NOT_FOUND) = (126, 127);

# Linux's limits on scripts.
my ($FIRST_LINE_BYTES, $MOST_INTERPRETERS) = (256, 4);

# Returns {path}, or {error, exit} with a message for the user and the status to exit with. A path
# may come with an `obstacle`, which keeps the preload library from working in that program.
sub find_command ($name, $is_for_root = $< == 0) {
    my $path = $name =~ m{/}x ? $name : _search_path($name);
    return _refusal($NOT_FOUND, "there is no program \"$name\" on the PATH") if !defined $path;

    my ($file, $title) = ($path, $path);
    for (0 .. $MOST_INTERPRETERS) {
        my $refusal = _check_file($file, $title, $is_for_root);
        return $refusal if $refusal;

        # A program may be executable without being readable.
        open my $content, '<:raw', $file or return {path => $path};
        my $interpreter = _interpreter($content);
        my %verdict     = (path => $path, _check_linker($content, $title));
        close $content;
        return _check_privilege($file, $title, $is_for_root) // \%verdict if !defined $interpreter;

        $file  = $interpreter;
        $title = sprintf '%s (the interpreter of %s)', $file =~ s/\r/\\r/xr, $path;
    }
    return _refusal($CANNOT_RUN, "$path names too long a chain of interpreters");
}

# A file that cannot be run counts only if there is no other. An empty folder name means this one.
sub _search_path ($name) {
    my @folders = split /:/x, $ENV{PATH} // '/usr/local/bin:/usr/bin:/bin', -1;
    my @files   = grep { -f } map { ($_ eq q{} ? q{.} : $_) . "/$name" } @folders;
    return (first { _may_run($_) } @files) // $files[0];
}

sub _may_run ($file) {
    use filetest 'access';    # so that ACLs and `noexec` mounts count
    return -x $file;
}

sub _check_file ($file, $title, $is_for_root) {
    if (!-e $file) {
        return $!{EACCES}
            ? _refusal($CANNOT_RUN, "there is no permission to reach $title")
            : _refusal($NOT_FOUND,  "there is no program $title");
    }
    return _refusal($CANNOT_RUN, "$title is not a program file")         if !-f $file;
    return _refusal($CANNOT_RUN, "there is no permission to run $title") if !_may_run($file);
    return -r $file ? undef : _check_privilege($file, $title, $is_for_root);
}

sub _check_privilege ($file, $title, $is_for_root) {
    my $mode = (stat $file)[2];
    my $privilege =
          $mode & S_ISUID                           ? 'is setuid'
        : $mode & S_ISGID && $mode & S_IXGRP        ? 'is setgid'
        : !$is_for_root && _has_capabilities($file) ? 'has file capabilities'
        :                                             return;
    return _refusal($CANNOT_RUN,
        "$title $privilege, so it ignores the environment variables that fastaes would set");
}

# Core Perl reaches extended attributes only by the number of the system call.
sub _has_capabilities ($file) {
    state $getxattr =
        eval { require 'syscall.ph'; SYS_getxattr() };    ## no critic (RequireBarewordIncludes)
    my $attribute = 'security.capability';
    return $getxattr && syscall($getxattr, "$file", $attribute, 0, 0) > 0;
}

sub _interpreter ($content) {
    sysread $content, my ($start), $FIRST_LINE_BYTES or return;
    return $start =~ /\A[#]! [ \t]* ([^ \t\n\0]+)/x ? $1 : undef;
}

sub _check_linker ($content, $title) {
    my @segments = segments($content, 0) or return;
    my $segment  = first { $_->{type} eq 'interpreter' } @segments
        or return _refusal($CANNOT_RUN,
        "$title is statically linked, so it does not use this machine's OpenSSL")->%*;

    my $linker = unpack 'Z*',
        read_at($content, $segment->{offset}, min($segment->{size}, PATH_MAX)) // return;
    return $linker =~ m{/ld-musl}x ? (obstacle => "$title runs on musl, and not on glibc") : ()
        if -e $linker;
    return _refusal($CANNOT_RUN,
        "$title is built for another system: there is no " . $linker =~ tr/ -~/?/cr)->%*;
}

sub _refusal ($exit, $error) {
    return {error => $error, exit => $exit};
}

1;
