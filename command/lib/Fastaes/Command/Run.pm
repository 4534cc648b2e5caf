package Fastaes::Command::Run;

# `fastaes run`: become a command, under a private copy of the config that has fastaes. No process is
# left in between, so signals and the exit status need no passing on.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Digest::SHA            qw(sha256_hex);
use Exporter               qw(import);
use Fastaes::Switch::Edits qw(apply_edits);
use Fastaes::File          qw(lock_folder_of with_parents);
use Fastaes::Switch::Holder;
use Fastaes::Switch::Proposal qw(propose);
use Fastaes::Switch::Site;
use Cwd        qw(abs_path);
use Fcntl      qw(S_IWGRP S_IWOTH S_IXOTH);
use File::Path qw(make_path);
use File::Spec;
use List::Util qw(all first);

our @EXPORT_OK = qw(run_command);

my $CANNOT_RUN = 126;

sub run_command ($tree, $options, $program, @command) {
    local $ENV{OPENSSL_CONF} = _write_config($tree, $options);

    # The variable would override the option.
    delete local $ENV{FASTAES_MODES} if defined $options->{modes};
    no warnings qw(exec);    ## no critic (ProhibitNoWarnings)
    exec {$program} @command or print {*STDERR} "fastaes: cannot run $command[0]: $!\n";
    return $CANNOT_RUN;
}

# The copy stays, for a daemon outlives its command and may start others. Runs with the same config
# and options share one.
sub _write_config ($tree, $options) {
    my $facts = $tree->{probe}->facts;
    my $site =
        Fastaes::Switch::Site->new($options->{config} // $facts->{config}, $facts->{system_config});
    my $text   = $site->own_text;
    my $module = File::Spec->rel2abs($options->{module} // $tree->{module});
    my $key    = join "\0", $text, $module, $options->{modes} // q{};
    my $path   = sprintf '%s/run-%.16s.cnf', _private_folder(), sha256_hex($key);

    my $lock     = lock_folder_of($path);
    my $proposal = propose(
        $tree, $site, $options->%{qw(module modes)},
        usual_modes => 'all',
        outer       => Fastaes::Switch::Holder->new($path, own => $text, model => $site->path),
    );
    die "cannot add fastaes to ${\ $site->path}: $proposal->{refusal}\n" if $proposal->{refusal};
    apply_edits($proposal->{edits});
    return $path;
}

# Whoever can write there can run code in the command. Root's servers change to other users, who
# must still be able to read it.
sub _private_folder () {
    my @folders = (
        (map { "$_/fastaes/run" } grep { m{\A/}x } $ENV{XDG_CACHE_HOME} // ()),
        $> == 0 ? '/run/fastaes' : (),
        (map { "$_/.cache/fastaes/run" } grep { m{\A/}x && -o } $ENV{HOME} // ()),
        File::Spec->tmpdir . "/fastaes-$>",
    );
    my $umask  = umask 022;
    my $folder = first { ($> != 0 || _is_open($_)) && _make_private_folder($_) } @folders;
    umask $umask;
    return abs_path($folder // die "there is no permission to keep a config in $folders[-1]\n");
}

sub _is_open ($folder) {
    return all { (stat)[2] & S_IXOTH }
        map { with_parents(abs_path($_)) } grep { -d } with_parents($folder);
}

sub _make_private_folder ($folder) {
    make_path($folder, {error => \my $errors});
    my $mode = (lstat $folder)[2] // return 0;
    return -d _ && -o _ && -w _ && !($mode & (S_IWGRP | S_IWOTH));
}

1;
