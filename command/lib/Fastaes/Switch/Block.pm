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
# A config with a list of providers also gets two lines at its end, where the whole list has been read.
# They include Fastaes::Switch::Guard's file if the settings have named one, and otherwise /dev/null.
#
# Tools strip comments, so each line can be told without the marks: it assigns to a name of ours, or
# ends in $TAG. Any other line between the marks is someone's edit, and stays.
#
# The subs take the block's $content, which has:
#   settings      lines that come before the config's own
#   last          lines that must come after them, such as the activations
#   guard         optional: what the last lines depend on

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                qw(import);
use Fastaes::File           qw(read_file);
use Fastaes::Switch::Syntax qw(assigned_value quoted);
use File::Basename          qw(basename dirname);
use File::Glob              qw(bsd_glob);
use List::Util              qw(uniq);

our @EXPORT_OK = qw(
    as_read block_lines hidden_file_edits noted with_block with_inline_block
    with_reminder without_block
);

my $FORMAT = 3;
my $TAG    = '# added by fastaes';
my ($CREATED, $NEWLINE) = (', created the file', ', added a newline');
my $COMMENT  = '# Written by `fastaes enable`. Run `fastaes disable`';
my $REMINDER = '# fastaes keeps the provider "default" active, until `fastaes disable`.';

my $BEGIN    = qr/[#][ ]BEGIN[ ]fastaes[ ][(]format[ ]/x;
my $MARK     = qr/[#][ ](?:BEGIN|END)[ ]fastaes[ ][(]format[ ]$FORMAT\b/x;
my $OUR_NAME = qr/0fastaes:: | default::fastaes_/x;
my $REMARK   = qr/\Q$COMMENT\E | \Q$REMINDER\E/x;
my $OUR_LINE = qr/^ \h* (?: $MARK | $REMARK | $OUR_NAME | [^#\s] .* \Q$TAG\E ) .* \n?/xm;

# $text is undef for a file that does not exist, here and below.
sub with_block ($text, $path, $content) {
    my ($folder, $name) = _hidden_name($path);
    my $null = '../' x (($folder =~ tr{/}{}) - 1) . 'dev/null';
    my $new  = _starting_with(
        $text,
        "$name = $null",
        "${name}_pragma = $null",
        '0fastaes::restore = ' . quoted($folder) . "\$${name}_pragma",
        '0fastaes::.pragma = dollarid:on',
        '0fastaes::settings = ' . quoted($folder) . "\$$name",
        '0fastaes::.pragma = dollarid:off',
        '0fastaes::.include = ${0fastaes::restore}',
        '0fastaes::.include = ${0fastaes::settings}',
    );
    return $new if !$content->{guard};
    return _ending_with(
        $new,
        'default::fastaes_guard = /dev/null',
        '0fastaes::.include = ${0fastaes::fastaes_guard}'
    );
}

# The edits that write the files that a block includes, or with no $content remove them.
sub hidden_file_edits ($path, $content = undef) {
    my ($folder, $name) = _hidden_name($path);
    my $file  = "$folder\$$name";
    my %lines = $content ? _hidden_lines($file, $content) : ();
    my $head =
        "# Written by `fastaes enable`, which replaces it. Only OpenSSL 3 and later read it.\n";

    my @present =
        grep { /\A\Q$file\E(?:_pragma|[.]guard|[.]if[+].*)?\z/x } bsd_glob(quotemeta($file) . q{*});
    return map {
        {
            path => $_,
            old  => scalar read_file($_),
            new  => $lines{$_} && $head . _joined(q{}, $lines{$_}->@*)
        }
    } uniq sort @present, keys %lines;
}

sub _hidden_lines ($file, $content) {
    my ($settings, $last_lines, $guard) = $content->@{qw(settings last guard)};
    my @pragma = ("${file}_pragma" => ['.pragma dollarid:on']);
    return (@pragma, $file => [$settings->@*, $last_lines->@*]) if !$guard;

    my $link = '0fastaes::fastaes_guard = ' . quoted("$file.guard");
    return (
        @pragma,
        $file                      => [$settings->@*, $link],
        "$file.guard"              => ['.include = ' . quoted("$file.if") . $guard->{variables}],
        "$file.if$guard->{values}" => $last_lines,
    );
}

# What the text will mean to OpenSSL 3 once those files are written.
sub as_read ($text, $content) {
    my ($settings, $last_lines) = map { join "\n", $_->@* } $content->@{qw(settings last)};
    my $include = qr/^\h*0fastaes::[.]include/xm;
    $text =~ s/$include\N*guard\N*/$last_lines/x or $settings .= "\n$last_lines";
    return $text =~ s/$include\N*settings\N*/$settings/xr;
}

# For a copy, which must be one file. The %notes are for later runs.
sub with_inline_block ($text, $content, %notes) {
    my @notes = map { "0fastaes::$_ = " . quoted($notes{$_}) } sort keys %notes;
    $text = _starting_with($text, $content->{settings}->@*) if $content->{settings}->@*;
    return _ending_with($text, @notes, $content->{last}->@*);
}

# Tells whoever edits this section what they cannot see there.
sub with_reminder ($text, $section) {
    my $header = qr/^ (?:\xef\xbb\xbf)? \h* \[ \h* \Q$section\E \h* \] .* \n/xm;
    return $text =~ s/$header\K/_joined($text, $REMINDER)/exr;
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

sub noted ($text, $name) {
    return assigned_value($text, "0fastaes::$name");
}

sub _starting_with ($text, @lines) {
    my ($mark, $body) = _split_byte_order_mark($text);
    return $mark . _marked($body, 'below', defined $text ? q{} : $CREATED, @lines) . $body;
}

sub _ending_with ($text, @lines) {
    my $is_open = (_split_byte_order_mark($text))[1] =~ /[^\n]\z/x;
    return
          $text
        . _joined($text, $is_open          ? q{}      : ())
        . _marked($text, 'above', $is_open ? $NEWLINE : q{}, @lines);
}

sub _marked ($text, $side, $remark, @lines) {
    return _joined(
        $text,
        "# BEGIN fastaes (format $FORMAT$remark)",
        "$COMMENT to take it out. Put your lines $side it.",
        _tagged(@lines), "# END fastaes (format $FORMAT)"
    );
}

sub _tagged (@lines) {
    return map { /\A$OUR_NAME/x ? $_ : "$_ $TAG" } @lines;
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
