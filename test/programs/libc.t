#!/usr/bin/env perl

# The one module works whatever C library a program has: an old glibc, musl, or a static one.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib", "$FindBin::RealBin/../cross";
use POSIX qw(uname);
use Test::More;

use Cross;
use Harness::Build   qw(compile_for_release passes);
use Harness::Conda   qw(conda_package);
use Harness::Files   qw(fingerprint read_file sample_bytes scratch_folder write_file);
use Harness::OpenSSL qw(build_folder release_prefix source_folder with_fastaes without_fastaes);
use Harness::Process qw(find_program must_run);
use Harness::Proof   qw(run_inspected usage_is);

my $module = build_folder() . '/provider/fastaes.so';
my $tests  = source_folder() . '/test';
my $folder = scratch_folder();
my $config = config_for($module, 'openssl.cnf');

sub config_for ($path, $name) {
    my $example = read_file(source_folder() . '/conf/openssl.cnf');
    return write_file("$folder/$name", $example =~ s/^module[ ]=.*/module = $path/mrx);
}

sub glibc_root ($version) {
    my $package = conda_package('sysroot_linux-' . (uname())[4] =~ s/x86_//rx, $version) or return;
    return (glob "$package/*/sysroot")[0];
}

sub check_old_glibc ($version) {
    my $root    = glibc_root($version)  or return;
    my $openssl = release_prefix('3.0') or return;
    my @loader  = ("$root/lib64/ld-$version.so", '--library-path', "$root/lib64");
    my @enc     = ("$openssl/bin/openssl", qw(enc -aes-256-ctr), -K => '5a' x 32, -iv => 'a5' x 16);
    my @input   = (input => write_file("$folder/sample", sample_bytes(2_000_003)));
    my $result  = run_inspected([@loader, @enc], with_fastaes(), @input);

    like must_run([@loader, '--list', $enc[0]]), qr{\Q$root\E/lib64/libc[.]so}x,
        "the loader finds glibc $version";
    usage_is $result->{usage}, 'used', 'OpenSSL uses fastaes there';
    is fingerprint($result->{output}), fingerprint(must_run(\@enc, without_fastaes(), @input)),
        'and agrees with default';
    return;
}

# `usual` is what seal_once.c prints in a dynamic program, with no variable set.
sub check_program ($label, $program, $usual) {
    my @crowd = ('LONG=' . 'x' x 40_000, 'FASTAES_KERNELS=none');

    is must_run([$program, $config]), $usual, "$label: fastaes seals, on its usual kernel";
    like must_run([qw(env -i), @crowd, 'FASTAES_KERNEL=portable', $program, $config]),
        qr/\AFastAES[ ]kernel=portable[ ]/x, "$label: FASTAES_KERNEL counts";

    # A foreign group gives it no more than the user has, and is as good as set-user-ID to Linux.
    my ($own_group, @groups) = split q{ }, $);
    my ($group) = grep { $_ != $own_group } @groups, $> == 0 ? 65_534 : ();
    my $output =
           defined $group
        && chown(-1, $group, $program)
        && chmod(02710, $program)
        ? must_run([$program, $config], env => {FASTAES_KERNEL => 'portable'})
        : q{};
SKIP: {
        skip "$label: cannot make a set-group-ID program here", 1 if $output !~ /privileged/x;
        is $output =~ s/[ ][(]privileged[)]//rx, $usual, "$label: but not in a privileged program";
    }
    unlink $program;
    return;
}

# The last flag is for the compiler's unwinder, which never runs here and wants glibc 2.35.
sub check_static ($label, $library, $glibc, $usual) {
    my $root    = glibc_root($glibc)    or return;
    my $headers = release_prefix('3.0') or return;
    must_run(
        [
            qw(cc -static -o),             "$folder/static",
            "$tests/programs/seal_once.c", $library,
            "-I$headers/include",          "--sysroot=$root",
            "-B$root/usr/lib64",           "-L$root/usr/lib64",
            qw(-ldl -pthread),             '-Wl,--defsym=_dl_find_object=abort'
        ]
    );
    return check_program("$label, static on glibc $glibc", "$folder/static", $usual);
}

# Here the module must learn of the CPU's AES instructions with no getauxval.
sub check_static_aarch64 () {
    my $cross = Cross->new('aarch64');
    my $root  = $cross->openssl =~ s{/bin/openssl\z}{}rx;
    $cross->build;
    must_run(
        [
            $cross->tool('gcc'),
            qw(-static -o),
            "$folder/static",
            "$tests/programs/seal_once.c",
            "-I$root/include",
            "-I$root/include/aarch64-linux-gnu",
            map { "$root/lib/aarch64-linux-gnu/lib$_.a" } qw(crypto z zstd)
        ]
    );
    like $cross->emulate(["$folder/static", config_for($cross->module, 'aarch64.cnf')])->{output},
        qr/\AFastAES[ ]kernel=armv8-crypto[ ]/x, 'static on AArch64: fastaes seals, in hardware';
    return;
}

# No libcrypto for musl is at hand, so bare_host.c stands in. It needs OpenSSL's headers, which
# musl-gcc is to find only after musl's own.
sub check_musl ($compiler) {
    my ($program, $triplet) = ("$folder/bare-host", must_run([qw(cc -dumpmachine)]) =~ /(\S+)/x);
    must_run(
        [
            $compiler,
            -o => $program,
            "-I$tests/support", "-I$tests/../include",
            (map { (-idirafter => $_) } '/usr/include', "/usr/include/$triplet"),
            map { "$tests/$_" } qw(programs/bare_host.c support/reference.c support/tap.c)
        ]
    );
    like must_run([qw(readelf --segments), $program]), qr/ld-musl/x, 'the stand-in runs on musl';
    passes(
        "musl: the same file, with kernel=$_",
        [$program, $module],
        env => {FASTAES_KERNEL => $_}
    ) for qw(auto portable);
    return;
}

my $dynamic = compile_for_release('/usr', 'programs/seal_once.c');
my $usual   = must_run([$dynamic, $config]);

like $usual, qr/\AFastAES[ ]kernel=/x, 'the config prefers fastaes';
check_program('dynamic', $dynamic, $usual);

# These are the oldest and the newest static builds on conda-forge that can load a module.
for my $release (qw(3.1 3.6)) {
    my $prefix = conda_package('libopenssl-static', $release) or next;
    check_static($release, "$prefix/lib/libcrypto.a", $_, $usual) for qw(2.28 2.34);
}
check_old_glibc('2.28');

SKIP: {
    my $obstacle = Cross->obstacle('aarch64');
    skip $obstacle, 1 if $obstacle;
    check_static_aarch64();
}

SKIP: {
    my $compiler = find_program('musl-gcc')
        or skip 'musl-gcc is missing; try tools/setup programs', 1;
    check_musl($compiler);
}

done_testing;
