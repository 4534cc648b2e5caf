#!/usr/bin/env perl

# How `enable` and `disable` treat the file, and what they print.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Basename qw(dirname);
use File::Copy     qw(cp);
use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(build_folder);
use Harness::Process qw(must_run run start);
use Tool             qw(
    built_module command_with config_with enabled encrypting fastaes files_beside isolate json_of
    loaded_providers new_config script state_of succeeds
);

my $is_isolated = isolate();
my $TEXT        = config_with(alg_section => 'default_properties = fips=no') =~ s/\n\z//xr;
my $NOBODY      = 65_534;

# Changes an enabled config, and returns what `disable` then makes of it.
sub disabled_after ($edit) {
    my $config = enabled($TEXT);
    local $_ = read_file($config);
    write_file($config, $edit->());
    succeeds([disable => '--config', $config]);
    return read_file($config);
}

subtest 'the file keeps its link, owner and mode' => sub {
    my $config = new_config($TEXT);
    my $link   = dirname($config) . '/link.cnf';
    symlink 'openssl.cnf', $link or die "cannot link: $!\n";
    chown $NOBODY, $NOBODY, $config;
    chmod 0640, $config;
    my @attributes = (stat $config)[2, 4, 5];

    for my $command (qw(enable disable)) {
        my ($before, $inode) = (read_file($config), (stat $config)[1]);
        utime 1, 1, $config;
        succeeds([$command], env => {OPENSSL_CONF => $link});
        isnt read_file($config), $before, 'the file that OpenSSL would read has changed';
        isnt((stat $config)[1], $inode, 'by rename');
        isnt((stat $config)[9], 1,      'with a new date');
        is readlink $link, 'openssl.cnf', 'the link stays';
        is_deeply [(stat $config)[2, 4, 5]], \@attributes, 'so do mode, owner and group';
    }
};

subtest 'and its access list' => sub {
    my $config = new_config($TEXT);
    run([qw(setfacl -m), "u:$NOBODY:r", $config])->{status} == 0
        or plan skip_all => 'setfacl is missing, or the file system has no access lists';
    succeeds([enable => '--config', $config]);
    like must_run([qw(getfacl -n), $config]), qr/^user:$NOBODY:r/xm, 'the entry stays';
};

subtest 'a missing default config comes and goes' => sub {
    my %environment = (env => {OPENSSL_CONF => my $config = scratch_folder() . '/openssl.cnf'});
    succeeds(['enable'], %environment);
    is state_of(encrypting($config)),    'used',   'it works';
    is sprintf('%o', (stat $config)[2]), '100644', 'for every user';
    succeeds(['disable'], %environment);
    ok !-e $config, 'it is gone';
    like succeeds(['disable'], %environment), qr/\ANothing[ ]changed/x, 'and stays gone';
};

subtest 'disable goes ahead in spite of a hard link' => sub {
    my $config = enabled($TEXT);
    link $config, "$config.2" or die "cannot link: $!\n";
    like succeeds([disable => '--config', $config]), qr/^Warning:.*hard[ ]links/xm, 'and warns';
    is read_file($config), $TEXT, 'the file is restored';
};

subtest '--dry-run' => sub {
    for my $step (['enable', new_config($TEXT), q{+}], ['disable', enabled($TEXT), q{-}]) {
        my ($command, $config, $sign) = $step->@*;
        my @before = (read_file($config), files_beside($config));
        like succeeds([$command, '--dry-run', '--config', $config]),
            qr/^[$sign]fastaes_provider::activate .* ^Nothing[ ]changed/xms, 'prints the diff';
        ok json_of([$command, '--dry-run', '--config', $config])->{changed}, 'says what would be';
        is_deeply [read_file($config), files_beside($config)], \@before, 'and changes nothing';
    }
};

