#!/usr/bin/env perl

# `fastaes run` gives one command fastaes, and is otherwise not there.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(build_folder);
use Harness::Process qw(find_program must_run start);
use Tool             qw(
    as_nobody config_with enabled fastaes files_beside isolate new_config state_of succeeds
);

my $is_isolated = isolate();

local $ENV{XDG_CACHE_HOME} = scratch_folder();
my $TEXT = config_with(
    providers   => "legacy = on\ndefault = on",
    alg_section => 'default_properties = fips=no'
);
my $config  = new_config($TEXT);
my $openssl = find_program('openssl');
my @RUN     = (build_folder() . '/command/fastaes', 'run');
local $ENV{OPENSSL_CONF} = $config;

sub encrypting_under ($cipher, @options) {
    my @command = ($openssl, 'enc', "-$cipher", qw(-in /dev/zero -K), 1 x 32, -iv => 2 x 32);
    my $process = start([@RUN, @options, q{--}, @command], held => 1);
    $process->await_held_output;
    return $process;
}

subtest 'a real program' => sub {
    is state_of(encrypting_under('aes-128-ctr')),                   'used', 'uses fastaes';
    is state_of(encrypting_under('aes-128-cbc')),                   'used', 'in every mode';
    is state_of(encrypting_under('aes-128-cbc', '--modes', 'gcm')), 'idle', 'or in those given';
    like succeeds([run => $openssl, qw(dgst -md4)]), qr/31d6cfe0/x,
        q{on top of the system's config};
    is_deeply [read_file($config), files_beside($config)], [$TEXT, []], 'which is not changed';

    is state_of(encrypting_under('aes-128-cbc', '--config', enabled($TEXT, [qw(--modes gcm)]))),
        'used', 'also where that has fastaes already';

    local $ENV{FASTAES_MODES} = 'gcm';
    is state_of(encrypting_under('aes-128-cbc', '--modes', 'cbc')), 'used',
        '--modes outranks FASTAES_MODES';
};

subtest 'it is otherwise not there' => sub {
    my $result = fastaes(
        [qw(run -- sh -c), 'cat; printf "[%s]" "$@" >&2; exit 42', 'sh', '--json', 'a b', q{}],
        input => new_config('input'));
    is_deeply [$result->@{qw(exit output errors)}], [42, 'input', '[--json][a b][]'],
        'the exit status, the streams and the arguments pass';

    my $process = encrypting_under('aes-128-ctr');
    is $process->stop('USR1')->{status}, 10, 'so does a signal';
    my $ignored = sub (@wrapper) {
        must_run(['nohup', @wrapper, qw(grep SigIgn /proc/self/status)]);
    };
    is $ignored->(@RUN), $ignored->(), 'and what nohup ignores stays ignored';
};

subtest 'a daemon' => sub {
    my $later = succeeds([qw(run printenv OPENSSL_CONF)]) =~ s/\n//xr;
    like must_run([$openssl, qw(list -providers)], env => {OPENSSL_CONF => $later}), qr/fastaes/x,
        'finds the config after the command has ended';
};

subtest 'a child that gives up root' => sub {
    plan skip_all => 'changing user takes root' if !$is_isolated || $> != 0;
    must_run([qw(mount -t tmpfs -o mode=755 none /run)]);
    my $closed = scratch_folder();
    chmod 0700, $closed;
    my @child = (qw(setpriv --reuid=65534), $openssl, qw(dgst -md4 /dev/null));
    like succeeds([qw(run --), @child], env => {XDG_CACHE_HOME => $closed}), qr/31d6cfe0/x,
        q{keeps the config, though root's cache is closed to it};
};

subtest 'without root' => sub {
    plan skip_all => 'changing user takes root' if $> != 0;
    my $temporary = scratch_folder();
    chmod 01777, $temporary;
    my %user = (
        as_nobody(), env => {XDG_CACHE_HOME => q{}, HOME => '/nonexistent', TMPDIR => $temporary}
    );
    like succeeds([run => $openssl, qw(list -providers)], %user), qr/fastaes/x, 'it works';

    chown 0, 0, "$temporary/fastaes-65534";
    my $result = fastaes([run => 'true'], %user);
    like "$result->{exit} $result->{errors}", qr/\A1[ ].*no[ ]permission/x,
        q{but not from another user's folder};
};

my $folder = scratch_folder();
my $setuid = write_file("$folder/setuid",   read_file(find_program('true')));
my $source = write_file("$folder/static.c", "int main(void) { return 0; }\n");
chmod 04755, $setuid;
must_run([qw(cc -static -o), "$folder/static", $source]);

for my $case (
    [['no-such-program'], 127, 'no program'],
    [["$folder/static"],  126, 'statically linked'],
    [[$setuid],           126, 'setuid'],
    [[$source],           126, 'no permission'],
    [['--config', new_config(config_with(alg_section => 'fips_mode = yes')), 'true'], 1, 'FIPS'],
    )
{
    my ($arguments, $exit, $cause) = $case->@*;
    my $result = fastaes([run => $arguments->@*]);
    like "$result->{exit} $result->{errors}", qr/\A$exit[ ]fastaes:[^\n]*\Q$cause\E/x, $cause;
}

done_testing;
