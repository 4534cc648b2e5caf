#!/usr/bin/env perl

# The generators see the structs of include/layout as the C compiler does.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(../lib ../../perlasm/lib);
use Test::More;

use File::Basename qw(basename);
use File::Path     qw(make_path);

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::Perlasm qw(refuses);
use Harness::Process qw(run);
use Perlasm::Layout  qw(layout_constant layout_fields offset_of size_of);

my $source  = "$FindBin::RealBin/../..";
my $scratch = scratch_folder();

sub compiler_complaints (@claims) {
    my $program = join q{},
        (map { sprintf qq{#include "layout/%s"\n}, basename($_) }
            glob "\Q$source\E/include/layout/*.h"),
        map { qq{_Static_assert($_, "$_");\n} } @claims;
    my $result = run(
        ['cc', '-fsyntax-only', "-I$source/include", write_file("$scratch/claims.c", $program)]);
    return $result->{status} == 0 ? q{} : "failed: $result->{errors}";
}

sub claims_about ($field) {
    my ($struct, $name) = split /[.]/xms, $field;
    return (
        "offsetof(struct $struct, $name) == " . offset_of($field),
        "sizeof(struct $struct) == " . size_of($struct)
    );
}

ok scalar(grep { $_ eq 'gcm_state.counter' } layout_fields()), 'the fields are listed';
is compiler_complaints(map { claims_about($_) } layout_fields()), q{},
    'every offset and size agrees';
is compiler_complaints('OCB_STEPS == ' . layout_constant('OCB_STEPS')), q{}, 'and a constant';
like compiler_complaints('sizeof(struct gcm_state) == 1'), qr/assert/xms, 'a wrong size would show';

refuses 'no struct unknown',          sub { size_of('unknown') };
refuses 'no field gcm_state.unknown', sub { offset_of('gcm_state.unknown') };
refuses 'no constant UNKNOWN',        sub { layout_constant('UNKNOWN') };

# The module reads the headers beside it, so a copy of it gets a folder of its own.
sub outcome_with_header ($header) {
    make_path("$scratch/perlasm/lib/Perlasm", "$scratch/include/layout");
    write_file("$scratch/perlasm/lib/Perlasm/Layout.pm", read_file($INC{'Perlasm/Layout.pm'}));
    write_file("$scratch/include/layout/odd.h",          $header);
    my $result = run(
        [
            $^X,                     "-I$scratch/perlasm/lib",
            "-I$source/perlasm/lib", '-MPerlasm::Layout=size_of',
            '-e',                    'print size_of("odd")'
        ]
    );
    return $result->{output} . $result->{errors};
}

is outcome_with_header(
    'enum { N = 3 }; struct odd { uint8_t a; /* b; */ uint32_t c[N][2]; uint8_t d; };'),
    32, 'padding, comments and dimensions';
like outcome_with_header("struct odd { $_; };"), qr/not[ ]plain/xms, "refused: $_"
    for 'uint8_t *pointer', 'uint8_t one, two', 'uint32_t bits : 3', 'uint8_t sum[1 + 1]';
like outcome_with_header('struct odd { size_t varies; };'), qr/no[ ]struct[ ]size_t/xms,
    'refused: a type whose size varies';
like outcome_with_header("enum { N = $_ }; struct odd { uint8_t a[N]; };"),
    qr/no[ ]constant[ ]N/xms, "refused: a constant of $_"
    for '2 + 2', '0x10';

done_testing;
