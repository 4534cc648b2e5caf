package Harness::Build;

# Builds the project again, with other headers or another compiler, and runs what comes out.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use TAP::Parser;
use Test::More;

use Harness::Files   qw(scratch_folder);
use Harness::OpenSSL qw(source_folder);
use Harness::Process qw(must_run run);

our @EXPORT_OK = qw(build_again compile_for_release passes);

# Takes ninja's targets, and returns the new build folder.
sub build_again ($targets, %environment) {
    my $folder = scratch_folder();
    must_run([qw(meson setup --werror -Ddebug=false), $folder, source_folder()],
        env => \%environment);
    must_run([qw(ninja -j 2 -C), $folder, @$targets], env => \%environment);
    return $folder;
}

# For C that needs newer headers than the build's. Takes paths in test/, and returns the program.
sub compile_for_release ($prefix, @sources) {
    my ($tests, $program) = (source_folder() . '/test', scratch_folder() . '/program');
    must_run(
        [
            qw(cc -std=c11 -O1 -Wall -Wextra -Wconversion -Werror),
            -isystem => "$prefix/include",
            "-I$tests/support",
            -o => $program,
            (map { "$tests/$_" } @sources),
            "-L$prefix/lib", "-Wl,-rpath,$prefix/lib", qw(-lssl -lcrypto)
        ]
    );
    return $program;
}

# Counts a whole program that prints TAP as one test.
sub passes ($name, $command, %options) {
    my $result = run($command, %options);
    my $parser = TAP::Parser->new({tap => "$result->{output}\n"});

    $parser->run;
    my $checks = $parser->passed - $parser->skipped;
    return ok($result->{status} == 0 && !$parser->has_problems && $checks > 0,
        "$name ($checks checks)")
        || diag "status $result->{status}\n", $result->{output} =~ s/^ok[ ].*\n//gmrx,
        $result->{errors};
}

1;
