#!/usr/bin/env perl

# `enable --service` and `disable --service`, on units in a scratch folder. No systemd runs here, so
# the tests start a service with the environment that systemd reports for it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Path qw(make_path);
use Test::More;

use Harness::Files qw(read_file scratch_folder write_file);
use Harness::Nginx;
use Harness::Process qw(find_program must_run run);
use Tool             qw(
    as_nobody config_with encrypting fastaes files_beside isolate json_of loaded_providers
    state_of succeeds
);

plan skip_all => 'systemd-analyze is not installed' if !find_program('systemd-analyze');
isolate();

my $units   = scratch_folder();
my $openssl = find_program('openssl');
my $folder  = scratch_folder() . q{/100% "ssl" \etc};
my $TEXT    = config_with(alg_section => 'default_properties = fips=no');
make_path($folder);
my $system = write_file("$folder/openssl.cnf", $TEXT);
local @ENV{qw(SYSTEMD_UNIT_PATH OPENSSL_CONF)} = ($units, $system);

sub new_unit ($name, $settings = "ExecStart=$openssl version") {
    return write_file("$units/$name.service",
        "[Unit]\nDefaultDependencies=no\n[Service]\n$settings\n");
}

# As systemd itself reads the unit.
sub config_of ($name) {
    my $dump =
        run([qw(systemd-analyze verify), "$name.service"], env => {SYSTEMD_LOG_LEVEL => 'debug'});
    return $dump->{output} =~ /^\s*Environment:[ ]OPENSSL_CONF=(.*)/xm ? $1 : undef;
}

new_unit('web');
my $report = json_of([qw(enable --service web)]);
my $config = config_of('web');

