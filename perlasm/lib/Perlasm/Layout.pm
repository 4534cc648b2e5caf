package Perlasm::Layout;

# Reads the structs and enums of include/layout/, so that no generator types an offset.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp            qw(confess);
use Exporter        qw(import);
use File::Basename  qw(dirname);
use File::Glob      qw(bsd_glob);
use List::Util      qw(max product);
use Perlasm::Memory qw(aligned_at);

our @EXPORT_OK = qw(field offset_of size_of alignment_of layout_constant layout_fields fields_of);

my %type = map { $_->[0] => {size => $_->[1], alignment => $_->[1]} }
    ([uint8_t => 1], [uint16_t => 2], [uint32_t => 4], [uint64_t => 8], [block => 16]);
my (%constant, %struct_body, %offset);

sub _round_up ($value, $step) { return $value + (-$value % $step) }

sub _read_header ($path) {
    open my $file, '<', $path or confess "cannot read $path: $!";
    my $source = do { local $/ = undef; <$file> };
    close $file or confess "cannot read $path: $!";

    $source =~ s{/[*].*?[*]/}{}gxms;
    %constant = (
        %constant,
        map { /(\w+) \s* = \s* (\d+) \s* (?:,|\z)/gxms } $source =~ /enum \s* [{] (.*?) [}]/gxms
    );
    %struct_body = (%struct_body, $source =~ /struct \s+ (\w+) \s* [{] (.*?) [}]/gxms);
    return;
}

# A struct within a struct is taken apart. An array counts as one field.
sub _plain_fields ($name, $kind, $start, $end, $is_public) {
    return {name => $name, start => $start, end => $end, is_public => $is_public}
        if !$struct_body{$kind} || $end - $start > size_of($kind);
    return map {
        {
            name      => "$name.$_->{name}",
            start     => $start + $_->{start},
            end       => $start + $_->{end},
            is_public => $is_public || $_->{is_public},
        }
    } fields_of($kind);
}

sub _lay_out ($struct) {
    my $body = $struct_body{$struct} // confess "no struct $struct in include/layout";
    my ($size, $alignment, @fields) = (0, 1);
    for my $field (grep { /\S/xms } split /;/xms, $body) {
        my $forced    = $field =~ s/_Alignas[(](\d+)[)]//xms ? $1 : 1;
        my $is_public = $field =~ s/\bPUBLIC\b//xms;
        my ($kind, $name, $dimensions) =
            $field =~ /\A\s* (?:struct\s+)? (\w+) \s+ (\w+) ((?:\[\w+\])*) \s*\z/xms
            or confess "struct $struct has a field that is not plain: $field";
        my $count = product map { /\A\d/xms ? $_ : layout_constant($_) } $dimensions =~ /(\w+)/gxms;
        my $field_alignment = max $forced, _type($kind)->{alignment};

        $offset{"$struct.$name"} = _round_up($size, $field_alignment);
        $size = $offset{"$struct.$name"} + $count * size_of($kind);
        $alignment = max $alignment, $field_alignment;
        push @fields, _plain_fields($name, $kind, $offset{"$struct.$name"}, $size, $is_public);
    }
    return {size => _round_up($size, $alignment), alignment => $alignment, fields => \@fields};
}

sub _type ($name) { return $type{$name} //= _lay_out($name) }

sub size_of      ($name) { return _type($name)->{size} }
sub alignment_of ($name) { return _type($name)->{alignment} }

# In order, each with its `name`, its `start` and `end` in bytes, and whether it `is_public`.
sub fields_of ($struct) { return _type($struct)->{fields}->@* }

# offset_of('gcm_state.counter')
sub offset_of ($field) {
    _type($field =~ s/[.].*//rxms);
    return $offset{$field} // confess "no field $field in include/layout";
}

# field($state, 'gcm_state.counter') is that memory.
sub field ($pointer, $name) { return aligned_at($pointer, offset_of($name)) }

sub layout_constant ($name) {
    return $constant{$name} // confess "no constant $name in include/layout";
}

# Every 'struct.field', for checking against the C compiler.
sub layout_fields () {
    _type($_) for keys %struct_body;
    my @fields = sort keys %offset;
    return @fields;
}

_read_header($_) for bsd_glob(dirname(__FILE__) . '/../../../include/layout/*.h');

1;
