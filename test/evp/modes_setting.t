#!/usr/bin/env perl

# The setting `modes` in openssl.cnf, and under `openssl speed`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(build_folder without_fastaes);
use Harness::Process qw(must_run run);

my $config = write_file(scratch_folder() . '/openssl.cnf', <<'END');
openssl_conf = init
[init]
providers = providers
[providers]
fastaes = fastaes
default = on
[fastaes]
activate = 1
modes = XTS, cbc
[on]
activate = 1
END

sub offered (%settings) {
    my $list = must_run([qw(openssl list -cipher-algorithms)],
        without_fastaes(OPENSSL_CONF => $config, %settings));
    return join q{ }, sort map { uc } $list =~ /AES-128-([[:alpha:]-]+) [^\n]* @[ ]fastaes/gxmsi;
}

is offered(), 'CBC XTS', 'the config chooses the modes';
is offered(FASTAES_MODES => 'ocb'), 'OCB',     'the variable overrides it';
is offered(FASTAES_MODES => q{}),   'CBC XTS', 'unless it is empty';

sub left_out ($setting, $kernel) {
    my %is_offered = map { $_ => 1 } split q{ },
        offered(FASTAES_MODES => $setting, FASTAES_KERNEL => $kernel);
    return grep { !$is_offered{$_} } split q{ }, offered(FASTAES_MODES => 'all');
}

my %lacks = map { $_ => 1 } left_out(auto => 'portable');
ok $lacks{$_},  "on portable, auto leaves out $_" for qw(GCM-SIV CBC CFB WRAP);
ok !$lacks{$_}, "and has $_"                      for qw(CTR ECB GCM OCB XTS);
is_deeply [left_out('auto,cbc', 'portable')], [grep { $_ ne 'CBC' } sort keys %lacks],
    'a mode that is named too is offered';

sub offered_beside ($provider, $name) {
    my $text = read_file($config) =~ s/^fastaes[ ]=/$name =/xmsr =~ s/^default[ ]=/$provider =/xmsr;
    $text .= "[fastaes]\nmodule = ${\ build_folder()}/provider/fastaes.so\n";
    return offered(OPENSSL_CONF => write_file(scratch_folder() . '/openssl.cnf', $text));
}

is offered_beside(default => 'FastAES'), 'CBC XTS', 'as FastAES it offers ciphers beside default';
is offered_beside(base    => 'FastAES'), q{},       'and not beside base alone';
is offered_beside(base    => 'fastaes'), 'CBC XTS', 'unlike under its own name';

# The query lets no other provider stand in.
sub speed_runs (%settings) {
    my @command = qw(openssl speed -provider fastaes -propquery provider=fastaes -evp aes-128-cfb);
    my $result  = run([@command, qw(-bytes 16 -seconds 1 -elapsed)], without_fastaes(%settings));
    return $result->{output} =~ /^AES-128-CFB \s+ \d/xms;
}

ok speed_runs(), 'openssl speed has all modes';
ok speed_runs(OPENSSL_CONF   => $config), 'whatever the config says';
ok !speed_runs(FASTAES_MODES => 'gcm'),   'but the variable counts';

done_testing;
