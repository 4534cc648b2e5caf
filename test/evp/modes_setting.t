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

use Harness::Files   qw(scratch_folder write_file);
use Harness::OpenSSL qw(without_fastaes);
use Harness::Process qw(must_run run);

my $config = write_file(scratch_folder() . '/openssl.cnf', <<'END');
openssl_conf = init
[init]
providers = providers
[providers]
fastaes = fastaes
default = default
[fastaes]
activate = 1
modes = XTS, cbc
[default]
activate = 1
END

sub offered (%settings) {
    my $list = must_run([qw(openssl list -cipher-algorithms)],
        without_fastaes(OPENSSL_CONF => $config, %settings));
    return join q{ }, sort $list =~ /AES-128-([[:upper:]-]+) [^\n]* @[ ]fastaes/gxms;
}

is offered(), 'CBC XTS', 'the config chooses the modes';
is offered(FASTAES_MODES => 'ocb'), 'OCB',     'the variable overrides it';
is offered(FASTAES_MODES => q{}),   'CBC XTS', 'unless it is empty';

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
