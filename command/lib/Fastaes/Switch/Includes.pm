package Fastaes::Switch::Includes;

# Follows a config's includes, which OpenSSL's parser does without telling.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd                     qw(abs_path);
use Exporter                qw(import);
use Fastaes::File           qw(read_file);
use Fastaes::Switch::Syntax qw(included_path last_pragma quoted);
use File::Basename          qw(dirname);
use List::Util              qw(any first uniq);

our @EXPORT_OK = qw(included_files included_folders preview text_before would_include);

# The folders that the text itself includes, by absolute paths.
sub included_folders ($text) {
    return uniq map { abs_path($_) } grep { m{\A/}x && -d }
        map { included_path($_) } split /^/xm, $text // q{};
}

# The lines that OpenSSL reads before it comes to one of those folders.
sub text_before ($text, $folder) {
    my @lines = split /^/xm, $text;
    my $place = first {
        any { $_ eq $folder }
            included_folders($lines[$_])
    } keys @lines;
    return join q{}, @lines[0 .. $place - 1];
}

# A text that means to OpenSSL 3 what this one will mean once $files are written, so that it can be
# tried first. $files maps paths to their new texts, or to undef.
sub preview ($text, $files) {
    return join q{}, map { _preview_line($_, $files) } split /^/xm, $text // q{};
}

sub _preview_line ($line, $files) {
    my ($path) = included_path($line);
    return $line                     if !defined $path || $path !~ m{\A/}x;
    $path = abs_path($path) // $path if !exists $files->{$path};

    my @ours = grep { $_ eq $path || _is_read_with($_, $path) } sort keys $files->%*
        or return $line;
    my @others = map { '.include = ' . quoted($_) . "\n" }
        grep { !exists $files->{$_} } _files_of_folder($path);

    # These count as empty from here on, or a file that includes itself would be previewed for ever.
    my %rest = ($files->%*, map { $_ => undef } @ours);
    return join q{}, @others,
        map { preview($files->{$_}, \%rest) =~ s/\A\xef\xbb\xbf//xr . "\n" } @ours;
}

sub _is_read_with ($file, $folder) {
    return dirname($file) eq $folder && $file =~ m{[^/][.](?:cnf|conf)\z}xi;
}

sub _files_of_folder ($folder) {
    opendir my $listing, $folder or return;
    return grep { _is_read_with($_, $folder) } map { "$folder/$_" } readdir $listing;
}

# Whether OpenSSL would come to the file $target, existing or not, from this text. $settings are the
# text's, and give the values of variables.
sub would_include ($text, $settings, $target) {
    return any { $_ eq $target || _is_read_with($target, $_) } _reached($text, $settings);
}

# The files that OpenSSL reads from this text, however indirectly.
sub included_files ($text, $settings) {
    return grep { -f && -r } _reached($text, $settings);
}

sub _reached ($text, $settings) {
    my @texts = ($text);
    my (@paths, %seen, $base);
    while (defined(my $next = shift @texts)) {
        $base = $ENV{OPENSSL_CONF_INCLUDE} // last_pragma($next, 'includedir') // $base;
        for my $written (map { included_path($_) } split /^/xm, $next) {
            my $path = _expanded($written, $settings);
            $path = abs_path($path =~ m{\A/}x ? $path : ($base // q{.}) . "/$path") // next;
            my @files = -d $path ? map { abs_path($_) // () } _files_of_folder($path) : $path;
            push @paths, $path, @files;
            push @texts, map { read_file($_) } grep { -f && -r && !$seen{$_}++ } @files;
        }
    }
    return uniq @paths;
}

sub _expanded ($path, $settings) {
    my $value_of = sub ($section, $name) {
        return $settings->value($section,  $name) // ($section eq 'ENV' ? $ENV{$name} : undef)
            // $settings->value('default', $name) // q{};
    };
    return $path =~ s/\$ [{(]? (?:(\w+)::)? (\w+) [})]?/$value_of->($1 || 'default', $2)/gexr;
}

1;
