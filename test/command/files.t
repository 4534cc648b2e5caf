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
use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(must_run run start);
use Tool             qw(
    built_module command_with config_with encrypting fastaes isolate new_config script state_of
    succeeds
);

my $is_isolated = isolate();
my $TEXT        = config_with(alg_section => 'default_properties = fips=no') =~ s/\n\z//xr;
my $NOBODY      = 65_534;

sub enabled_text () {
    state $text = do {
        my $config = new_config($TEXT);
        succeeds([enable => '--config', $config]);
        read_file($config);
    };
    return $text;
}

sub disabled ($text) {
    my $config = new_config($text);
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
    my $config = new_config(enabled_text());
    link $config, "$config.2" or die "cannot link: $!\n";
    like succeeds([disable => '--config', $config]), qr/^Warning:.*hard[ ]links/xm, 'and warns';
    is read_file($config), $TEXT, 'the file is restored';
};

subtest '--dry-run' => sub {
    for my $step (['enable', $TEXT, q{+}], ['disable', enabled_text(), q{-}]) {
        my ($command, $text, $sign) = $step->@*;
        my $config = new_config($text);
        like succeeds([$command, '--dry-run', '--config', $config]),
            qr/^[$sign]fastaes_provider::activate .* ^Nothing[ ]changed/xms, 'prints the diff';
        is read_file($config), $text, 'and changes nothing';
    }
};

subtest '--output' => sub {
    my $config    = new_config($TEXT);
    my $output    = scratch_folder() . '/service.cnf';
    my @arguments = (enable => '--config', $config, '--output', $output);
    chmod 0600, $config;
    like succeeds(\@arguments), qr/\AChanged[ ]\Q$output\E/x, 'names the output';
    is read_file($config),               $TEXT,          'leaves the config alone';
    is read_file($output),               enabled_text(), 'writes the merged text';
    is sprintf('%o', (stat $output)[2]), '100600',       'as privately as the config';
    like succeeds(\@arguments), qr/\ANothing[ ]changed/x, 'once';
};

subtest '--module' => sub {
    my $folder = scratch_folder() . q{/a "b" $c #d \e};
    mkdir $folder                            or die "cannot create $folder: $!\n";
    cp(built_module(), "$folder/renamed.so") or die "cannot copy the module: $!\n";
    chmod 0700, $folder;

    my $config = new_config(enabled_text());
    like succeeds([enable => '--config', $config, '--module', "$folder/renamed.so"]),
        qr/^Warning:[ ]\Q$folder\E[ ]is[ ]closed/xm, 'warns that other users cannot reach it';
    my $process = encrypting($config);
    like read_file('/proc/' . $process->pid . '/maps'), qr/renamed[.]so/x, 'takes any path';
    is disabled(read_file($config)), $TEXT, 'and replaces the earlier block';

    chmod 0777, $folder;
    like succeeds([status => '--config', $config]), qr/^Warning:[ ]another[ ]user[ ]can[ ]write/xm,
        'status warns that other users can replace it';
};

subtest 'edits made since' => sub {
    my $text = enabled_text();
    is disabled("# above\n$text"),            "# above\n$TEXT",            'above the blocks';
    is disabled($text =~ s/fips=no/x.y=z/xr), $TEXT =~ s/fips=no/x.y=z/xr, 'between them';
    is disabled("${text}a = b\n"),            "$TEXT\na = b\n",            'below them';
    is disabled($text =~ s/\n/\r\n/gxr),      $TEXT =~ s/\n/\r\n/gxr,      'to every line end';

    my $setting = "# fastaes is on trial\nfastaes_provider::ghash = masked\n"
        . "fastaes_providers::legacy = old\nold::activate = 1\n";
    my $edited = $text =~ s/^(?=[#][ ]END)/a = b\n$setting/xmr;
    is disabled($edited), "a = b\n$setting$TEXT", 'inside one';

    my $config = new_config("# above\n$edited");
    like succeeds([enable => '--config', $config]), qr/\ANothing[ ]changed/x, 'enable keeps them';
};

# Never change these files: machines have such text in their configs.
subtest 'format 1 can still be disabled' => sub {
    my @fixtures = glob source_folder() . '/test/command/format-1/*.enabled';
    is scalar @fixtures, 2, 'the fixtures are there';
    is disabled(read_file($_)), read_file(s/enabled\z/original/xr), 'every byte is back'
        for @fixtures;
};

subtest 'several at once' => sub {
    my $config = new_config($TEXT);
    my @runs =
        map { start([build_folder() . '/command/fastaes', enable => '--config', $config]) } 1 .. 3;
    is_deeply [sort map { $_->finish->{output} =~ /\A(\w+)/x } @runs],
        [qw(Changed Nothing Nothing)],
        'one changes the file';
    is read_file($config), enabled_text(), 'as if alone';
};

subtest 'a full disk' => sub {
    plan skip_all => 'a small file system needs a mount namespace' if !$is_isolated;
    my $folder = scratch_folder();
    must_run([qw(mount -t tmpfs -o size=1 none), $folder]);
    my $result = fastaes([enable => '--config', write_file("$folder/openssl.cnf", $TEXT)]);
    like "$result->{exit} $result->{errors}", qr/\A1[ ].*No[ ]space/x, 'is the cause';
    is read_file("$folder/openssl.cnf"), $TEXT, 'the file is whole';
    is_deeply [glob "$folder/.fastaes*"], [], 'no scratch file is left';
    must_run(['umount', $folder]);
};

subtest 'the gain' => sub {
    my $output_with = sub (@bench) { succeeds([enable => '--config', new_config(q{})], @bench) };
    my $with_lead   = sub ($lead) {
        my $json = qq({"results": [{"kernel": "k", "size": "16384", "lead": $lead}]});
        return $output_with->(command_with(bench => script("echo '$json'")));
    };
    like $output_with->(),    qr/\d[.]\d\d[ ]times[ ]as[ ]fast/x,     'is measured';
    unlike $with_lead->(1.5), qr/loss/x,                              'a gain brings no warning';
    like $with_lead->(0.8),   qr/0[.]80 .* ^Warning: [^\n]* loss/xms, 'a loss does';
    like $output_with->(command_with(bench => script('exit 1'))), qr/could[ ]not[ ]be[ ]measured/x,
        'and so does a failure';
};

done_testing;
