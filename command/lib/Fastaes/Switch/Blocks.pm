package Fastaes::Switch::Blocks;

# The stored formats: how `enable` marks its lines, so that any later release can take them out.
#
# Lines are only ever added, in a block at the top of a file and sometimes one at the end:
#
#     # BEGIN fastaes (format 2)
#     ...
#     # END fastaes
#
# ", created the file" or ", added a newline" may follow the number. A line between the marks that
# `enable` did not write is someone's edit, and stays.
#
# Tools strip comments, so each line can also be told without the marks. In format 2 it assigns to
# the section [fastaes_enable], or ends in $TAG. Format 1, of release 0.1, is only read.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(any);

our @EXPORT_OK = qw(add_blocks added_lines has_format remove_blocks);

my $FORMAT = 2;
my $TAG    = '# fastaes enable';
my ($CREATED, $NEWLINE) = (', created the file', ', added a newline');

my $BEGIN = qr/\A \s* [#] [ ]BEGIN[ ]fastaes[ ] [(] format[ ] (\d+) ([^)]*) [)]/x;
my $END   = qr/\A \s* [#] [ ]END[ ]fastaes \s* \z/x;

my $FORMAT_2_LINE  = qr/\A \s* (?: fastaes_enable:: | [^#\s] .* \Q$TAG\E \s* \z )/x;
my $FORMAT_1_PROOF = qr/^ [^#\n]* properties \s*= [^#\n]* fastaes[.]preferred=no \s* $/xm;

# Only format 2 assigns like this. Without their tags, its lines count as written by hand.
my $UNTAGGED_FORMAT_2 = qr/^ \s* default:: [^#\n]* fastaes [^#\n]* $/xm;

my @TOP_COMMENT = (
    '# Written by `fastaes enable`. Whatever the rest of this file sets overrides these lines.',
    '# Run `fastaes disable` before you change the providers or turn on FIPS mode.',
);
my @END_COMMENT = ('# Written by `fastaes enable`, to extend what is set above.');

my %IS_OUR_COMMENT = map { $_ => 1 } @TOP_COMMENT, @END_COMMENT,
    '# Written by `fastaes enable`, to extend values that are set above.';

# $text is undef for a file that does not exist.
sub add_blocks ($text, $top_lines, $end_lines) {
    my ($mark, $body) = _split_byte_order_mark($text // q{});
    my $newline = $body =~ /\A[^\n]*\r\n/x ? "\r\n" : "\n";
    my $top     = _block($newline, defined $text ? q{} : $CREATED, @TOP_COMMENT, $top_lines->@*);
    return $mark . $top . $body if !$end_lines->@*;

    my $is_open = $body =~ /[^\n]\z/x;
    my $end     = _block($newline, $is_open ? $NEWLINE : q{}, @END_COMMENT, $end_lines->@*);
    return $mark . $top . $body . ($is_open ? $newline : q{}) . $end;
}

sub _block ($newline, $note, @lines) {
    return join q{}, map { $_ . $newline } "# BEGIN fastaes (format $FORMAT$note)",
        (map { /\A(?:[#]|fastaes_enable::)/x ? $_ : "$_ $TAG" } @lines), '# END fastaes';
}

# The inverse of add_blocks. Dies if the blocks are from a later release.
sub remove_blocks ($text) {
    return $text if !defined $text;
    my ($mark, $body) = _split_byte_order_mark($text);
    my ($kept, $was_created, $added_newline) = (q{});

    for my $line (_classified_lines($body)) {
        if (!$line->{format}) {
            $kept .= $line->{text};
            undef $added_newline;    # the line above now needs it
        }
        elsif (my (undef, $note) = $line->{text} =~ $BEGIN) {
            $was_created ||= $note eq $CREATED;
            ($added_newline) = $line->{text} =~ /(\r?\n)\z/x if $note eq $NEWLINE;
        }
    }
    $kept =~ s/\Q$added_newline\E\z//x if $added_newline;
    return $was_created && $mark . $kept eq q{} ? undef : $mark . $kept;
}

# What remove_blocks would take out.
sub added_lines ($text) {
    return join q{}, map { $_->{text} } grep { $_->{format} } _lines_of_file($text);
}

sub has_format ($text, $format) {
    return any { $_->{format} == $format && $_->{text} !~ /\A\s*[#]/x } _lines_of_file($text);
}

sub _lines_of_file ($text) {
    return _classified_lines((_split_byte_order_mark($text // q{}))[1]);
}

# {text, format} for each line. It is 0 if `enable` did not write it, and 2 for all of our comments.
sub _classified_lines ($body) {
    my @lines          = split /^/xm, $body;
    my $marks          = _marks(@lines);
    my $has_lost_marks = $marks !~ /\A(?:[12]E)*\z/x || $marks eq q{};
    my $has_loose_format_1 =
        $has_lost_marks && $body =~ $FORMAT_1_PROOF && $body !~ $UNTAGGED_FORMAT_2;

    my ($block, $is_in_our_section, @classified) = (0, 0);
    for my $text (@lines) {
        ($block) = $text =~ $BEGIN if $text =~ $BEGIN;
        my $is_format_1 =
              $has_loose_format_1 ? _is_loose_format_1($text, $is_in_our_section)
            : $has_lost_marks     ? 0
            :                       $block == 1 && _is_marked_format_1($text);
        my $is_ours =
            $IS_OUR_COMMENT{$text =~ s/\A\s+|\s+\z//gxr} || any { $text =~ $_ } $FORMAT_2_LINE,
            $BEGIN, $END;
        my $format = $is_ours ? $FORMAT : $is_format_1 ? 1 : 0;

        $block = 0 if $text =~ $END;
        $is_in_our_section = $is_format_1 && $text !~ /\[default\]/x if $text =~ /\A\s*\[/x;
        push @classified, {text => $text, format => $format};
    }
    return @classified;
}

# The marks in order: a format's number where a block begins, and "E" where one ends.
sub _marks (@lines) {
    my $marks = q{};
    for my $index (keys @lines) {
        $marks .= 'E' if $lines[$index] =~ $END;
        my ($format) = $lines[$index] =~ $BEGIN or next;
        die 'line ', $index + 1, " starts a block in format $format, which a later release of ",
            "fastaes wrote: use that release, or delete the block\n"
            if $format > $FORMAT;
        $marks .= $format;
    }
    return $marks;
}

# Administrators add to our sections too, so the name of the section does not count.
sub _is_marked_format_1 ($line) {
    return 0 if $line =~ /\A \s* [#]/x;
    return $line =~ /\A \s* fastaes_(?:provider|default)::(?:module|activate)\b/x
        || $line =~ s/\A \s* fastaes_\w+:://xr =~ /fastaes/x;
}

# Without marks, only the very lines that release 0.1 wrote. Those for a section with an unusual
# name stood under a header of their own, and all others named their section.
sub _is_loose_format_1 ($line, $is_in_our_section) {
    return 1 if $line =~ /\A \s* \[ [^\]]* \] \s* [#][ ]fastaes \s* \z/x;
    return 1 if $line =~ /\A \s* (?:openssl|nodejs)_conf \s*=\s* fastaes_init \s* \z/x;
    my ($section, $name, $value) = $line =~ /\A \s* (?:([\w.-]+)::)? ([\w.]+) \s*=\s* (.*?) \s* \z/x
        or return 0;
    return 0 if !defined $section && !$is_in_our_section;
    return $value =~ /fastaes[.](?:preferred|placeholder)=/x if $name =~ /properties\z/x;
    return $value =~ /\Afastaes_(?:providers?|default|algorithms|random)\z/x
        || ($section // q{}) . "::$name" =~
        /\Afastaes_(?:provider|default)::(?:module|activate)\z/x;
}

sub _split_byte_order_mark ($text) {
    return $text =~ /\A(\xef\xbb\xbf|)(.*)\z/xs;
}

1;
