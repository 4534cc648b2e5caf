#!/usr/bin/env perl

# What the secrecy check saw is what the module runs. Each routine of the built module must
# disassemble to the same instructions as its checked list, assembled on its own, and to no others.
# usage: binary.t [CPU...]

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(lib ../lib ../cross);
use List::Util qw(any first max min sum0);
use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(source_folder);
use Proof::Build     qw(for_each_build);
use Proof::Units     qw(all_units);

my $HEX      = qr/[[:xdigit:]]+/xms;
my $SECURITY = read_file(source_folder() . '/docs/security.md');

sub instructions_of ($routine) {
    return grep { /\A\t[^.]/xms } $routine->{lines}->@*;
}

sub assemble ($build, $checked) {
    my $folder = scratch_folder();
    my @lines  = (
        $build->cpu->preamble,
        (
            map { ('.balign 32', $_->{lines}->@*, ".size $_->{name}, .-$_->{name}") }
                $checked->{routines}->@*
        ),
        '.section .rodata',
        (map { "$_->{label}:" } $checked->{constants}->@*),
        '.balign 16',
        '.zero 16',
    );
    my $source = write_file("$folder/checked.s", join "\n", @lines, q{});
    $build->tool(qw(gcc -shared -nostdlib -o), "$folder/checked.so", $source);
    return "$folder/checked.so";
}

