package Fastaes::Switch::Diversion;

# On Debian and its derivatives the system's config is a dpkg conffile, and an edit to it holds back
# unattended updates of `openssl`. But OpenSSL reaches it through a link. So the link is diverted, and
# a wrapper takes its place: a file that includes the conffile, and can hold the blocks of `enable`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Fastaes::File           qw(output_of read_file replace_file);
use Fastaes::Switch::Syntax qw(included_path quoted);
use File::Basename          qw(dirname);
use File::Spec;

my $LINK = '/usr/lib/ssl/openssl.cnf';

# Where dpkg keeps the link meanwhile.
my $DIVERTED = "$LINK.fastaes-diverted";

sub link_path () {
    return $LINK;
}

sub is_in_force () {
    return -l $DIVERTED && !-l $LINK && -f _;
}

# The file that the link leads to, or led to.
sub target () {
    my $target = readlink(is_in_force() ? $DIVERTED : $LINK) // return;
    return File::Spec->rel2abs($target, dirname($LINK));
}

sub is_conffile ($path) {
    return $path =~ m{\A/etc/}x
        && output_of(qw(dpkg-query --show --showformat ${Conffiles} openssl)) =~
        /^[ ]\Q$path\E[ ]/xm;
}

# Someone else's diversion of the link stands.
sub is_possible () {
    return 1 if is_in_force();
    return is_conffile(target() // return 0)
        && output_of(qw(dpkg-divert --truename), $LINK) =~ /\A(?:\Q$LINK\E|\Q$DIVERTED\E)\n\z/x;
}

# The wrapper's present text, or undef.
sub wrapper () {
    return is_in_force() ? read_file($LINK) : undef;
}

sub new_wrapper () {
    return
          "# This file stands in for a link while fastaes is enabled. Edit the one below instead.\n"
        . '.include = '
        . quoted(target()) . "\n";
}

# The settings that someone has added to a wrapper, taking it for the config.
sub additions ($wrapper) {
    return join q{}, grep { /\A\s*[^#\s]/x && (included_path($_) // q{}) ne target() }
        split /^/xm, $wrapper // q{};
}

# The `write` of an edit, where no text means the link. At every moment the path leads to a config.
sub write_wrapper ($path, $text) {
    return _restore_link()            if !defined $text;
    return replace_file($path, $text) if is_in_force();

    my $target = readlink $LINK // die "cannot read the link $LINK: $!\n";
    unlink $DIVERTED;
    symlink $target, $DIVERTED or die "cannot create $DIVERTED: $!\n";
    eval { _divert('--add'); replace_file($path, $text); 1 } and return;

    chomp(my $cause = $@);
    unlink $DIVERTED;
    _end_diversion();
    die "$cause\n";
}

sub _restore_link () {
    rename $DIVERTED, $LINK or die "cannot restore the link $LINK: $!\n";
    return _end_diversion();
}

# With the link in its place, a diversion that stays listed harms no program.
sub _end_diversion () {
    eval { _divert('--remove'); 1 } or print {*STDERR} "fastaes: $@";
    return;
}

sub _divert ($action) {
    my $output = output_of(qw(dpkg-divert --local --no-rename --divert), $DIVERTED, $action, $LINK);
    die 'dpkg-divert failed: ', $output =~ s/\s+\z//xr, "\n" if $? != 0;
    return;
}

1;
