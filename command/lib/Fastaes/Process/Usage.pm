package Fastaes::Process::Usage;

# Reads another process's usage record (provider/host/usage.h) from its memory, without stopping it.
# Only memory is read, so this works after the module's file is replaced, and under any file name.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(any first);

use Fastaes::Process::Elf qw(find_note read_at);
use Fastaes::Process qw(has_openssl mapped_code mapping_inode proc_folder process process_tree);

our @EXPORT_OK = qw(process_usage tree_usage with_usage);

my ($NOTE_OWNER, $NOTE_TYPE) = ('fastaes', 1);

# Later versions of the record only append fields.
my ($RECORD_FIELDS, $RECORD_BYTES, $OLDEST_FORMAT) = ('L L Z32 Z32 Z16 Q', 96, 2);

my ($PAGE_FIELDS, $PAGE_BYTES, $PAGE_ALIGNMENT) = ('L L @64 (a64)*', 1024, 4096);

# Returns {state, used, libcrypto}. The state is one of:
#   used           a cipher was keyed by a process of its family: those forked from one load
#   idle           loaded, and never keyed
#   replaced       the file that it loaded is gone
#   not-loaded, no-permission, exited
# `used` tells whether this process itself keyed one, or its parent before the fork. If fastaes is
# loaded there are {module, version, kernel, ghash} too, and if it could share a page,
# {family, family_used}, with {counters} if it counts.
sub process_usage ($pid) {
    my $files = mapped_code($pid) or return _unreadable($pid);
    return {state => process($pid) ? 'not-loaded' : 'exited', used => 0} if !$files->@*;

    open my $memory, '<:raw', proc_folder($pid) . '/mem' or return _unreadable($pid);
    my @modules = map { _module_usage($pid, $memory, $_) } $files->@*;
    close $memory;

    my $module = (first { $_->{state} eq 'replaced' } @modules)
        // (first { $_->{state} eq 'used' } @modules) // $modules[0]
        // {state => process($pid) ? 'not-loaded' : 'exited'};
    return {
        $module->%*,
        libcrypto => @modules > 0 || has_openssl($files),
        used      => (any { $_->{used} } @modules) ? 1 : 0
    };
}

# Adds the above to each of these processes of Fastaes::Process, and drops those that have exited.
sub with_usage (@processes) {
    return grep { $_->{state} ne 'exited' }
        map { +{$_->%*, process_usage($_->{pid})->%*} } @processes;
}

sub tree_usage ($pid) {
    return with_usage(process_tree($pid));
}

sub _unreadable ($pid) {
    return {state => process($pid) ? 'no-permission' : 'exited', used => 0};
}

sub _module_usage ($pid, $memory, $file) {
    my $address = _record_address($memory, $file->{start}) // return;
    my ($format, $was_keyed, $kernel, $ghash, $version, $shared) = unpack $RECORD_FIELDS,
        read_at($memory, $address, $RECORD_BYTES) // return;
    return if $format < $OLDEST_FORMAT;

    my %family = _family($pid, $memory, $shared - $shared % $PAGE_ALIGNMENT);
    return {
        %family,
        state => $file->{deleted} ? 'replaced' : $was_keyed
            || $family{family_used} ? 'used' : 'idle',
        used    => $was_keyed,
        module  => $file->{path},
        version => $version =~ tr/ -~/?/cr,
        kernel  => $kernel  =~ tr/ -~/?/cr || 'none',
        ghash   => $ghash   =~ tr/ -~/?/cr || 'none',
    };
}

sub _record_address ($memory, $start) {
    my $note     = find_note($memory, $start, $NOTE_OWNER, $NOTE_TYPE) // return;
    my $distance = read_at($memory, $note, 4)                          // return;
    return $note + unpack 'l', $distance;
}

# Linux gives each shared mapping an inode, which thus names the family.
sub _family ($pid, $memory, $page) {
    return if !$page;
    my $inode = mapping_inode($pid, $page) or return;
    my ($was_keyed, $is_counting, @rows) = unpack $PAGE_FIELDS,
        read_at($memory, $page, $PAGE_BYTES) // return;

    my %counters;
    for my $row (@rows) {
        my ($mode, $keys, $bytes) = unpack 'Z8 Q Q', $row;
        $counters{$mode} = {keys => $keys, bytes => $bytes} if $mode =~ /\A[a-z\d-]+\z/xa;
    }
    return (
        family      => $inode,
        family_used => $was_keyed,
        $is_counting ? (counters => \%counters) : ()
    );
}

1;
