#!/usr/bin/env perl

# Keys that `openssl enc` and `openssl cms` wrap through fastaes open without it, and the reverse.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files   qw(sample_bytes scratch_folder write_file);
use Harness::OpenSSL qw(for_each_release with_fastaes without_fastaes);
use Harness::Process qw(run);
use Harness::Proof   qw(needed_program run_inspected usage_is);

my $folder = scratch_folder();
my %SIDES  = (fastaes => [with_fastaes(FASTAES_MODES => 'wrap')], default => [without_fastaes()]);
my %OTHER  = (fastaes => 'default', default => 'fastaes');

sub hex_of ($bytes) { return unpack 'H*', sample_bytes($bytes) }

# Asking for the provider by name shows that it did the work.
sub check_enc ($openssl, $release, $bits, $form) {
    my $text    = sample_bytes($form =~ /pad/x ? 37 : 40);
    my @options = ('-K', hex_of($bits / 8), '-iv', hex_of($form =~ /pad/x ? 4 : 8));
    my $enc     = sub ($side, $input, @direction) {
        my @command = ($openssl, 'enc', -propquery => "provider=$side", "-id-aes$bits-$form");
        return run([@command, @options, @direction, -in => write_file("$folder/in", $input)],
            $SIDES{$side}->@*);
    };
    for my $writer (sort keys %SIDES) {
        my ($wrapped, $reader) = ($enc->($writer, $text)->{output}, $OTHER{$writer});
        ok $enc->($reader, $wrapped, '-d')->{output} eq $text
            && $enc->($reader, $wrapped ^ "\1", '-d')->{status} != 0,
            "$release: enc, $bits-bit $form: $reader opens what $writer wrapped, and no forgery";
    }
    return;
}

# The text is long enough to hold the program at a full pipe, where it is inspected.
sub check_cms ($openssl, $release, $bits) {
    my $text = sample_bytes(1 << 18);
    my $cms  = sub ($side, $input, @action) {
        my @command = ($openssl, 'cms', @action, qw(-binary -secretkeyid 01));
        push @command, -secretkey => hex_of($bits / 8), -in => write_file("$folder/in", $input);
        my $result = run_inspected(\@command, $SIDES{$side}->@*);
        usage_is $result->{usage}, $side eq 'fastaes' ? 'used' : 'not-loaded',
            "$release: cms $action[0] on $side";
        return $result->{output};
    };
    for my $writer (sort keys %SIDES) {
        my $message = $cms->($writer, $text, qw(-encrypt -aes-128-cbc));
        ok $cms->($OTHER{$writer}, $message, '-decrypt') eq $text,
            "$release: cms, $bits bits: $OTHER{$writer} opens what $writer wrapped";
    }
    return;
}

sub check ($openssl, $release) {
    for my $bits (128, 192, 256) {
        check_enc($openssl, $release, $bits, $_) for qw(wrap wrap-pad);
        check_cms($openssl, $release, $bits);
    }
    return;
}

check(needed_program('openssl'), 'the system');
for_each_release('3.5', sub ($prefix, $release) { check("$prefix/bin/openssl", $release) });

done_testing;
