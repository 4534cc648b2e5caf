#!/usr/bin/env perl

# A green .ci/run means that everything ran: it is tried here on tests that skip, fail and pass.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use File::Path qw(make_path);
use JSON::PP   qw(encode_json);

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::Process qw(run);

my $root = scratch_folder();
make_path(map { "$root/$_" } qw(.ci tools build/meson-logs));
chmod 0755,
    map { write_file("$root/$_", read_file("$FindBin::RealBin/../../$_")) }
    qw(.ci/run tools/report tools/skips.txt);

sub stand_in ($tool, $script) {
    return chmod 0755, write_file("$root/tools/$tool", "#!/bin/sh\n$script\n");
}

stand_in(test => 'cp log build/meson-logs/testlog.json');
stand_in($_   => 'true') for qw(setup lint);

# Runs CI on one test that passes, and one with this result and output.
sub ci ($result, $output) {
    my @tests = (
        {name => 'fastaes:a / sound', result => 'OK',    stdout => "ok 1\n1..1\n"},
        {name => 'fastaes:a / tried', result => $result, stdout => $output},
    );
    write_file("$root/log", join q{}, map { encode_json($_) . "\n" } @tests);
    my $run = run(["$root/.ci/run"]);
    return ($run->{status} == 0 ? 'green' : 'red') . "\n$run->{output}";
}

like ci(OK => "ok 1\n"), qr/\Agreen .* ^2[ ]passed,[ ]0[ ]failed,[ ]0[ ]skipped\n\z/xms, 'all pass';
like ci(OK => "ok 1 # SKIP this CPU cannot run vaes512\n"),
    qr/\Agreen .* vaes512 .* 1[ ]skipped/xms,
    'a skip that is on the list is shown';

my %PLANTED = (
    'one check'            => [OK   => "ok 1 # skip planted\n"],
    'a whole test'         => [SKIP => "1..0 # SKIP planted\n"],
    'a check of a subtest' => [OK   => "#    ok 1 # skip planted\nok 1 - outer\n"],
    'a whole subtest'      => [OK   => "    1..0 # SKIP planted\nok 1 - outer\n"],
);
for my $name (sort keys %PLANTED) {
    like ci($PLANTED{$name}->@*), qr/\Ared .* planted[ ][(]tried[)] .* [ ]1[ ]failed/xms,
        "skipping $name";
}
like ci(SKIP    => q{}),          qr/\Ared .* no[ ]reason/xms, 'a skip with no reason';
like ci(FAIL    => "not ok 1\n"), qr/\Ared .* tried/xms,       'a failure';
like ci(TIMEOUT => q{}),          qr/\Ared .* TIMEOUT/xms,     'a test that never ends';

like ci(OK => "ok 1 # skip openssl 4.0 comes through micromamba, which is missing\n"),
    qr/\Ared .* Put[ ]micromamba[ ]on[ ]the[ ]PATH/xms,
    'the report says how to get what was skipped';
is run(["$root/tools/report", "$root/log"])->{status}, 0, 'outside CI, a skip is no failure';

stand_in(lint => 'false');
like ci(OK => "ok 1\n"), qr{\Ared .* tools/lint}xms, 'the lint counts too';

done_testing;
