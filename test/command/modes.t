#!/usr/bin/env perl

# Which modes `enable` turns on, and what it says of their gain.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Fastaes::Switch::Probe;
use Harness::Files   qw(read_file);
use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(find_program start);
use Tool             qw(
    built_module command_with files_beside hidden_files isolate json_of new_config
    real_command script state_of succeeds
);

isolate();

my $probe = Fastaes::Switch::Probe->new(build_folder() . '/command/fastaes-probe');
my @ALL   = $probe->load(built_module())->{all_modes}->@*;
my @AUTO  = $probe->load(built_module(), modes => 'auto')->{modes}->@*;

sub enable_with ($config, $leads, @arguments) {
    return json_of([enable => '--config', $config, @arguments], env => {MADE_UP_LEADS => $leads});
}

sub cbc_state ($config) {
    my @command = (find_program('openssl'), qw(enc -aes-128-cbc -in /dev/zero -K), 1 x 32);
    my $process = start([@command, -iv => 2 x 32], held => 1, env => {OPENSSL_CONF => $config});
    $process->await_held_output;
    return state_of($process);
}

subtest 'timing chooses nothing' => sub {
    my $config = new_config(q{});
    my $report = enable_with($config, 'gcm=0.8,ctr=null');
    is_deeply $report->{modes}, \@AUTO, 'the modes are those of `auto`';
    like read_file((hidden_files($config))[0]), qr/::modes[ ]=[ ]auto$/xm, 'under that name';
    is_deeply [$report->{gains}->@{qw(gcm ctr)}], [0.8, undef], 'the gains are told';
    like "@{$report->{warnings}}", qr/loss[ ]here[ ]in[ ]gcm[.]/x, 'and a loss brings a warning';

    my $status = json_of([status => '--config', $config]);
    is_deeply $status->{modes}, \@AUTO, 'status has them';
    ok scalar(grep { $_ eq 'gcm-siv' } $status->{more_modes}->@*), 'and GCM-SIV as one to add';
};

subtest '--modes' => sub {
    my $config = new_config(q{});
    is_deeply enable_with($config, 'cbc=0.5', '--modes', 'cbc, gcm')->{modes}, [qw(gcm cbc)],
        'overrides the measurement';
    is cbc_state($config), 'used', 'CBC runs on fastaes';
    ok !enable_with($config, q{})->{changed}, 'a later run keeps the choice';
    is_deeply enable_with($config, q{}, qw(--modes all))->{modes},  \@ALL,  'all';
    is_deeply enable_with($config, q{}, qw(--modes auto))->{modes}, \@AUTO, 'and back';

    my $unknown = enable_with($config, q{}, '--modes', "gcm,cfb8\n[x]");
    like "$unknown->{exit} $unknown->{error}", qr/\A1[ ].*cfb8/x, 'an unknown one is refused';
    like enable_with($config, q{}, qw(--modes cfb8))->{error}, qr/gcm-siv/x, 'with the choices';
};

subtest 'a line of its own' => sub {
    my $config = new_config("[fastaes_provider]\nmodes = ctr\n");
    is_deeply enable_with($config, q{})->{modes}, ['ctr'], 'counts';
    like enable_with($config, q{}, qw(--modes gcm))->{error}, qr/overrides[ ]--modes/x,
        'and is not passed over in silence';
};

subtest 'a benchmark that fails' => sub {
    my @broken = command_with(bench => script('exit 1'));
    my $report = json_of([enable => '--config', new_config(q{})], @broken);
    is_deeply [$report->@{qw(modes warnings)}], [\@AUTO, ['the gain could not be measured']],
        'brings a warning';
    is json_of([qw(enable --min-gain 1 --config), new_config(q{})], @broken)->{exit}, 1,
        'and fails --min-gain';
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
    is_deeply $report->{modes}, \@AUTO, 'has those of auto';
};

done_testing;
