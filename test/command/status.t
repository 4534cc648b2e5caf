#!/usr/bin/env perl

# `fastaes status`, with and without a PID, and the programs that `enable` says to restart.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Config;
use File::Copy qw(cp);
use Test::More;

use Harness::Files qw(read_file scratch_folder write_file);
use Harness::Nginx;
use Harness::OpenSSL qw(build_folder);
use Harness::Process qw(find_program start);
use Observer         qw(accelerator_section);
use Tool             qw(
    as_nobody built_module command_with config_with encrypting fastaes isolate json_of new_config script
    succeeds
);

isolate();

my $module = scratch_folder() . '/fastaes.so';
cp(built_module(), $module) or die "cannot copy the module: $!\n";
my $enabled = new_config(q{});
succeeds([enable => '--config', $enabled, '--module', $module, '--modes', 'gcm,ctr']);

# A copy has all its lines in one text, which these tests then spoil.
my $copy = scratch_folder() . '/copy.cnf';
succeeds([enable => '--config', new_config(q{}), '--module', $module, '--output', $copy]);
my $TEXT = read_file($copy);

sub report ($arguments, %options) {
    return json_of([status => $arguments->@*], %options);
}

subtest 'in use' => sub {
    my $report = report([], env => {OPENSSL_CONF => $enabled});
    is $report->{exit}, 0, 'exit status';
    ok $report->{in_use}, 'in_use';
    is_deeply [$report->@{qw(config module node reason warnings)}],
        [$enabled, $module, 'fastaes', undef, []], 'the other fields';
    is_deeply [values $report->{ciphers}->%*], [('fastaes') x 6], 'six ciphers';

    my $process = encrypting($enabled);
    is $report->{kernel}, report([$process->pid])->{processes}[0]{kernel}, 'the kernel';
    is scalar(grep { $_ eq 'aes' } $report->{cpu}{features}->@*),
        read_file('/proc/cpuinfo') =~ /\baes\b/x ? 1 : 0, 'the features agree with Linux';
    my $text = succeeds([status => '--config', $enabled]);
    like $text, qr/^Kernel \s+ $report->{kernel} .* ^gcm \s+ fastaes$ .* ^cbc \s+ not[ ]chosen/xms,
        'the text says the same, with a line for each mode';
    cmp_ok $text =~ tr/\n//, '<', 24, 'and fits a screen';
};

sub not_in_use ($name, $text, $reason, %options) {
    my $config = new_config($text);
    subtest $name => sub {
        my $report = report(['--config', $config], %options);
        is $report->{exit}, 1, 'exit status';
        ok !$report->{in_use}, 'in_use';
        like $report->{reason}, qr/\Q$reason\E/x, 'the reason';
        like fastaes([status => '--config', $config], %options)->{output},
            qr/^fastaes[ ]is[ ]not[ ]in[ ]use: .* \Q$reason\E/xm, 'the text says the same';
    };
    return;
}

