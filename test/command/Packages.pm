package Packages;

# Runs tools/package for the tests, which share one build folder so that it is compiled only once.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter       qw(import);
use Fcntl          qw(LOCK_EX);
use File::Basename qw(basename);
use File::Path     qw(make_path);

use Harness::Files   qw(scratch_folder);
use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(must_run run);

our @EXPORT_OK = qw(build_packages released_package version);

my %COMMIT_OF = ('0.1.0' => '7b409d8', '0.2.0' => '1e89428');

sub version () {
    return must_run([build_folder() . '/command/fastaes', '--version']) =~ s/\Afastaes[ ]|\n//grx;
}

sub _while_locked ($folder, $work) {
    make_path($folder);
    open my $lock, '>', "$folder.lock" or die "cannot create a lock for $folder: $!\n";
    flock $lock, LOCK_EX or die "cannot lock $folder: $!\n";
    my @result = $work->();
    close $lock;
    return @result;
}

# Returns copies of what tools/package prints, and for Debian, of the module's own package too.
# Options: `version`; and `source` and `folder`, to build elsewhere.
sub build_packages ($format, %option) {
    my $source = $option{source} // source_folder();
    my $folder = $option{folder} // build_folder() . '/test/packages';
    my $copies = scratch_folder();
    my $build  = sub {
        my $result = run(
            ["$source/tools/package", "--$format", $folder],
            env => {FASTAES_PACKAGE_VERSION => $option{version} // q{}}
        );
        die "tools/package --$format failed or warned:\n$result->{errors}\n"
            if $result->{status} != 0 || $result->{errors} =~ /\bwarning\b/ix;
        my @files = (
            split(/\n/x, $result->{output}),
            $format eq 'deb' ? _packages_in("$folder/module-only") : ()
        );
        must_run(['cp', @files, $copies]);
        return @files;
    };
    return map { "$copies/" . basename($_) } _while_locked($folder, $build);
}

# The Debian package of an earlier release, built from history once. Returns nothing without that.
sub released_package ($version) {
    my $commit = $COMMIT_OF{$version};
    my $cache  = ($ENV{XDG_CACHE_HOME} || "$ENV{HOME}/.cache") . "/fastaes/package-$commit";
    my $build  = sub {
        my $folder = scratch_folder();
        my @export = (qw(git -C), source_folder(), 'archive', "--output=$folder/tar", $commit);
        return if run(\@export)->{status} != 0;
        must_run([qw(tar -C), $folder, -xf => "$folder/tar"]);
        must_run(['mv', must_run(["$folder/tools/package"]) =~ /(.+)/x, $cache]);
    };
    _while_locked($cache, sub { $build->() if !_packages_in($cache) });
    return (_packages_in($cache))[0];
}

sub _packages_in ($folder) {
    my @packages = glob qq{"$folder/*.deb"};
    return @packages;
}

1;
