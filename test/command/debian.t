#!/usr/bin/env perl

# Debian's layout, in a throwaway root: the config is a conffile, which updates must be free to change.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Path qw(make_path);
use Test::More;

use DebianRoot;
use Harness::Conda   qw(conda_package);
use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(build_folder release_prefix source_folder);
use Harness::Process qw(find_program must_run run);
use Tool             qw(isolate);

plan skip_all => 'a throwaway root takes root'           if $> != 0;
plan skip_all => 'this system is not Debian'             if !DebianRoot::release();
plan skip_all => 'debootstrap is not installed'          if !find_program('debootstrap');
plan skip_all => 'apt has no mirror for this release'    if !DebianRoot::mirror();
plan skip_all => 'mount namespaces are not allowed here' if !isolate();

my $root = DebianRoot->new;
my ($CONFFILE, $LINK) = map { $root->path("$_/ssl/openssl.cnf") } qw(/etc /usr/lib);
my $STOCK  = read_file($CONFFILE);
my @ENABLE = ('fastaes', 'enable', '--modes', 'gcm,ctr');

sub inside (@command) {
    return must_run($root->command(@command));
}

sub providers () {
    return join q{ }, inside(qw(openssl list -providers)) =~ /^[ ]{2}(\S+)$/gxm;
}

sub pack_folder ($folder, $package) {
    return must_run([qw(dpkg-deb -Znone --build), $folder, $root->path($package)]);
}

# The built tree with the real maintainer scripts. package.t has the real package, which is slow to make.
sub install_fastaes () {
    my $folder = scratch_folder();
    must_run([qw(meson install --no-rebuild -C), build_folder()], env => {DESTDIR => $folder});
    make_path("$folder/DEBIAN", "$folder/usr/bin");
    symlink '../local/bin/fastaes', "$folder/usr/bin/fastaes";    # unless it is there
    must_run(
        [
            'cp', map({ source_folder() . "/packaging/debian/$_" } qw(postinst prerm triggers)),
            "$folder/DEBIAN"
        ]
    );
    chmod 0755, map { "$folder/DEBIAN/$_" } qw(postinst prerm);
    write_file("$folder/DEBIAN/control",
        "Package: fastaes\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n");
    pack_folder($folder, '/tmp/fastaes.deb');
    return inside(qw(dpkg --install /tmp/fastaes.deb));
}

# Offers the root a later `openssl`, with this conffile, and runs the nightly job.
my $package = scratch_folder();
my $control =
    inside(qw(dpkg-query --status openssl)) =~ s/^(?:Status|Conffiles):.*\n(?:[ ].*\n)*//gxmr;
make_path("$package/DEBIAN", $root->path('/updates'));
write_file("$package/DEBIAN/conffiles", "/etc/ssl/openssl.cnf\n");
my $list = write_file(scratch_folder() . '/list',
    inside(qw(dpkg-query --listfiles openssl)) =~ s{^/}{./}gxmr);
must_run(
    [
        'sh', '-c', 'tar -C "$1" --no-recursion -cT "$2" | tar -C "$3" -x',
        'sh', $root->path(q{/}), $list, $package
    ]
);
write_file($root->path('/etc/apt/sources.list'),      "deb [trusted=yes] file:/updates ./\n");
write_file($root->path('/etc/apt/apt.conf.d/99test'), <<'END');
Unattended-Upgrade::Origins-Pattern { "origin=*"; };
Unattended-Upgrade::OnlyOnACPower "false";
Unattended-Upgrade::Skip-Updates-On-Metered-Connections "false";
END

sub updates_unattended ($conffile) {
    state $count = 0;
    my $suffix = '+update' . ++$count;
    write_file("$package/DEBIAN/control",      $control =~ s/^Version:.*\K/$suffix/xmr);
    write_file("$package/etc/ssl/openssl.cnf", $conffile);
    pack_folder($package, '/updates/openssl.deb');
    must_run(
        ['sh', '-c', 'cd "$1" && dpkg-scanpackages . >Packages', 'sh', $root->path('/updates')]);
    inside(qw(apt-get -q update));
    my $log = run($root->command(qw(unattended-upgrade --verbose)));
    note $_ for $log->{output} =~ /^(Packages?[ ].*)/gxm;
    return scalar(inside(qw(dpkg-query --show openssl)) =~ /\Q$suffix\E$/x);
}

