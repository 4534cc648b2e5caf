#!/usr/bin/env perl

# `disable` works whatever has happened since `enable`, and locks nobody out.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Basename qw(dirname);
use POSIX          qw(mkfifo);
use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(for_each_release);
use Harness::Process qw(find_program must_run run);
use Tool             qw(
    command_with config_with enabled encrypting fastaes files_beside isolate loaded_providers
    new_config script state_of succeeds
);

my $is_isolated = isolate();

# As OpenSSL's own openssl.cnf has it.
my $UPSTREAM = <<'END';
openssl_conf = openssl_init
config_diagnostics = 1
[openssl_init]
providers = provider_sect
[provider_sect]
default = default_sect
[default_sect]
# activate = 1
END
my $LEGACY = $UPSTREAM =~ s/^(?=\[default_sect)/legacy = old\n[old]\nactivate = 1\n/xmr;

sub with_legacy () {
    my $config = enabled($UPSTREAM);
    return write_file($config,
        read_file($config) =~ s/^(?=\[default_sect)/legacy = old\n[old]\nactivate = 1\n/xmr);
}

sub has_random ($config, $openssl = find_program('openssl')) {
    return run([$openssl, qw(rand 1)], env => {OPENSSL_CONF => $config})->{status} == 0;
}

subtest 'legacy, activated since' => sub {
    ok !has_random(new_config($LEGACY)), 'would be a lock-out by itself';
    my $config = with_legacy();
    succeeds([enable => '--config', $config]);
    is_deeply loaded_providers($config), [qw(default fastaes legacy)], 'enable keeps default';

    like succeeds([disable => '--config', $config]), qr/^Warning:.*keep[ ]"default"[ ]loaded/xm,
        'so does disable, and says so';
    is_deeply loaded_providers($config), [qw(default legacy)], 'fastaes is gone';
    like read_file($config), qr/\A\Q$LEGACY\E(?!.*fastaes)/xs, 'the new lines are at the end';
    for_each_release('3.0',
        sub ($prefix, $release) { ok has_random($config, "$prefix/bin/openssl"), "$release works" }
    );

    my $sshd = find_program('sshd') or return Test::More->builder->skip('sshd is not installed');
    my $key  = scratch_folder() . '/key';
    must_run([qw(ssh-keygen -q -t ed25519 -N), q{}, -f => $key]);
    my $check = sub ($file) {
        run([$sshd, qw(-t -f /dev/null -h), $key], env => {OPENSSL_CONF => $file})->{errors};
    };
    like $check->(new_config($LEGACY)), qr/PRNG[ ]is[ ]not[ ]seeded/x, 'sshd would fail';
    unlike $check->($config),           qr/PRNG/x,                     'and does not';
};

sub check_disables ($config, $expected, %options) {
    my $output = succeeds(['disable'], %options,
        env => {OPENSSL_CONF => $config, ($options{env} // {})->%*});
    is read_file($config), $expected, 'the config is restored';
    is_deeply files_beside($config), [], 'no file is left';
    return $output;
}

subtest 'with a full temporary folder' => sub {
    plan skip_all => 'a small file system needs a mount namespace' if !$is_isolated;
    my $full = scratch_folder();
    must_run([qw(mount -t tmpfs -o), 'size=1,nr_inodes=2', 'none', $full]);
    write_file("$full/filler", 'x' x 4096);
    unlike check_disables(enabled($UPSTREAM), $UPSTREAM, env => {TMPDIR => $full}), qr/Warning/x,
        'even the trial runs';
    must_run(['umount', $full]);
};

for my $case (['missing', '/nonexistent'], ['crashing', script('kill -SEGV $$')]) {
    subtest "with a $case->[0] probe" => sub {
        like check_disables(enabled($UPSTREAM), $UPSTREAM, command_with(probe => $case->[1])),
            qr/^Warning:[ ]the[ ]result[ ]could[ ]not[ ]be[ ]tried/xm, 'it says what to check';
    };
}

subtest 'with an include that blocks' => sub {
    my $pipe   = scratch_folder() . '/pipe';
    my $text   = "$UPSTREAM.include $pipe\n";
    my $config = enabled($text);
    mkfifo($pipe, 0600) or die "cannot make a pipe: $!\n";
    like check_disables($config, $text), qr/^Warning:.*no[ ]answer[ ]within/xm,
        'it gives up waiting';
};

my $EXTENDED =
    config_with(providers => 'default = on', alg_section => 'default_properties = fips=no');
my %DAMAGE = (
    'without comments'  => sub { s/^[#].*\n//gxmr },
    'without end marks' => sub { s/^[#][ ]END.*\n//gxmr },
    'without a mark'    => sub { s/^[#][ ]BEGIN.*\n//xmr },
);
for my $name (sort keys %DAMAGE) {
    subtest $name => sub {
        my $config = enabled($EXTENDED);
        write_file($config, $DAMAGE{$name}->()) for my $text = read_file($config);
        is state_of(encrypting($config)), 'used', 'fastaes is still on';
        check_disables($config, $EXTENDED);
    };
}

subtest 'a copy of an enabled config' => sub {
    my $config = enabled($EXTENDED);
    check_disables(new_config(read_file($config)), $EXTENDED);
    is state_of(encrypting($config)), 'used', 'the original keeps fastaes';
};

subtest 'a config that includes itself' => sub {

    # OpenSSL follows such an include until it runs out of files.
    my @limited = (program => [qw(prlimit --nofile=64), {command_with()}->{program}->@*]);
    for my $way (qw(name neighbour folder)) {
        my $config = enabled($EXTENDED);
        my %target = (
            name      => $config,
            neighbour => new_config(".include $config\n"),
            folder    => dirname($config)
        );
        my $line = "[default]\n.include $target{$way}\n";
        write_file($config, read_file($config) . $line);
        check_disables($config, $EXTENDED . $line, @limited);
    }
};

# Up to 3.2, any `activate` line activates. The probe is built for libcrypto.so.3.
for_each_release(
    '3.0',
    sub ($prefix, $release) {
        return if $release >= 4;
        my $text   = config_with(providers => "default = on\nfastaes = off\n[off]\nactivate = 0");
        my $result = fastaes(
            [disable => '--config', new_config($text)],
            env => {LD_LIBRARY_PATH => "$prefix/lib"}
        );
        my $loads = must_run(["$prefix/bin/openssl", qw(list -providers)],
            env => {OPENSSL_CONF => new_config($text =~ s/fastaes/legacy/xr)}) =~ /legacy/x;
        is $result->{exit}, $loads ? 1 : 0,
            "$release: \"activate = 0\" is read as OpenSSL reads it";
    }
);

subtest 'a comment that mentions the command' => sub {
    my $text = "# Run `fastaes disable` before the audit, and then `fastaes enable`.\n$EXTENDED";
    check_disables(enabled($text), $text);
};

sub disabling ($config) {
    my $result = fastaes([disable => '--config', $config]);
    return "$result->{exit} $result->{errors}$result->{output}";
}

my $POLICY = "ssl_conf = s\n[s]\nsystem_default = p\n[p]\nCipherString = ECDHE+AESGCM\n";

sub suites ($config) {
    my $list = must_run([find_program('openssl'), 'ciphers'], env => {OPENSSL_CONF => $config});
    return scalar split /:/x, $list;
}

subtest 'a copy whose lines have lost their tags' => sub {
    my $copy = scratch_folder() . '/copy.cnf';
    succeeds(
        [enable => '--config', new_config("openssl_conf = i\n[i]\n$POLICY"), '--output', $copy]);
    write_file($copy, read_file($copy) =~ s/[ ]*[#].*//gxr);
    like disabling($copy), qr/\A1[ ].*by[ ]hand/x, 'must be edited by hand';
    is suites($copy), 7, 'and keeps its policy meanwhile';
};

subtest 'a line that needs one of ours' => sub {
    my $config = enabled("openssl_conf = i\n[i]\n$POLICY");
    my $text   = read_file($config) . "[mine]\npath = \$fastaes_provider::module\n";
    like disabling(write_file($config, $text)), qr/\A1[ ].*variable[ ]has[ ]no[ ]value/x,
        'is named';
    is_deeply [read_file($config), suites($config)], [$text, 7], 'and the config stays readable';
};

subtest 'a line that names a section of ours' => sub {
    my $config = enabled("openssl_conf = i\n[i]\n");
    write_file($config, read_file($config) . "[i]\nproviders = fastaes_providers\n");
    like disabling($config), qr/\A0[ ].*^Warning:[^\n]*finds[ ]an[ ]error/xms, 'gets a warning';
};

subtest 'a policy in a section of ours' => sub {
    my $config = enabled("HOME = .\n");
    is suites(write_file($config, read_file($config) . "[fastaes_init]\n$POLICY")), 7, 'counts';
    like disabling($config), qr/^Warning:.*\[fastaes_init\][ ]no[ ]longer/xm, 'so its end is told';
};

subtest 'a drop-in whose folder is now named by a variable' => sub {
    my $folder = scratch_folder();
    my $config = enabled("$EXTENDED.include $folder\n");
    write_file($config, "d = $folder\n$EXTENDED.include \$d\n");
    like disabling($config), qr{\A1[ ].*includes[ ]\Q$folder\E/fastaes[.]cnf}x, 'is named';
    succeeds([disable => '--config', "$folder/fastaes.cnf"]);
    is_deeply files_beside("$folder/none"), [], 'and goes as the message says';
};

subtest q{a link with the drop-in's name} => sub {
    my $link = scratch_folder() . '/fastaes.cnf';
    symlink new_config("# mine\n"), $link or die "cannot link: $!\n";
    my $text = "$UPSTREAM.include " . dirname($link) . "\n";
    check_disables(enabled($text), $text);
    ok -l $link, 'stays a link';
};

done_testing;
