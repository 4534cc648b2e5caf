#!/usr/bin/env perl

# `meson install`: what it puts where, and that the result needs nothing else.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use File::Find qw(find);
use JSON::PP   qw(decode_json);
use Test::More;

use Harness::Files   qw(read_file scratch_folder);
use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(find_program must_run run);
use Tool             qw(encrypting isolate new_config state_of succeeds);

isolate();

sub files_in ($folder) {
    my @files;
    find({wanted => sub { push @files, $_ if -f }, no_chdir => 1}, $folder);
    return @files;
}

sub check_tree ($tree) {
    my ($command) = grep { m{/bin/fastaes\z}x } files_in($tree);
    my $link = scratch_folder() . '/fastaes';
    symlink $command, $link or die "cannot link: $!\n";

    my $config    = new_config("# mine\n");
    my %installed = (program => [$link], env => {OPENSSL_CONF => $config, PERL5LIB => q{}});
    like succeeds(['enable'], %installed), qr/times[ ]as[ ]fast/x, 'enable measures the gain';
    is state_of(encrypting($config)), 'used', 'the config works';
    like decode_json(succeeds([qw(status --json)], %installed))->{module}, qr/\A\Q$tree\E/x,
        'with the module of the tree';
    like succeeds([qw(bench --cipher aes-128-ctr --size 64 --seconds 0.05)], %installed),
        qr/^encrypt/xm, 'bench finds the module';
    succeeds(['disable'], %installed);
    is read_file($config), "# mine\n", 'disable restores the config';
    return;
}

subtest 'into DESTDIR' => sub {
    my $folder  = scratch_folder();
    my @install = (qw(meson install --no-rebuild -C), build_folder());
    must_run(\@install, env => {DESTDIR => "$folder/stage"});

    my @files = files_in("$folder/stage");
    for my $end (
        qw(bin/fastaes man1/fastaes.1 conf/openssl.cnf conf/systemd/fastaes.conf completions/fastaes site-functions/_fastaes)
        )
    {
        is scalar(grep { m{/\Q$end\E\z}x } @files), 1, "it installs $end";
    }
    is_deeply [grep { m{/(?:etc|ssl)/}x } @files], [], 'and no config that OpenSSL would read';

    my $modules = must_run([qw(pkg-config --variable=modulesdir libcrypto)]) =~ s/\n//xr;
    open my $old, '<', "$folder/stage$modules/fastaes.so" or die "no module in $modules: $!\n";
    must_run(\@install, env => {DESTDIR => "$folder/stage"});
    is((stat $old)[3], 0,
        'a second install does not write into the module that programs have open');
    close $old;

    rename "$folder/stage", "$folder/moved here" or die "cannot move the tree: $!\n";
    check_tree("$folder/moved here");
};

subtest 'the manual page' => sub {
    my $groff = find_program('groff') or plan skip_all => 'groff is not installed';
    my $page  = run([$groff, qw(-man -ww -Tascii -P-cbou), source_folder() . '/command/fastaes.1']);
    is $page->{errors}, q{}, 'formats without a warning';
    like $page->{output}, qr/\Q$_\E/x, "describes $_"
        for succeeds(['--help']) =~ /^[ ]{2}([\w-]+)/gxm;
};

done_testing;
