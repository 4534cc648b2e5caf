package Harness::AtRest;

# Programs that encrypt data at rest. An object is one program with a store of its own, which it
# can write and read back.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Copy qw(copy);
use POSIX      qw(mkfifo);

use Harness::Files   qw(read_file sample_bytes scratch_folder write_file);
use Harness::OpenSSL qw(build_folder source_folder without_fastaes);
use Harness::Process qw(find_program must_run start);
use Harness::Proof   qw(usage_of);

my $KEY       = unpack 'H*', sample_bytes(32);
my $ROW_BYTES = 400;

# PostgreSQL refuses to run as root, and cryptsetup is to stay away from the machine's devices.
my @UNPRIVILEGED = $> == 0 ? qw(setpriv --reuid=65534 --regid=65534 --clear-groups) : ();

my %TOOLS = (
    SQLCipher => {
        mode    => 'cbc',
        program => find_program('sqlcipher') // q{},
        steps   => \&_sqlcipher
    },
    pgcrypto => {
        mode    => 'cbc',
        program => (glob '/usr/lib/postgresql/*/bin/postgres')[-1] // q{},
        steps   => \&_pgcrypto
    },
    cryptsetup => {
        mode    => 'xts',
        program => find_program('cryptsetup') // q{},
        steps   => \&_cryptsetup
    },
);

sub names () { return qw(SQLCipher pgcrypto cryptsetup) }

# The store holds about `bytes` of data. Returns nothing if the program is missing.
sub new ($class, $name, $bytes) {
    return if !$TOOLS{$name}{program};
    my $folder = scratch_folder();
    my $self   = bless {$TOOLS{$name}->%*, bytes => $bytes, folder => $folder}, $class;

    # Copies, since the unprivileged user may be unable to reach the originals.
    for my $file (build_folder() . '/provider/fastaes.so', source_folder() . '/conf/openssl.cnf') {
        copy($file, $folder) or die "cannot copy $file: $!\n";
    }
    mkfifo("$folder/input", 0600) or die "cannot make a pipe in $folder: $!\n";
    chown 65_534, 65_534, $folder, glob "$folder/*" if @UNPRIVILEGED;
    $self->{steps} = $self->{steps}->($self);
    return $self;
}

sub mode ($self) { return $self->{mode} }

# Runs the step 'write' or 'read' with fastaes serving `modes`, or without it if that is empty.
# Returns { usage, cpu_seconds }, and after reading also `is_intact`.
sub run ($self, $name, $modes, %variables) {
    my ($folder, $step) = ($self->{folder}, $self->{steps}{$name});
    my %environment = (
        OPENSSL_CONF    => $modes ? "$folder/openssl.cnf" : '/dev/null',
        OPENSSL_MODULES => $folder,
        FASTAES_MODES   => $modes,
        %variables
    );
    $step->{before}->() if $step->{before};

    # The program stays alive, to be inspected, for as long as its input is open.
    my $process = start(
        [@UNPRIVILEGED, qw(env -C), $folder, $step->{command}->@*],
        env   => \%environment,
        input => "$folder/input"
    );
    open my $input, '>', "$folder/input" or die "cannot open a pipe in $folder: $!\n";
    syswrite $input, $step->{input} // q{};
    $process->await_message(qr/finished/x);
    my $usage = usage_of($process->pid);
    my ($nanoseconds) = read_file('/proc/' . $process->pid . '/schedstat') =~ /(\d+)/x;
    close $input;

    my $result = $process->finish;
    die "$self->{program} failed:\n$result->{errors}\n" if $result->{status} != 0;
    return {
        usage       => $usage,
        cpu_seconds => ($nanoseconds // 0) / 1e9,
        is_intact   => $step->{is_intact} && $step->{is_intact}->($result->{output}),
    };
}

# Row i holds text that depends on i. Reading counts the rows that hold the right text.
sub _database_steps ($self, $command, %sql) {
    my $rows = int $self->{bytes} / $ROW_BYTES;
    my %steps;
    for my $name (qw(write read)) {
        my @statements = (map({ s/ROWS/$rows/rx } $sql{$name}->@*), q{SELECT 'finish' || 'ed'});
        $steps{$name} = {command => $command, input => join q{}, map { "$_;\n" } @statements};
    }
    $steps{read}{is_intact} = sub ($output) { scalar $output =~ /\bintact=$rows\b/x };
    return \%steps;
}

# A raw key spares it the password hash, which would swamp the cipher.
sub _sqlcipher ($self) {
    my ($unlock, $text) = (qq{PRAGMA key = "x'$KEY'"}, "printf('%0${ROW_BYTES}d', i)");
    my $numbers = 'RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ROWS)';
    my $steps   = $self->_database_steps(
        [$self->{program}, qw(-batch -bail -init /dev/null store)],
        write => [$unlock, "CREATE TABLE t AS WITH $numbers SELECT i, $text AS text FROM n"],
        read  => [$unlock, "SELECT 'intact=' || count(*) FROM t WHERE text = $text"],
    );
    $steps->{write}{before} = sub { unlink "$self->{folder}/store" };
    return $steps;
}

# A single-user server opens no socket.
sub _pgcrypto ($self) {
    my $text   = "lpad(i::text, $ROW_BYTES, '0')::bytea";
    my $cipher = "'\\x$KEY', int8send(i), 'aes-cbc'";
    my $initdb = $self->{program} =~ s/postgres\z/initdb/rx;

    must_run([@UNPRIVILEGED, qw(env -C), $self->{folder}, $initdb, qw(--no-sync --no-locale store)],
        without_fastaes());
    return $self->_database_steps(
        [$self->{program}, qw(--single -F -D store -c exit_on_error=on -c jit=off postgres)],
        write => [
            'CREATE EXTENSION IF NOT EXISTS pgcrypto',
            'DROP TABLE IF EXISTS t',
            "CREATE TABLE t AS SELECT i, encrypt_iv($text, $cipher) AS c FROM generate_series(1, ROWS) i"
        ],
        read => ["SELECT 'intact=' || count(*) FROM t WHERE decrypt_iv(c, $cipher) = $text"],
    );
}

# Encrypts a file in place, and decrypts it again. See cryptsetup_shim.c.
sub _cryptsetup ($self) {
    my ($folder, $data) = ($self->{folder}, sample_bytes($self->{bytes}));
    my $source  = source_folder() . '/test/programs/cryptsetup_shim.c';
    my @command = (
        'LD_PRELOAD=./shim.so',
        $self->{program},
        qw(reencrypt --batch-mode --header header --key-file key --resilience none),
        qw(--pbkdf pbkdf2 --pbkdf-force-iterations 1000),
        qw(--force-offline-reencrypt --disable-locks --disable-keyring store)
    );
    my @format = qw(--cipher aes-xts-plain64 --sector-size 512);

    must_run([qw(cc -D_GNU_SOURCE -shared -fPIC -o), "$folder/shim.so", $source, '-lcrypto']);
    chmod 0755, "$folder/shim.so", write_file("$folder/key", $KEY);
    return {
        write => {
            command => [@command, '--encrypt', @format],
            before  =>
                sub { unlink "$folder/header"; chmod 0666, write_file("$folder/store", $data) },
        },
        read => {
            command => [@command, '--decrypt'],
            before  => sub { die "nothing was encrypted\n" if read_file("$folder/store") eq $data },
            is_intact => sub ($) { read_file("$folder/store") eq $data },
        },
    };
}

1;
