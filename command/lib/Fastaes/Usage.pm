package Fastaes::Usage;

# Reads another process's usage record (provider/host/usage.h) from its memory, without stopping it.
# Only memory is read, so this works after the module's file is replaced, and under any file name.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Fastaes::Elf     qw(find_note read_at);
use Fastaes::Process qw(has_openssl mapped_code proc_folder process process_tree);
use List::Util       qw(any first);

our @EXPORT_OK = qw(process_usage tree_usage);

my ($NOTE_OWNER, $NOTE_TYPE) = ('fastaes', 1);

# Returns {state, used, libcrypto}, with {module, kernel, ghash} if fastaes is loaded. The states:
#   used           a cipher context was keyed, in this process or before it was forked
#   idle           loaded, and never keyed
#   replaced       the file that it loaded is gone; `used` tells whether it was keyed
#   not-loaded, no-permission, exited
sub process_usage ($pid) {
    my $files = mapped_code($pid) or return _unreadable($pid);
    return {state => process($pid) ? 'not-loaded' : 'exited', used => 0} if !$files->@*;

    open my $memory, '<:raw', proc_folder($pid) . '/mem' or return _unreadable($pid);
    my @modules = map { _module_usage($memory, $_) } $files->@*;
    close $memory;

    my $module = (first { $_->{state} eq 'replaced' } @modules) // (first { $_->{used} } @modules)
        // $modules[0] // {state => process($pid) ? 'not-loaded' : 'exited'};
    return {
        $module->%*,
        libcrypto => @modules > 0 || has_openssl($files),
        used      => (any { $_->{used} } @modules) ? 1 : 0
    };
}

# The same for a process and its descendants, each with {pid, name, parent, depth} too.
sub tree_usage ($pid) {
    return grep { $_->{state} ne 'exited' }
        map { +{$_->%*, process_usage($_->{pid})->%*} } process_tree($pid);
}

sub _unreadable ($pid) {
    return {state => process($pid) ? 'no-permission' : 'exited', used => 0};
}

sub _module_usage ($memory, $file) {
    my $address = _record_address($memory, $file->{start}) // return;
    my $fields  = 'L L Z32 Z32';
    my $bytes   = read_at($memory, $address, length pack $fields, 0, 0, q{}, q{}) // return;
    my ($version, $was_keyed, $kernel, $ghash) = unpack $fields, $bytes;
    return if $version < 1;
    return {
        state  => $file->{deleted} ? 'replaced' : $was_keyed ? 'used' : 'idle',
        used   => $was_keyed,
        module => $file->{path},
        kernel => $kernel =~ tr/ -~/?/cr || 'none',
        ghash  => $ghash  =~ tr/ -~/?/cr || 'none',
    };
}

sub _record_address ($memory, $start) {
    my $note     = find_note($memory, $start, $NOTE_OWNER, $NOTE_TYPE) // return;
    my $distance = read_at($memory, $note, 4)                          // return;
    return $note + unpack 'l', $distance;
}

1;