subtest 'enable' => sub {
    is_deeply [$report->@{qw(exit config)}, $report->{restart}[0]{unit}],
        [0, $config, 'web.service'],
        'points the unit at a config';
    is_deeply [run([qw(systemd-analyze verify web.service)])->@{qw(status errors)}], [0, q{}],
        'systemd has no complaint';
    is state_of(encrypting($config)), 'used', 'the service gets fastaes';
    is read_file($system),            $TEXT,  q{the system's config is untouched};
    ok !json_of([qw(enable --service web.service)])->{changed}, 'twice is the same as once';
};

subtest 'nginx' => sub {
    plan skip_all => 'nginx is not installed' if !find_program('nginx');
    my $nginx = Harness::Nginx->new(env => {OPENSSL_CONF => $config}, files => {a => 'hello'});
    is $nginx->download('a'),                        'hello', 'serves a request';
    is json_of([status => $nginx->master])->{state}, 'used',  'with fastaes';
};

subtest 'later changes to the system' => sub {
    write_file($system,
        "$TEXT\[start]\nssl_conf = s\n[s]\nsystem_default = p\n[p]\nCipherString = ECDHE+AESGCM\n");
    my $suites = must_run([$openssl, 'ciphers'], env => {OPENSSL_CONF => $config});
    is scalar(split /:/x, $suites), 7, 'hardening reaches the service';

    succeeds(['enable']);
    is json_of([status => '--config', $config])->{reason}, undef, 'the whole machine can follow';
    ok !json_of([qw(enable --service web)])->{changed}, 'which changes nothing for the service';
    succeeds(['disable']);
    is state_of(encrypting($config)), 'used', 'and go back without it';
};

subtest 'disable' => sub {
    my $running = encrypting($config);
    ok json_of([qw(disable --service web --dry-run)])->{changed} && config_of('web'), 'a dry run';
    like succeeds([qw(disable --service web)]), qr/\AChanged.*^Note:.*stays/xms, 'while it runs';
    is config_of('web'), undef, 'the drop-in is gone';
    is_deeply loaded_providers($config), ['default'], 'what it starts has no fastaes';
    is scalar(split /:/x, must_run([$openssl, 'ciphers'], env => {OPENSSL_CONF => $config})), 7,
        'but still has the policy';
    $running->stop;

    succeeds([$_, qw(--service web)]) for qw(enable disable);
    is_deeply [files_beside($system), files_beside("$units/web.service")], [[], []],
        'once it has stopped, no file is left';
    ok !json_of([qw(disable --service web)])->{changed}, 'twice is the same as once';
};

subtest q{lines added to the service's config} => sub {
    succeeds([qw(enable --service web)]);
    my $mine = "config_diagnostics = 1\n.include = /dev/null\n";
    my $text = read_file($config) =~ s/^(?=[.]include)/$mine/xmr;
    write_file($config, $text);
    succeeds([qw(enable --service web)]);
    is read_file($config), $text, 'stay where they are';

    my $other = write_file("$folder/other.cnf", $TEXT);
    succeeds([qw(enable --service web --config), $other]);
    like read_file($config), qr/^\Q$mine\E[.]include.*other[.]cnf"\n(?![.])/xm,
        'also when it follows another config';
    like succeeds([qw(disable --service web)]), qr/^Warning:.*you[ ]added/xm, 'disable warns';
    like read_file($config),                    qr/\Q$mine\E/x,               'and keeps them';
    unlink $config, $other;
};

subtest 'a system without a config' => sub {
    my $later = scratch_folder() . '/openssl.cnf';
    my $own =
        json_of([qw(enable --modes ctr --service web)], env => {OPENSSL_CONF => $later})->{config};
    is state_of(encrypting($own)), 'used', 'the service gets fastaes';

    my $text = read_file($system);
    write_file($later, $text);
    my $suites = must_run([$openssl, 'ciphers'], env => {OPENSSL_CONF => $own});
    is scalar(split /:/x, $suites), 7, 'and the policy, once there is one';

    write_file($later, "\xef\xbb\xbf$text");
    like json_of([status => '--config', $own])->{reason}, qr/byte-order[ ]mark/x,
        'status names a mark that it cannot include';
    like json_of([qw(enable --service web --config), $later])->{error}, qr/byte-order[ ]mark/x,
        'and so does enable';
    succeeds([qw(disable --service web)]);
};

subtest 'a whole template' => sub {
    new_unit('all@');
    succeeds([qw(enable --modes gcm --service all@)]);
    like fastaes([$_, qw(--service all@one)])->{errors}, qr/give[ ]all[@][.]service/x,
        "$_ of an instance names it"
        for qw(enable disable);
    succeeds([qw(disable --service all@)]);
};

subtest 'other names' => sub {
    new_unit('pool@');
    symlink 'web.service', "$units/www.service" or die "cannot link: $!\n";
    succeeds([qw(enable --modes gcm --service), $_]) for qw(pool@one www);
    is_deeply [map { config_of($_) ? 1 : 0 } qw(pool@one pool@two web)], [1, 0, 1],
        'one instance of a template, and an alias';

    unlink "$units/pool\@.service";
    ok json_of([qw(disable --service pool@one)])->{changed}, 'a drop-in can outlast its unit';
};

my $setuid = write_file("$units/setuid",   read_file($openssl));
my $source = write_file("$units/static.c", "int main(void) { return 0; }\n");
chmod 04755, $setuid;
must_run([qw(cc -static -o), "$units/static", $source]);
new_unit('static',  "ExecStart=-$units/static");
new_unit('setuid',  "ExecStart=$setuid");
new_unit('missing', 'ExecStart=/nonexistent --flag');
new_unit('own',     qq{ExecStart=$openssl\nEnvironment=A=b \\\n "OPENSSL_CONF=/own.cnf"});
new_unit('filed',
    "ExecStart=$openssl\nEnvironmentFile=-" . write_file("$units/vars", "OPENSSL_CONF=/a\n"));
new_unit('rooted',   "ExecStart=$openssl\nRootDirectory=/srv");
new_unit('searched', "ExecStart=static\nExecSearchPath=$units");
write_file("$units/empty.service", q{});
new_unit('returns', "ExecStart=$openssl\rEnvironment=OPENSSL_CONF=/cr");
new_unit('unset',   "ExecStart=openssl\nUnsetEnvironment=OPENSSL_CONF");
new_unit('wrapped', "ExecStart=/usr/bin/env OPENSSL_CONF=/a $openssl");
new_unit('each@',   "ExecStart=$openssl\nEnvironmentFile=$units/%i.*");
write_file("$units/one.vars", "OPENSSL_CONF = /one\r\n");
succeeds([qw(enable --dry-run --modes gcm --service each@two)]);

new_unit($_) for qw(plain edited by-hand more site-a-b real);
symlink 'real.service', "$units/alias.service" or die "cannot link: $!\n";
for my $drop_in (
    [edited    => 'fastaes.conf', 'User=mine'],
    ['by-hand' => 'fastaes.conf', 'Environment=OPENSSL_CONF=/etc/ssl/fastaes.cnf'],
    [more      => 'fastaes.conf', 'Environment=OPENSSL_CONF=/fastaes-more.service.cnf LANG=C'],
    ['site-'   => '10.conf',      'Environment=OPENSSL_CONF=/prefix'],
    [alias     => '10.conf',      'Environment=OPENSSL_CONF=/alias'],
    )
{
    my ($name, $file, $setting) = $drop_in->@*;
    make_path("$units/$name.service.d");
    write_file("$units/$name.service.d/$file", "[Service]\n$setting\n");
}
is_deeply [map { config_of($_) } qw(site-a-b real returns)], [qw(/prefix /alias /cr)],
    'systemd reads the drop-ins of a prefix and of an alias, and ends a line at a carriage return';
symlink '/dev/null', "$units/masked.service" or die "cannot link: $!\n";

for my $case (
    [absent       => 'no unit absent.service'],
    ['../web'     => 'not the name of a service'],
    ['web.socket' => 'not the name of a service'],
    [masked       => 'is masked'],
    [static       => 'statically linked'],
    [setuid       => 'is setuid'],
    [missing      => 'no program /nonexistent'],
    [own          => 'sets OPENSSL_CONF=/own.cnf itself'],
    [filed        => 'sets OPENSSL_CONF=/a itself'],
    ['each@one'   => 'sets OPENSSL_CONF=/one itself'],
    ['site-a-b'   => 'sets OPENSSL_CONF=/prefix itself'],
    [real         => 'sets OPENSSL_CONF=/alias itself'],
    [unset        => 'in its UnsetEnvironment'],
    [wrapped      => 'in its ExecStart'],
    [searched     => 'statically linked'],
    [empty        => 'is masked'],
    [returns      => 'sets OPENSSL_CONF=/cr itself'],
    [rooted       => 'a root of its own'],
    [edited       => 'did not write'],
    ['by-hand'    => 'sets OPENSSL_CONF=/etc/ssl/fastaes.cnf'],
    [more         => 'did not write'],
    $> == 0 ? [plain => 'Permission denied', as_nobody()] : (),
    )
{
    my ($name, $cause, @options) = $case->@*;
    my $result = fastaes([qw(enable --service), $name], @options);
    like "$result->{exit} $result->{errors}", qr/\A1[ ]fastaes:[^\n]*\Q$cause\E/x, "$name: $cause";
}
like fastaes([qw(disable --service absent)])->{errors}, qr/no[ ]unit/x,
    'disable knows no such unit';

done_testing;
