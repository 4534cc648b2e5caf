package Tool;

# What the tests of the `fastaes` command share. They judge a config by what `openssl` does with
# it, never by what the command says.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter       qw(import);
use File::Basename qw(dirname);
use JSON::PP       qw(decode_json);
use Test::More;

use Fastaes::File           qw(with_parents);
use Fastaes::Process::Usage qw(process_usage);
use Harness::Files          qw(read_file scratch_folder write_file);
use Harness::OpenSSL        qw(build_folder built_preload source_folder);
use Harness::Process        qw(find_program must_run run start);
use Harness::SubtestComments;

our @EXPORT_OK = qw(
    as_nobody built_module command_with compiled config_with enabled encrypting fastaes files_beside
    generating hidden_files isolate json_of loaded_providers new_config private_machine real_command
    script state_of succeeds
);

# Starts the test again with its own processes and mounts, if it may, so that lists of processes
# are exact and nothing outlives it. Returns whether that is so.
sub isolate () {
    return 1 if $ENV{FASTAES_TEST_ISOLATED};
    my @unshare = qw(unshare --pid --fork --kill-child --mount-proc);
    return 0 if run([@unshare, 'true'])->{status} != 0;

    local $ENV{FASTAES_TEST_ISOLATED} = 1;
    exec @unshare, $^X, (map { "-I$_" } @INC), $0 or die "cannot run unshare: $!\n";
}

sub built_module () {
    return build_folder() . '/provider/fastaes.so';
}

# Only `enable` may tell OpenSSL where the module is, and `legacy` must be found.
delete @ENV{qw(OPENSSL_MODULES FASTAES_KERNEL FASTAES_GHASH FASTAES_MODES)};

# No test may come upon the services of this machine.
$ENV{SYSTEMD_UNIT_PATH} = scratch_folder();    ## no critic (RequireLocalizedPunctuationVars)

# For a test that `isolate` has given its own mounts: hides the machine's OpenSSL folders, units and
# dpkg database behind empty ones, and puts this text in /etc/ssl/openssl.cnf, as Debian has it.
sub private_machine ($text) {
    die "the test has no mounts of its own\n" if !$ENV{FASTAES_TEST_ISOLATED};
    delete $ENV{OPENSSL_CONF};
    must_run([qw(mount -t tmpfs -o mode=755 none), $_])
        for grep { -d } qw(/etc/ssl /usr/lib/ssl /etc/systemd/system /var/lib/dpkg);
    mkdir '/var/lib/dpkg/updates';
    write_file("/var/lib/dpkg/$_", q{}) for qw(status diversions);
    symlink '/etc/ssl/openssl.cnf', '/usr/lib/ssl/openssl.cnf' or die "cannot link: $!\n";
    return write_file('/etc/ssl/openssl.cnf', $text);
}

# Runs `program`, or else the command with made-up timings. Returns {exit, output, errors}.
sub fastaes ($arguments, %options) {
    state $usual = {command_with()}->{program};
    my $program = $options{program} // $usual;
    my $result  = run([$program->@*, $arguments->@*], %options);
    return {$result->%*, exit => $result->{status} & 127 ? -1 : $result->{status} >> 8};
}

# The same as a test. Returns the output.
sub succeeds ($arguments, %options) {
    my $result = fastaes($arguments, %options);
    is "$result->{exit}$result->{errors}", 0, "$arguments->[0] succeeds";
    return $result->{output};
}

# What the command prints with --json, and its `exit` status. It rightly warns if other users cannot
# enter this checkout, or can write to it, but that is left out.
sub json_of ($arguments, %options) {
    my $result = fastaes([$arguments->@*, '--json'], %options);
    my $report = decode_json($result->{output});
    my $places = join q{|}, map { quotemeta } with_parents(built_module());
    $report->{warnings} &&=
        [grep { !/\A(?:$places)[ ]is[ ]closed | write[ ]to[ ](?:$places),/x }
        $report->{warnings}->@*];
    return {$report->%*, exit => $result->{exit}};
}

# A new config with this text, after `enable`.
sub enabled ($text, $arguments = [], %options) {
    my $config = new_config($text);
    succeeds([enable => '--config', $config, $arguments->@*], %options);
    return $config;
}

