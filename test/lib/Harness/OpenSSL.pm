package Harness::OpenSSL;

# Chooses the configuration and the release of OpenSSL that a program runs on.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd            qw(abs_path);
use Exporter       qw(import);
use File::Basename qw(dirname);

use Harness::Conda   qw(conda_package);
use Harness::Process qw(must_run);

our @EXPORT_OK = qw(
    build_folder built_preload by_property for_each_release release_prefix releases
    source_folder suits_system_programs with_fastaes with_preload without_fastaes
);

my $SOURCE = abs_path(dirname(__FILE__) . '/../../..');

sub source_folder () {
    return $SOURCE;
}

sub build_folder () {
    return abs_path($ENV{FASTAES_BUILD} // "$SOURCE/build");
}

sub built_preload () {
    return build_folder() . '/provider/fastaes-preload.so';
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

# For with_fastaes: a config with all modes, under which the random generator keeps OpenSSL's AES.
sub by_property () {
    return (OPENSSL_CONF => "$SOURCE/test/programs/by-property.cnf");
}

# The `env` option for the preload library, with an empty config.
sub with_preload (%more) {
    return without_fastaes(LD_PRELOAD => built_preload(), %more);
}

sub releases () {
    return qw(3.0 3.2 3.5 3.6 4.0);
}

# They may need what only the system's release and later ones have, and OpenSSL 4 has another soname.
sub suits_system_programs ($release) {
    my ($system) = must_run([qw(pkg-config --modversion libcrypto)]) =~ /\A(\d+[.]\d+)/x;
    return $release >= $system && $release < 4;
}

# Also takes '1.0.2' and '1.1.1'. Without micromamba, it reports a skip and returns nothing.
sub release_prefix ($release) {
    return conda_package('openssl', $release);
}

# Calls `test` with the prefix and the number of each release from `oldest` on, or reports a skip.
sub for_each_release ($oldest, $test) {
    for my $release (grep { $_ >= $oldest } releases()) {
        my $prefix = release_prefix($release) or next;
        $test->($prefix, $release);
    }
    return;
}

1;
