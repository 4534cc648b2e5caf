package Perlasm::Formula;

# Reads the rows of a CPU's table, such as cpu::x86_64::Instructions. A row is all that is ever said of
# an instruction: Perlasm::Effects derives what it reads and writes, and verify::Meaning its values.
#
#     r, flags = add(x, y)
#     each 4: r = shift_left(x, n)      for each element of 4 bytes. `element` is the operands' own size
#     r = insert(x, y:2, n)             y is cut to 2 bytes, which is also the size of a memory operand
#     registers = memory                a load of one register or more. A store is the reverse
#     jump if ae(flags)                 also: jump, return, nothing
#     upper0, upper1 = 0
#
# x, y, z and n (a number) are the last operands, and r is the first. So `r = xor(x, y)` updates the
# first of two operands, but only writes the first of three. Any other name is a place: 'flags', or a
# register's id such as 'gpr3'.
#
# The functions are those of verify::Scalar for general registers, and of verify::Meaning for vectors.
# `address(x)` does not touch the memory x, and `unknown(...)` is some function of just its arguments.
# Notes may follow, each after a ';':
#
#     keeps flags       some of them may keep their old values
#     variable time     the inputs may change how long it takes

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp       qw(confess);
use Exporter   qw(import);
use List::Util qw(uniq);

our @EXPORT_OK = qw(same_row row_of parsed);

my $CONTROL = qr/jump[ ]if|jump|return|nothing/xms;
my $FORMULA = qr/\A (?: each[ ](\w+):[ ] )? (?: ($CONTROL)\b | (.+)[ ]=[ ] ) (.*)/xms;
my %IS_NOTE = map { $_ => 1 } 'keeps flags', 'variable time';

# Entries for a CPU's table, which maps each mnemonic to its row.
sub same_row ($row, @mnemonics) {
    return map { $_ => $row } @mnemonics;
}

# The row of the first of these names that has one.
sub row_of ($table, $mnemonic, @other_names) {
    my (undef, $file) = caller;
    my ($row) = grep { defined } $table->@{@other_names, $mnemonic};
    return $row // confess "'$mnemonic' has no row: add one to $file";
}

# Takes one term off the front of $tokens: a name, or [function, arguments...].
sub _term ($tokens) {
    my @term = shift $tokens->@* // confess 'a row ends too soon';
    return $term[0] if ($tokens->[0] // q{}) ne '(';
    shift $tokens->@*;
    push @term, _term($tokens) while ($tokens->[0] // q{}) ne ')';
    shift $tokens->@*;
    return \@term;
}

sub _names ($term) {
    return ref $term ? map { _names($_) } $term->@[1 .. $#{$term}] : $term =~ s/:.*//rxms;
}

sub _parse ($text) {
    my ($formula, @notes) = split /;[ ]/xms, $text;
    my %row = map { $_ => $IS_NOTE{$_} // confess "a row cannot say '$_'" } @notes;
    ($row{bytes}) = $formula =~ /:(\d+)/xms;
    (@row{qw(each control)}, my ($results, $value)) = $formula =~ $FORMULA
        or confess "the row '$text' is no formula";
    $row{results} = [map { _names($_) } split /,[ ]/xms, $results // q{}];

    my @tokens = $value =~ /[\w:]+|[()]/gxms;
    $row{value} = @tokens ? _term(\@tokens) : ['unknown'];
    confess "the row '$text' goes on after its formula" if @tokens;

    my %is_named = map { $_ => 1 } my @names = uniq _names($row{value});
    $row{operands} = [grep { $is_named{$_} } qw(x y z n)];
    $row{places}   = [grep { !/\A(?:[xyzn]|\d+|element|registers|memory)\z/xms } @names];
    return \%row;
}

# Returns the names of the `results`, their `value` as a term, the `operands` and the `places` that it
# names, and where the row has them `each`, `bytes`, the `control` words and the notes.
sub parsed ($text) {
    state %known;
    return $known{$text} //= _parse($text);
}

1;
