package Fastaes::Switch::Copy;

# The file of `enable --output`: a self-contained copy of a config, which remembers its source.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Digest::SHA               qw(sha256_hex);
use Exporter                  qw(import);
use Fastaes::File             qw(is_same_file read_file);
use Fastaes::Switch::Block    qw(noted);
use Fastaes::Switch::Includes qw(would_include);
use Fastaes::Switch::Legacy   qw(old_format old_note);
use Fastaes::Switch::Site;

our @EXPORT_OK = qw(changed_source existing_copy new_copy);

# These two return {path, model, old, own, notes}: the copy's text now, the text that it is to have
# apart from the block, and the block's notes on its source.
sub new_copy ($probe, $site, $path) {
    my $old = read_file($path);

    # A copy in format 1 has no notes.
    my $is_copy =
        _notes_in($old) || old_format($old) == 1 && !is_same_file($path, $probe->system_config);
    die "$path exists, and `fastaes enable --output` did not write it: remove it first\n"
        if length $old && !$is_copy;

    my $own = _whole_text($site);
    die "$site->{path} includes $path, so a copy there would include itself\n"
        if would_include($own, $probe->trial($own)->{settings}, $path);
    return {
        path  => $path,
        model => defined $old ? $path : $site->{path},
        old   => $old,
        own   => $own,
        notes => {copy_of => $site->{name}, copy_sha256 => sha256_hex($own)},
    };
}

sub existing_copy ($site) {
    my $notes = _notes_in($site->{old}) // return;
    return {$site->%{qw(path old own)}, model => $site->{path}, notes => $notes};
}

# The source of a copy, if it can be read and is no longer what was copied.
sub changed_source ($probe, $text) {
    my $notes = _notes_in($text) // return;
    return if !-f $notes->{copy_of};
    my $site = eval { Fastaes::Switch::Site->new($probe, $notes->{copy_of})->read_files } // return;
    return sha256_hex(_whole_text($site)) ne $notes->{copy_sha256} ? $notes->{copy_of} : ();
}

sub _notes_in ($text) {
    my %notes = map { $_ => noted($text, $_) // old_note($text, $_) } qw(copy_of copy_sha256);
    return (grep { !defined } values %notes) ? undef : \%notes;
}

sub _whole_text ($site) {
    return join "\n", $site->{own} // q{}, ($site->{wrapper} // {})->{additions} || ();
}

1;