not_in_use('not enabled',      q{}, 'run `fastaes enable`');
not_in_use('a missing module', $TEXT =~ s/fastaes[.]so/gone.so/xr,            'No such file');
not_in_use('not activated',    $TEXT =~ s/^fastaes_provider::activate.*//xmr, 'activate = 1');
not_in_use('a syntax error',   "$TEXT\[oops\n", 'error in the config');
not_in_use(
    'a kernel forced by the config',
    "$TEXT\[fastaes_provider]\nkernel = abacus\n",
    '"abacus" is unknown'
);
not_in_use('by the environment', $TEXT, '"loom" is unknown', env => {FASTAES_KERNEL => 'loom'});
not_in_use(
    'outranked',
    "$TEXT\[fastaes_init]\nalg_section = query\n[query]\ndefault_properties = ?provider=default\n",
    'choose another provider'
);
not_in_use('FIPS', config_with(alg_section => 'default_properties = fips=yes'), 'FIPS');

# Any provider stands for the FIPS provider under its name.
not_in_use(
    'the FIPS provider, added later',
    "$TEXT\[fastaes_providers]\nfips = fast\n" . accelerator_section(),
    'lists the FIPS provider'
);

SKIP: {
    my $qemu = find_program('qemu-x86_64');
    skip 'other CPUs need qemu-user, on x86-64', 4 if !$qemu || $Config{archname} !~ /x86_64/x;

    # No kernel can use AES-NI without SSSE3, which OpenSSL needs to run it too.
    local $ENV{OPENSSL_ia32cap} = '~0x20000000000';
    my $probe  = build_folder() . '/command/fastaes-probe';
    my @on_cpu = command_with(probe => script(qq{exec $qemu -cpu Westmere,check=off $probe "\$@"}));
    my $reason = 'offers no cipher on this CPU unless a kernel is forced, because ';
    not_in_use('a CPU that is left to OpenSSL', $TEXT, $reason, @on_cpu);
    not_in_use('the same before enable',        q{},   $reason, @on_cpu);
    like fastaes([enable => '--config', new_config(q{})], @on_cpu)->{errors}, qr/\Q$reason\E/x,
        'enable refuses there';
    not_in_use(
        'a kernel that the CPU lacks',
        "$TEXT\[fastaes_provider]\nkernel = vaes512\n",
        'cannot run here', @on_cpu
    );
}

subtest 'JSON' => sub {
    my $latin = write_file(scratch_folder() . "/Z\xfcrich \xc3\xa9.cnf", $TEXT);
    like report(['--config', $latin])->{config}, qr/Z\x{fffd}rich[ ]\x{e9}[.]cnf\z/x,
        'is UTF-8 whatever a path is';
    my $full = fastaes([qw(status --json --config), $enabled],
        program => [script('exec "$@" >/dev/full'), build_folder() . '/command/fastaes']);
    like "$full->{exit} $full->{errors}", qr/\A3[ ].*cannot[ ]write/x,
        'a failed write is no success';
};

subtest 'a kernel that is a loss' => sub {
    my $report = report(['--config', $enabled], env => {MADE_UP_LEADS => 'gcm=0.5'});
    like $report->{warnings}[0], qr/kernel[ ]\S+[ ]is[ ]a[ ]loss .* 0[.]50/x, 'brings a warning';
    is $report->{exit}, 0, 'but is in use';
};

subtest 'a lock-out is no success' => sub {
    my $config = new_config($TEXT =~ s/^fastaes_default::activate.*/fastaes_default::a = b/xmr);
    my $report = report(['--config', $config]);
    is $report->{exit}, 1, 'exit status';
    like $report->{reason}, qr/random[ ]numbers/x, 'the reason';
};

sub process_is ($pid, $state, $exit, $words, %options) {
    my $report = report([$pid], %options);
    is "$report->{state} $report->{exit}", "$state $exit", $state;
    like fastaes([status => $pid], %options)->{output}, qr/\A$pid[ ]\S+\s+\Q$words\E/x, $words;
    return;
}

# Its cipher is none of those that fastaes has.
sub idling ($config) {
    my @command =
        (find_program('openssl'), qw(enc -chacha20 -in /dev/zero -K), 1 x 64, -iv => 2 x 32);
    my $process = start(\@command, held => 1, env => {OPENSSL_CONF => $config});
    $process->await_held_output;
    return $process;
}

subtest 'a process' => sub {
    my ($busy, $idle, $other) =
        (encrypting($enabled), idling($enabled), encrypting('/dev/null'));
    process_is($busy->pid,  'used',       0, 'used');
    process_is($idle->pid,  'idle',       1, 'loaded but idle');
    process_is($other->pid, 'not-loaded', 1, 'not loaded');

    cp(built_module(), "$module.new") and rename "$module.new", $module
        or die "cannot replace the module: $!\n";
    process_is($busy->pid, 'replaced', 1, 'running a replaced module');
    is_deeply [map { 0 + report([$_->pid])->{processes}[0]{used} } $busy, $idle], [1, 0],
        'its use is still known';
};

subtest 'a process of another user' => sub {
    plan skip_all => 'changing user takes root' if $> != 0;
    my $busy = encrypting($enabled);
    process_is($busy->pid, 'no-permission', 3, 'no permission to look', as_nobody());
};

sub programs_in ($output) {
    return [$output =~ /^\s+\S+[ ][(]PID[ ](\d+)/gxm];
}

subtest 'nginx, from enable to disable' => sub {
    plan skip_all => 'nginx is not installed' if !find_program('nginx');
    my $config    = new_config(q{});
    my $nginx     = Harness::Nginx->new(env => {OPENSSL_CONF => $config}, files => {a => 'hello'});
    my $reader    = encrypting($config);
    my $bystander = encrypting(new_config(q{}));
    my %ours      = map { $_ => 1 } $nginx->master, $nginx->workers, $reader->pid, $bystander->pid;

    # With CTR, the master's random numbers could count as a use.
    my $output = succeeds([enable => '--config', $config, '--module', $module, '--modes', 'gcm']);
    is_deeply [grep { $ours{$_} } programs_in($output)->@*],
        [sort { $a <=> $b } $nginx->master, $reader->pid],
        'enable lists those that read the config';
    like $output, qr/reload[ ]is[ ]not[ ]enough/x, 'and warns about reloads';

    $nginx->reload;
    is report([$nginx->master])->{state}, 'not-loaded', 'rightly';
    $nginx->upgrade;
    is report([$nginx->master])->{state}, 'idle',  'a new binary loads fastaes';
    is $nginx->download('a'),             'hello', 'and serves a request';

    my $report = report([$nginx->master]);
    is $report->{state}, 'used', 'which shows in the tree';
    is_deeply [sort map { 0 + $_->{used} } $report->{processes}->@*], [0, 0, 1],
        'through one worker';

    %ours = map { $_ => 1 } $nginx->master, $nginx->workers, $reader->pid;
    is_deeply [grep { $ours{$_} } programs_in(succeeds([disable => '--config', $config]))->@*],
        [$nginx->master], 'disable lists those that have loaded it';
};

done_testing;
