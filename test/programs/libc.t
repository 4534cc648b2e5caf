#!/usr/bin/env perl

# The module builds against musl and runs there, and needs no glibc newer than the docs say.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Build   qw(build_again passes);
use Harness::Conda   qw(conda_package);
use Harness::Files   qw(fingerprint sample_bytes scratch_folder write_file);
use Harness::OpenSSL qw(build_folder release_prefix with_fastaes without_fastaes);
use Harness::Process qw(find_program must_run);
use Harness::Proof   qw(run_inspected usage_is);

my $OLDEST_GLIBC = '2.25';

# The nearest that conda-forge has, and that of RHEL 8.
my $TRIED_GLIBC = '2.28';

my $module = build_folder() . '/provider/fastaes.so';
my $folder = scratch_folder();

sub dynamic_section ($file) {
    return must_run([qw(readelf --dynamic --version-info --wide), $file], env => {LC_ALL => 'C'});
}

# A version that is not a number, such as GLIBC_ABI_DT_RELR, is newer than any that matters here.
sub check_symbol_versions () {
    my ($oldest_minor) = $OLDEST_GLIBC =~ /(\d+)\z/x;
    my @versions       = dynamic_section($module) =~ /Name:[ ]GLIBC_(\S+)/gx;
    my @too_new        = grep { !/\A2[.](\d+)/x || $1 > $oldest_minor } @versions;

    ok scalar @versions, 'the module is linked to glibc';
    is "@too_new", q{}, "it needs no symbol newer than $OLDEST_GLIBC";
    return;
}

sub check_old_glibc ($root, $openssl) {
    my ($libraries) = glob "$root/*/sysroot/lib64";
    my @loader      = ("$libraries/ld-$TRIED_GLIBC.so", '--library-path', $libraries);
    my @enc    = ("$openssl/bin/openssl", qw(enc -aes-256-ctr), -K => '5a' x 32, -iv => 'a5' x 16);
    my @input  = (input => write_file("$folder/sample", sample_bytes(2_000_003)));
    my $result = run_inspected([@loader, @enc], with_fastaes(), @input);

    like must_run([@loader, '--list', $module]), qr{\Q$libraries\E/libc[.]so}x,
        "the loader finds glibc $TRIED_GLIBC";
    usage_is $result->{usage}, 'used', 'OpenSSL uses fastaes there';
    is fingerprint($result->{output}), fingerprint(must_run(\@enc, without_fastaes(), @input)),
        'and agrees with default';
    return;
}

# musl-gcc does not search the system's headers, and must see OpenSSL's without glibc's.
sub openssl_headers_alone () {
    my $rule =
        must_run([qw(cc -M -include openssl/core.h -include openssl/opensslconf.h -x c /dev/null)]);
    my @flags;
    for my $header (qw(core opensslconf)) {
        my ($source) = $rule =~ m{(\S+/openssl)/$header[.]h}x or die "cannot find $header.h\n";
        mkdir "$folder/$header";
        symlink $source, "$folder/$header/openssl" or die "cannot link to $source: $!\n";
        push @flags, "-I$folder/$header";
    }
    return "@flags";
}

sub check_musl ($compiler) {
    my @programs = qw(test/programs/bare-host test/kernels/modes);
    my $build    = build_again(
        ['provider/fastaes.so', @programs],
        CC     => $compiler,
        CFLAGS => openssl_headers_alone()
    );
    my $built = "$build/provider/fastaes.so";

    is join(q{ }, dynamic_section($built) =~ /NEEDED.*\[(.*)\]/gx), 'libc.so',
        'a musl build links musl alone';
    passes('it loads and encrypts under musl', ["$build/$programs[0]", $built]);
    passes(
        'every kernel works under musl',
        ["$build/$programs[1]"],
        env => {FASTAES_TEST_LIGHT => 1}
    );
    return;
}

check_symbol_versions();

SKIP: {
    my ($machine) = must_run([qw(uname -m)]) =~ /(\w+)/x;
    my $root = conda_package('sysroot_linux-' . $machine =~ s/x86_//rx, $TRIED_GLIBC) or last SKIP;
    check_old_glibc($root, release_prefix('3.0'));
}

SKIP: {
    my $compiler = find_program('musl-gcc')
        or skip 'musl-gcc is missing; try tools/setup programs', 1;
    check_musl($compiler);
}

done_testing;
