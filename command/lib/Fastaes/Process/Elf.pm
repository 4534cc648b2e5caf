package Fastaes::Process::Elf;

# Reads the headers of an ELF image, in a file or in another process's memory.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use Fcntl      qw(SEEK_SET);
use List::Util qw(first);

our @EXPORT_OK = qw(find_note read_at segments);

my %SEGMENT_TYPES = (1 => 'load', 3 => 'interpreter', 4 => 'note');
my $LARGEST_NOTES = 65_536;

# unpack templates by ELF class: the header's (phoff, phentsize, phnum), and a segment's
# (type, offset, vaddr, filesz, align).
my %TEMPLATES = (
    1 => {header => '@28 L @42 S S', segment => 'L L L x4 L x8 L'},
    2 => {header => '@32 Q @54 S S', segment => 'L x4 Q Q x8 Q x8 Q'},
);

# Exactly that many bytes, or undef.
sub read_at ($handle, $position, $length) {
    sysseek $handle, $position, SEEK_SET or return;
    my $count = sysread $handle, my ($bytes), $length;
    return ($count // -1) == $length ? $bytes : undef;
}

# Each is {type, offset, address, size, alignment}. There are none if no image begins at $start.
sub segments ($handle, $start) {
    my $header = read_at($handle, $start, 64) // return;
    my ($magic, $class) = unpack 'a4 C', $header;
    return if $magic ne "\x7fELF" || !$TEMPLATES{$class};

    my ($table, $entry_bytes, $count) = unpack $TEMPLATES{$class}{header}, $header;
    my @segments;
    for my $index (0 .. $count - 1) {
        my $entry = read_at($handle, $start + $table + $index * $entry_bytes, 56) // return;
        my %segment;
        @segment{qw(type offset address size alignment)} = unpack $TEMPLATES{$class}{segment},
            $entry;
        push @segments, {%segment, type => $SEGMENT_TYPES{$segment{type}} // 'other'};
    }
    return @segments;
}

# The address of a note's descriptor, in an image that is loaded at $start.
sub find_note ($memory, $start, $owner, $type) {
    my @segments = segments($memory, $start);
    my $lowest   = first { $_->{type} eq 'load' } @segments or return;
    my $base     = $start - ($lowest->{address} - $lowest->{offset});

    for my $segment (grep { $_->{type} eq 'note' && $_->{size} <= $LARGEST_NOTES } @segments) {
        my $address   = $base + $segment->{address};
        my $alignment = $segment->{alignment} == 8 ? 8 : 4;
        my $notes     = read_at($memory, $address, $segment->{size})            // next;
        my $offset    = _find_descriptor($notes, $alignment, "$owner\0", $type) // next;
        return $address + $offset;
    }
    return;
}

sub _find_descriptor ($notes, $alignment, $wanted_owner, $wanted_type) {
    my $round_up = sub ($offset) { $offset + -$offset % $alignment };
    my $offset   = 0;
    while ($offset + 12 <= length $notes) {
        my ($owner_bytes, $descriptor_bytes, $type) = unpack 'L3', substr $notes, $offset, 12;
        my $owner      = substr $notes, $offset + 12, $owner_bytes;
        my $descriptor = $round_up->($offset + 12 + $owner_bytes);
        return $descriptor if $owner eq $wanted_owner && $type == $wanted_type;
        $offset = $round_up->($descriptor + $descriptor_bytes);
    }
    return;
}

1;
