#!/usr/bin/env perl

# The preload library gives a program fastaes, and changes nothing else in it or in its children.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Harness::Files qw(fingerprint read_file sample_bytes scratch_folder write_file);
use Harness::Conda qw(conda_package);
use Harness::Nginx;
use Harness::OpenSSL
    qw(build_folder built_preload for_each_release release_prefix suits_system_programs);
use Harness::Process qw(find_program must_run run);
use Harness::Proof   qw(needed_program run_inspected usage_is usage_of);
use Observer         qw(observers);
use POSIX            qw(uname);
use Tool             qw(compiled config_with enabled isolate new_config);

isolate();
needed_program($_) for qw(curl musl-gcc nginx node python3);
delete $ENV{OPENSSL_CONF};

my $library   = built_preload();
my @PRELOADED = ('env', "LD_PRELOAD=$library");
my @RUN       = (build_folder() . '/command/fastaes', 'run');
my $folder    = scratch_folder();
my $POLICY    = "openssl_conf = start\n[start]\nssl_conf = ssl\n[ssl]\nsystem_default = policy\n"
    . "[policy]\nCipherString = ECDHE+AESGCM\n";
my $policy = new_config($POLICY);

subtest 'whatever the config' => sub {
    my $alone = write_file("$folder/fastaes-preload.so", read_file($library));

    # The config, where AES then comes from, and the program's own choices.
    my %cases = (
        'none'           => ['/nonexistent',   'FastAES'],
        'a policy'       => [$policy,          'FastAES'],
        'with the block' => [enabled($POLICY), 'FastAES'],
        'legacy first'   =>
            [new_config(config_with(providers => "legacy = on\ndefault = on")), 'FastAES'],
        'an idle list' =>
            [new_config(config_with(providers => "default = idle\n[idle]")), 'FastAES'],
        'base alone' => [new_config(config_with(providers => 'base = on')), 'none'],
        'fips=yes'   =>
            [new_config(config_with(alg_section => 'default_properties = fips=yes')), 'none'],
        'its own query'    => [$policy, 'default', 'fetch=?provider=default'],
        'its own fips=yes' => [$policy, 'none',    'properties=fips=yes'],
    );
    for my $observer (observers()) {
        for my $case (sort keys %cases) {
            my ($config, $provider, @choices) = $cases{$case}->@*;
            my ($without, $with) =
                map { $observer->sees($config, choices => \@choices, within => $_) } [],
                \@PRELOADED;
            is join(q{ },
                Observer::differences($without, $with),
                $with->@{map { "AES-256-$_" } qw(GCM CTR ECB)}),
                " $provider" x 3, $observer->release . ": $case";
        }
        for my $mishap (["LD_PRELOAD=$alone"], ["LD_PRELOAD=$library", 'FASTAES_KERNEL=abacus']) {
            is_deeply $observer->sees($policy, within => ['env', $mishap->@*]),
                $observer->sees($policy),
                $observer->release . ': a module that is missing or fails changes nothing';
        }
    }
};

subtest 'a program with an OPENSSLDIR of its own' => sub {
    my $prefix = release_prefix('3.6') or return;
    plan skip_all => 'mount namespaces are not allowed here' if !isolate();
    must_run([qw(mount --bind), $policy, "$prefix/ssl/openssl.cnf"]);
    my %seen =
        must_run([@RUN, compiled('observe.c', $prefix, qw(-lssl -lcrypto))]) =~ /^(.+)=(.*)$/gxm;
    is "@seen{qw(suites AES-256-GCM)}", '7 FastAES', 'reads its own config under run';
};

subtest 'a libcrypto that comes later, or asks otherwise' => sub {
    my $python = 'import ssl; ssl.create_default_context(); print(open("/proc/self/maps").read())';
    like must_run([@PRELOADED, find_program('python3'), -c => $python]), qr{/fastaes[.]so}x,
        'in Python';

    my $node = 'crypto.createCipheriv("aes-128-gcm", Buffer.alloc(16), Buffer.alloc(12));'
        . 'process.stdout.write(Buffer.alloc(1 << 20))';
    usage_is run_inspected([@RUN, find_program('node'), -e => $node])->{usage}, 'used', 'in Node';

    my $prefix = release_prefix('3.0.2') or return;
    like must_run([@PRELOADED, "$prefix/bin/openssl", qw(list -providers)]), qr/FastAES/x,
        'in a 3.0.2 that calls getenv';
};

my $FILE = sample_bytes(1 << 20);

# With GCM alone, a use is one by TLS.
sub check_transfer ($name, %environment) {
    my @run = (@RUN, qw(--modes gcm --));
    my $start =
        write_file("$folder/nginx", "#!/bin/sh\nexec @run ${\ find_program('nginx')} \"\$@\"\n");
    chmod 0755, $start;
    my $nginx = Harness::Nginx->new(program => $start, env => \%environment, files => {a => $FILE});
    my $curl  = run_inspected([@run, $nginx->curl('a')->@*], env => \%environment);
    is fingerprint($curl->{output}), fingerprint($FILE), "$name: the file arrives";
    usage_is $curl->{usage},            'used', "$name: curl runs on fastaes";
    usage_is usage_of($nginx->workers), 'used', "$name: so does nginx";
    return $nginx;
}

