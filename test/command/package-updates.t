#!/usr/bin/env perl

# `enable` edits a conffile of Debian's `openssl`. The library's own package must still update
# unattended, since that is the one that brings the fixes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Path qw(make_path);
use Test::More;

use DebianRoot;
use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::Process qw(must_run run);
use Packages         qw(build_packages version);

plan skip_all => $_ for DebianRoot::obstacle();

my $root = DebianRoot->new;

sub inside (@command) {
    return must_run($root->command(@command));
}

# Offers a later version of an installed package, in which these files have this text.
sub offer_update ($name, %text_of) {
    my $folder = scratch_folder();
    my $control =
        inside(qw(dpkg-query --status), $name) =~ s/^(?:Status|Conffiles):.*\n(?:[ ].*\n)*//gxmr;
    my $list = write_file(scratch_folder() . '/list',
        inside(qw(dpkg-query --listfiles), $name) =~ s{^/}{./}gxmr);
    must_run(
        [
            qw(sh -c), 'tar -C "$1" --no-recursion -cT "$2" | tar -C "$3" -x',
            'sh', $root->path(q{/}), $list, $folder
        ]
    );
    make_path("$folder/DEBIAN");
    write_file("$folder/DEBIAN/control", $control =~ s/^Version:.*\K/+update/xmr);
    write_file("$folder/$_",             $text_of{$_}) for keys %text_of;
    must_run([qw(dpkg-deb -Znone --build), $folder, $root->path("/updates/$name.deb")]);
    return;
}

sub was_updated ($name) {
    return scalar inside(qw(dpkg-query --show), $name) =~ /[+]update$/x;
}

my $stock     = read_file($root->path('/etc/ssl/openssl.cnf'));
my ($libssl)  = inside(qw(dpkg-query --search */libssl.so.3)) =~ /\A([^:]+)/x;
my ($package) = build_packages('deb', version => version());
write_file($root->path('/srv/fastaes.deb'), read_file($package));
inside(qw(dpkg --install /srv/fastaes.deb));
inside(qw(fastaes enable --modes gcm));

make_path($root->path('/updates'));
offer_update($libssl);
offer_update(
    'openssl',
    'DEBIAN/conffiles'    => "/etc/ssl/openssl.cnf\n",
    'etc/ssl/openssl.cnf' => "$stock# new\n"
);
must_run([qw(sh -c), 'cd "$1" && dpkg-scanpackages . >Packages', 'sh', $root->path('/updates')]);
write_file($root->path('/etc/apt/sources.list'),      "deb [trusted=yes] file:/updates ./\n");
write_file($root->path('/etc/apt/apt.conf.d/99test'), <<'END');
Unattended-Upgrade::Origins-Pattern { "origin=*"; };
Unattended-Upgrade::OnlyOnACPower "false";
Unattended-Upgrade::Skip-Updates-On-Metered-Connections "false";
END
inside(qw(apt-get -q update));
my $log = run($root->command(qw(unattended-upgrade --verbose)));

ok was_updated($libssl),    "$libssl updates unattended" or diag $log->@{qw(output errors)};
ok !was_updated('openssl'), 'an openssl that changes the config waits for the administrator';
like "$log->{output}$log->{errors}",      qr/openssl.*conffile[ ]prompt/x, 'and the log says why';
like inside(qw(openssl list -providers)), qr/FastAES/x,                    'fastaes stays enabled';

done_testing;
