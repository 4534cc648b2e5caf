package Harness::OpenSSL;

# Chooses the configuration and the release of OpenSSL that a program runs on.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd            qw(abs_path);
use Exporter       qw(import);
use Fcntl          qw(LOCK_EX);
use File::Basename qw(dirname);
use File::Path     qw(make_path remove_tree);
use Test::Builder;

use Harness::Files   qw(write_file);
use Harness::Process qw(find_program must_run);

our @EXPORT_OK = qw(
    build_folder conda_package for_each_release release_prefix releases
    source_folder with_fastaes without_fastaes
);

my $SOURCE = abs_path(dirname(__FILE__) . '/../../..');

sub source_folder () {
    return $SOURCE;
}

sub build_folder () {
    return abs_path($ENV{FASTAES_BUILD} // "$SOURCE/build");
}

# These two return the `env` option of Harness::Process.
sub with_fastaes (%more) {
    my %example = (
        OPENSSL_CONF    => "$SOURCE/conf/openssl.cnf",
        OPENSSL_MODULES => build_folder() . '/provider'
    );
    return (env => {%example, %more});
}

sub without_fastaes (%more) {
    return with_fastaes(OPENSSL_CONF => '/dev/null', %more);
}

sub releases () {
    return qw(3.0 3.2 3.5 3.6 4.0);
}

# Installs it from conda-forge on first use. Returns its prefix, or nothing without micromamba.
sub conda_package ($name, $version) {
    my $cache  = ($ENV{XDG_CACHE_HOME} || "$ENV{HOME}/.cache") . '/fastaes/conda';
    my $prefix = "$cache/$name-$version";
    return $prefix if -e "$prefix/complete";

    my $micromamba = find_program('micromamba') or return;
    make_path($cache);
    open my $lock, '>', "$cache/lock" or die "cannot create a lock in $cache: $!\n";
    flock $lock, LOCK_EX or die "cannot lock $cache: $!\n";
    _install($micromamba, "$name=$version", $prefix) if !-e "$prefix/complete";
    close $lock;
    return $prefix;
}

sub _install ($micromamba, $package, $prefix) {
    remove_tree($prefix);
    must_run(
        [$micromamba, qw(create -q -y --override-channels -c conda-forge -p), $prefix, $package]);
    write_file("$prefix/complete", q{});
    return;
}

sub release_prefix ($release) {
    return conda_package('openssl', $release);
}

# Calls `test` with the prefix and the number of each release from `oldest` on, or skips aloud.
sub for_each_release ($oldest, $test) {
    for my $release (grep { $_ >= $oldest } releases()) {
        if (my $prefix = release_prefix($release)) {
            $test->($prefix, $release);
        }
        else {
            Test::Builder->new->skip("OpenSSL $release comes through micromamba, which is missing");
        }
    }
    return;
}

1;
