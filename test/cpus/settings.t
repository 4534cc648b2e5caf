#!/usr/bin/env perl

# The `kernel` and `ghash` settings, from openssl.cnf and from the environment.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib $FindBin::RealBin, "$FindBin::RealBin/../lib";
use List::Util qw(uniq);
use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(build_folder source_folder with_fastaes);
use Harness::Process qw(find_program must_run run);
use Load             qw(loads refuses);

my $listing  = must_run([build_folder() . '/test/list-kernels']);
my @kernels  = uniq $listing =~ /^(\S+)[ ]auto$/gmx;
my $choices  = join ', ', 'the choices on this CPU are auto', @kernels;
my $is_leaky = $listing =~ /^portable[ ]table$/mx;
my $methods  = 'the choices are auto, masked' . ($is_leaky ? ', table' : q{});
my $folder   = scratch_folder();

# The example configuration, with these of its settings filled in, and the name that load.c asks for.
sub config (%settings) {
    my $text = read_file(source_folder() . '/conf/openssl.cnf') =~ s/^FastAES/fastaes/rmx;
    $text =~ s/^[#][ ]$_[ ]=[ ]auto$/$_ = $settings{$_}/mx
        or BAIL_OUT("no $_ in the example")
        for keys %settings;
    return (config => write_file("$folder/openssl.cnf", $text));
}

# OpenSSL 3.0 drops the errors of a provider that it activates, so this leaves that to the program.
sub config_on_demand (%settings) {
    my %option = config(%settings);
    write_file($option{config}, read_file($option{config}) =~ s/^module[ ]=.*\n\Kactivate.*//rmx);
    return %option;
}

sub list_providers (%option) {
    return run(
        [find_program('openssl'), qw(list -providers -verbose)],
        with_fastaes(OPENSSL_CONF => $option{config})
    )->{output};
}

my $multiply = 'kernel=portable ghash=multiply';
my $masked   = 'kernel=portable ghash=masked';

loads 'environment',         $multiply, kernel => 'portable';
loads 'environment',         $masked,   kernel => 'portable', ghash => 'masked';
loads 'openssl.cnf',         $multiply, config(kernel => 'portable');
loads 'openssl.cnf',         $masked,   config(kernel => 'portable', ghash => 'masked');
loads 'one setting of each', $masked,   config(ghash  => 'masked'), kernel => 'portable';
loads 'the environment overrides openssl.cnf', $multiply,
    config(kernel => 'abacus', ghash => 'masked'),
    kernel => 'portable',
    ghash  => 'auto';

refuses 'an unknown kernel', qq{kernel "abacus" is unknown; $choices}, kernel => 'abacus';
refuses 'an unknown kernel in openssl.cnf', qq{kernel "abacus" is unknown; $choices},
    config_on_demand(kernel => 'abacus');
refuses 'part of a name', qq{kernel "port" is unknown; $choices}, kernel => 'port';
refuses 'a long name leaves room for the choices',
    'kernel "' . 'x' x 40 . qq{" is unknown; $choices}, kernel => 'x' x 5000;
refuses 'a name is not a format', qq{kernel "%s%n" is unknown; $choices},  kernel => '%s%n';
refuses 'an unknown ghash',       qq{ghash "tables" is unknown; $methods}, ghash  => 'tables';
refuses 'an unknown ghash in openssl.cnf', qq{ghash "tables" is unknown; $methods},
    config_on_demand(ghash => 'tables');

like list_providers(config(kernel => 'portable')), qr/build[ ]info:[ ]\Q$multiply\E$/mx,
    'openssl list shows the choice';
unlike list_providers(config(kernel => 'abacus')), qr/fastaes/x,
    'a bad setting leaves fastaes unloaded';

SKIP: {
    skip 'this build has the leaky tables', 1 + @kernels if $is_leaky;
    refuses "$_ refuses ghash=table",
        qq{ghash "table" leaks the hash key, and is not in this build; $methods},
        kernel => $_,
        ghash  => 'table'
        for 'auto',
        @kernels;
}

done_testing;
