#!/usr/bin/env perl

# The RPMs from installation to removal. Debian's rpm puts them into a throwaway Debian root, which
# gives their script and the command a shell, Perl and OpenSSL.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use DebianRoot;
use Harness::Process qw(find_program must_run);
use Packages         qw(build_packages version);

plan skip_all => 'rpmbuild is not installed' if !find_program('rpmbuild');
plan skip_all => $_ for DebianRoot::obstacle();

my $root = DebianRoot->new;
my ($THIS, $NEXT) = (version(), version() . '.1');
my %packages = map { $_ => [build_packages('rpm', version => $_)] } $THIS, $NEXT;

sub inside (@command) {
    return must_run($root->command(@command));
}

sub rpm (@arguments) {
    return must_run([qw(rpm --dbpath /var/lib/rpm --root), $root->path(q{}), @arguments]);
}

sub configs () {
    return inside(qw(cat /etc/ssl/openssl.cnf /usr/lib/ssl/openssl.cnf));
}

sub is_loaded () {
    return scalar inside(qw(openssl list -providers)) =~ /^\s+FastAES$/mx;
}

my ($command, $module) = $packages{$THIS}->@*;
my $needs = rpm(qw(--query --requires --package), $command);
like $needs, qr/^\Q$_\E/mx, "the command needs $_" for qw(fastaes-module libcrypto perl(JSON::PP));
unlike $needs, qr/Fastaes::/x, 'but none of its own Perl modules';
unlike rpm(qw(--query --requires --package), $module), qr/perl|\/bin\//x,
    'the module needs no Perl and no shell';

# The root's own files are in dpkg's database, so rpm cannot see that the needs are met.
my $stock = configs();
rpm(qw(--install --nodeps), $command, $module);
is rpm(qw(--verify --nodeps fastaes fastaes-module)), q{},               'the files are intact';
is inside(qw(fastaes --version)),                     "fastaes $THIS\n", 'the command runs';
is configs(),                                         $stock, 'installing enables nothing';

inside(qw(fastaes enable));
ok is_loaded(), 'enable works';
like inside(qw(fastaes status --json)), qr{"/usr/lib(?:64)?/ossl-modules/fastaes[.]so"}x,
    "with the module in Fedora's folder";

rpm(qw(--upgrade --nodeps), $packages{$NEXT}->@*);
is rpm(qw(--query --queryformat %{VERSION} fastaes)), $NEXT, 'an upgrade';
ok is_loaded(), 'keeps fastaes enabled';

rpm(qw(--erase --nodeps fastaes fastaes-module));
is configs(),                                  $stock, 'removal disables first';
is inside(qw(find /usr /etc -name *fastaes*)), q{},    'and leaves no file';

done_testing;
