package Fastaes::Switch::Block;

# Format 3: the lines that `enable` adds to a config, marked so that any later release can take them
# out. No line of the config's own is ever changed.
#
# OpenSSL 1.x takes the setting `providers` for a library to load, fails, and skips the rest of the
# config, the TLS policy included. So the settings go in a file beside the config, and the block at
# its top includes that file in a way that only OpenSSL 3 follows:
#
#     # BEGIN fastaes (format 3)
#     0fastaes::openssl_cnf = ../../dev/null
#     0fastaes::openssl_cnf_pragma = ../../dev/null
#     0fastaes::restore = /etc/ssl/$0fastaes::openssl_cnf_pragma
#     0fastaes::.pragma = dollarid:on
#     0fastaes::settings = /etc/ssl/$0fastaes::openssl_cnf
#     0fastaes::.pragma = dollarid:off
#     0fastaes::.include = ${0fastaes::restore}
#     0fastaes::.include = ${0fastaes::settings}
#     # END fastaes (format 3)
#
# - Under the pragma, OpenSSL 3 takes the "$" as part of a file's name. It passes over a missing file.
# - 1.1.1 has no pragmas, so it includes /dev/null. A missing file would leave an error queued.
# - 1.0.2 sees only settings, in a section that nobody reads.
# - If another config has turned the pragma on and includes this one, `restore` names a file that
#   turns it on again. Otherwise it is /dev/null.
# - The names start with a digit, so that an unquoted `rm /etc/ssl/$0fastaes*` is not `rm /etc/ssl/*`.
#
# Tools strip comments, so each line can be told without the marks: it assigns to [0fastaes], or ends
# in $TAG. Any other line between the marks is someone's edit, and stays.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                qw(import);
use Fastaes::File           qw(read_file);
use Fastaes::Switch::Syntax qw(assigned_value assignment quoted);
use File::Basename          qw(basename dirname);

our @EXPORT_OK = qw(
    as_read block_lines hidden_file_edits noted notes_of with_block with_inline_block
    with_visible_lines without_block
);

my $FORMAT = 3;
my $TAG    = '# added by fastaes';
my ($CREATED, $NEWLINE) = (', created the file', ', added a newline');
my $COMMENT =
    '# Written by `fastaes enable`. Run `fastaes disable` before you change the providers.';

