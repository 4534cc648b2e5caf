package Fastaes::Switch::Copy;

# The file of `enable --output`: a self-contained copy of a config, which remembers its source.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Digest::SHA               qw(sha256_hex);
use Exporter                  qw(import);
use Fastaes::Switch::Blocks   qw(has_format);
use Fastaes::File             qw(is_same_file read_file);
use Fastaes::Switch::Includes qw(would_include);
use Fastaes::Switch::Holder;
use Fastaes::Switch::Site;
use Fastaes::Switch::Syntax qw(quoted recorded);

our @EXPORT_OK = qw(changed_source copy_holder existing_copy);

sub copy_holder ($probe, $site, $path) {
    my $old = read_file($path);
    die "$path exists, and `fastaes enable --output` did not write it: remove it first\n"
        if length $old && !_is_copy($old, $path, $probe->facts->{system_config});

    my $text = $site->own_text;
    die "${\ $site->path} includes $path, so a copy there would include itself\n"
        if would_include($text, $probe->settings($text), $path);
    return Fastaes::Switch::Holder->new(
        $path,
        old       => $old,
        own       => $text,
        model     => defined $old ? $path : $site->path,
        is_inline => 1,
        records   => _records($site->name, sha256_hex($text)),
    );
}

# Release 0.1 wrote copies just as it wrote the system's config.
sub _is_copy ($text, $path, $system_config) {
    return defined recorded($text, 'copy_of')
        || has_format($text, 1) && !is_same_file($path, $system_config);
}

sub _records ($source, $digest) {
    return ['fastaes_enable::copy_of = ' . quoted($source),
        "fastaes_enable::copy_sha256 = $digest"];
}

# A holder for a config that is itself a copy, so that it stays self-contained.
sub existing_copy ($site) {
    my ($source, $digest) = map { recorded($site->config->old, $_) } qw(copy_of copy_sha256);
    return if !defined $source || !defined $digest;
    return Fastaes::Switch::Holder->new(
        $site->path,
        is_inline => 1,
        records   => _records($source, $digest)
    );
}

# The source of a copy, if it can be read and is no longer what was copied.
sub changed_source ($text, $system_config) {
    my $source = recorded($text, 'copy_of') // return;
    return if !-f $source;
    my $now = eval { Fastaes::Switch::Site->new($source, $system_config)->own_text } // return;
    return sha256_hex($now) ne (recorded($text, 'copy_sha256') // q{}) ? $source : ();
}

1;
