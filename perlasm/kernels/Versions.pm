package kernels::Versions;

# Choosing a routine by length. An operation may come in several versions: one for short data has no
# loop and few registers to wipe, and one for long data can afford a table.
#
# Versions are listed shortest first. Each is a hash with its `name`, and the least bytes that it
# takes, `from`. The first needs no `from`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(first);
use Machine    qw(compare explain jump_if);

our @EXPORT_OK = qw(by_length by_length_in_c caching_bytes);

# From this length on, the rounds that counter caching saves pay for filling and wiping its table.
sub caching_bytes () { return 6 * 1024 }

sub _jump ($bytes, $condition, $bound, $version) {
    return (compare($bytes, $bound), jump_if($condition, $version->{name}));
}

# Returns the versions with more of what `function` needs. The one that `is_entry`, or else the first,
# gets a `dispatch` that jumps to the others, and they get the `lengths` that reach them.
sub by_length (@versions) {
    my $entry      = (first { $versions[$_]{is_entry} } keys @versions) // 0;
    my @upper_ends = map { $_->{from} - 1 } @versions[1 .. $#versions];
    my $dispatch   = sub (@arguments) {
        my @longer = reverse @versions[$entry + 1 .. $#versions];
        return explain(
            'Hand other lengths to the versions made for them.',
            (map { _jump($arguments[-1], 'ae', $_->{from}, $_) } @longer),
            map { _jump($arguments[-1], 'be', $upper_ends[$_], $versions[$_]) } 0 .. $entry - 1
        );
    };
    my $extra = sub ($index) {
        return (dispatch => $dispatch) if $index == $entry;
        return (
            remark  => 'It is reached only by a jump from an entry point.',
            lengths => {$index ? (from => $versions[$index]{from}) : (), to => $upper_ends[$index]}
        );
    };
    return map { +{$versions[$_]->%*, $extra->($_)} } keys @versions;
}

# The same choice as an expression in C, for kernels that then split the data between two routines.
sub by_length_in_c ($shortest, @longer) {
    return join q{}, (map { "bytes >= $_->{from} ? $_->{name} : " } reverse @longer),
        $shortest->{name};
}

1;
