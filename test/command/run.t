#!/usr/bin/env perl

# `fastaes run` gives one command fastaes, and is otherwise not there.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(build_folder built_preload);
use Harness::Process qw(find_program must_run start);
use Tool             qw(
    as_nobody built_module command_with config_with enabled fastaes files_beside isolate new_config state_of succeeds
);

my $is_isolated = isolate();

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
    is state_of(encrypting_under('aes-128-cbc')),                   'used', 'in the modes of auto';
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

subtest 'the environment' => sub {
    my $other = {LD_PRELOAD => 'libm.so.6'};
    is succeeds([run => @RUN, qw(printenv LD_PRELOAD OPENSSL_CONF)], env => $other),
        "libm.so.6:${\ built_preload()}\n$config\n", 'keeps its libraries and its config';

    my $preferring =
        new_config(config_with(alg_section => 'default_properties = ?provider=default'));
    my $result = fastaes([qw(run --config), $preferring, 'true']);
    like "$result->{exit} $result->{errors}", qr/\A0[ ].*without[ ]fastaes.*another[ ]provider/x,
        'a config that prefers default brings a warning';
};

subtest 'a tree in a folder with a space' => sub {
    my $folder = scratch_folder() . '/a b';
    mkdir $folder or die "cannot create $folder: $!\n";
    must_run(['cp', built_module(), built_preload(), $folder]);
    my %command = command_with();
    my $script  = $command{program}[-1];
    write_file($script, read_file($script) =~ s{modules\s*=>\K.*}{['$folder/fastaes.so'],}xr);
    like succeeds([run => $openssl, qw(list -providers)], %command), qr/FastAES/x, 'works';
};

subtest 'without rights' => sub {
    plan skip_all => 'mounts and changing user take root' if !$is_isolated || $> != 0;
    my @list = (run => $openssl, qw(list -providers));
    like succeeds(\@list, as_nobody(), env => {HOME => '/nonexistent'}), qr/FastAES/x, 'as nobody';

    my $script = 'for m in $(findmnt -lno TARGET); do mount -o remount,bind,ro "$m"; done 2>&-; '
        . '! touch /tmp 2>&- && exec "$@"';
    like must_run([qw(unshare --mount sh -c), $script, 'sh', $RUN[0], @list]), qr/FastAES/x,
        'on a read-only root';

    my $capable = scratch_folder() . '/openssl';
    must_run(['cp', $openssl, $capable]);
    must_run([find_program('setcap'), 'cap_net_bind_service=ep', $capable]);
    my $result = fastaes([run => $capable, 'version'], as_nobody());
    like "$result->{exit} $result->{errors}", qr/\A126[ ].*file[ ]capabilities/x,
        'file capabilities are refused';
    like succeeds([run => $capable, qw(list -providers)]), qr/FastAES/x, 'but do not hinder root';
};

my $folder = scratch_folder();
my $setuid = write_file("$folder/setuid",   read_file(find_program('true')));
my $source = write_file("$folder/static.c", "int main(void) { return 0; }\n");
chmod 04755, $setuid;
must_run([qw(cc -static -o), "$folder/static", $source]);

for my $case (
    [['no-such-program'],    127, 'no program'],
    [["$folder/static"],     126, 'statically linked'],
    [[$setuid],              126, 'setuid'],
    [[$source],              126, 'no permission'],
    [[qw(--modes ccm true)], 1,   'is unknown'],
    [['--config', new_config(config_with(alg_section => 'fips_mode = yes')), 'true'], 1, 'FIPS'],
    )
{
    my ($arguments, $exit, $cause) = $case->@*;
    my $result = fastaes([run => $arguments->@*]);
    like "$result->{exit} $result->{errors}", qr/\A$exit[ ]fastaes:[^\n]*\Q$cause\E/x, $cause;
}

done_testing;