my $BEGIN    = qr/[#][ ]BEGIN[ ]fastaes[ ][(]format[ ]/x;
my $MARK     = qr/[#][ ](?:BEGIN|END)[ ]fastaes[ ][(]format[ ]$FORMAT\b/x;
my $OUR_LINE = qr/^ \h* (?: $MARK | \Q$COMMENT\E | 0fastaes:: | [^#\s] .* \Q$TAG\E ) .* \n?/xm;

# $text is undef for a file that does not exist, here and below.
sub with_block ($text, $path) {
    my ($folder, $name) = _hidden_name($path);
    my $null = '../' x (($folder =~ tr{/}{}) - 1) . 'dev/null';
    my ($mark, $body) = _split_byte_order_mark($text);
    return $mark
        . _marked(
        $body,
        defined $text ? q{} : $CREATED,
        "$name = $null",
        "${name}_pragma = $null",
        '0fastaes::restore = ' . quoted($folder) . "\$${name}_pragma",
        '0fastaes::.pragma = dollarid:on',
        '0fastaes::settings = ' . quoted($folder) . "\$$name",
        '0fastaes::.pragma = dollarid:off',
        '0fastaes::.include = ${0fastaes::restore}',
        '0fastaes::.include = ${0fastaes::settings}',
        ) . $body;
}

# The edits that put these lines in the files that a block includes, or with none remove the files.
sub hidden_file_edits ($path, @lines) {
    my ($folder, $name) = _hidden_name($path);
    my $head =
        "# Written by `fastaes enable`, which replaces it. Only OpenSSL 3 and later read it.\n";
    my %lines = ("$folder\$$name" => \@lines, "$folder\$${name}_pragma" => ['.pragma dollarid:on']);
    return map {
        {
            path => $_,
            old  => scalar read_file($_),
            new  => @lines ? $head . _joined(q{}, $lines{$_}->@*) : undef
        }
    } sort keys %lines;
}

# What the text will mean to OpenSSL 3 once those files are written.
sub as_read ($text, @lines) {
    return $text =~ s/^\h*0fastaes::[.]include\N*settings\N*/join "\n", @lines/exmr;
}

# For a copy, which must be one file. The lines come last, since OpenSSL 1.x stops at them.
sub with_inline_block ($text, @lines) {
    my $is_open = (_split_byte_order_mark($text))[1] =~ /[^\n]\z/x;
    return
          $text
        . _joined($text, $is_open ? q{}      : ())
        . _marked($text, $is_open ? $NEWLINE : q{}, _tagged(@lines));
}

# Adds settings, each [section, name, value], where whoever edits the first one's section will see
# them: below its header. If another file has that, they go in the block.
sub with_visible_lines ($text, @settings) {
    my $section = $settings[0][0];
    my $header  = qr/^ (?:\xef\xbb\xbf)? \h* \[ \h* \Q$section\E \h* \] .* \n/xm;
    my @lines   = map { assignment($_->@*) } @settings;
    my $place   = qr/^ (?=[#][ ]END[ ]fastaes)/xm;
    if ($text =~ $header) {
        @lines = (
            "$settings[0][1] = $settings[0][2]",
            map { assignment($_->@*) } @settings[1 .. $#settings]
        );
        $place = $header;
    }
    my $lines = _joined($text, map { "$_, and needed until `fastaes disable`" } _tagged(@lines));
    return $text =~ s/$place\K/$lines/xr;
}

# The inverse of all the above. Dies if a later release wrote the block.
sub without_block ($text) {
    return $text if !defined $text;
    my ($mark, $body) = _split_byte_order_mark($text);
    die "it has a block in format $_, which a later release of fastaes wrote: use that release, or "
        . "delete the block\n"
        for grep { $_ > $FORMAT } $body =~ /^\h*$BEGIN(\d+)/gxm;

    my $was_created = $body =~ /$MARK\Q$CREATED\E/x;
    $body =~ s/\r?\n (?=$MARK\Q$NEWLINE\E) $OUR_LINE+ \z//x;
    $body =~ s/$OUR_LINE//gx;
    return $was_created && $mark . $body eq q{} ? undef : $mark . $body;
}

sub block_lines ($text) {
    return join q{}, (_split_byte_order_mark($text))[1] =~ /($OUR_LINE)/gx;
}

# A block can hold notes for later runs. These two write and read them.
sub notes_of (%notes) {
    return map { "0fastaes::$_ = " . quoted($notes{$_}) } sort keys %notes;
}

sub noted ($text, $name) {
    return assigned_value($text, "0fastaes::$name");
}

sub _marked ($text, $remark, @lines) {
    return _joined($text, "# BEGIN fastaes (format $FORMAT$remark)",
        $COMMENT, @lines, "# END fastaes (format $FORMAT)");
}

sub _tagged (@lines) {
    return map { /\A0fastaes::/x ? $_ : "$_ $TAG" } @lines;
}

# With the line ends that $text has.
sub _joined ($text, @lines) {
    my $newline = $text =~ /\A[^\n]*\r\n/x ? "\r\n" : "\n";
    return join q{}, map { $_ . $newline } @lines;
}

# The name is a variable's too, so it has only letters, digits and underscores.
sub _hidden_name ($path) {
    my $name = basename($path) =~ s/([^.a-zA-Z0-9])/sprintf '__%02x', ord $1/gexr;
    return (dirname($path) =~ s{/?\z}{/}xr, '0fastaes::' . $name =~ tr/./_/r);
}

sub _split_byte_order_mark ($text) {
    return ($text // q{}) =~ /\A(\xef\xbb\xbf|)(.*)\z/xs;
}

1;
