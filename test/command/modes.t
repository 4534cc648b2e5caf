#!/usr/bin/env perl

# Which modes `enable` turns on, and what it says of their gain.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Harness::Files   qw(read_file);
use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(find_program start);
use Tool             qw(
    command_with config_with files_beside generating isolate json_of new_config
    real_command script state_of succeeds
);

isolate();

my @ALL = qw(gcm ctr ecb cbc cfb xts ocb gcm-siv wrap);

sub enable_with ($config, $leads, @arguments) {
    return json_of([enable => '--config', $config, @arguments], env => {MADE_UP_LEADS => $leads});
}

sub all_but (@modes) {
    my %is_left_out = map { $_ => 1 } @modes;
    return [grep { !$is_left_out{$_} } @ALL];
}

sub cbc_state ($config) {
    my @command = (find_program('openssl'), qw(enc -aes-128-cbc -in /dev/zero -K), 1 x 32);
    my $process = start([@command, -iv => 2 x 32], held => 1, env => {OPENSSL_CONF => $config});
    $process->await_held_output;
    return state_of($process);
}

subtest 'those that measure no loss' => sub {
    my $config = new_config(q{});
    my $report = enable_with($config, 'cbc=0.8,cfb=0.97,gcm-siv=null');
    is_deeply $report->{modes}, all_but('cbc'), 'a tie is none, nor is a mode that OpenSSL lacks';
    is_deeply [$report->{gains}->@{qw(gcm cbc gcm-siv)}], [2, 0.8, undef], 'the gains';
    is cbc_state($config),            'idle', 'CBC stays with OpenSSL';
    is state_of(generating($config)), 'idle', 'so does the random generator, though ECB has moved';

    my $status = json_of([status => '--config', $config]);
    is_deeply [$status->@{qw(modes more_modes)}], [all_but('cbc'), ['cbc']], 'status shows both';
    like succeeds([status => '--config', $config]),
        qr/^Modes\s+gcm,ctr,ecb,cfb.*\nCould[ ]add\s+cbc$/xm,
        'as text too';

    $report = enable_with($config, 'xts=0.5');
    is_deeply [$report->{modes}, 0 + $report->{changed}], [all_but('cbc'), 0],
        'other timings on a second run change nothing';
    like "@{$report->{warnings}}", qr/loss[ ]here[ ]in[ ]xts/x, 'but a loss brings a warning';
};

subtest '--modes' => sub {
    my $config = new_config(q{});
    is_deeply enable_with($config, 'cbc=0.5', '--modes', 'cbc, gcm')->{modes}, [qw(gcm cbc)],
        'overrides the measurement';
    is cbc_state($config), 'used', 'CBC runs on fastaes';
    ok !enable_with($config, q{})->{changed}, 'a later run keeps the choice';
    is_deeply enable_with($config, q{}, qw(--modes all))->{modes}, \@ALL, 'all';

    my $unknown = enable_with($config, q{}, '--modes', "gcm,ofb\n[x]");
    like "$unknown->{exit} $unknown->{error}", qr/\A1[ ].*ofb/x, 'an unknown one is refused';
    like enable_with($config, q{}, qw(--modes ofb))->{error}, qr/gcm-siv/x, 'with the choices';
};

subtest 'a line of its own' => sub {
    my $config = new_config("[fastaes_provider]\nmodes = ctr\n");
    is_deeply enable_with($config, q{})->{modes}, ['ctr'], 'counts';
    like enable_with($config, q{}, qw(--modes gcm))->{error}, qr/overrides[ ]--modes/x,
        'and is not passed over in silence';
};

subtest 'a config of 0.1.0' => sub {
    my $text   = read_file(source_folder() . '/test/command/format-1/plain.enabled');
    my $config = new_config($text =~ s{/usr/lib/\S+[.]so}{Tool::built_module()}exr);
    is_deeply json_of([status => '--config', $config])->{modes}, [qw(gcm ctr)], 'moves no cipher';
    is_deeply enable_with($config, 'ctr=0.5,ocb=0.5')->{modes}, all_but('ocb'),
        'enable adds modes, and drops none';
};

subtest 'a mode that fails its trial' => sub {

    # These two would move the random generator, and the lines against that would change a variable.
    my $text   = "properties = x\n" . config_with(random => q{}) . "[z]\na = \$dice::properties\n";
    my $report = enable_with(new_config($text), q{});
    plan skip_all => 'the generator of this OpenSSL stays where it is'
        if "@{$report->{notes}}" =~ /SKEY/x;
    is_deeply $report->{modes}, all_but(qw(ctr ecb)), 'is left off';
    like "@{$report->{warnings}}", qr/ctr[ ]failed .* ecb[ ]failed/x, 'with a warning';
};

subtest 'where nothing gains' => sub {
    my $report = enable_with(new_config(q{}), join q{,}, map { "$_=0.5" } @ALL);
    is_deeply $report->{modes}, [qw(gcm ctr)], 'the usual modes are turned on';
    like "@{$report->{warnings}}", qr/a[ ]loss/x, 'with a warning';

    $report =
        json_of([enable => '--config', new_config(q{})], command_with(bench => script('exit 1')));
    is_deeply [$report->@{qw(modes warnings)}], [[qw(gcm ctr)], ['the gain could not be measured']],
        'so they are if the benchmark fails';
};

subtest '--min-gain' => sub {
    my $config  = new_config(q{});
    my $refusal = enable_with($config, 'gcm=1.4', qw(--min-gain 1.5));
    like "$refusal->{exit} $refusal->{error}", qr/\A1[ ].*gcm[ ]is[ ]1[.]4,[ ]below/x, 'refuses';
    is_deeply [read_file($config), files_beside($config)], [q{}, []], 'and changes nothing';
    ok enable_with($config, 'gcm=1.5', qw(--min-gain 1.5))->{changed}, 'or goes ahead';
};

subtest 'the real benchmark' => sub {
    my $report = json_of([qw(enable --modes all --config), new_config(q{})], real_command());
    is_deeply [sort keys $report->{gains}->%*], [sort @ALL], 'measures every mode';
    cmp_ok $report->{gains}{gcm}, '>', 0, 'with a figure';
};

subtest 'conf/openssl.cnf' => sub {
    my $report = json_of(
        [status => '--config', source_folder() . '/conf/openssl.cnf'],
        env => {OPENSSL_MODULES => build_folder() . '/provider'}
    );
    is_deeply $report->{modes}, \@ALL, 'has all';
};

done_testing;
