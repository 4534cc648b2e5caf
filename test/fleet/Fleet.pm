package Fleet;

# What the tests of `fastaes profile` and of the status of processes share.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use JSON::PP qw(decode_json);
use Test::More;

use Harness::Files   qw(read_file scratch_folder);
use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(find_program must_run run start);
use Harness::SubtestComments;

our @EXPORT_OK = qw(command compile finish_profile needed profile_of start_profile status_of);

sub command (@arguments) {
    return [$^X, build_folder() . '/command/fastaes', @arguments];
}

# Skips the subtest without it.
sub needed ($name) {
    return find_program($name) // plan skip_all => "$name is missing; try tools/setup services";
}

# Builds a C file of this folder, and returns the program.
sub compile ($name, @options) {
    my $program = scratch_folder() . "/$name";
    must_run([qw(cc -pthread -o), $program, source_folder() . "/test/fleet/$name.c", @options]);
    return $program;
}

# Takes the arguments of `fastaes profile`, and the options of Harness::Process.
sub start_profile ($arguments, %options) {
    my $path    = scratch_folder() . '/report.json';
    my $process = start(command(profile => '--json', "--output=$path", $arguments->@*), %options);
    $process->{report} = $path;
    return $process;
}

# The JSON report with `of`, its ciphers by name, and the command's `status`, `output` and `errors`.
sub finish_profile ($process) {
    $process->await('the profile ends', sub { $process->has_ended });
    my $result = $process->finish;
    my $report = decode_json(read_file($process->{report}) || die "no report: $result->{errors}\n");
    return {$report->%*, $result->%*, of => {map { $_->{cipher} => $_ } $report->{ciphers}->@*}};
}

sub profile_of ($command, %options) {
    return finish_profile(start_profile([q{--}, $command->@*], %options));
}

# The JSON report, with `exit` and the plain `text` too.
sub status_of (@arguments) {
    my $result = run(command(status => '--json', @arguments));
    return {
        decode_json($result->{output})->%*,
        exit => $result->{status} >> 8,
        text => run(command(status => @arguments))->{output},
    };
}

1;
