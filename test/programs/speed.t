#!/usr/bin/env perl

# `openssl speed -provider fastaes` works as typed, and no other command gains a provider.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files   qw(scratch_folder write_file);
use Harness::OpenSSL qw(build_folder for_each_release with_fastaes without_fastaes);
use Harness::Process qw(must_run run start wait_until);
use Harness::Proof   qw(needed_program usage_is usage_of);

my @AS_TYPED = qw(speed -provider fastaes -evp aes-128-gcm);

my $system = needed_program('openssl');
my $folder = scratch_folder();

# The random generator may run on our AES-CTR, which would pass for use by the measurement.
my $random_apart = write_file("$folder/random-apart.cnf", <<'END');
openssl_conf = init
[init]
random = random
[random]
properties = provider=default
END

my $fastaes_alone = write_file("$folder/fastaes-alone.cnf", <<'END');
openssl_conf = init
[init]
providers = providers
[providers]
fastaes = fastaes
[fastaes]
activate = 1
END

# Each size runs until an alarm. Ringing it early saves three seconds a size.
sub speed ($command, $config = '/dev/null') {
    my $process = start($command, with_fastaes(OPENSSL_CONF => $config));
    my $usage;
    wait_until(
        'speed ends',
        sub {
            return 1 if $process->has_ended;
            my $progress = $process->transcript;
            return 0 if $progress !~ /^Doing[^\n]*:[ ]\z/mx;
            $usage //= usage_of($process->pid) if $progress =~ /\nDoing/x;
            kill 'ALRM', $process->pid;
            return 0;
        }
    );
    return {$process->finish->%*, usage => $usage // 'exited'};
}

sub runs ($command, $name) {
    my $result = speed($command);
    my $table  = $result->{status} == 0 ? $result->{output} : $result->{errors};
    return like $table, qr/^AES-128-GCM(?:[ ]+\S+){6}$/mx, $name;
}

sub lacks_default ($command, $config, $name) {
    my $result = speed($command, $config);
    return like $result->{status} != 0 && $result->{errors}, qr/unsupported/x, $name;
}

sub providers ($openssl, $arguments, %options) {
    my $list = must_run([$openssl, qw(list -providers), @$arguments], %options);
    return join q{ }, sort $list =~ /^[ ]{2}(\w+)\n[ ]{4}name:/gmx;
}

sub check_speed ($openssl, $label) {
    runs([$openssl, @AS_TYPED], "$label: speed runs as typed");
    usage_is speed([$openssl, @AS_TYPED], $random_apart)->{usage}, 'used',
        "$label: it measures fastaes";
    usage_is speed([$openssl, qw(speed -provider fastaes -evp aes-128-cbc)], $random_apart)
        ->{usage},
        'used', "$label: in every mode";

    my @default_first = qw(speed -provider default -provider fastaes -evp aes-128-gcm);
    usage_is speed([$openssl, @default_first], $random_apart)->{usage}, 'idle',
        "$label: it measures default if that is named first";
    return;
}

sub check_other_commands ($openssl, $label) {
    my $renamed = "$folder/other-than-$label";
    symlink $openssl, $renamed or die "cannot create $renamed: $!\n";

    lacks_default([$renamed, @AS_TYPED], '/dev/null', "$label: another program gains nothing");
    lacks_default([$openssl, qw(rand -provider fastaes 1)],
        '/dev/null', "$label: nor does another subcommand");
    lacks_default([$openssl, @AS_TYPED, qw(-provider base)],
        '/dev/null', "$label: nor speed with another provider named");
    lacks_default([$openssl, qw(speed -evp aes-128-gcm)],
        $fastaes_alone, "$label: nor speed with none named");

    my @query = qw(-cipher-algorithms -provider fastaes);
    is providers($openssl, \@query, without_fastaes()), 'fastaes',
        "$label: list sees fastaes alone";
    is providers($openssl, [@query, qw(-provider base)], with_fastaes()),
        'FastAES base default fastaes',
        "$label: and loses none of those asked for";
    return;
}

sub check ($openssl, $label) {
    check_speed($openssl, $label);
    check_other_commands($openssl, $label);
    return;
}

check($system, 'system');
for_each_release('3.0', sub ($prefix, $release) { check("$prefix/bin/openssl", $release) });

my $modules = build_folder() . '/provider';
for my $spelling (
    ['-provider=fastaes'], [qw(--provider fastaes)],
    [qw(-decrypt -provider fastaes)],
    [-provider        => "$modules/fastaes.so"],
    ['-provider-path' => $modules, -provider => 'fastaes'],
    )
{
    runs([$system, 'speed', @$spelling, qw(-evp aes-128-gcm)], "speed runs with @$spelling");
}

done_testing;
