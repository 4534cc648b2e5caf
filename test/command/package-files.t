#!/usr/bin/env perl

# The packages as files: their contents, their linters, and that a second build gives the same bytes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Basename qw(basename);
use Test::More;

use Harness::Files   qw(fingerprint read_file scratch_folder write_file);
use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(find_program must_run run);
use Harness::SubtestComments;
use Packages qw(build_packages version);

plan skip_all => "$_ is not installed" for grep { !find_program($_) } qw(dpkg-gencontrol rpmbuild);

my @FORMATS = qw(deb rpm archive);

sub all_files (%place) {
    return map { build_packages($_, %place) } @FORMATS;
}

# The copy below has no history to take a date from.
local $ENV{SOURCE_DATE_EPOCH} = 1_700_000_000;

my @files     = all_files();
my @debs      = grep { /[.]deb\z/x } @files;
my @rpms      = grep { /[.]rpm\z/x } @files;
my ($archive) = grep { /[.]tar[.]gz\z/x } @files;

is scalar(grep { basename($_) =~ /[-_]\Q${\ version()}\E[-_+]/x } @files), 5,
    'two Debian packages, two RPMs and the archive have the one version';

my ($system) =
    must_run([qw(sh -c), '. /etc/os-release && echo "$ID${VERSION_ID:-$VERSION_CODENAME}"']) =~
    /(.+)/x;
like basename($_), qr/[+]\Q$system\E_/x, 'a Debian package names the system that it is for'
    for @debs;

subtest 'the packages hold all that is installed' => sub {
    my $stage = scratch_folder();
    must_run([qw(meson install --no-rebuild --destdir), $stage, '-C', build_folder()]);
    my @names    = split /\n/x, must_run(['find', $stage, qw(! -type d -printf %f\n)]);
    my %listings = (
        Debian => must_run([qw(dpkg-deb --contents), $debs[0]]),
        RPM    => must_run([qw(rpm --query --list --dbpath), scratch_folder(), '--package', @rpms]),
    );
    cmp_ok scalar @names, '>', 20, 'which is many files';
    for my $kind (sort keys %listings) {
        is_deeply [grep { $listings{$kind} !~ m{/\Q$_\E(?:[.]gz)?$}mx } @names], [], $kind;
    }
};

subtest 'the archive' => sub {
    my $folder = scratch_folder();
    is must_run([qw(tar -C), $folder, -xvf => $archive]),
        join(q{}, map { "fastaes/$_\n" } q{}, qw(fastaes-preload.so fastaes.so openssl.cnf)),
        'has the module, its preload library and a config';
    my %variables =
        (OPENSSL_CONF => "$folder/fastaes/openssl.cnf", OPENSSL_MODULES => "$folder/fastaes");
    like must_run([find_program('openssl'), qw(list -providers)], env => \%variables),
        qr/^\s+fastaes\n .*\n \s+version:[ ]\Q${\ version()}\E$/imx, 'which load';
};

my %LINTERS = (
    lintian => [qw(--allow-root --fail-on), 'error,warning',                                 @debs],
    rpmlint => [qw(--strict --config),      source_folder() . '/packaging/rpm/rpmlint.toml', @rpms],
);
for my $linter (sort keys %LINTERS) {
    subtest $linter => sub {
        plan skip_all => "$linter is not installed" if !find_program($linter);
        my $result = run([find_program($linter), $LINTERS{$linter}->@*]);
        is $result->{status}, 0, 'has no complaint' or diag $result->@{qw(output errors)};
    };
}

subtest 'a second build' => sub {
    plan skip_all => 'this is not a git checkout' if !-e source_folder() . '/.git';
    my $folder = scratch_folder();
    my @git    = (qw(git -C), source_folder());
    write_file("$folder/list",
        must_run([@git, qw(ls-files -z --cached --others --exclude-standard)]));
    must_run(
        [
            qw(tar --ignore-failed-read --null -C), source_folder(),
            -cf => "$folder/tar",
            -T  => "$folder/list"
        ]
    );
    mkdir "$folder/other source" or die "cannot create a folder: $!\n";
    must_run([qw(tar --touch -C), "$folder/other source", -xf => "$folder/tar"]);

    local @ENV{qw(TZ LC_ALL)} = qw(Asia/Tokyo C.UTF-8);
    my %again = map { basename($_) => $_ }
        all_files(source => "$folder/other source", folder => "$folder/a/deeper build");
    is fingerprint(read_file($again{basename($_)})), fingerprint(read_file($_)),
        basename($_) . ' is identical'
        for @files;
};

is run([source_folder() . '/tools/package', '--snap'])->{status} >> 8, 2,
    'an unknown format is refused';

done_testing;
