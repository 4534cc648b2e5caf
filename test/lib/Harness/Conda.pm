package Harness::Conda;

# Programs and libraries from conda-forge, in versions that the system does not have.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use Fcntl      qw(LOCK_EX);
use File::Path qw(make_path remove_tree);
use Test::Builder;

use Harness::Files   qw(write_file);
use Harness::Process qw(find_program must_run);

our @EXPORT_OK = qw(conda_package);

my $CACHE = ($ENV{XDG_CACHE_HOME} || "$ENV{HOME}/.cache") . '/fastaes/conda';

# Returns the folder with the package's bin/ and lib/, and installs it there on first use. `pins`
# choose among its builds: conda_package('nodejs', '16', 'openssl=1.1.1').
# Without micromamba, it reports one skipped test and returns nothing.
sub conda_package ($name, $version, @pins) {
    my $folder = "$CACHE/" . join '-', $name, $version, map { tr/=/-/r } @pins;
    return $folder if -e "$folder/complete";

    my $micromamba = find_program('micromamba');
    if (!$micromamba) {
        Test::Builder->new->skip("$name $version comes through micromamba, which is missing");
        return;
    }

    # One lock for all packages, since they share micromamba's downloads.
    make_path($CACHE);
    open my $lock, '>', "$CACHE/lock" or die "cannot create a lock in $CACHE: $!\n";
    flock $lock, LOCK_EX or die "cannot lock $CACHE: $!\n";
    _install($micromamba, $folder, "$name=$version", @pins) if !-e "$folder/complete";
    close $lock;
    return $folder;
}

sub _install ($micromamba, $folder, @packages) {
    remove_tree($folder);    # what an interrupted run left
    must_run(
        [$micromamba, qw(create -q -y --override-channels -c conda-forge -p), $folder, @packages]);
    write_file("$folder/complete", q{});
    return;
}

1;