subtest '--json' => sub {
    my $config  = new_config($TEXT);
    my $reader  = encrypting($config);
    my @reports = map { json_of([$_, '--config', $config]) } qw(enable enable disable disable);
    is_deeply [map { "$_->{exit} " . (0 + $_->{changed}) } @reports], ['0 1', '0 0', '0 1', '0 0'],
        'a script can tell what changed';
    is_deeply [$_->@{qw(config warnings)}, $_->{gains}{gcm}, $_->{modes}[0]],
        [$config, [], 2, 'gcm'], 'enable gives the modes and their gains'
        for @reports[0, 1];
    is_deeply [map { $_->{pid} } $reports[0]{restart}->@*], [$reader->pid], 'and what to restart';

    is $reports[0]{kernel}, json_of([status => '--config', $config])->{kernel}, 'and the kernel';

    my $refusal = json_of([enable => '--config', new_config('[oops')]);
    ok $refusal->{exit} == 1 && !$refusal->{changed}, 'a refusal is JSON too';
    like $refusal->{error}, qr/cannot[ ]read[ ]it/x, 'with its cause';
    like json_of([$_, qw(--config /nonexistent.cnf)])->{error}, qr/No[ ]such[ ]file/x,
        "so is a missing config, for $_"
        for qw(enable disable);
};

subtest '--output' => sub {
    my $config    = new_config($TEXT);
    my $output    = scratch_folder() . '/service.cnf';
    my @arguments = (enable => '--config', $config, '--output', $output);
    chmod 0600, $config;
    like succeeds(\@arguments), qr/\AChanged[ ]\Q$output\E/x, 'names the output';
    is read_file($config), $TEXT, 'leaves the config alone';
    is_deeply [map { files_beside($_)->@* } $config, $output], [], 'writes one file';
    is state_of(encrypting(new_config(read_file($output)))), 'used',   'which works anywhere';
    is sprintf('%o', (stat $output)[2]),                     '100600', 'as privately as the config';
    my $restored = new_config(read_file($output));
    succeeds([disable => '--config', $restored]);
    is read_file($restored), $TEXT, 'and is the config again after disable';
    like succeeds(\@arguments),                     qr/\ANothing[ ]changed/x, 'once';
    like succeeds([enable => '--config', $output]), qr/\ANothing[ ]changed/x, 'it stays one file';

    my $warnings = sub { "@{json_of([status => '--config', $output])->{warnings}}" };
    succeeds([enable => '--config', $config]);
    is $warnings->(), q{}, 'enabling the source is no change to it';
    write_file($config, "# hardened\n" . read_file($config));
    like $warnings->(), qr/copy[ ]of[ ]\Q$config\E,[ ]which[ ]has[ ]changed/x, 'an edit is';
    succeeds(\@arguments);
    is $warnings->(), q{}, 'until the copy is renewed';
};

subtest '--output harms no file' => sub {
    my $folder = scratch_folder();
    mkdir "$folder/conf.d" or die "cannot create a folder: $!\n";
    my $module = write_file("$folder/fastaes.so", read_file(built_module()));
    my $nested = write_file("$folder/nested.cnf", ".include $folder/conf.d\n");
    for my $case (
        [$TEXT,                                     $module,                   'did not write it'],
        [$TEXT,                                     enabled($TEXT),            'did not write it'],
        [".include $folder/conf.d\n",               "$folder/conf.d/copy.cnf", 'include itself'],
        [".include $nested\n",                      "$folder/conf.d/copy.cnf", 'include itself'],
        ["d = $folder\n.include = \$d/later.cnf\n", "$folder/later.cnf",       'include itself'],
        )
    {
        my ($text, $output, $cause) = $case->@*;
        my $before = read_file($output);
        my $result = fastaes([enable => '--config', new_config($text), '--output', $output]);
        like "$result->{exit} $result->{errors}", qr/\A1[ ].*\Q$cause\E/x, $cause;
        ok read_file($output) eq $before, 'the file is as it was';
    }
};

