#!/usr/bin/env perl

# The system's config and the commands for the whole machine, in private folders at the real paths.
# The fixtures NAME.files hold every file that release 0.2 left there, each after a line "==> PATH".

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Basename qw(dirname);
use File::Path     qw(make_path);
use Test::More;

use Harness::Files   qw(read_file write_file);
use Harness::OpenSSL qw(source_folder);
use Harness::Process qw(find_program must_run start);
use Tool
    qw(built_module encrypting fastaes isolate json_of loaded_providers private_machine state_of succeeds);

plan skip_all => q{the fixtures have Debian's paths}
    if !-d '/usr/lib/ssl' || !find_program('dpkg-divert');
plan skip_all => 'mount namespaces are not allowed here' if !isolate();

my ($CONFIG, $LINK, $UNITS) = qw(/etc/ssl/openssl.cnf /usr/lib/ssl/openssl.cnf /etc/systemd/system);
my ($OLD_CONFIG, $OLD_DROP_IN) =
    ('/etc/ssl/fastaes-web.service.cnf', "$UNITS/web.service.d/fastaes.conf");
my $FIXTURES = source_folder() . '/test/command/format-2';
my $STOCK    = read_file("$FIXTURES/wrapper.original");
my $MODES    = [qw(gcm cbc gcm-siv)];

local $ENV{SYSTEMD_UNIT_PATH} = $UNITS;

sub install ($name) {
    private_machine(q{});
    if ($name eq 'wrapper') {
        rename $LINK, "$LINK.fastaes-diverted" or die "cannot move the link: $!\n";
        must_run(
            [
                qw(dpkg-divert --local --no-rename --divert), "$LINK.fastaes-diverted", '--add',
                $LINK
            ]
        );
    }
    my (undef, %files) = split /^==>[ ](.*)\n/xm, read_file("$FIXTURES/$name.files");
    for my $path (keys %files) {
        make_path(dirname($path));
        write_file($path, $files{$path} =~ s{/usr/lib/\S+/fastaes[.]so}{built_module()}gexr);
    }
    return;
}

sub append ($path, $text) {
    return write_file($path, read_file($path) . $text);
}

sub our_files () {
    return must_run([qw(find /etc/ssl /usr/lib/ssl), $UNITS, qw(-name *fastaes*)]);
}

sub check_gone ($original) {
    is read_file($CONFIG), $original, 'the config is restored';
    is_deeply [readlink $LINK, our_files(), must_run([qw(dpkg-divert --list)])],
        [$CONFIG, q{}, q{}],
        'with the link, and no file or diversion of fastaes';
    return;
}

sub node_has_fastaes () {
    my $code =
          'require("crypto").createCipheriv("aes-128-gcm", Buffer.alloc(16), Buffer.alloc(12));'
        . 'console.log("keyed"); setInterval(() => {}, 1000)';
    my $node = start([find_program('node'), -e => $code]);
    $node->await_message(qr/keyed/x);
    return state_of($node) eq 'used';
}

subtest 'Node' => sub {
    plan skip_all => 'node is not installed' if !find_program('node');
    private_machine($STOCK);
    succeeds(['enable']);
    is json_of(['status'])->{node}, 'default', 'gets no nodejs_conf unasked, and status says so';
    ok !node_has_fastaes(), 'rightly';
    succeeds([enable => '--config', $CONFIG]);
    is json_of(['status'])->{node}, 'fastaes', 'but one when the file is named';
    ok node_has_fastaes(),              'rightly';
    ok !json_of(['enable'])->{changed}, 'which then stays';
};

subtest 'no openssl_conf' => sub {
    private_machine("HOME = .\n");
    like json_of(['enable'])->{error}, qr/name[ ]it[ ]with[ ]--config/x, 'is not added unasked';
    succeeds([enable => '--config', $CONFIG]);
    is state_of(encrypting($LINK)), 'used', 'but when the file is named';
};

for my $name (qw(wrapper drop-in)) {
    subtest "format 2, $name" => sub {
        my $original = read_file("$FIXTURES/$name.original");
        install($name);
        is_deeply json_of(['status'])->{modes}, $MODES, 'it works';
        is json_of(['status'])->{node}, 'default', q{but Node's own builds miss it}
            if $name eq 'wrapper';
        succeeds(['disable']);
        check_gone($original);

        for my $command (qw(enable migrate)) {
            install($name);
            append($CONFIG, my $settings = "[fastaes_provider]\nkernel = portable\n");
            succeeds([$command]);
            is_deeply [json_of(['status'])->@{qw(modes node kernel warnings)}],
                [$MODES, 'fastaes', 'portable', []],
                'it keeps its modes and settings, and nodejs_conf';
            unlike our_files(), qr/fastaes_enable|diverted/x, 'no old file is left';
            ok !json_of([$command])->{changed}, 'twice is the same as once';
            succeeds([qw(disable --all)]);
            check_gone($original . $settings);
        }
    };
}

subtest 'lines added to the wrapper, in the belief that it is the config' => sub {
    install('wrapper');
    append($LINK,
        my $legacy =
            "[openssl_init]\nproviders = list\n[list]\ndefault = on\nlegacy = on\n[on]\nactivate = 1\n"
    );
    like succeeds(['migrate']), qr/^Warning:.*move[ ]them/xm, 'migrate says what to do';
    is_deeply loaded_providers($LINK), [qw(default fastaes legacy)], 'and keeps them';
    like succeeds(['disable']), qr/^Warning:.*move[ ]them/xm, 'so does disable';
    is_deeply loaded_providers($LINK), [qw(default legacy)], 'they still count';
    write_file($LINK, read_file($LINK) =~ s/\Q$legacy\E//xr);
    succeeds(['disable']);
    check_gone($STOCK);
};

subtest 'migrate' => sub {
    private_machine($STOCK);
    like succeeds(['migrate']), qr/\ANothing[ ]changed/x, 'enables nothing new';
    check_gone($STOCK);

    install('wrapper');
    append($CONFIG, "[oops\n");
    my $before = our_files();
    is_deeply [fastaes(['migrate'])->{exit}, our_files()], [1, $before],
        'and leaves what it cannot migrate';

    install('wrapper');
    write_file('/etc/ssl/later.cnf', "# BEGIN fastaes (format 4)\n");
    like fastaes(['migrate'])->{errors}, qr/later[.]cnf .* format[ ]4/x,
        'it names a config that it cannot read';
    unlike our_files(), qr/fastaes_enable|diverted/x, 'and migrates the others all the same';
};

subtest 'disable --all' => sub {
    private_machine($STOCK);
    succeeds([enable => '--config', $_]) for $CONFIG, write_file('/etc/ssl/other.cnf', $STOCK);
    is scalar json_of([qw(disable --all --dry-run)])->{files}->@*, 6, 'a dry run names every file';
    succeeds([qw(disable --all)]);
    check_gone($STOCK);
    is read_file('/etc/ssl/other.cnf'), $STOCK, 'a config beside it is restored too';
    like succeeds([qw(disable --all)]), qr/\ANothing[ ]changed/x, 'once';
};

subtest 'format 2, service' => sub {
    install('service');
    is_deeply json_of([status => '--config', $OLD_CONFIG])->{modes}, $MODES, 'it works';
    is_deeply json_of(['status'])->{services},
        [{unit => 'web.service', running => 0, with_fastaes => 0}], 'status lists it';

    succeeds(['enable']);
    is_deeply json_of([status => '--config', $OLD_CONFIG])->{modes}, $MODES,
        'also over a config in format 3';
    is_deeply json_of(['disable'])->{services}, ['web.service'], 'disable names it as staying on';
    like succeeds(['disable']), qr/stays[ ]on[ ]for[ ]web[.]service/x, 'in its text too';

    for my $way ([qw(--service web)], ['--all']) {
        install('service');
        succeeds([disable => $way->@*]);
        check_gone($STOCK);
    }
};

subtest 'such a service, migrated' => sub {
    plan skip_all => 'systemd is not installed' if !find_program('systemd-analyze');
    for my $command (['migrate'], [qw(enable --service web)]) {
        install('service');
        append($OLD_CONFIG, "[fastaes_provider]\nkernel = portable\n");
        succeeds($command);
        my $drop_in = "$UNITS/web.service.d/00-fastaes.conf";
        is our_files(), "$drop_in\n", 'has the new drop-in alone';
        my %variables = read_file($drop_in) =~ /^Environment="(\w+)=(.*)"/gxm;
        is_deeply [@variables{qw(FASTAES_MODES FASTAES_KERNEL OPENSSL_CONF)}],
            [join(q{,}, $MODES->@*), 'portable', undef],
            'with its modes and settings, and no config';
        is_deeply json_of(['disable'])->{services}, ['web.service'], 'disable names it';
        succeeds([qw(disable --all)]);
        check_gone($STOCK);
    }
};

subtest 'such a service, while it runs' => sub {
    install('service');
    my $service = encrypting($OLD_CONFIG);
    like succeeds([qw(disable --all)]), qr/^Note:[ ]\Q$OLD_CONFIG\E[ ]stays/xm, 'keeps its config';
    is our_files(), "$OLD_CONFIG\n", 'and nothing else';
    is must_run([qw(openssl ciphers)], env => {OPENSSL_CONF => $OLD_CONFIG}) =~ tr/://, 6,
        'so its children keep their policy';
    $service->stop;
    succeeds([qw(disable --all)]);
    check_gone($STOCK);
};

subtest 'such a service, with a policy of its own' => sub {
    install('service');
    append($OLD_CONFIG, "[policy]\nCipherString = ECDHE+AES128+AESGCM\n");
    like succeeds([qw(disable --service web)]), qr/^Warning:.*still[ ]points/xm,
        'is still pointed at it';
    ok -e $OLD_DROP_IN, 'by the drop-in';
    is_deeply loaded_providers($OLD_CONFIG),   ['default'], 'without fastaes';
    is_deeply json_of(['status'])->{services}, [],          'as status knows';
};

done_testing;
