package Perlasm::Listing;

# Prints code for a person to read. Above an instruction stand the steps that start with it, and
# beside it the roles of its registers, as `result <- sources`.
#
# Comments ride on instructions and are no items of a list of code. So they change no count, and a
# step's comment follows its first instruction wherever a schedule moves that.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use Text::Tabs qw(expand);

our @EXPORT_OK = qw(explain in_strand listing);

my %COMMENT_SIGN = (x86_64 => q{#}, aarch64 => q{//}, arm => q{@}, ppc64 => q{#});
my $ROLES_COLUMN = 56;

# Returns the same code, under a comment. No code gets no comment.
sub explain ($comment, @code) {
    my $first = shift @code // return;
    return ($first->with_comment($comment), @code);
}

# Returns the same code, marked line by line, so that it can be followed among other code.
sub in_strand ($name, @code) {
    return map {
        $_->with_roles(sub ($roles) { "$name: $roles" })
    } @code;
}

sub _lines ($sign, $item) {
    my @comments = map { split /\n/xms } map { $_->comments } $item->members;
    my $line     = sub ($member) {
        my ($text, $roles) = ($member->text, $member->roles);
        return $text if !$roles;
        my $gap = $ROLES_COLUMN - length expand($text);
        return $text . q{ } x ($gap > 0 ? $gap : 1) . "$sign $roles";
    };
    return (@comments ? (q{}, map { "$sign $_" =~ s/[ ]\z//rxms } @comments) : (),
        map { $line->($_) } $item->members);
}

sub listing ($architecture, @code) {
    return join q{}, map { "$_\n" } map { _lines($COMMENT_SIGN{$architecture}, $_) } @code;
}

1;
