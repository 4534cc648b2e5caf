package Cross;

# The whole project, cross-built in BUILD/cross/ARCHITECTURE and run under qemu-user.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd            qw(abs_path);
use Fcntl          qw(LOCK_EX);
use File::Basename qw(dirname);
use File::Path     qw(make_path);
use lib dirname(abs_path(__FILE__)) . '/../lib';
use Harness::Files   qw(write_file);
use Harness::OpenSSL qw(source_folder);
use Harness::Process qw(find_program must_run run);

# QEMU's own pointer authentication is many times faster than Arm's, and checks the same.
my %PORTS = (
    aarch64 => {debian => 'arm64', endian => 'little', max => 'max,sve=off,pauth-impdef=on'},
    arm     => {
        debian  => 'armhf',
        endian  => 'little',
        max     => 'cortex-a15',
        triplet => 'arm-linux-gnueabihf'
    },
    ppc64le => {
        debian      => 'ppc64el',
        endian      => 'little',
        max         => 'power8',
        triplet     => 'powerpc64le-linux-gnu',
        family      => 'ppc64',
        is_optional => 1,
    },

    # A G5. Debian's releases have no OpenSSL for it, so it borrows the headers of another port, and
    # runs only programs that need no more than the compiler's C library.
    ppc64 => {
        debian  => 'ppc64el',
        endian  => 'big',
        max     => '970',
        triplet => 'powerpc64-linux-gnu',
        borrows => 'ppc64le',

        # QEMU's G5 zeros a quarter of each cache line that glibc asks it to. So calloc fails to
        # clear memory that meson has had malloc fill with junk, and dlopen crashes.
        env => {MALLOC_PERTURB_ => 0},
    },
    s390x => {debian => 's390x', endian => 'big', max => 'max'},
);

# Linux's AT_HWCAP bits for AArch64.
my %HWCAP_BIT = (fp => 0, asimd => 1, aes => 3, pmull => 4, sha3 => 17, dit => 24);

