#!/usr/bin/env perl

# `enable --service` and `disable --service` where no systemd runs, on units in a scratch folder.
# systemd.t starts services for real.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Path qw(make_path);
use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(built_preload);
use Harness::Process qw(find_program must_run run);
use Tool qw(as_nobody built_module config_with fastaes isolate json_of new_config succeeds);

plan skip_all => 'systemd-analyze is not installed' if !find_program('systemd-analyze');
isolate();

my $units   = $ENV{SYSTEMD_UNIT_PATH};
my $openssl = find_program('openssl');
my $library = built_preload();

sub new_unit ($name, $settings = q{}, $start = "$openssl version") {
    return write_file("$units/$name.service",
        "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=$start\n$settings\n");
}

sub new_drop_in ($name, $file, $settings) {
    make_path("$units/$name.service.d");
    return write_file("$units/$name.service.d/$file", "[Service]\n$settings\n");
}

# As systemd itself reads the unit.
sub variables_of ($name) {
    my $dump =
        run([qw(systemd-analyze verify), "$name.service"], env => {SYSTEMD_LOG_LEVEL => 'debug'});
    return {$dump->{output} =~ /^\s*Environment:[ ](\w+)=(.*)/gxm};
}

subtest 'a config that someone else names' => sub {
    new_unit('strict');
    succeeds([qw(enable --service strict)]);
    my ($drop_in, $line) =
        ("$units/strict.service.d/00-fastaes.conf", qq{Environment="OPENSSL_CONF=/dev/null"\n});
    write_file($drop_in, read_file($drop_in) . $line);
    succeeds([$_, qw(--service strict)]) for qw(enable disable);
    is read_file($drop_in), "[Service]\n$line", 'stays in the drop-in';
    unlink $drop_in;

    succeeds([qw(enable --service strict --config), new_config(q{})]);
    new_unit('strict', $line);
    like fastaes([qw(status --service strict)])->{output}, qr/OPENSSL_CONF[ ]of[ ]its[ ]own/x,
        'is reported if --config hides it';
    succeeds([qw(disable --service strict)]);
};

subtest 'status of one service' => sub {
    new_unit('many@');
    succeeds([qw(enable --service many@)]);
    like fastaes([qw(status --service many@1)])->{output}, qr/:[ ]enabled/x, 'knows an instance';
    my $later = new_drop_in('many@', 'override.conf', 'Environment=LD_PRELOAD=/other.so');
    like fastaes([qw(status --service many@1)])->{output}, qr/override[.]conf[ ]sets[ ]LD_PRELOAD/x,
        'and names what overrides the drop-in';
    unlink $later;
    succeeds([qw(disable --service many@)]);
};