subtest 'nginx and curl through run' => sub {
    my $nginx = check_transfer('the system');
    $nginx->upgrade;
    $nginx->download('a');
    usage_is usage_of($nginx->workers), 'used', 'also after a binary upgrade';

    for_each_release(
        '3.0',
        sub ($prefix, $release) {
            my @enc = ("$prefix/bin/openssl", qw(enc -aes-256-ctr), -K => 1 x 64, -iv => 2 x 32);
            usage_is run_inspected([@RUN, @enc], input => write_file("$folder/a", $FILE))->{usage},
                'used', "$release: openssl runs on fastaes";
            return if !suits_system_programs($release);

            my $libraries = scratch_folder();
            symlink "$prefix/lib/$_", "$libraries/$_" for qw(libcrypto.so.3 libssl.so.3);
            my $server = check_transfer($release, LD_LIBRARY_PATH => $libraries);
            like read_file('/proc/' . $server->master . '/maps'), qr{\Q$prefix\E/lib/libcrypto}x,
                "$release: nginx has that release";
        }
    );
};

sub notices_nothing ($name, @command) {
    my ($without, $with) =
        map { run([$_->@*, @command], env => {OPENSSL_CONF => $policy}) } [], \@PRELOADED;
    return is_deeply $with, {$without->%*, status => 0}, $name;
}

subtest 'other children notice nothing' => sub {
    my $source = write_file("$folder/child.c", <<~'END');
        #define _GNU_SOURCE
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        int main(void)
        {
            printf("%s %d %d\n", getenv("OPENSSL_CONF"), !secure_getenv("OPENSSL_CONF"), !getenv("OPENSSL"));
            setenv("A", "b=c", 1);
            puts(getenv("A"));
            clearenv();
            return getenv("A") != NULL || getenv("") != NULL;
        }
        END
    my $built = sub ($name, @compiler) {
        must_run([@compiler, -o => "$folder/$name", $source]);
        return "$folder/$name";
    };
    notices_nothing('on glibc',              $built->(plain   => 'cc'));
    notices_nothing('on musl',               $built->(musl    => 'musl-gcc'));
    notices_nothing('with AddressSanitizer', $built->(checked => qw(cc -fsanitize=address)));
    my $own = write_file("$folder/own.c",
        qq{char *getenv(const char *name) { return name ? "own" : 0; }\n});
    must_run([qw(cc -shared -fPIC -o), "$folder/own.so", $own]);
    like run([@PRELOADED, $built->(replaced => 'cc', '-Wl,--no-as-needed', "$folder/own.so")])
        ->{output},
        qr/\Aown[ ]/x, q{a library's own getenv still answers};
    like run([@RUN, "$folder/musl"])->{errors}, qr/without[ ]fastaes.*musl/x,
        'run says that musl is left out';

    for my $release (qw(1.0.2 1.1.1)) {
        my $prefix = release_prefix($release) or next;
        notices_nothing(
            "on OpenSSL $release", qw(env OPENSSL_CONF=/dev/null),
            "$prefix/bin/openssl", 'ciphers'
        );
        notices_nothing('whose policy holds', compiled('tls_policy.c', $prefix, qw(-lssl -lcrypto)))
            if $release eq '1.1.1';
    }

    my $package = conda_package('sysroot_linux-' . (uname())[4] =~ s/x86_//rx, '2.28') or return;
    my ($glibc) = glob "$package/*/sysroot/lib64";
    my @loader  = ("$glibc/ld-2.28.so", '--library-path', $glibc);
    my $openssl = release_prefix('3.0') . '/bin/openssl';
    notices_nothing('on glibc 2.28, without libdl',
        @loader, (glob "$package/*/sysroot/usr/bin/getconf")[0], 'PAGESIZE');
    like must_run([@PRELOADED, @loader, $openssl, qw(list -providers)]), qr/FastAES/x,
        'where OpenSSL gets fastaes';
};

subtest 'a program that only asks where the config is' => sub {
    my $source = write_file("$folder/asking.c", <<~'END');
        #include <openssl/conf.h>
        #include <openssl/ssl.h>
        int main(void)
        {
            puts(CONF_get1_default_config_file());
            OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
            printf("%d\n", sk_SSL_CIPHER_num(SSL_CTX_get_ciphers(SSL_CTX_new(TLS_method()))));
        }
        END
    must_run([qw(cc -o), "$folder/asking", $source, qw(-lssl -lcrypto)]);
    notices_nothing('is not made to read it', "$folder/asking");
};

# The loader drops LD_PRELOAD there, but /etc/ld.so.preload would count. Linking does the same.
subtest 'a privileged program' => sub {
    plan skip_all => 'changing a group takes root' if $> != 0;
    my $program = compiled('observe.c', undef, '-Wl,--no-as-needed', $library, qw(-lssl -lcrypto));
    my $sees    = sub {
        my %seen = must_run([$program], env => {OPENSSL_CONF => $policy}) =~ /^(.+)=(.*)$/gxm;
        return ($seen{suites} == 7 ? 'obeys' : 'ignores') . " $seen{'AES-256-GCM'}";
    };
    is $sees->(), 'obeys FastAES', 'an ordinary one obeys the environment';
    chown -1, 65_534, $program and chmod 02755, $program or die "cannot change $program: $!\n";
    is $sees->(), 'ignores default', 'a setgid one ignores it, and loads nothing';
};

done_testing;
