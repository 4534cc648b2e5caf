package Fastaes::Blocks;

# The stored format: how `enable` marks its lines, so that any later release can take them out.
#
# Format 1 only adds lines, in a block at the top of the file and sometimes one at the end:
#
#     # BEGIN fastaes (format 1)
#     ...
#     # END fastaes
#
# ", created the file" or ", added a newline" may follow the number. `_is_ours` knows each line that
# `enable` puts between the marks. Any other line there is someone's edit, and stays.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(add_blocks remove_blocks);

my $FORMAT = 1;
my ($CREATED, $NEWLINE) = (', created the file', ', added a newline');

my $BEGIN = qr/\A \s* [#] [ ]BEGIN[ ]fastaes[ ] [(] format[ ] (\d+) ([^)]*) [)]/x;
my $END   = qr/\A \s* [#] [ ]END[ ]fastaes \s* \z/x;

my @TOP_COMMENT = (
    '# Written by `fastaes enable`. Whatever the rest of this file sets overrides these lines.',
    '# Run `fastaes disable` before you change the providers or turn on FIPS mode.',
);
my @END_COMMENT = ('# Written by `fastaes enable`, to extend values that are set above.');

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
        (map { /fastaes/x ? $_ : "$_ # fastaes" } @lines), '# END fastaes';
}

# The inverse of add_blocks. Dies if the marks are damaged or from a later release.
sub remove_blocks ($text) {
    return $text if !defined $text;
    my ($mark, $body) = _split_byte_order_mark($text);
    my ($kept, $number, $open_since, $was_created, $added_newline) = (q{}, 0);

    for my $line (split /^/xm, $body) {
        $number++;
        if (my ($format, $note) = $line =~ $BEGIN) {
            last if $open_since;
            die "line $number starts a block in format $format, which a later release of fastaes "
                . "wrote: use that release, or delete the block\n"
                if $format != $FORMAT;
            $open_since = $number;
            $was_created ||= $note eq $CREATED;
            ($added_newline) = $line =~ /(\r?\n)\z/x if $note eq $NEWLINE;
        }
        elsif ($line =~ $END) {
            $open_since or die "line $number ends a fastaes block that no line begins\n";
            undef $open_since;
        }
        elsif (!$open_since || !_is_ours($line)) {
            $kept .= $line;
            undef $added_newline;    # the line above now needs it
        }
    }
    die "line $open_since begins a fastaes block that no \"# END fastaes\" ends\n" if $open_since;

    $kept =~ s/\Q$added_newline\E\z//x if $added_newline;
    return $was_created && $mark . $kept eq q{} ? undef : $mark . $kept;
}

# Administrators add to our sections too, so the name of the section does not count.
sub _is_ours ($line) {
    return $line =~ /`fastaes[ ](?:enable`[.,]|disable`[ ]before)/x if $line =~ /\A \s* [#]/x;
    return $line =~ /\A \s* fastaes_(?:provider|default)::(?:module|activate)\b/x
        || $line =~ s/\A \s* fastaes_\w+:://xr =~ /fastaes/x;
}

sub _split_byte_order_mark ($text) {
    return $text =~ /\A(\xef\xbb\xbf|)(.*)\z/xs;
}

1;
