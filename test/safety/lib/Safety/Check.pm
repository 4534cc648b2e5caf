package Safety::Check;

# Runs a test program as one check of a larger test.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Test::More;

use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(find_program run);

our @EXPORT_OK =
    qw(finds fixed_addresses kernel_settings modules_of needs_programs passes planted under_valgrind);

sub needs_programs (@names) {
    my @missing = grep { !find_program($_) } @names;
    plan skip_all => "missing: @missing; tools/setup installs it" if @missing;
    return;
}

# [kernel, ghash] for each pair of settings that this CPU runs.
sub kernel_settings () {
    my $listing = run([build_folder() . '/test/list-kernels'])->{output};
    return map { [split] } grep { !/\Aok[ ]/xms } split /\n/xms, $listing;
}

sub under_valgrind ($program) {
    my $exception = source_folder() . '/test/safety/secrets/verdict.supp';
    return ['valgrind', '--quiet', "--suppressions=$exception", $program];
}

# The sanitizers of gcc 12 and clang 14 fail at random where Linux spreads mappings over 32 bits.
sub fixed_addresses (@command) {
    state $is_allowed = run([qw(setarch -R true)])->{status} == 0;
    return ($is_allowed ? qw(setarch -R) : (), @command);
}

# These two return variables that choose the module of a build folder.
sub modules_of ($folder) {
    return (OPENSSL_CONF => '/dev/null', OPENSSL_MODULES => "$folder/provider");
}

sub planted ($folder, $fault) {
    return (
        modules_of($folder),
        OPENSSL_MODULES => "$folder/test/safety/planted",
        FASTAES_PLANT   => $fault
    );
}

sub _judge ($command, $variables, $name, $is_right) {
    my $result     = run($command, env => $variables);
    my $transcript = $result->{output} . $result->{errors};
    ok($is_right->($result->{status}, $transcript), $name) or diag("@$command\n$transcript");
    return $transcript;
}

# Returns all that the program printed.
sub passes ($name, $command, %variables) {
    return _judge($command, \%variables, $name, sub ($status, $) { $status == 0 });
}

# The program must fail, and for this reason.
sub finds ($name, $reason, $command, %variables) {
    return _judge(
        $command, \%variables,
        "planted: $name is found",
        sub ($status, $transcript) { $status != 0 && $transcript =~ $reason }
    );
}

1;