# The names of the other files in its folder.
sub files_beside ($path) {
    opendir my $folder, dirname($path) or die "cannot list the folder of $path: $!\n";
    return [sort grep { !/\A[.][.]?\z/x && $path !~ m{/\Q$_\E\z}x } readdir $folder];
}

# The files that the block in a config includes: the settings, and the one that restores a pragma.
sub hidden_files ($config) {
    return map { dirname($config) . "/$_" } grep { /\A[\$]0fastaes/x } files_beside($config)->@*;
}

# Builds a C file of this folder against the OpenSSL in $prefix.
sub compiled ($source, $prefix, @flags) {
    my $output = scratch_folder() . '/' . $source =~ s/[.]c\z//xr;
    my @paths  = $prefix ? ("-I$prefix/include", "-L$prefix/lib", "-Wl,-rpath,$prefix/lib") : ();
    must_run(['cc', @paths, -o => $output, source_folder() . "/test/command/$source", @flags]);
    return $output;
}

sub real_command () {
    return (program => [build_folder() . '/command/fastaes']);
}

# The `program` option for a user without rights. The tree may be closed to that user, so a copy runs.
sub as_nobody () {
    state $tree = do {
        my $folder  = scratch_folder();
        my @helpers = (built_module(), built_preload(), build_folder() . '/command/fastaes-probe');
        must_run([qw(cp -r), source_folder() . '/command/lib', @helpers, $folder]);
        $folder;
    };
    my $paths =
        "{probe => '$tree/fastaes-probe', bench => '/none', modules => ['$tree/fastaes.so']}";
    return (
        program => [
            qw(setpriv --reuid=65534 --regid=65534 --clear-groups env -u PERL5LIB),
            $^X, "-I$tree/lib", '-MFastaes::Command',
            -e => "exit Fastaes::Command::main($paths, \@ARGV)",
            q{--}
        ]
    );
}

sub script ($body) {
    my $path = write_file(scratch_folder() . '/script', "#!/bin/sh\n$body\n");
    chmod 0755, $path;
    return $path;
}

# The `program` option for a command with stand-ins for its `bench` and perhaps its `probe`.
sub command_with (%helpers) {
    $helpers{bench} //= source_folder() . '/test/command/made-up-bench';
    my $text = read_file(build_folder() . '/command/fastaes');
    $text =~ s/\b$_\s*=>\K.*/'$helpers{$_}',/x for keys %helpers;
    $text =~ s/\$RealBin(?=[ ][.])/'${\ build_folder()}\/command'/gx;
    return (program => [$^X, write_file(scratch_folder() . '/fastaes', $text)]);
}

sub new_config ($text) {
    return write_file(scratch_folder() . '/openssl.cnf', $text);
}

# The text of a config whose sections all have names of their own.
sub config_with (%parts) {
    my $text    = "openssl_conf = start\nconfig_diagnostics = 1\n[start]\n";
    my %modules = (providers => 'loaded', alg_section => 'choice', random => 'dice');
    $text .= "$_ = $modules{$_}\n" for grep { defined $parts{$_} } sort keys %modules;
    $text .= "[on]\nactivate = 1\n";
    $text .= "[$modules{$_}]\n$parts{$_}\n" for grep { defined $parts{$_} } sort keys %modules;
    return $text;
}

# These two return an `openssl` that has done some work and waits to write more.
sub encrypting ($config, $openssl = find_program('openssl')) {
    return _busy($config, $openssl, qw(enc -aes-256-ctr -in /dev/zero -K), 1 x 64, -iv => 2 x 32);
}

sub generating ($config, $openssl = find_program('openssl')) {
    return _busy($config, $openssl, qw(rand 10000000));
}

sub _busy ($config, @command) {
    my $process = start(\@command, held => 1, env => {OPENSSL_CONF => $config});
    $process->await_held_output;
    return $process;
}

sub state_of ($process) {
    return process_usage($process->pid)->{state};
}

sub loaded_providers ($config) {
    my $list =
        must_run([find_program('openssl'), qw(list -providers)], env => {OPENSSL_CONF => $config});
    return [sort map { lc } $list =~ /^[ ]{2}(\S+)$/gxm];
}

1;
