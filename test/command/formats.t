#!/usr/bin/env perl

# What each release has written into configs; machine.t has the formats that take several folders.
# Never change the fixtures: machines have such text.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Basename qw(basename dirname);
use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(source_folder);
use Tool
    qw(built_module encrypting files_beside isolate json_of loaded_providers state_of succeeds);

isolate();

# A fixture with this tree's module, and with its parts as they would be in a scratch folder.
sub install ($fixture) {
    my $folder = scratch_folder();
    my $moved  = sub ($path) {
        read_file($path) =~ s{/usr/lib/\S+/fastaes[.]so}{built_module()}gexr =~
            s{/etc/ssl/}{$folder/}gxr;
    };
    for my $half (qw(first last)) {
        my $text = $moved->($fixture =~ s/enabled\z/$half/xr) or next;
        write_file("$folder/\$fastaes_enable::openssl_cnf_$half", $text);
    }
    return write_file("$folder/openssl.cnf", $moved->($fixture));
}

sub check_restored ($config, $expected) {
    succeeds([disable => '--config', $config]);
    is read_file($config), $expected, 'disable restores every byte';
    is_deeply files_beside($config), [], 'and leaves no file';
    return;
}

sub migration_warnings ($config) {
    return scalar grep { /to[ ]migrate/x } json_of([status => '--config', $config])->{warnings}->@*;
}

my @fixtures = glob source_folder() . '/test/command/format-*/*.enabled';
is scalar @fixtures, 5, 'the fixtures are there';

for my $fixture (@fixtures) {
    my $original = read_file($fixture =~ s/enabled\z/original/xr);
    subtest basename(dirname($fixture)) . q{, } . basename($fixture) => sub {
        my $config = install($fixture);
        is state_of(encrypting($config)), 'used', 'it works';
        is migration_warnings($config),   1,      'status asks for a migration';
        check_restored($config, $original);

        # The note of an added newline goes with the comments.
        my $uncommented = sub ($text) { $text =~ s/(?:^|(?<=\xbf))[#].*\n//gxmr };
        $config = install($fixture);
        write_file($config, $uncommented->(read_file($config)));
        is migration_warnings($config), 1, 'also once the comments are stripped';
        check_restored($config, $uncommented->($original =~ s/[^\n]\K\z/\r\n/xr));

        $config = install($fixture);
        my $report = json_of([enable => '--config', $config]);
        is_deeply [0 + $report->{changed}, $report->{modes}], [1, [qw(gcm ctr)]],
            'enable migrates it, with its modes';
        is scalar(files_beside($config)->@*), $fixture =~ /copy/x ? 0 : 2, 'and leaves no old file';
        is migration_warnings($config),       0,                           'the warning is gone';
        is state_of(encrypting($config)),     'used',                      'it still works';
        check_restored($config, $original);
    };
}

subtest 'settings of its own, through the migration' => sub {
    my $config = install(source_folder() . '/test/command/format-1/plain.enabled');
    my $inside = "fastaes_provider::ghash = masked\n";
    my $below  = "[fastaes_provider]\nkernel = portable\n";
    write_file($config, read_file($config) =~ s/^(?=[#][ ]END)/$inside/xmr . $below);
    succeeds([enable => '--config', $config]);
    my $process = encrypting($config);
    is_deeply [json_of([status => $process->pid])->{processes}[0]->@{qw(kernel ghash)}],
        [qw(portable masked)], 'still count';
    check_restored($config,
        $inside . read_file(source_folder() . '/test/command/format-1/plain.original') . $below);
};

subtest 'settings of its own, in sections of ours' => sub {
    my $fixture = source_folder() . '/test/command/format-2/plain.enabled';
    my $config  = install($fixture);
    write_file($config,
        read_file($config) . "[fastaes_providers]\nlegacy = on\n[on]\nactivate = 1\n");
    succeeds([enable => '--config', $config]);
    is_deeply loaded_providers($config), [qw(default fastaes legacy)], 'still count';

    $config = install($fixture);
    write_file($config,
        read_file($config) . "[fastaes_algorithms]\ndefault_properties = fips=no\n");
    like json_of([enable => '--config', $config])->{error},
        qr/\[fastaes_algorithms\][ ]would[ ]no[ ]longer/x,
        'or stop the migration';
};

done_testing;
