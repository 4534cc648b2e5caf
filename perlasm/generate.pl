#!/usr/bin/env perl

# Runs a generator for the build, and tells ninja which files it read. Assembly is written only if
# it passes the secrecy check, and OUTPUT.checked then records what was checked. A kernel's C goes
# beside its assembly, with .c for .s.
# usage: generate.pl OUTPUT DEPFILE CPU GENERATOR [ARGUMENT...]

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Basename qw(dirname);
use File::Glob     qw(bsd_glob);
use File::Spec;
use Storable qw(nstore);

my ($output, $depfile, $cpu, $generator) = splice @ARGV, 0, 4;
my $perlasm = dirname(File::Spec->rel2abs(__FILE__));
my @layouts = bsd_glob("$perlasm/../include/layout/*.h");

# Each CPU has its own package Machine, so the search path chooses the CPU.
local @INC           = ($perlasm, "$perlasm/lib", "$perlasm/cpu/$cpu", @INC);
local $SIG{__WARN__} = sub ($warning) { die "a warning stops the build: $warning\n" };
local $0             = File::Spec->rel2abs($generator);    # for the generator's FindBin

sub write_text ($path, $text) {
    open my $file, '>', $path or die "cannot write $path: $!\n";
    print {$file} $text or die "cannot write $path: $!\n";
    close $file         or die "cannot write $path: $!\n";
    return;
}

unlink $output, "$output.checked";
close STDOUT;
open STDOUT, '>', \(my $text = q{}) or die "cannot collect the output: $!\n";
require $0;

if ($output =~ /[.]s\z/xms) {
    require Perlasm::Unit;
    require verify::Secrecy;
    my %unit = Perlasm::Unit::printed_unit();
    die "$generator must print its assembly through one call of print_unit\n"
        if !%unit || $text ne $unit{text};
    nstore(verify::Secrecy::check_unit(%unit), "$output.checked");
    write_text($output =~ s/s\z/c/rxms, $_) for Perlasm::Unit::attached_c() // ();
    nstore(\%unit, $ENV{FASTAES_UNIT_FILE}) if $ENV{FASTAES_UNIT_FILE};    # for verify::Prover
}
write_text($output, $text);

my @inputs = map { s/([ \#])/\\$1/grxms } @layouts, grep { defined && -f } sort values %INC;
write_text($depfile, "$output: @inputs\n");
