#!/usr/bin/env perl

# The arithmetic and the advice of `fastaes profile`, on figures that no clock can disturb.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use JSON::PP qw(encode_json);
use Test::More;

use Fastaes::Profile::Advice qw(advice verdict);
use Fastaes::Profile::Saving qw(predict_saving);
use Harness::Files           qw(scratch_folder write_file);

# A benchmark that always gives these nanoseconds, for OpenSSL and for fastaes.
my %COSTS = (
    'encrypt:1000'    => [500,     300],
    'decrypt:100'     => [200,     150],
    'encrypt:16'      => [100,     60],
    'encrypt:1048576' => [400_000, 100_000],
    'iv:0'            => [50,      40],
    'key:0'           => [90,      70],
    'fresh:16'        => [700,     400],
);
my @results = map {
    +{
        operation => s/:.*//xr,
        size      => s/.*://xr,
        default   => {nanoseconds => $COSTS{$_}[0]},
        fastaes   => {nanoseconds => $COSTS{$_}[1]},
    }
} keys %COSTS;
my $bench = scratch_folder() . '/bench';
chmod 0755, write_file($bench, "#!/bin/sh\necho '" . encode_json({results => \@results}) . "'\n");

sub saved_nanoseconds ($events, @rows) {
    my %cipher =
        (cipher => 'X', keys => 0, contexts => 0, messages => 0, $events->%*, rows => \@rows);
    return sprintf '%.0f',
        1e9 * predict_saving({bench => $bench, module => 'x'}, \%cipher)->{seconds};
}

my $SENT     = {operation => 'encrypt', calls => 10, bytes => 10_000, seconds => 5000e-9};
my $RECEIVED = {operation => 'decrypt', calls => 10, bytes => 1000,   seconds => 2000e-9};
my $SET_UP   = {operation => 'set-up', seconds => 1};
is saved_nanoseconds({messages => 20}, $SENT, $RECEIVED), 2500, 'messages, each way at its size';
is saved_nanoseconds({messages => 1}, {$SENT->%*, seconds => 4550e-9}), 1910,
    'a stream pays for one IV';
is saved_nanoseconds({messages => 10, keys => 3}, $SENT, $SET_UP), 2060, 'keys';
is saved_nanoseconds({messages => 10, keys => 3, contexts => 3}, $SENT, $SET_UP), 2780,
    'new contexts';
is saved_nanoseconds({messages => 10}, {$SENT->%*, seconds => 2500e-9}), 1000,
    'quicker calls save less';
is saved_nanoseconds({messages => 10}, {$SENT->%*, seconds => 1}), 4000,
    'and slower ones more, up to a limit';
is saved_nanoseconds({messages => 1}, {$SENT->%*, calls => 1, bytes => 8 << 20, seconds => 0.0032}),
    2_400_000,
    'a huge call is scaled from a smaller one';

sub says ($name, $pattern, %cipher) {
    %cipher = (bytes => 1000, share => 0.4, programs => ['server'], provider => 'default', %cipher);
    my $report = {
        ciphers           => [\%cipher],
        modes             => [qw(gcm ctr)],
        saving            => $cipher{fastaes} eq 'default' ? $cipher{saving} : 0,
        saving_with_modes => $cipher{saving} // 0,
    };
    like join("\n", verdict($report), advice($report)), $pattern, $name;
    return;
}

my @GCM = (cipher => 'AES-256-GCM', mode => 'gcm', fastaes => 'default');
my @CBC = (cipher => 'AES-128-CBC', mode => 'cbc', fastaes => 'optional');

says('a gain', qr/\A\Qfastaes would save about 25.0% of\E[^\n]*\z/x, @GCM, saving => 0.25);
says(
    'little cipher work', qr/\A\QNothing to gain, because ciphers take only 3.0%\E/x, @GCM,
    share  => 0.03,
    saving => 0.01
);
says('no lead',            qr/\ANothing[ ].*hardly[ ]faster[^\n]*\z/x, @CBC, saving => 0.001);
says('a loss',             qr/\ANothing[ ].*\n.*slower/x,              @GCM, saving => -0.1);
says('a mode that is off', qr/about[ ]20.0%.*\n.*\Q`--modes gcm,ctr,cbc`\E/x, @CBC, saving => 0.2);
says('MariaDB',            qr/=[ ]AES_CTR/x, @CBC, saving => 0, programs => ['mariadbd']);
says(
    'ssh', qr/Ciphers.*[ ]ssh_config/x,
    cipher   => 'CHACHA20',
    fastaes  => 'lacking',
    programs => ['ssh']
);
says('TLS with CBC', qr/AES-GCM[ ]first/x, cipher => 'AES-128-CBC-HMAC-SHA1', fastaes => 'lacking');
says('FIPS',         qr/comes[ ]from[ ]"fips"/x, @GCM, fastaes => 'foreign', provider => 'fips');
says('a failed benchmark', qr/\AThe[ ]saving.*unknown/x, @GCM, fastaes => 'unknown');

like verdict({ciphers => [], programs_followed => 0, saving => 0, saving_with_modes => 0}),
    qr/\ACannot[ ]tell.*did[ ]not[ ]load.*Time[ ]it/x, 'a command that was not followed';

done_testing;
