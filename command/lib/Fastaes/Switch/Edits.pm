package Fastaes::Switch::Edits;

# Changes to files, kept as values so that they can be tried and shown before they are made.
# An edit has:
#   path       the file
#   old, new   its text before and after, each undef if it does not exist
#   model      optional: the file whose owner and mode it takes
#   write      optional: a sub that is given the path and the text, in place of the usual writing
#   is_final   optional: it cannot be undone, so it must wait until the others have been checked

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter      qw(import);
use Fastaes::File qw(check_size diff read_file replace_file);

our @EXPORT_OK = qw(apply_edits diff_of effective);

sub effective (@edits) {
    return grep { _differ($_->@{qw(old new)}) } @edits;
}

sub diff_of (@edits) {
    return join q{}, map { diff($_->@{qw(path old new)}) } effective(@edits);
}

# Makes them in order and then calls $check. If any of that dies, they are all undone.
sub apply_edits ($edits, $check = sub { }) {
    my @made;
    eval {
        for my $edit (effective($edits->@*)) {
            die "$edit->{path} was changed by someone else\n"
                if !$edit->{write} && _differ($edit->{old}, scalar read_file($edit->{path}));
            _write($edit, check_size($edit->{path}, $edit->{new}));
            unshift @made, $edit;
        }
        $check->();
        1;
    } and return;

    chomp(my $cause = $@);
    for my $edit (@made) {
        eval { _write($edit, $edit->{old}); 1 } or print {*STDERR} "fastaes: while undoing: $@";
    }
    die "$cause\n";
}

sub _write ($edit, $text) {
    return $edit->{write}->($edit->{path}, $text)             if $edit->{write};
    return replace_file($edit->{path}, $text, $edit->{model}) if defined $text;
    unlink $edit->{path} or die "cannot remove $edit->{path}: $!\n";
    return;
}

sub _differ ($one, $other) {
    return defined $one && defined $other ? $one ne $other : defined $one || defined $other;
}

1;
