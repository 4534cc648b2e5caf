package Fastaes::Usage;

# Reads another process's usage record (provider/host/usage.h) from its memory, without stopping it.
# Only memory is read, so this works after the module's file is replaced, and under any file name.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Fastaes::Process qw(process process_tree mapped_code);
use Fcntl            qw(SEEK_SET);
use List::Util       qw(any first);

our @EXPORT_OK = qw(process_usage tree_usage);

my ($PT_LOAD,    $PT_NOTE)   = (1,           4);
my ($NOTE_OWNER, $NOTE_TYPE) = ("fastaes\0", 1);
my $LARGEST_NOTES = 65_536;

# unpack templates by ELF class: the header's (phoff, phentsize, phnum), and a segment's
# (type, offset, vaddr, filesz, align).
my %TEMPLATES = (
    1 => {header => '@28 L @42 S S', segment => 'L L L x4 L x8 L'},
    2 => {header => '@32 Q @54 S S', segment => 'L x4 Q Q x8 Q x8 Q'},
);

# Returns {state, used}, with {module, kernel, ghash} if fastaes is loaded. The state is one of:
#   used           a cipher context was keyed, in this process or before it was forked
#   idle           loaded, and never keyed
#   replaced       the file that it loaded is gone; `used` tells whether it was keyed
#   not-loaded, no-permission, exited
sub process_usage ($pid) {
    my $files = mapped_code($pid) or return _unreadable($pid);
    return {state => process($pid) ? 'not-loaded' : 'exited', used => 0} if !$files->@*;

    open my $memory, '<:raw', "/proc/$pid/mem" or return _unreadable($pid);
    my @modules = map { _module_usage($memory, $_) } $files->@*;
    close $memory;

    my $module = (first { $_->{state} eq 'replaced' } @modules) // (first { $_->{used} } @modules)
        // $modules[0] // {state => process($pid) ? 'not-loaded' : 'exited'};
    return {$module->%*, used => (any { $_->{used} } @modules) ? 1 : 0};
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
    my $bytes   = _read($memory, $address, length pack $fields, 0, 0, q{}, q{}) // return;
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
    my @segments = _segments($memory, $start);
    my $lowest   = first { $_->{type} == $PT_LOAD } @segments or return;
    my $base     = $start - ($lowest->{address} - $lowest->{offset});

    for my $segment (grep { $_->{type} == $PT_NOTE && $_->{size} <= $LARGEST_NOTES } @segments) {
        my $address = $base + $segment->{address};
        my $notes   = _read($memory, $address, $segment->{size})                   // next;
        my $offset  = _find_descriptor($notes, $segment->{alignment} == 8 ? 8 : 4) // next;
        return $address + $offset + unpack 'l', substr $notes, $offset, 4;
    }
    return;
}

sub _segments ($memory, $start) {
    my $header = _read($memory, $start, 64) // return;
    my ($magic, $class) = unpack 'a4 C', $header;
    return if $magic ne "\x7fELF" || !$TEMPLATES{$class};

    my ($table, $entry_bytes, $count) = unpack $TEMPLATES{$class}{header}, $header;
    my @segments;
    for my $index (0 .. $count - 1) {
        my $entry = _read($memory, $start + $table + $index * $entry_bytes, 56) // return;
        my %segment;
        @segment{qw(type offset address size alignment)} = unpack $TEMPLATES{$class}{segment},
            $entry;
        push @segments, \%segment;
    }
    return @segments;
}

sub _find_descriptor ($notes, $alignment) {
    my $round_up = sub ($offset) { $offset + -$offset % $alignment };
    my $offset   = 0;
    while ($offset + 12 <= length $notes) {
        my ($owner_bytes, $descriptor_bytes, $type) = unpack 'L3', substr $notes, $offset, 12;
        my $owner      = substr $notes, $offset + 12, $owner_bytes;
        my $descriptor = $round_up->($offset + 12 + $owner_bytes);
        return $descriptor
            if $owner eq $NOTE_OWNER && $type == $NOTE_TYPE && $descriptor + 4 <= length $notes;
        $offset = $round_up->($descriptor + $descriptor_bytes);
    }
    return;
}

sub _read ($memory, $address, $length) {
    sysseek $memory, $address, SEEK_SET or return;
    my $count = sysread $memory, my ($bytes), $length;
    return ($count // -1) == $length ? $bytes : undef;
}

1;
