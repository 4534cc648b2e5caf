package Fastaes::Switch::Syntax;

# Writes single lines of an OpenSSL config, and reads the few that OpenSSL's parser keeps to itself.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(assigned_value assignment included_path last_pragma quoted);

# The short form leaves the current section as it is, but takes only plain names.
sub assignment ($section, $name, $value) {
    my $setting = "$name = $value" =~ s/[ ]\z//xr;
    return "${section}::$setting" if $section =~ /\A[\w.-]+\z/xa;
    die "it refers to a section \"$section\", and OpenSSL allows no such name\n"
        if $section =~ /[^ \t!%&*+,.\/;?@^~|\w-]/xa;
    return ("[$section]", $setting, '[default]');
}

sub quoted ($path) {
    die "a config cannot hold a path or a value that has a line break\n" if $path =~ /[\r\n]/x;
    return $path =~ m{\A[\w/.,+-]+\z}xa ? $path : q{"} . $path =~ s/(["\\])/\\$1/gxr . q{"};
}

# A value without its comment, quotes and escapes. Variables stay as they are.
sub _unquoted ($value) {
    my $quotation = qr/ " (?:\\.|[^"\\])* " | ' (?:\\.|[^'\\])* ' /x;
    my ($code)    = $value =~ /\A \s* ((?: $quotation | \\. | [^#] )*)/x;
    $code =~ s/\s+\z//xa;
    return $code =~ s{ ($quotation) | (\\.) }{ ($2 // substr $1, 1, -1) =~ s/\\(.)/$1/gr }gexr;
}

# The path that a line includes, if it does.
sub included_path ($line) {
    my ($value) = $line =~ /\A (?:\xef\xbb\xbf)? \s* (?:\w+::)? [.]include (?:\s*=|\s) (.*)/xa
        or return;
    return _unquoted($value);
}

sub last_pragma ($text, $name) {
    my @values = $text =~ /^ \s* [.]pragma [\s=]+ \Q$name\E \s*:\s* ([^#\r\n]*?) \s* (?:[#]|$)/gxm;
    return $values[-1];
}

# The value that a line such as "section::name = value" gives to $name.
sub assigned_value ($text, $name) {
    my ($value) = ($text // q{}) =~ /^ \s* \Q$name\E \s*= (.*)/xm;
    return defined $value ? _unquoted($value) : undef;
}

1;
