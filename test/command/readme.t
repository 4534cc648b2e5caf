#!/usr/bin/env perl

# The README's two ways that need no command, as they are printed there, each in a bare root.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use DebianRoot;
use File::Path       qw(make_path);
use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(must_run);

plan skip_all => $_ for DebianRoot::obstacle();

my %printed = read_file(source_folder() . '/README.md') =~ /^```(\w+)\n (.*?) ^```$/gxms;
my $POLICY  = <<~'END';
    [openssl_init]
    ssl_conf = strict_ssl
    [strict_ssl]
    system_default = strict_system
    [strict_system]
    CipherString = ECDHE+AESGCM
    END

my $program = scratch_folder() . '/who';
must_run([qw(cc -o), $program, write_file("$program.c", <<~'END'), '-lcrypto']);
    #include <openssl/evp.h>
    #include <openssl/provider.h>
    #include <stdio.h>
    int main(void) {
        EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, "AES-256-GCM", NULL);
        return puts(OSSL_PROVIDER_get0_name(EVP_CIPHER_get0_provider(cipher))) < 0;
    }
    END

sub append ($root, $text) {
    my $config = $root->path('/etc/ssl/openssl.cnf');
    return write_file($config, read_file($config) . $text);
}

sub new_root () {
    my $root = DebianRoot->new;
    must_run(['cp', $program, $root->path('/usr/bin')]);
    append($root, $POLICY);
    return $root;
}

# Who serves AES, then the TLS suites, then how many random bytes came.
sub seen ($root, @environment) {
    my $inside = sub (@command) { must_run($root->command('env', @environment, @command)) };
    return [
        $inside->('who') =~ /fastaes/ix ? 'fastaes' : 'default',
        $inside->(qw(openssl ciphers -s)),
        length $inside->(qw(openssl rand 32))
    ];
}

my $root = new_root();
my (undef, $suites) = seen($root)->@*;
unlike $suites, qr/CBC|SHA:/x, 'the root has a policy to lose';

my ($modules) = must_run($root->command(qw(openssl version -m))) =~ /"(.*)"/x;
append($root, $printed{ini});
is_deeply seen($root), ['default', $suites, 32], 'openssl.cnf: without the module, nothing changes';
must_run(['cp', build_folder() . '/provider/fastaes.so', $root->path($modules)]);
is_deeply seen($root), ['fastaes', $suites, 32], 'openssl.cnf: with it, only AES moves';

my ($image, @environment) = new_root();
for (split /\n/x, $printed{dockerfile}) {
    my ($instruction, @words) = split;
    if ($instruction eq 'ENV') {
        push @environment, @words;
        next;
    }
    is $instruction, 'COPY', 'Dockerfile: the rest only copies';
    my $folder = $image->path(pop @words);
    make_path($folder);
    must_run(['cp', (map { s{\Abuild/}{build_folder() . '/'}erx } @words), $folder]);
}
is_deeply seen($image), ['default', $suites, 32], 'Dockerfile: the files alone change nothing';
is_deeply seen($image, @environment), ['fastaes', $suites, 32],
    'Dockerfile: with ENV, only AES moves';

done_testing;
