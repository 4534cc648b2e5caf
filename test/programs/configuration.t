#!/usr/bin/env perl

# conf/openssl.cnf and its predecessor give fastaes on every release, and the drop-in is valid.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files   qw(fingerprint read_file sample_bytes scratch_folder write_file);
use Harness::OpenSSL qw(by_property for_each_release source_folder with_fastaes without_fastaes);
use Harness::Process qw(find_program must_run run);
use Harness::Proof   qw(needed_program run_inspected usage_is);

my $system = needed_program('openssl');
my $folder = scratch_folder();
my $sample = sample_bytes(2_000_003);
my $input  = write_file("$folder/sample", $sample);

sub key_of ($bits) {
    return unpack 'H*', sample_bytes($bits / 8);
}

# The counter's low 64 bits wrap on the way.
sub check_enc ($openssl, $label, $bits, $mode, $usage) {
    my @enc = (
        $openssl, 'enc', "-aes-$bits-$mode",
        -K  => key_of($bits),
        -iv => '0' x 16 . 'f' x 13 . '000'
    );
    my $ours = run_inspected(\@enc, with_fastaes(), input => $input);

    usage_is $ours->{usage}, $usage, "$label: after enc -aes-$bits-$mode fastaes is $usage";
    is fingerprint($ours->{output}),
        fingerprint(must_run(\@enc, without_fastaes(), input => $input)),
        "$label: and the output is that of default";
    return;
}

# The key is wrapped by default in either case, so only the content can key fastaes.
sub check_cms ($openssl, $label, $bits) {
    my @key     = (-secretkey => key_of($bits), qw(-secretkeyid 01 -binary));
    my @encrypt = ($openssl, qw(cms -encrypt -outform DER), "-aes-$bits-gcm", @key);
    my @decrypt = ($openssl, qw(cms -decrypt -inform DER),  @key);
    my $message = "$folder/message";

    my $sealed = run_inspected(\@encrypt, with_fastaes(), input => $input);
    usage_is $sealed->{usage}, 'used', "$label: cms -encrypt -aes-$bits-gcm uses fastaes";
    write_file($message, $sealed->{output});
    is fingerprint(must_run(\@decrypt, without_fastaes(), input => $message)), fingerprint($sample),
        "$label: default opens its message";

    my $theirs = must_run(\@encrypt, without_fastaes(), input => $input);
    my $opened = run_inspected(\@decrypt, with_fastaes(), input => write_file($message, $theirs));
    usage_is $opened->{usage}, 'used', "$label: cms -decrypt uses fastaes";
    is fingerprint($opened->{output}), fingerprint($sample), "$label: it opens default's message";

    substr $theirs, 1_000_000, 1, substr($theirs, 1_000_000, 1) ^ "\x01";
    isnt run(\@decrypt, with_fastaes(), input => write_file($message, $theirs))->{status}, 0,
        "$label: but not with one bit changed";
    return;
}

sub random_usage ($openssl) {
    return run_inspected([$openssl, qw(rand 2000000)], with_fastaes())->{usage};
}

sub check ($openssl, $label) {
    for my $bits (128, 192, 256) {
        check_enc($openssl, $label, $bits, 'ctr', 'used');
        check_cms($openssl, $label, $bits);
    }
    check_enc($openssl, $label, 128, $_,     'used') for qw(ecb cbc cfb);
    check_enc($openssl, $label, 256, 'cfb8', 'idle');
    usage_is random_usage($openssl), 'idle', "$label: the random generator's keys are no use";

    my @enc = ($openssl, qw(enc -aes-256-ctr), -K => key_of(256), -iv => key_of(128));
    usage_is run_inspected(\@enc, with_fastaes(by_property()), input => $input)->{usage}, 'used',
        "$label: a config that prefers fastaes by a property works too";
    return;
}

# docs/compatibility.md lists the failures among these, under the limit of EVP_SKEY.
sub check_opaque_keys ($openssl, $release) {
    my @raw   = (-skeyopt => 'hexraw-bytes:' . key_of(256));
    my @cases = (
        ['works', '-aes-256-ctr',  qw(-skeymgmt AES),            @raw],
        ['fails', '-aes-256-cfb8', qw(-skeymgmt AES),            @raw],
        ['fails', '-aes-256-ctr',  qw(-skeymgmt GENERIC-SECRET), @raw],
    );
    push @cases, ['fails', '-aes-256-ctr', -skeyuri => write_file("$folder/key", sample_bytes(32))]
        if $release >= 4;

    for my $case (@cases) {
        my ($outcome, @options) = @$case;
        my @enc    = ($openssl, 'enc', @options, -iv => key_of(128), -in => $input);
        my $theirs = must_run(\@enc, without_fastaes());
        my $label  = "$release: enc @options[0, 1]";

        is run(\@enc, with_fastaes())->{output} eq $theirs ? 'works' : 'fails', $outcome,
            "$label $outcome";
        is fingerprint(must_run([@enc, qw(-propquery provider=default)], with_fastaes())),
            fingerprint($theirs), "$label works with -propquery";
    }
    return;
}

# This only parses a unit in the scratch folder. No service manager is contacted.
sub check_drop_in ($analyze) {
    mkdir "$folder/trial.service.d" or die "cannot create a folder in $folder: $!\n";
    write_file("$folder/trial.service.d/fastaes.conf",
        read_file(source_folder() . '/conf/systemd/fastaes.conf'));
    my $unit = write_file("$folder/trial.service",
        "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/true\n");

    like must_run([$analyze, 'verify', $unit], env => {SYSTEMD_LOG_LEVEL => 'debug'}),
        qr{Environment:[ ]LD_PRELOAD=/\S+/fastaes-preload[.]so$}mx,
        'systemd takes LD_PRELOAD from the drop-in';
    return;
}

check($system, 'system');
for_each_release(
    '3.0',
    sub ($prefix, $release) {
        check("$prefix/bin/openssl", $release);
        check_opaque_keys("$prefix/bin/openssl", $release) if $release >= 3.6;
    }
);

SKIP: {
    my $analyze = find_program('systemd-analyze') or skip 'this system has no systemd', 1;
    check_drop_in($analyze);
}

done_testing;