# For each routine, its instructions but for padding: { address, text, refers_to }. The text names
# a branch's target by its routine, and leaves out where a constant lies.
sub disassemble ($build, $file, @names) {
    my %symbol =
        map { /\A($HEX)[ ]($HEX)[ ][tT][ ](\w+)\z/xms ? ($3 => [hex $1, hex($1) + hex $2]) : () }
        split /\n/xms, $build->tool(qw(nm --print-size), $file);
    my @ranges = map { $symbol{$_} // die "$file lacks $_\n" } @names;
    my ($start, $end) = (min(map { $_->[0] } @ranges), max map { $_->[1] } @ranges);
    my $listing = $build->tool(qw(objdump --disassemble --disassemble-zeroes --no-show-raw-insn),
        "--start-address=$start", "--stop-address=$end", $file);

    my ($name, %code);
    for (split /\n/xms, $listing) {
        $name = $1 if /\A$HEX[ ]<(\w+)>:/xms && $symbol{$1};
        my ($address, $text) = /\A\s*($HEX):\t(.*)/xms or next;
        next if hex $address >= $symbol{$name}[1] || $text =~ /\bnop[lw]?\b|\Axchg\s+%ax,%ax/xms;
        my $target = $text =~ /\b($HEX)[ ]</xms ? hex $1 : undef;
        if (defined $target) {
            $text =~ s/-?0x$HEX(?=[(]%rip)|\b$HEX[ ](?=<)//gxms;
            $text =~ s/<.*>//xms if $target < $start || $target >= $end;
        }
        push $code{$name}->@*, {address => hex $address, text => $text, refers_to => $target};
    }
    if ($build->cpu->can('resolve_constants')) {
        $build->cpu->resolve_constants($_->@*) for values %code;
    }
    return \%code;
}

# Where in the file these bytes of a section lie, or nothing if they lie outside it.
sub locator ($build, $file, $section) {
    my ($size, $address, $offset) =
        map { hex }
        $build->tool(qw(objdump --section-headers), $file) =~
        /[ ]\Q$section\E \s+ ($HEX) \s+ ($HEX) \s+ $HEX \s+ ($HEX)/xms;
    return sub ($start, $bytes) {
        $start >= $address
            && $start + $bytes <= $address + $size ? $start - $address + $offset : ();
    };
}

# Each use of a constant by these instructions, as [address, bytes].
sub constants_used ($build, $checked, $lines, $code) {
    my @pool  = $checked->{constants}->@*;
    my %bytes = map { $_->{label} => $_->{bytes} } @pool;
    $bytes{$pool[0]{label}} = join q{}, map { $_->{bytes} } @pool
        if @pool && $build->cpu->can('has_one_pool');
    return map {
        $lines->[$_] =~ /([.]L\w+)([+-]\d+)?/xms && defined $bytes{$1}
            ? [$code->[$_]{refers_to} - ($2 // 0), $bytes{$1}]
            : ()
    } keys $lines->@*;
}

sub differences ($build, $module, $checked) {
    my @names = map { $_->{name} } $checked->{routines}->@*;
    my ($built, $expected) = map { disassemble($build, $_, @names) } $module,
        assemble($build, $checked);
    my ($image, $in_rodata) = (read_file($module), locator($build, $module, '.rodata'));
    my $is_there = sub ($address, $bytes) {
        my ($offset) = $in_rodata->($address, length $bytes) or return 0;
        return substr($image, $offset, length $bytes) eq $bytes;
    };
    my $difference = sub ($routine) {
        my ($name, @lines) = ($routine->{name}, instructions_of($routine));
        my $code = $built->{$name};
        return "$name has " . $code->@* . ' instructions, not ' . @lines if $code->@* != @lines;
        my $odd = first { $code->[$_]{text} ne $expected->{$name}[$_]{text} } keys @lines;
        return "$name has '$code->[$odd]{text}' for '$lines[$odd]'" if defined $odd;
        return "$name reads other constants"
            if any { !$is_there->($_->@*) } constants_used($build, $checked, \@lines, $code);
        return;
    };
    return map { $difference->($_) } $checked->{routines}->@*;
}

# A row of docs/security.md names the routines, with * for any text, and then the exemption.
sub is_documented ($name, $exemption) {
    my @cells = $SECURITY =~ /^[|]([^|\n]*)[|][ ]$exemption[ ][|]/gxms;
    return any { $name =~ /\A$_\z/xms } map { s/[*]/.*/grxms } map { /`([\w*]+)`/gxms } @cells;
}

sub undocumented_exemptions ($routine) {
    return map { "$routine->{name}: $_" }
        grep { !is_documented($routine->{name}, $_) } $routine->{exemptions}->@*;
}

sub shows_tampering ($build, $checked) {
    my $routine = first {
        any { /[.]L\w+(?:[]+]|[ ]-)/xms }
            $_->{lines}->@*
    } $checked->{routines}->@*;
    my @lines   = instructions_of($routine);
    my $code    = disassemble($build, $build->module, $routine->{name})->{$routine->{name}};
    my %address = (
        '.text'   => $code->[-2]{address},
        '.rodata' => (constants_used($build, $checked, \@lines, $code))[0][0]
    );
    for my $section (sort keys %address) {
        my $image = read_file($build->module);
        vec($image, locator($build, $build->module, $section)->($address{$section}, 1), 8) ^= 1;
        my $copy = write_file(scratch_folder() . '/fastaes.so', $image);
        ok scalar differences($build, $copy, $checked),
            $build->name . ": one changed bit of $section shows";
    }
    return;
}

# kernels.t must prove what this build generates, and the C may enter it only where that proof does.
sub check_what_is_proven ($build, @routines) {
    my $name   = $build->name;
    my @listed = map { join q{ }, $_->{name} =~ s{.*/}{}rxms, $_->{command}->@* }
        grep { $_->{name} =~ m{\A$name/}xms } all_units();
    my %built = map { $_->{name} => $_ } grep { $_->{checked}{routines}->@* } $build->units;
    is_deeply [
        sort map { join q{ }, $_, $build->generator_of($_) }
        grep     { !/_table\z/xms } keys %built
        ],
        [sort @listed],
        "$name: kernels.t knows every generated file";

    my %is_routine = map { $_->{name} => 1 } @routines;
    my %is_inner   = map { $_         => 1 }
        grep { $is_routine{$_} } map { /\t(\w+)\z/xms } map { instructions_of($_) } @routines;
    my @called = grep { $is_routine{$_} }
        $build->tool(qw(nm --undefined-only), $build->c_objects) =~ /[ ]U[ ](\w+)/gxms;
    ok @called && !(any { $is_inner{$_} } @called), "$name: the C calls only entry points";
    return;
}

sub check_module ($build) {
    my @code = grep { $_->{checked}{routines}->@* } $build->units;
    for my $unit (@code) {
        my @routines = $unit->{checked}{routines}->@*;
        is_deeply [differences($build, $build->module, $unit->{checked})], [],
            sprintf '%-8s %-20s %3d routines, %5d instructions', $build->name, $unit->{name},
            scalar @routines,
            sum0 map { scalar instructions_of($_) } @routines;
    }
    is_deeply [map { undocumented_exemptions($_) } map { $_->{checked}{routines}->@* } @code], [],
        $build->name . ': docs/security.md lists each exemption';
    check_what_is_proven($build, map { $_->{checked}{routines}->@* } @code);
    shows_tampering($build, (first { $_->{name} =~ /masked/xms } @code)->{checked});
    return;
}

ok !is_documented('fastaes_any_other_routine', $_), "no routine at large is exempt from $_"
    for qw(addresses wiping);
for_each_build(\&check_module);
done_testing;
