package Fastaes::Switch::Holder;

# A file that holds the blocks of `enable`, or may come to, and the edits that put them in or take
# them out (see Fastaes::Switch::Edits).
#
# OpenSSL 1.x takes a setting such as `providers` for a library to load, fails, and skips the rest of
# the config, the TLS policy included. So the settings go in files beside the holder, its parts, and
# a block only includes a part, in a way that only OpenSSL 3 follows:
#
#     fastaes_enable::NAME = ../../dev/null
#     fastaes_enable::.pragma = dollarid:on
#     fastaes_enable::.include = /etc/ssl/$fastaes_enable::NAME
#     fastaes_enable::.pragma = dollarid:off
#
# Under that pragma OpenSSL 3 reads the "$" literally, and it passes over a part that is missing.
# 1.1.1 has no pragmas, so it expands the variable and includes /dev/null: a missing file would leave
# an error queued. 1.0.2 sees four settings, in a section that nobody reads.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Fastaes::Switch::Blocks qw(add_blocks added_lines has_format remove_blocks);
use Fastaes::File           qw(read_file);
use Fastaes::Switch::Syntax qw(last_pragma quoted);
use File::Basename          qw(basename dirname);

my @HALVES = qw(first last);

# It takes these, all optional:
#   old           its present text, if that is not simply the file's
#   own           the text that it is to have apart from the blocks; by default, what it has
#   records       lines for the top block, which later runs read
#   is_inline     whether the settings go in the blocks themselves, which OpenSSL 1.x cannot read
#   is_included   whether the config includes it
#   model, write  as in an edit
sub new ($class, $path, %traits) {
    my $self = bless {path => $path, model => $path, records => [], %traits}, $class;
    $self->{old} = read_file($path)            if !exists $self->{old};
    $self->{own} = remove_blocks($self->{old}) if !exists $self->{own};
    return $self;
}

sub path ($self) {
    return $self->{path};
}

sub old ($self) {
    return $self->{old};
}

sub own ($self) {
    return $self->{own};
}

sub is_inline ($self) {
    return $self->{is_inline};
}

sub is_included ($self) {
    return $self->{is_included};
}

sub holds_format ($self, $format) {
    return has_format($self->{old}, $format);
}

# Returns the edits that leave it with $text and no parts.
sub removal ($self, $text = $self->{own}) {
    return ($self->_edit($text), map { $self->_part_edit($_) } @HALVES);
}

# The ways to add a plan of Fastaes::Switch::Merge, each a list of edits. If it has those very blocks
# already, the first way leaves them where they are.
sub additions ($self, $plan) {
    my (@blocks, @parts);
    for my $half (@HALVES) {
        my @lines     = $plan->{$half}->@*;
        my $is_hidden = @lines && !$self->{is_inline};
        push @blocks, [$is_hidden                         ? $self->_inclusion($half) : @lines];
        push @parts,  $self->_part_edit($half, $is_hidden ? @lines                   : ());
    }
    unshift $blocks[0]->@*, $self->{records}->@*;
    my $new = grep({ $_->@* } @blocks) ? add_blocks($self->{own}, @blocks) : $self->{own};

    my $is_same = added_lines($self->{old}) eq added_lines($new)
        && (remove_blocks($self->{old}) // q{}) eq ($self->{own} // q{});
    my @texts = $is_same && ($self->{old} // $new // q{}) ne ($new // q{}) ? $self->{old} : ();
    return map { [@parts, $self->_edit($_)] } @texts, $new;
}

sub _edit ($self, $new) {
    return {$self->%{qw(path old model write)}, new => $new};
}

# A variable's name has only letters, digits and underscores.
sub _variable ($self, $half) {
    my $name = basename($self->{path}) =~ s/([^.a-zA-Z0-9])/sprintf '__%02x', ord $1/gexr;
    return 'fastaes_enable::' . $name =~ tr/./_/r . "_$half";
}

sub _folder ($self) {
    return dirname($self->{path}) =~ s{/?\z}{/}xr;
}

sub _inclusion ($self, $half) {
    my ($folder, $variable) = ($self->_folder, $self->_variable($half));
    my $depth  = ($folder =~ tr{/}{}) - 1;
    my $pragma = $half eq 'last' && last_pragma($self->{own} // q{}, 'dollarid') || 'off';
    return (
        "$variable = " . '../' x $depth . 'dev/null',
        'fastaes_enable::.pragma = dollarid:on',
        'fastaes_enable::.include = ' . quoted($folder) . "\$$variable",
        "fastaes_enable::.pragma = dollarid:$pragma",
    );
}

# After a part, OpenSSL reads the rest of an included folder before it returns to the holder. So the
# part ends the pragma too.
sub _part_edit ($self, $half, @lines) {
    my $path = $self->_folder . q{$} . $self->_variable($half);
    my $text = join "\n",
        '# Written by `fastaes enable`, which replaces it. Only OpenSSL 3 and later include it.',
        'fastaes_enable::.pragma = dollarid:off', @lines, q{};
    return {path => $path, old => scalar read_file($path), new => @lines ? $text : undef};
}

1;