subtest '--module' => sub {
    my $folder = scratch_folder() . q{/a "b" $c #d \e};
    mkdir $folder                            or die "cannot create $folder: $!\n";
    cp(built_module(), "$folder/renamed.so") or die "cannot copy the module: $!\n";
    chmod 0700, $folder;

    my $config = enabled($TEXT);
    like succeeds([enable => '--config', $config, '--module', "$folder/renamed.so"]),
        qr/^Warning:[ ]\Q$folder\E[ ]is[ ]closed/xm, 'warns that other users cannot reach it';
    my $process = encrypting($config);
    like read_file('/proc/' . $process->pid . '/maps'), qr/renamed[.]so/x, 'takes any path';

    chmod 0777, $folder;
    like succeeds([status => '--config', $config]), qr/^Warning:[ ]another[ ]user[ ]can[ ]write/xm,
        'status warns that other users can replace it';

    my $odd = write_file("$folder/my \$1.cnf", $TEXT);
    succeeds([enable => '--config', $odd]);
    is state_of(encrypting($odd)), 'used', 'the config can have any path too';
};

subtest 'edits made since' => sub {
    is disabled_after(sub { "# above\n$_" }),      "# above\n$TEXT", 'above the block';
    is disabled_after(sub { s/fips=no/x.y=z/xr }), $TEXT =~ s/fips=no/x.y=z/xr, 'below it';
    is disabled_after(sub { s/\n/\r\n/gxr }),      $TEXT =~ s/\n/\r\n/gxr,      'to every line end';

    my $lines  = "a = b\n# fastaes is on trial\nfastaes_provider::ghash = masked\n";
    my $inside = sub { s/^(?=[#][ ]END)/$lines/xmr };
    is disabled_after($inside), "$lines$TEXT", 'inside it';

    my $config = enabled($TEXT);
    write_file($config, "# above\n" . $inside->()) for my $text = read_file($config);
    like succeeds([enable => '--config', $config]), qr/\ANothing[ ]changed/x, 'enable keeps them';
};

subtest 'a folder that the config includes' => sub {
    my $config = new_config(q{});
    my $folder = dirname($config) . '/openssl.d';
    my $text = config_with(providers => 'default = on') . ".include $folder\n[req]\nprompt = no\n";
    mkdir $folder or die "cannot create $folder: $!\n";
    write_file("$folder/$_.cnf", "[loaded]\nlegacy = on\n") for qw(a z);
    write_file($config,          $text);

    like succeeds([enable => '--config', $config]), qr/\AChanged[ ]\Q$folder\E/x, 'gets a drop-in';
    is read_file($config),            $text,  'the config is untouched';
    is state_of(encrypting($config)), 'used', 'it works';
    is_deeply loaded_providers($config), [qw(default fastaes legacy)], 'beside the other drop-ins';
    like succeeds([enable => '--config', $config]), qr/\ANothing[ ]changed/x, 'once';
    succeeds([disable => '--config', $config]);
    is_deeply files_beside("$folder/a.cnf"), ['z.cnf'], 'disable takes it away';
};

subtest 'several at once' => sub {
    my $config = new_config($TEXT);
    my @runs =
        map { start([build_folder() . '/command/fastaes', enable => '--config', $config]) } 1 .. 3;
    is_deeply [sort map { $_->finish->{output} =~ /\A(\w+)/x } @runs],
        [qw(Changed Nothing Nothing)],
        'one changes the file';
    succeeds([disable => '--config', $config]);
    is read_file($config), $TEXT, 'as if alone';
};

subtest 'a killed run' => sub {
    my ($config, $temporary) = (new_config($TEXT), scratch_folder());
    my $probe  = build_folder() . '/command/fastaes-probe';
    my $killer = script(qq{[ "\$1" = trial ] && kill -9 \$PPID; exec $probe "\$@"});
    is fastaes(
        [enable => '--config', $config],
        command_with(probe => $killer),
        env => {TMPDIR => $temporary}
        )->{exit},
        -1, 'dies in its trial';
    is_deeply [map { files_beside($_)->@* } $config, "$temporary/x"], [], 'and leaves no file';

    write_file(dirname($config) . '/.fastaes-AbCd0123', 'half a con');
    succeeds([$_, '--config', $config]) for qw(enable disable);
    is_deeply files_beside($config), [], 'what one leaves as it writes, the next clears away';
};

subtest 'a full disk' => sub {
    plan skip_all => 'a small file system needs a mount namespace' if !$is_isolated;
    my $folder = scratch_folder();
    must_run([qw(mount -t tmpfs -o size=1 none), $folder]);
    my $result = fastaes([enable => '--config', write_file("$folder/openssl.cnf", $TEXT)]);
    like "$result->{exit} $result->{errors}", qr/\A1[ ].*No[ ]space/x, 'is the cause';
    is read_file("$folder/openssl.cnf"), $TEXT, 'the file is whole';
    is_deeply files_beside("$folder/openssl.cnf"), [], 'no other is left';
    must_run(['umount', $folder]);
};

done_testing;
