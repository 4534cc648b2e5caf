#!/usr/bin/env perl

# What the command refuses, it explains and leaves untouched.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(build_folder source_folder);
use Tool
    qw(as_nobody built_module command_with config_with enabled fastaes files_beside isolate new_config script);

use Fastaes::Command::Report qw(plain_error);
use Fastaes::Switch::Trial   qw(harm);

my $is_isolated = isolate();

sub refuses ($name, $text, $cause, %options) {
    my $config = new_config($text);
    $options{prepare}->($config) if $options{prepare};
    my $result =
        fastaes(
        [$options{command} // 'enable', '--config', $config, ($options{arguments} // [])->@*],
        %options);
    subtest $name => sub {
        is $result->{exit}, 1, 'exit status';
        like $result->{errors}, qr/\Afastaes:[ ][^\n]*\Q$cause\E/x, 'the cause';
        is read_file($config), $text, 'the file is untouched';
        is_deeply [grep { /fastaes/x } files_beside($config)->@*], [], 'no file is left';
    };
    return;
}

my $fips = config_with(alg_section => 'default_properties = fips=yes');
my %FIPS = (
    'fips=yes'       => $fips,
    'quoted, spaced' => config_with(alg_section => qq{default_properties = "-x.y, fips = 'yes'"}),
    'bare fips'      => config_with(alg_section => 'default_properties = fips'),
    'a preference'   => config_with(alg_section => 'default_properties = ?fips=yes'),
    'fips_mode'      => config_with(alg_section => 'fips_mode = yes'),
    'the provider'   => config_with(providers   => "fips = on\nbase = on"),
    'under an alias' => config_with(providers   => "x = y\ndefault = on\n[y]\nidentity = fips"),
    'an abbreviated key' => config_with(providers => "fips = on\ndefault = on") =~
        s/^providers/provider/xmr,
    'a dotted alias'  => config_with(providers => "x = y\ndefault = on\n[y]\n1.identity = fips"),
    'a dotted module' =>
        config_with(providers => "x = y\ndefault = on\n[y]\na.module = /lib/fips.so"),
    'activate = 0'         => config_with(providers => "fips = y\ndefault = on\n[y]\nactivate = 0"),
    'an abbreviated query' => $fips =~ s/^alg_section/alg/xmr,
    'in an include'        => '.include ' . new_config($fips) . "\n",
    'through a variable'   => "mode = fips\n"
        . config_with(alg_section => 'default_properties = ${mode}=yes'),
    'for Node alone' => $fips =~ s/openssl_conf/nodejs_conf/xr,
);
refuses("FIPS: $_", $FIPS{$_}, 'FIPS') for sort keys %FIPS;

refuses('FIPS by the environment', q{}, 'FIPS mode', env => {OPENSSL_FORCE_FIPS_MODE => 1});
SKIP: {
    skip 'a stand-in for the FIPS switch of the kernel needs a mount namespace', 1 if !$is_isolated;
    my $host = script(<<~'END');
        mount -t tmpfs none /proc/sys && mkdir /proc/sys/crypto &&
            echo 1 >/proc/sys/crypto/fips_enabled && exec "$@"
        END
    refuses(
        'a host in FIPS mode',
        q{},
        'host is in FIPS mode',
        program => [qw(unshare --mount), $host, build_folder() . '/command/fastaes']
    );
}

my @UNMERGEABLE = (
    ['an impossible section', "openssl_conf = \xc2\xa0start\n",        'allows no such name'],
    ['a syntax error',        "a = 1\n[unclosed\n",                    ', at line 2'],
    ['an undefined variable', "a = \$b\n",                             'variable has no value'],
    ['UTF-16',                "\xff\xfea\0=\0001\0\n\0",               'UTF-16'],
    ['old line ends',         "a = 1\rb = 2\r",                        'carriage returns'],
    ['an unknown module',     "openssl_conf = s\n[s]\nnonsense = s\n", 'error in the config'],
    ['no default', config_with(providers => 'legacy = on'), 'beside the provider "default"'],
    (
        map {
            [$_, config_with(alg_section => "default_properties = $_"), 'choose another provider']
        } qw(provider=default ?provider=default)
    ),
    [
        'an idle section that legacy shares',
        config_with(providers => "default = off\nlegacy = off\n[off]"),
        '"legacy" would load too'
    ],
    [
        'a value that would change',
        "activate = x\n[z]\na = \$fastaes_default::activate\n",
        'z::a would change'
    ],
);
refuses($_->@*) for @UNMERGEABLE;

my %linked = (prepare => sub ($path) { link $path, "$path.2" });
refuses('a hard link', q{}, 'hard links', %linked);
refuses('a hard link, in a dry run', q{}, 'hard links', %linked, arguments => ['--dry-run']);

my $copy = write_file(scratch_folder() . '/copy.so', read_file(built_module()));
refuses(
    'a module that the config overrides',
    "[fastaes_provider]\nmodule = $copy\n",
    'overrides --module',
    arguments => ['--module', built_module()]
);

my $piped = fastaes([qw(enable --config /dev/stdin --output), "$copy.cnf"],
    program => [script('echo a = b | "$@"'), build_folder() . '/command/fastaes']);
like "$piped->{exit} $piped->{errors}", qr/\A1[ ].*is[ ]a[ ]pipe/x, 'a pipe is not taken as empty';

refuses('a missing module',
    q{}, 'No such file', arguments => [qw(--module /nonexistent/fastaes.so)]);
refuses('a file that is no module', q{}, 'does not load', arguments => ['--module', $0]);
refuses('a kernel that cannot run', "[fastaes_provider]\nkernel = abacus\n", '"abacus" is unknown');

my $probe = build_folder() . '/command/fastaes-probe';
refuses(
    'a crash in the trial',
    q{},
    'died of signal 9',
    command_with(
        probe => script(qq{[ "\$1" = trial ] && kill -9 \$\$; exec $probe "\$@"})
    )
);
my $text = scratch_folder() . '/text';
refuses(
    'a provider that would be lost',
    config_with(providers => "default = on\nlegacy = on"),
    '"legacy" would no longer load',
    command_with(probe => script(<<~"END"))
        cat >$text
        grep -q fastaes $text && export OPENSSL_MODULES=/
        exec $probe "\$@" <$text
        END
);

my %sound = (
    providers => {},
    random    => 'tpm2',
    offered   => ['AES-128-GCM'],
    served    => {'KDF SCRYPT' => 'tpm2', 'cipher AES-128-GCM' => 'tpm2'}
);
is_deeply [harm(\%sound, \%sound)], [], 'the same trial twice shows no harm';
like harm(\%sound, {%sound, random => undef}),     qr/stop[ ]working/x, 'lost random numbers do';
like harm(\%sound, {%sound, random => 'default'}), qr/would[ ]move/x,   'and a moved generator';
like harm(\%sound, {%sound, served => {'KDF SCRYPT' => 'default'}}), qr/SCRYPT/x,
    'and any other algorithm that moves';

refuses(
    "$_: a later format",
    "# BEGIN fastaes (format 4)\n# END fastaes\n",
    'later release',
    command => $_
) for qw(enable disable);
refuses(
    'disable: lines written by hand',
    read_file(source_folder() . '/conf/openssl.cnf'),
    'by hand', command => 'disable'
);

my @MISUSES = (
    [[],                                       2, 'a command is missing'],
    [['enabel'],                               2, 'no command "enabel"'],
    [[qw(enable --force)],                     2, 'unknown option: force'],
    [[qw(enable openssl.cnf)],                 2, 'does not take "openssl.cnf"'],
    [[qw(disable --config)],                   2, 'requires an argument'],
    [[qw(status nginx)],                       2, 'does not take "nginx"'],
    [[qw(enable --config /nonexistent.cnf)],   1, 'No such file'],
    [[qw(disable --config /)],                 1, 'Is a directory'],
    [[qw(enable --config /dev/null)],          1, 'not a regular file'],
    [[qw(enable --output /nonexistent/a.cnf)], 1, 'No such file'],
    [[qw(status --config /nonexistent.cnf)],   3, 'No such file'],
    [[qw(enable --service a --output b)],      2, 'do not go together'],
    [['enable', '--modes', q{}],               2, 'needs a list'],
    [[qw(enable --min-gain much)],             2, 'such as 1.5'],
    [[qw(enable --min-gain), '1,5'],           2, 'such as 1.5'],
    [[qw(profile --seconds), '0,5', 'true'],   2, 'such as 1.5'],
    [[qw(disable --service a --config b)],     2, 'do not go together'],
    [[qw(disable --all --config b)],           2, 'do not go together'],
    [[qw(status 1 --all)],                     2, 'do not go together'],
    [['run'],                                  2, 'needs a command'],
    [[qw(status --config /dev/zero)],          3, 'limit of 16 MiB'],
    [[qw(disable --config /dev/zero)],         1, 'limit of 16 MiB'],
    [[qw(enable --config /dev/zero)],          1, 'not a regular file'],
    [[qw(status 99999999)],                    3, 'no process'],
);

for my $misuse (@MISUSES) {
    my ($arguments, $exit, $cause) = $misuse->@*;
    my $result = fastaes($arguments);
    like "$result->{exit} $result->{errors}", qr/\A$exit[ ]fastaes:[^\n]*\Q$cause\E/x,
        "fastaes @$arguments";
}

is plain_error(
    "Error in tempfile(): no room at /usr/share/a b/C.pm line 12, <\$x> line 3.\n\tmore\n"),
    "Error in tempfile(): no room\n", 'an error of a library loses its place in our code';
like fastaes(['status'], command_with(probe => script('kill -TERM $PPID')))->{errors},
    qr/\Afastaes:[ ][^\n]*SIGTERM\n\z/x, 'so does the end by a signal';

SKIP: {
    skip 'changing user takes root', 2 if $> != 0;
    refuses('no permission to enable', q{}, 'Permission denied', as_nobody());
    my $config = enabled(q{});
    my $result = fastaes([disable => '--config', $config], as_nobody());
    like "$result->{exit} $result->{errors}", qr/\A1[ ].*Permission[ ]denied/x, 'nor to disable';
}

done_testing;
