#!/usr/bin/env perl

# The man page names every option, setting, exit status and JSON field that the command has.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use JSON::PP   qw(decode_json);
use List::Util qw(pairkeys uniq);
use Test::More;

use Fastaes::Command;
use Fastaes::Switch::Probe;
use Harness::Files   qw(read_file scratch_folder);
use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(find_program);
use Tool qw(built_module enabled encrypting fastaes isolate new_config real_command succeeds);

my $is_isolated = isolate();
my $PAGE        = read_file(source_folder() . '/command/fastaes.1') =~ s/\\-/-/gxr;

sub section ($title) {
    my ($level, $text) = $PAGE =~ /^[.](S[HS])[ ]\Q$title\E\n(.*)/xms or die "no section $title\n";
    return $text =~ s/^[.](?:SH|$level)[ ].*//xmsr;
}

# Those that are not set in bold there.
sub missing_from ($title, @names) {
    my $text    = section($title);
    my %is_bold = map { $_ => 1 } map { split /[\s",]+/x } $text =~ /^[.]B[IR]?[ ](.*)/gxm,
        $text =~ /\\fB(.*?)\\f/gx;
    return [grep { !$is_bold{$_} } uniq @names];
}

sub are_in ($title, $what, @names) {
    die "found no $what\n" if !@names;
    return is "@{missing_from($title, @names)}", q{}, "$title: $what";
}

is_deeply missing_from('OPTIONS', qw(--config --conf --force)), [qw(--conf --force)],
    'the check can fail';

for my $name (pairkeys Fastaes::Command::commands()) {
    my $help = succeeds([$name, '--help'], real_command());
    like $help, qr/\Ausage:[ ]fastaes[ ]$name\b(?!.*^\s+fastaes[ ](?!$name))/xms,
        "$name --help describes that command";
    are_in('COMMANDS',    $name,                  $name);
    are_in('OPTIONS',     "those of $name",       $help =~ /^[ ]{2}(--[\w-]+)/gxm);
    are_in('EXIT STATUS', "the numbers of $name", $help =~ s/.*^Exit//xmsr =~ /(\d+)/gx)
        if $name ne 'bench';
}

# The settings are those that the module's source names.
my @variables =
    map { read_file($_) =~ /"(FASTAES_[A-Z]+)"/gx } glob source_folder() . '/provider/{,*/}*.c';
my $load =
    Fastaes::Switch::Probe->new(build_folder() . '/command/fastaes-probe')->load(built_module());
are_in('SETTINGS', 'names and variables', map { ($_, lc s/FASTAES_//xr) } @variables);
are_in('SETTINGS', 'modes',               $load->{all_modes}->@*);

# The keys of these are data: ciphers and modes.
my %IS_TABLE = map { $_ => 1 } qw(ciphers counters gains);

sub fields ($data, $is_table = 0) {
    return map { fields($_) } $data->@* if ref $data eq 'ARRAY';
    return                              if ref $data ne 'HASH';
    return map { ($is_table ? () : $_, fields($data->{$_}, $IS_TABLE{$_})) } keys $data->%*;
}

sub check_json ($title, @arguments) {
    my $output = fastaes([@arguments, '--json'], real_command())->{output};
    return are_in($title, "the fields of $arguments[0]", fields(decode_json($output)));
}

my $config = enabled("[fastaes_provider]\ncounters = on\n");
my $busy   = encrypting($config);
check_json('enable, disable and migrate', $_, '--dry-run', '--config', $config)
    for qw(enable disable);
check_json('enable, disable and migrate', qw(enable --modes gcm --config), $config);
check_json('status',                      status => '--config', $config);
check_json('status PID and status --all', status => $busy->pid);
check_json('status PID and status --all', qw(status --all)) if $is_isolated;
check_json('bench',                       qw(bench --trial aes-128-gcm:encrypt:64 --seconds 0.01));

are_in('METRICS', 'their names', succeeds([qw(status --prometheus)]) =~ /^[#][ ]TYPE[ ](\w+)/gxm)
    if $is_isolated;

my $report = scratch_folder() . '/report.json';
fastaes(
    [
        qw(profile --json --output), $report, find_program('openssl'), qw(enc -aes-128-ctr -K),
        1 x 32,
        -iv => 2 x 32,
        -in => $0
    ],
    real_command()
);
are_in('profile', 'its fields', fields(decode_json(read_file($report))));

done_testing;
