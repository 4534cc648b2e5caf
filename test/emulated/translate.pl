#!/usr/bin/env perl

# Rewrites generated AVX-512 assembly for a CPU with AVX2, so that any such CPU can test it.
# Only vector and mask instructions change. The result is slow, and for one thread at a time.
# usage: translate.pl FILE

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib $FindBin::RealBin;

use Instructions qw(translate);
use Registers    qw(emit emit_support scramble_registers);

my @lines       = <<>>;
my %is_exported = map { /\A\s*[.]globl\s+(\w+)/x ? ($1 => 1) : () } @lines;

sub translate_line ($line) {
    my ($label) = $line =~ /\A(\w+):/x;
    my ($mnemonic, $operands) = $line =~ /\A\s+([a-z]\w*)\s*([^#]*?)\s*(?:[#].*)?\z/x;

    if ($mnemonic) {

        # A jump from one routine to another keeps the registers.
        return emit($mnemonic, ".Linside_$operands") if $is_exported{$operands};
        return translate($mnemonic, split /\s*,\s*/x, $operands)
            if $mnemonic =~ /\A[vk]/x || $operands =~ /\b[xyz]mm\d/x;
    }
    say $line;
    if ($label && $is_exported{$label}) {
        scramble_registers();
        say ".Linside_$label:";
    }
    return;
}

chomp @lines;
for my $line (@lines) {
    eval { translate_line($line); 1 } or die "cannot translate '$line': $@\n";
}
emit_support();