sub check_gone () {
    is readlink $LINK,                                '/etc/ssl/openssl.cnf', 'the link is back';
    is inside(qw(dpkg-divert --list /usr/lib/ssl/*)), q{},                    'with no diversion';
    is inside(qw(find /etc/ssl /usr/lib/ssl -name *fastaes*)), q{}, 'and no file of fastaes';
    return;
}

install_fastaes();

subtest 'a config of 0.1.0' => sub {
    my $module = inside(qw(find /usr -name fastaes.so)) =~ s/\n//xr;
    my ($block) = read_file(source_folder() . '/test/command/format-1/plain.enabled') =~
        /(.*END[ ]fastaes\n)/xs;
    write_file($CONFFILE, $block =~ s{/usr/lib/\S+[.]so}{$module}xr . $STOCK);
    ok !updates_unattended("$STOCK# new\n"), 'holds an update back, so this check can fail';

    like inside(@ENABLE, '--dry-run'), qr/^[+][.]include[ ]=/xm, 'a dry run shows the wrapper';
    ok -l $LINK, 'and does not make it';
    like inside(@ENABLE), qr{\AChanged[ ]/usr/lib/ssl/openssl[.]cnf}x, 'enable migrates it';
    is read_file($CONFFILE), $STOCK,            'the conffile is as Debian ships it';
    is providers(),          'default fastaes', 'fastaes is loaded';
    like inside(@ENABLE), qr/\ANothing[ ]changed/x, 'twice is the same as once';
};

subtest 'other commands see through the wrapper' => sub {
    like inside(qw(fastaes run openssl list -cipher-algorithms)), qr/XTS.*[@][ ]fastaes/x, 'run';
    inside(@ENABLE, qw(--output /tmp/copy.cnf));
    like read_file($root->path('/tmp/copy.cnf')),             qr/^\Q$STOCK\E/xm, '--output';
    unlike inside(qw(fastaes status --config /tmp/copy.cnf)), qr/copy[ ]of/x, 'status of the copy';
};

sub old_programs_run ($config, @programs) {
    my @statuses =
        map { run($root->command('env', "OPENSSL_CONF=$config", $_->@*))->{status} } @programs;
    return is_deeply \@statuses, [(0) x @programs], "they run on $config";
}

subtest 'OpenSSL 1.0.2, 1.1.1 and Node 16' => sub {
    my @prefixes = (
        release_prefix('1.0.2'), release_prefix('1.1.1'),
        conda_package('nodejs', 16, 'openssl=1.1.1')
    );
    return if @prefixes < 3;
    for my $prefix (@prefixes) {
        make_path($root->path($prefix));
        must_run([qw(mount --bind -o ro), $prefix, $root->path($prefix)]);
    }
    my @programs = (
        (map { ["$_/bin/openssl", qw(rand 1)] } @prefixes[0, 1]),
        ["$prefixes[2]/bin/node", -e => 'require("tls")']
    );
    write_file($root->path('/tmp/openssl.cnf'), $STOCK);
    inside(@ENABLE, qw(--config /tmp/openssl.cnf));
    old_programs_run($_, @programs) for qw(/usr/lib/ssl/openssl.cnf /tmp/openssl.cnf);
    must_run(['umount', map { $root->path($_) } @prefixes]);
};

my $LIST = "[openssl_init]\nproviders = list\n[list]\ndefault = idle\n[idle]\n";

for my $case (['a comment', "$STOCK# new\n"], ['a list of providers', $STOCK . $LIST]) {
    my ($name, $text) = $case->@*;
    subtest "an update that adds $name" => sub {
        ok updates_unattended($text), 'installs unattended';
        is read_file($CONFFILE), $text, 'with its conffile';
        like inside(qw(fastaes status)), qr/^fastaes[ ]is[ ]in[ ]use/xm, 'fastaes stays enabled';
    };
}

subtest 'a byte-order mark, saved into the conffile' => sub {
    my $text = read_file($CONFFILE);
    write_file($CONFFILE, "\xef\xbb\xbf$text");
    like run($root->command(qw(fastaes status)))->{output}, qr/byte-order[ ]mark/x, 'is named';
    inside(@ENABLE);
    is providers(), 'default fastaes', 'enable then edits the conffile itself';
    inside(qw(fastaes disable));
    write_file($CONFFILE, $text);
    inside(@ENABLE);
};

subtest 'the link under another name' => sub {
    inside(qw(fastaes disable --config /usr/lib/../lib/ssl/openssl.cnf));
    check_gone();
    inside(@ENABLE);
};

subtest 'disable' => sub {
    inside(qw(fastaes disable --config /etc/ssl/openssl.cnf));
    check_gone();
    is inside(qw(dpkg --verify openssl)), q{}, 'openssl is intact';
};

subtest 'lines added to the wrapper, in the belief that it is the config' => sub {
    inside(@ENABLE);
    my $legacy = "[list]\nlegacy = on\n[on]\nactivate = 1\n[idle]\nactivate = 1\n";
    write_file($LINK, read_file($LINK) . $legacy);
    like inside(qw(fastaes disable)), qr/^Warning:.*move[ ]them/xm, 'disable says what to do';
    is providers(), 'default legacy', 'they still count';
    write_file($LINK, read_file($LINK) =~ s/\Q$legacy\E//xr);
    inside(qw(fastaes disable));
    check_gone();
};

subtest 'the conffile itself, by name' => sub {
    like inside(@ENABLE, qw(--config /etc/ssl/openssl.cnf)), qr/^Warning:.*conffile/xm,
        'is edited, with a warning';
    inside(qw(fastaes disable));
    is read_file($CONFFILE), $STOCK . $LIST, 'and restored';
};

subtest 'removing the package after legacy was activated' => sub {
    inside(@ENABLE);
    write_file($CONFFILE, $STOCK . $LIST . "[list]\nlegacy = on\n[on]\nactivate = 1\n");
    like inside(qw(dpkg --remove fastaes)), qr/keep[ ]"default"[ ]loaded/x,
        'says that default stays';
    is providers(), 'default legacy', 'and so it does';
    check_gone();
    make_path($root->path('/run/sshd'));
    is run($root->command(qw(/usr/sbin/sshd -t)))->{status}, 0, 'sshd can start';
};

done_testing;