subtest 'on and off' => sub {
    new_unit('web');
    my $drop_in = "$units/web.service.d/00-fastaes.conf";
    succeeds([qw(enable --service web --dry-run)]);
    ok !-e $drop_in, 'a dry run writes nothing';

    my $report = json_of([qw(enable --service web)], env => {OPENSSL_CONF => new_config(q{})});
    is_deeply $report->{files}, [$drop_in], 'enable writes one file';
    is_deeply variables_of('web'), {LD_PRELOAD => $library}, q{which lacks this shell's config};
    is $report->{restart}[0]{unit}, 'web.service', 'and asks for a restart';
    ok !json_of([qw(enable --service web)])->{changed}, 'a second run changes nothing';
    is_deeply json_of(['status'])->{services},
        [{unit => 'web.service', running => 0, with_fastaes => 0}], 'status lists it';

    succeeds([qw(disable --service web)]);
    ok !-e "$units/web.service.d", 'disable leaves nothing';
};

subtest 'options, whose text stays text' => sub {
    my $folder = scratch_folder() . q{/100% "ssl" \etc};
    make_path($folder);
    my %expected = (
        LD_PRELOAD     => $library,
        FASTAES_MODES  => 'gcm,cbc',
        FASTAES_MODULE => write_file("$folder/m.so",    read_file(built_module())),
        OPENSSL_CONF   => write_file("$folder/own.cnf", q{}),
    );
    my %options = (
        modes  => 'gcm, CBC',
        module => $expected{FASTAES_MODULE},
        config => $expected{OPENSSL_CONF}
    );
    succeeds([qw(enable --service web), map { ("--$_", $options{$_}) } keys %options]);
    is_deeply variables_of('web'), \%expected, 'systemd reads them back';
    ok !json_of([qw(enable --service web)])->{changed}, 'and a later run keeps them';

    my $drop_in = "$units/web.service.d/00-fastaes.conf";
    write_file($drop_in, read_file($drop_in) . "Nice=5\n");
    succeeds([qw(disable --service web)]);
    is read_file($drop_in), "[Service]\nNice=5\n", 'a line that someone added stays';
    unlink $drop_in;
};

subtest q{a unit's own LD_PRELOAD} => sub {
    new_unit('pool@', qq{Environment=A=b \\\n "LD_PRELOAD=/%i.so /b.so"});
    succeeds([qw(enable --service pool@)]);
    is variables_of('pool@one')->{LD_PRELOAD}, "/one.so:/b.so:$library", 'stays, for each instance';
    like succeeds([qw(disable --service pool@one)]), qr/still[ ]gives[ ]fastaes/x,
        'one instance cannot be switched off';

    new_unit('pool@', 'Environment=LD_PRELOAD=/c.so');
    like "@{json_of(['status'])->{warnings}}", qr/LD_PRELOAD[ ]of[ ]pool[@]/x,
        'status sees a change';
    succeeds([qw(enable --service pool@)]);
    is variables_of('pool@one')->{LD_PRELOAD}, "/c.so:$library", 'which enable takes over';

    unlink "$units/pool\@.service";
    ok json_of([qw(disable --service pool@)])->{changed}, 'a drop-in can outlast its unit';
};

my $setuid = write_file("$units/setuid",   read_file($openssl));
my $source = write_file("$units/static.c", "int main(void) { return 0; }\n");
chmod 04755, $setuid;
must_run([qw(cc -static -o), "$units/static", $source]);
write_file("$units/one.vars", "LD_PRELOAD = /one.so\r\n");
symlink '/dev/null', "$units/masked.service" or die "cannot link: $!\n";
new_unit($_) for qw(plain site-a-b);
new_drop_in('site-', '10.conf', 'Environment=');
new_drop_in('later', '10.conf', 'Environment=LD_PRELOAD=/a.so');
my $fips = new_config(config_with(alg_section => 'fips_mode = yes'));

for my $case (
    [absent       => 'no unit absent.service'],
    ['../web'     => 'not the name of a service'],
    ['web.socket' => 'not the name of a service'],
    [masked       => 'is masked'],
    ['site-a-b'   => '10.conf resets Environment='],
    [static       => 'statically linked',        q{}, "-$units/static"],
    [setuid       => 'is setuid',                q{}, $setuid],
    [missing      => 'no program /nonexistent',  q{}, '/nonexistent --flag'],
    [idle         => 'no program of its own',    q{}, '/bin/true'],
    [wrapped      => 'in its ExecStart',         q{}, "/usr/bin/env LD_PRELOAD=/a.so $openssl"],
    [cleared      => 'in its ExecStart',         q{}, "/usr/bin/env -i $openssl"],
    [later        => '10.conf sets LD_PRELOAD',  q{}],
    ['each@'      => 'one.vars sets LD_PRELOAD', "EnvironmentFile=-$units/%i.vars"],
    [unset        => 'in UnsetEnvironment',      'UnsetEnvironment=LD_PRELOAD'],
    [rooted       => 'a root of its own',        'RootDirectory=/srv'],
    [validated    => 'FIPS',                     "Environment=OPENSSL_CONF=$fips"],
    )
{
    my ($name, $cause, @unit) = $case->@*;
    new_unit($name, @unit) if @unit;
    my $result = fastaes([qw(enable --dry-run --service), $name]);
    like "$result->{exit} $result->{errors}", qr/\A1[ ]fastaes:[^\n]*\Q$cause\E/x, "$name: $cause";
}
like fastaes([qw(enable --service plain)], as_nobody())->{errors}, qr/Permission[ ]denied/x,
    'it takes root'
    if $> == 0;
like fastaes([qw(disable --service absent)])->{errors}, qr/no[ ]unit/x,
    'disable knows no such unit';

new_drop_in('later', '10.conf', "Environment=LD_PRELOAD=/a.so:$library");
succeeds([qw(enable --service later)]);

done_testing;
