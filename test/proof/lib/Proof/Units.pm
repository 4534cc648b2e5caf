package Proof::Units;

# Every assembly file that a default build generates, on any CPU. Proving them needs only Perl.
# binary.t checks that this list and each build agree.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(all_units sabotaged);

my %ENVIRONMENT = (
    ppc64le => {PPC64_ENDIAN => 'little', PPC64_ELF_ABI => 2},
    ppc64   => {PPC64_ENDIAN => 'big',    PPC64_ELF_ABI => 1},
);

sub _hardware (@kernels) {
    return map { [$_, 'kernels/hardware.pl', $_] } @kernels;
}

sub _software ($variant, @methods) {
    return (
        ["aes_$variant", 'kernels/software_aes.pl', $variant, @methods],
        map { ["ghash_${variant}_$_", 'kernels/software_ghash.pl', $variant, $_] }
            qw(shuffle masked)
    );
}

my %FILES = (
    x86_64 => [
        _hardware(qw(vaes512 vaes256 aesni_avx aesni_sse)),
        _software(qw(ssse3 vperm bitsliced)),
        [qw(aes_avx2 kernels/software_aes.pl avx2 bitsliced)],
        [qw(ghash_avx2_shuffle kernels/software_ghash.pl avx2 shuffle)],
        [qw(xcr0 cpu/x86_64/xcr0.pl)],
    ],
    aarch64 => [
        _hardware(qw(armv8 armv8_eor3)), _software(qw(neon vperm bitsliced)),
        [qw(dit cpu/aarch64/dit.pl)]
    ],
    arm => [_software(qw(neon vperm bitsliced))],
    map { $_ => [_software(qw(altivec vperm bytesliced))] } keys %ENVIRONMENT,
);

sub _unit ($build, $file, $script, @arguments) {
    my $cpu = $build =~ s/le\z//rxms;
    return {
        name          => "$build/$file",
        cpu           => $cpu,
        command       => [$script, $cpu, @arguments],
        environment   => $ENVIRONMENT{$build},
        is_big_endian => $build eq 'ppc64',
    };
}

# Each is what verify::Prover's `generate` takes, with a `name` such as 'x86_64/vaes512'.
sub all_units () {
    my @units;
    for my $build (reverse sort keys %FILES) {
        push @units, map { _unit($build, $_->@*) } $FILES{$build}->@*,
            [qw(system_call system_call.pl)];
    }
    return @units;
}

# The unit of this name with only some routines, which have a fault: see sabotage.pl.
sub sabotaged ($name, $routines, $fault) {
    my ($unit) = grep { $_->{name} eq $name } all_units();
    my ($script, $cpu, @arguments) = $unit->{command}->@*;
    return ($unit->%*,
        command => ['../test/proof/sabotage.pl', $cpu, $routines, $fault, $script, @arguments]);
}

1;
