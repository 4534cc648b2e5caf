package Load;

# Runs load.c, and says what came of it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Test::More;

use Harness::OpenSSL qw(build_folder);
use Harness::Process qw(run);

our @EXPORT_OK = qw(loads refuses);

# Options: the settings `kernel` and `ghash`, a `config` file, a folder of `modules`, an
# `emulator`'s command, and OpenSSL's `mask` of features.
sub _load (%option) {
    my @command =
        (($option{emulator} // [])->@*, build_folder() . '/test/cpus/load', $option{config} // ());
    return run(
        \@command,
        env => {
            FASTAES_KERNEL => $option{kernel} // q{},
            FASTAES_GHASH  => $option{ghash}  // q{},
            FASTAES_MODES  => 'all',    # so that the self-test runs every operation
            (defined $option{mask} ? (OPENSSL_ia32cap => $option{mask}) : ()),
            OPENSSL_MODULES => $option{modules} // build_folder() . '/provider',
        }
    );
}

# The load gives this buildinfo, and every mode gives the right bytes.
sub loads ($name, $buildinfo, %option) {
    my $result = _load(%option);
    my $modes  = $buildinfo =~ /kernel=none/x ? 'no' : 'all';
    return is "$result->{output}status $result->{status}",
        "$buildinfo\n$modes modes are offered and right\nstatus 0", "$name: $buildinfo";
}

# The load fails, with an OpenSSL error that ends in this message.
sub refuses ($name, $message, %option) {
    my $result = _load(%option);
    my ($said) = $result->{output} =~ /fastaes:[ ](.*)$/mx;
    return is + ($said // $result->{output}) . ", status $result->{status}",
        "$message, status " . (1 << 8), $name;
}

1;
