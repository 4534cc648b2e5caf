#!/usr/bin/env perl

# What the module chooses on each CPU, as the emulated `openssl` command sees it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use Test::More;
use lib $FindBin::RealBin, "$FindBin::RealBin/../lib";
use CrossTest qw(cross_or_skip);

my $cross = cross_or_skip();
$cross->build;

# Returns what the provider says of itself or why it failed, and how many ciphers it offers.
sub report (%option) {
    my $result = $cross->emulate(
        [$cross->openssl, qw(list -provider fastaes -providers -verbose -cipher-algorithms)],
        %option);
    my ($text) = "$result->{output}$result->{errors}" =~ /(?:build[ ]info:|fastaes:)[ ]([^\n]*)/xms;
    return ($text, scalar(() = $result->{output} =~ /@[ ]fastaes$/gxms));
}

sub chooses ($name, $expected, %option) {
    return is_deeply [report(%option)], [$expected, 6], "$name: $expected";
}

sub forcing ($kernel) { return (env => {FASTAES_KERNEL => $kernel}) }

sub leaving ($variable, $mask) { return (env => {"OPENSSL_$variable" => $mask}) }

sub uses_eor3 (%option) {
    my ($trace) =
        $cross->trace_records('fastaes', [[qw(AES-128-GCM encrypt 40)]], %option, list => 1);

    # 0xce in the top byte, and three zero bits below it.
    return scalar grep { /\A....[01].ce\z/xms } $trace->{code}->@*;
}

sub check_aarch64 () {
    my $hardware = 'kernel=armv8-crypto ghash=pmull';
    my @neon     = (features => ['asimd']);

    chooses('every feature', $hardware);
    chooses($_, $hardware, cpu => $_) for qw(cortex-a53 neoverse-n1);
    ok uses_eor3(),                                   'with SHA3, it runs EOR3';
    ok !uses_eor3(features => [qw(asimd aes pmull)]), 'without SHA3, it does not';

    chooses('AES alone',  'kernel=armv8-crypto ghash=shuffle',   features => [qw(asimd aes)]);
    chooses('NEON alone', 'kernel=bitsliced-neon ghash=shuffle', @neon);
    chooses('SHA3 without AES', 'kernel=bitsliced-neon ghash=shuffle',
        features => [qw(asimd sha3)]);
    chooses('PMULL hidden', 'kernel=armv8-crypto ghash=shuffle',   leaving(armcap => '0x5'));
    chooses('AES hidden',   'kernel=bitsliced-neon ghash=shuffle', leaving(armcap => 1));
    chooses('all hidden',   'kernel=portable ghash=multiply',      leaving(armcap => 0));
    chooses('SHA3 hidden',  $hardware,                             leaving(armcap => '0x25'));
    chooses('forced', "kernel=$_ ghash=shuffle", forcing($_)) for qw(bitsliced-neon vperm-neon);
    chooses(
        'ghash=masked', 'kernel=bitsliced-neon ghash=masked',
        @neon,          env => {FASTAES_GHASH => 'masked'}
    );

    my ($refusal, $ciphers) = report(@neon, forcing('armv8-crypto'));
    like $refusal, qr/cannot[ ]run[ ]here/xms, 'armv8-crypto cannot be forced on NEON alone';
    is $refusal =~ s/.*[ ]are[ ]//rxms, 'auto, bitsliced-neon, vperm-neon, portable',
        'the others are named';
    is $ciphers, 0, 'and no cipher is offered then';
    return declines_without_features();
}

sub check_arm () {
    chooses("$_, which has NEON", 'kernel=bitsliced-neon ghash=shuffle', cpu => $_)
        for qw(cortex-a8 cortex-a15);
    chooses('forced',       'kernel=vperm-neon ghash=shuffle', forcing('vperm-neon'));
    chooses('without NEON', 'kernel=portable ghash=multiply',  cpu => 'cortex-r5f');
    chooses(
        'AES hidden', 'kernel=bitsliced-neon ghash=shuffle',
        cpu => 'max',
        leaving(armcap => 1)
    );
    chooses('all hidden', 'kernel=portable ghash=multiply', cpu => 'max', leaving(armcap => 0));
    declines_without_features();
    return declines('with AES instructions', cpu => 'max');
}

sub declines ($name, %option) {
    my ($text, $ciphers) = report(%option);
    like $text, qr/\Akernel=none[ ].*AES[ ]instructions/xms, "$name, auto declines";
    is $ciphers, 0, 'and offers no cipher';
    return;
}

# In a static program getauxval may give 0, though the CPU has AES instructions.
sub declines_without_features () {
    return declines('when getauxval gives 0', hwcap => 0, hwcap2 => 0);
}

sub check_power () {
    chooses('AltiVec without AES', 'kernel=bytesliced-altivec ghash=shuffle', hwcap2 => 0);
    chooses('forced',              "kernel=$_ ghash=shuffle",                 forcing($_))
        for qw(bytesliced-altivec vperm-altivec);

    chooses('AES hidden', 'kernel=bytesliced-altivec ghash=shuffle', leaving(ppccap => 3));
    like + (report(leaving(ppccap => 1)))[0], qr/\Akernel=portable[ ]/xms,
        'AltiVec hidden: portable';

    # Only the bit that says 64-bit POWER.
    my ($text) = report(hwcap => 1 << 30, hwcap2 => 0);
    like $text, qr/\Akernel=portable[ ]/xms, 'without AltiVec, auto takes portable';
    declines_without_features();
    return declines('with AES instructions');
}

sub check_other () {
    my ($text, $ciphers) = report();
    like $text, qr/\Akernel=none[ ].*OpenSSL[ ]may[ ]use[ ]hardware/xms,
        'auto declines, and says why';
    is $ciphers, 0, 'and offers no cipher';

    ($text, $ciphers) = report(forcing('portable'));
    like $text, qr/\Akernel=portable[ ]/xms, 'portable can be forced';
    is $ciphers, 6, 'and offers all six';

    ($text) = report(forcing('armv8-crypto'));
    like $text, qr/choices[ ].*[ ]auto,[ ]portable\z/xms, 'there is no other kernel';
    return;
}

my %check = (aarch64 => \&check_aarch64, arm => \&check_arm, ppc64le => \&check_power);
($check{$ARGV[0]} // \&check_other)->();

done_testing;
