package Fleet;

# What the tests of `fastaes profile` and of the status of processes share.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use JSON::PP qw(decode_json);

use Harness::Files   qw(scratch_folder);
use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(must_run run);

our @EXPORT_OK = qw(command compile status_of);

sub command (@arguments) {
    return [$^X, build_folder() . '/command/fastaes', @arguments];
}

# Builds a C file of this folder, and returns the program.
sub compile ($name, @options) {
    my $program = scratch_folder() . "/$name";
    must_run([qw(cc -pthread -o), $program, source_folder() . "/test/fleet/$name.c", @options]);
    return $program;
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