sub _triplet ($name) { return $PORTS{$name}{triplet} // "$name-linux-gnu" }

# Why this machine cannot do it, or nothing.
sub obstacle ($class, $architecture) {
    return 'a run of everything leaves this out; name its suite'
        if $PORTS{$architecture}{is_optional} && $ENV{FASTAES_TEST_CROSS_SAMPLE};
    my @missing = grep { !find_program($_) } _triplet($architecture) . '-gcc', "qemu-$architecture",
        qw(apt-get dpkg-deb);
    return @missing ? "cannot find @missing; try tools/setup cross" : ();
}

sub _sysroot (@which) {
    return must_run([source_folder() . '/test/cross/fetch-sysroot', @which]) =~ s/\n\z//rxms;
}

# Programs are built for this machine's release of Debian. They may run on a later $release.
sub new ($class, $architecture, $release = undef) {
    my $port   = $PORTS{$architecture} // die "no port to $architecture\n";
    my $folder = ($ENV{FASTAES_BUILD} // source_folder() . '/build') . "/cross/$architecture";
    make_path($folder);
    return bless {
        $port->%*,
        name          => $architecture,
        folder        => abs_path($folder),
        sysroot       => _sysroot($port->{debian}),
        later_sysroot => $release && _sysroot($port->{debian}, $release),
    }, $class;
}

sub has_openssl ($self) { return !$self->{borrows} }

# Where the emulated programs find their libraries.
sub _runtime ($self) { return $self->has_openssl ? $self->{sysroot} : "/usr/$self->{triplet}" }

sub folder  ($self)        { return $self->{folder} }
sub module  ($self)        { return "$self->{folder}/provider/fastaes.so" }
sub openssl ($self)        { return "$self->{sysroot}/usr/bin/openssl" }
sub tool    ($self, $name) { return _triplet($self->{name}) . "-$name" }

sub _cross_file ($self) {
    my ($name, $root, $triplet) = ($self->@{qw(name sysroot)}, _triplet($self->{name}));
    my ($family, $runtime) = ($self->{family} // $name, $self->_runtime);
    my $multiarch = _triplet($self->{borrows} // $name);
    return <<~"END";
        [host_machine]
        system = 'linux'
        cpu_family = '$family'
        cpu = '$name'
        endian = '$self->{endian}'

        [binaries]
        c = '$triplet-gcc'
        ar = '$triplet-ar'
        strip = '$triplet-strip'
        pkgconfig = 'pkg-config'
        exe_wrapper = ['qemu-$name', '-L', '$runtime']

        [properties]
        sys_root = '$root'
        pkg_config_libdir = '$root/usr/lib/$multiarch/pkgconfig'

        [built-in options]
        c_args = ['-isystem$root/usr/include', '-isystem$root/usr/include/$multiarch']
        c_link_args = ['-L$root/usr/lib/$multiarch']
        END
}

# Builds the module and these ninja targets, and returns their paths. Tests may call it at once.
sub build ($self, @targets) {
    my $folder = $self->{folder};
    open my $lock, '>', "$folder.lock" or die "cannot create $folder.lock: $!\n";
    flock $lock, LOCK_EX or die "cannot lock $folder: $!\n";
    $self->_configure if !-e "$folder/build.ninja";
    must_run(['ninja', '-C', $folder, 'provider/fastaes.so', @targets]);
    close $lock;
    return map { "$folder/$_" } @targets;
}

# The leaky tables are built to be tested, and to show that the tracer sees a leak.
sub _configure ($self) {
    my $cross_file = write_file("$self->{folder}.ini", $self->_cross_file);
    return must_run(
        [
            qw(meson setup -Dleaky_ghash_table=true --cross-file), $cross_file,
            $self->{folder},                                       source_folder()
        ]
    );
}

# The variables that make qemu behave as these options ask, and the guest find the module:
#   cpu             one of qemu's models; by default the one with every feature
#   hwcap, hwcap2   what getauxval is to report for AT_HWCAP and AT_HWCAP2
#   features        AArch64's `hwcap`, as names from %HWCAP_BIT
#   env             more variables
sub environment ($self, %option) {
    my %variables = (
        QEMU_CPU        => $option{cpu}           // $self->{max},
        QEMU_LD_PREFIX  => $self->{later_sysroot} // $self->_runtime,
        OPENSSL_CONF    => '/dev/null',
        OPENSSL_MODULES => dirname($self->module),
        map { ($_ // {})->%* } $self->{env}, $option{env},
    );

    # The build has written the other sysroot's libraries into each program's search path.
    $variables{LD_LIBRARY_PATH} = "$self->{later_sysroot}/usr/lib/" . _triplet($self->{name})
        if $self->{later_sysroot};
    if ($option{features}) {
        $option{hwcap} |= 1 << ($HWCAP_BIT{$_} // die "no feature $_\n")
            for 'fp', $option{features}->@*;
    }
    my @injected =
        map { "INJECTED_\U$_=$option{$_}" } grep { defined $option{$_} } qw(hwcap hwcap2);
    if (@injected) {
        $self->{injector} //= ($self->build('test/cross/inject-hwcap.so'))[0];
        $variables{QEMU_SET_ENV} = join q{,}, "LD_PRELOAD=$self->{injector}", @injected;
    }
    return \%variables;
}

# The command of a qemu that loads plugins. Debian 13's is linked statically and cannot, so there
# Debian 12's stands in.
sub _qemu_for_plugins ($self) {
    my $qemu = "qemu-$self->{name}";
    return [$qemu] if run([$qemu, '-help'])->{output} =~ /^-plugin\b/xms;

    my $native    = must_run([qw(dpkg --print-architecture)]) =~ s/\n\z//rxms;
    my $root      = _sysroot($native, qw(bookworm qemu-user));
    my $libraries = join q{:}, glob qq{"$root/{usr/,}lib/*-linux-*"};
    return ["$root/usr/bin/ld.so", '--library-path', $libraries, "$root/usr/bin/$qemu"];
}

# Returns { status, output, errors }. Takes the options of environment(), and a `plugin` for qemu.
sub emulate ($self, $command, %option) {
    my @without_core_files = qw(prlimit --core=0);
    my @qemu =
        $option{plugin}
        ? (($self->{qemu_for_plugins} //= $self->_qemu_for_plugins)->@*, -plugin => $option{plugin})
        : "qemu-$self->{name}";
    return run([@without_core_files, @qemu, $command->@*], env => $self->environment(%option));
}

# The same under tracer.c. Dies unless it succeeds, and adds `traces`: for each stretch, its
# { instructions, digest }, and with the option `list` the bytes of each instruction as its `code`.
sub trace ($self, $command, %option) {
    $self->{tracer} //= ($self->build('test/cross/tracer.so'))[0];
    my $plugin = $self->{tracer} . ($option{list} ? ',list=on' : q{});
    my $result = $self->emulate($command, %option, plugin => $plugin);
    my ($code, @complaints) = ([]);
    for (split /\n/xms, $result->{errors}) {
        if (/\Acode[ ](\w+)\z/xms) {
            push $code->@*, $1;
        }
        elsif (/\Atrace[ ](\d+)[ ](\w+)\z/xms) {
            push $result->{traces}->@*, {instructions => $1, digest => $2, code => $code};
            $code = [];
        }
        else {
            push @complaints, $_;
        }
    }
    die join("\n", "@$command failed:", @complaints, $result->{output} =~ /^(Bail[^\n]*)/xms) . "\n"
        if $result->{status} != 0 || !$result->{traces};
    return $result;
}

sub _traced_records ($self) {
    return $self->{records} //= ($self->build('test/cross/traced-records'))[0];
}

# One trace for each [cipher, 'encrypt' or 'decrypt', bytes]: a record through EVP.
sub trace_records ($self, $provider, $cases, %option) {
    return $self->trace([$self->_traced_records, $provider, map { $_->@* } $cases->@*], %option)
        ->{traces}->@*;
}

# The release of the libcrypto that those records go through, such as 3.5.1.
sub openssl_release ($self) {
    return $self->emulate([$self->_traced_records, 'default'])->{output} =~ s/\n\z//rxms;
}

1;
