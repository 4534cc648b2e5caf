#!/usr/bin/env perl

# `fastaes profile` counts exactly, and leaves the program as it is.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Copy qw(cp);
use JSON::PP   qw(decode_json);
use POSIX      qw(SIGUSR1);
use Test::More;

use Fleet            qw(command compile needed profile_of);
use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(release_prefix with_fastaes);
use Harness::Process qw(must_run run);

my $workload = compile('workload', '-lcrypto');

sub figures ($cipher) {
    return [$cipher->@{qw(calls bytes typical_size keys)}];
}

subtest 'forks and threads' => sub {
    my $report = profile_of([$workload, 'AES-256-GCM']);
    is $report->{output}, must_run([$workload, 'AES-256-GCM']), 'the output is unchanged';
    is "$report->{status}$report->{errors}", 0,                 'and nothing is added to it';
    is_deeply [keys $report->{of}->%*], ['AES-256-GCM'], q{the random generator's AES is left out};

    my $gcm = $report->{of}{'AES-256-GCM'};
    is_deeply figures($gcm), [4000, 6_000_000, 1500, 4], 'each call counts once';
    is_deeply [$gcm->@{qw(provider programs fastaes mode)}],
        ['default', ['workload'], 'default', 'gcm'],
        'its source and its prospects';
    ok $gcm->{share} > 0      && $gcm->{share} <= 1,             'it has a share of the time';
    ok defined $gcm->{saving} && $gcm->{saving} < $gcm->{share}, 'of which only part can be saved';
};

subtest 'the table' => sub {
    my $result = run(command(profile => $workload, 'ChaCha20-Poly1305'));
    like $result->{output}, qr/\Adone[ ]\w+[ ]\w+\n\z/x, q{standard output is the program's};
    my ($row) = $result->{errors} =~ /^(CHACHA20.*)/xm;
    is $row =~ s/[ ]+/ /gxr =~ s/[\d.]+%/SHARE/xr,
        'CHACHA20-POLY1305 4,000 6,000,000 1,500 4 SHARE - not in fastaes',
        'a cipher that is not ours';
    like $result->{errors}, qr/^\QNothing to gain, because fastaes does not have CHACHA20\E/xm,
        'the verdict';
    is decode_json(run(command(profile => '--json', 'true'))->{errors})->{exit}, 0,
        'JSON goes there too';
};

subtest 'a program that has fastaes already' => sub {
    my $report = profile_of([$workload, 'AES-128-CTR'], with_fastaes());
    is $report->{of}{'AES-128-CTR'}{fastaes}, 'active', 'is recognised';
    like $report->{verdict}, qr/already[ ]serves/x, 'and promised nothing';
};

subtest 'no key or data is recorded' => sub {
    my $script = '"$0" ChaCha20 >&2 && cat "$FASTAES_PROFILE"';
    my $counts = profile_of([qw(sh -c), $script, $workload])->{output};
    like $counts,   qr/chacha20/ix,           'the file of counts has the name';
    unlike $counts, qr/a[ ]key|data[ ]that/x, 'and neither of those';
    is_deeply profile_of([qw(true -K 0011)])->{command}, ['true'], 'the report has no argument';
};

subtest 'a program with no OpenSSL' => sub {
    my $folder = scratch_folder();
    my $script = 'cat; echo "$0|$1|$2"; echo complaint >&2; ls /proc/$$/fd; exit 7';
    my @input  = (input => write_file("$folder/input", "typed\n"));
    my @shell  = (qw(sh -c), $script, 'a b', q{}, '--json');
    my $report = profile_of(\@shell, @input, env => {TMPDIR => $folder});

    is $report->{status} >> 8, 7,                         'keeps its exit status';
    is $report->{output}, run(\@shell, @input)->{output}, 'its input, arguments and descriptors';
    is $report->{errors}, "complaint\n",                  'and its errors';
    like $report->{verdict}, qr/\ACannot[ ]tell.*built[ ]in.*fastaes[ ]run/x, 'the verdict';
    is_deeply [glob "$folder/*"], ["$folder/input"], 'no file is left behind';
    is profile_of([qw(sh -c), 'kill -USR1 $$'])->{status} >> 8, 128 + SIGUSR1,
        'death by a signal shows as in the shell';
    like profile_of([qw(sh -c), 'echo $LD_PRELOAD'], env => {LD_PRELOAD => 'libm.so.6'})->{output},
        qr/\Alibm[.]so[.]6:/x, 'an earlier LD_PRELOAD stays';
};

subtest 'a program that has OpenSSL and uses no cipher, as systemctl does' => sub {
    like profile_of([compile('plain', '-Wl,--no-as-needed', '-lcrypto')])->{verdict},
        qr/\ACannot[ ]tell.*no[ ]cipher.*service's[ ]own[ ]command/x, 'the verdict';
};

subtest 'the modes that enable turns on' => sub {
    for my $case (['AES-128-CBC', 'cbc'], ['AES-256-WRAP-PAD', 'wrap']) {
        my ($name, $mode) = @$case;
        my $report = profile_of([$workload, $name]);
        is_deeply [$report->{of}{$name}->@{qw(fastaes mode)}, $report->{warnings}->@*],
            ['default', $mode], "$name is timed, and needs no setting";
    }
    my $chosen = profile_of([$workload, 'AES-128-CBC'], env => {FASTAES_MODES => 'gcm'});
    is $chosen->{of}{'AES-128-CBC'}{fastaes}, 'optional', 'unless FASTAES_MODES leaves it out';
};

subtest 'no temporary folder can be written to' => sub {
    my @private = qw(unshare --map-root-user --mount);
    plan skip_all => 'this needs a mount namespace' if run([@private, 'true'])->{status} != 0;

    # Perl tries TMPDIR, /tmp and the current folder.
    my $script = 'mount --rbind /tmp /tmp && mount -o remount,bind,ro /tmp && cd /tmp && exec "$@"';
    my $result = run([@private, qw(sh -c), $script, 'sh', command(profile => qw(echo ran))->@*],
        env => {TMPDIR => '/tmp'});
    like "$result->{output}$result->{errors}", qr/\Afastaes:[ ][^\n]*name[ ]one[ ]in[ ]TMPDIR\n\z/x,
        'it says so in one line, and runs nothing';
};

subtest 'a program with AddressSanitizer' => sub {
    my $report = profile_of([compile('plain', '-fsanitize=address')],
        env => {ASAN_OPTIONS => 'detect_leaks=0'});
    is "$report->{status} $report->{output}$report->{errors}", "0 plain\n", 'runs';
};

subtest 'more processes than cores' => sub {
    my ($core) = read_file('/proc/self/status') =~ /^Cpus_allowed_list:\s*(\d+)/xm;
    my @speed  = (needed('openssl'), qw(speed -multi 4 -seconds 1 -bytes 1048576 -evp aes-256-gcm));
    my $report = profile_of([qw(taskset -c), $core, @speed]);
    cmp_ok $report->{of}{'AES-256-GCM'}{seconds}, '<=', $report->{seconds},
        'one core gives no more CPU time than has passed';
};

subtest 'a child on musl' => sub {
    my $program = scratch_folder() . '/plain';
    must_run([needed('musl-gcc'), -o => $program, __FILE__ =~ s/profile[.]t\z/plain.c/xr]);
    my $report = profile_of([qw(sh -c), $program]);
    is "$report->{status} $report->{output}$report->{errors}", "0 plain\n", 'runs';
};

subtest 'Python, which loads libcrypto with dlopen' => sub {
    my $script = <<'END';
import ssl, sys
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(sys.argv[1], password="secret")
print("loaded")
END
    my $pem = scratch_folder() . '/both.pem';
    must_run(
        [
            needed('openssl'), qw(req -x509 -newkey ed25519 -subj /CN=x -noenc),
            -keyout => "$pem.key",
            -out    => $pem
        ]
    );
    write_file(
        $pem,
        read_file($pem)
            . must_run(
            [needed('openssl'), qw(pkey -aes-128-cbc -passout pass:secret), -in => "$pem.key"]
            )
    );

    my $report = profile_of([needed('python3'), qw(-I -c), $script, $pem]);
    is "$report->{status} $report->{output}$report->{errors}", "0 loaded\n", 'runs';
    cmp_ok $report->{of}{'AES-128-CBC'}{bytes}, '>=', 48,
        'and its key file is seen to be decrypted';
};

subtest 'ctypes, whose calls come from a library with no libcrypto' => sub {
    my $script = <<'END';
from ctypes import CDLL, c_void_p
crypto = CDLL("libcrypto.so.3")
crypto.EVP_CIPHER_CTX_new.restype = crypto.EVP_aes_128_ctr.restype = c_void_p
context, cipher = c_void_p(crypto.EVP_CIPHER_CTX_new()), c_void_p(crypto.EVP_aes_128_ctr())
print(crypto.EVP_EncryptInit_ex(context, cipher, None, bytes(16), bytes(16)))
END
    my $report = profile_of([needed('python3'), qw(-I -c), $script]);
    is "$report->{status} $report->{output}$report->{errors}", "0 1\n", 'runs';
};

sub plugin ($bytes, $prefix = undef) {
    my @other = $prefix ? ("-I$prefix/include", "-L$prefix/lib", "-Wl,-rpath,$prefix/lib") : ();
    return compile('plugins', qw(-shared -fPIC), "-DPLUGIN=$bytes", @other, '-lcrypto');
}

subtest 'three releases of OpenSSL in one process' => sub {
    my ($old, $new) = map { scalar release_prefix($_) } qw(1.1.1 4.0);
    return if !$old || !$new;
    my @plugins = (plugin(1, $old), plugin(10), plugin(100, $new));
    my %hosts   = (
        'a host with no libcrypto' => compile('plugins'),
        'a host that links one'    => compile('plugins', '-Wl,--no-as-needed', '-lcrypto'),
    );
    for my $host (sort keys %hosts) {
        my @command = ($hosts{$host}, @plugins);
        my $report  = profile_of(\@command);
        is $report->{output}, must_run(\@command),   "$host: each plug-in reaches its own";
        is $report->{of}{'AES-128-CTR'}{bytes}, 220, "$host: all but 1.1.1 are counted";
    }
    like profile_of([$hosts{'a host with no libcrypto'}, $plugins[-1]])->{warnings}[0],
        qr/has[ ]OpenSSL[ ]4[.]0,[ ]but/x, 'a benchmark against another release is admitted';
};

sub refuses ($arguments, $exit, $words) {
    my $result = run(command(profile => $arguments->@*));
    like(($result->{status} >> 8) . " $result->{output}$result->{errors}",
        qr/\A$exit[ ]fastaes:[ ].*\Q$words\E/x, $words);
    return;
}

subtest 'refusals' => sub {
    my $folder = scratch_folder();
    cp($workload, "$folder/$_") for qw(setuid locked);
    chmod 04755, "$folder/setuid";
    chmod 0644,  "$folder/locked";

    refuses(['no-such-program'],           127, 'there is no program');
    refuses([compile('plain', '-static')], 126, 'statically linked');
    refuses(["$folder/setuid"],            126, 'is setuid');
    refuses(["$folder/locked"],            126, 'no permission');
    open my $busy, '>>', $workload or die "cannot open $workload: $!\n";
    like run(command(profile => $workload))->{errors}, qr/\Afastaes:[ ]cannot[ ]run.*\n\z/x,
        'a program that fails to start gets no report';
    close $busy;
    refuses([q{--}],                                  2, 'needs a command');
    refuses([qw(--seconds 0 true)],                   2, 'above 0');
    refuses([qw(--seconds soon true)],                2, 'needs a number');
    refuses(["--output=$folder/a/b", qw(echo early)], 1, 'cannot write');
};

done_testing;
