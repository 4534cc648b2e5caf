package verify::Meaning;

# Computes a vector instruction's row (see Perlasm::Formula), on words of verify::Symbolic::Word.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                qw(import);
use List::Util              qw(max min);
use Perlasm::Formula        qw(parsed);
use verify::Specification   qw(:all);
use verify::Symbolic::Field qw(carryless_product);
use verify::Symbolic::Word  qw(:all);

our @EXPORT_OK = qw(meaning_of);

sub _signed ($byte) { return $byte - 2 * ($byte & 0x80) }
sub _count  ($word) { return to_number($word) // die "a vector is shifted by data\n" }

sub _on_bytes ($code) {
    return sub ($x, $y) {
        size($x) == 1 ? bytewise($code, $x, $y) : die "this has a meaning only for bytes\n";
    };
}

# $place_of turns an index into a place in the table. Beyond its end there are zeros.
sub _lookup ($place_of) {
    return sub ($table, $indexes) { lookup($table, $indexes, $place_of) };
}

sub _piece ($x, $index, $bytes) { return excerpt($x, $index * $bytes % size($x), $bytes) }

sub _insert ($x, $piece, $index) {
    my @pieces = pieces($x, size($piece));
    $pieces[$index % @pieces] = $piece;
    return join q{}, @pieces;
}

sub _interleave ($x, $y, $bytes) {
    my @y = pieces($y, $bytes);
    return join q{}, map { ($_, shift @y) } pieces($x, $bytes);
}

# Arguments called $x, $y and $z are words, and the others numbers. A word starts with its low bytes.
my %FUNCTIONS = (
    xor         => \&xor_words,
    and         => \&and_words,
    or          => \&or_words,
    not         => \&not_word,
    and_not     => sub ($x, $y) { and_words($x, not_word($y)) },
    truth_table => sub ($x, $y, $z, $table) {
        $table == 0x96 ? xor_words($x, $y, $z) : die "only XOR's truth table has a meaning\n";
    },

    add                  => \&add_words,
    multiply             => \&multiply_words,
    carryless_product    => \&carryless_product,
    add_saturated        => _on_bytes(sub ($p, $q) { min(255, $p + $q) }),
    add_signed_saturated =>
        _on_bytes(sub ($p, $q) { 256 + max(-128, min(127, _signed($p) + _signed($q))) }),

    # All ones where it holds.
    is_equal => _on_bytes(sub ($p, $q) { $p == $q ? 0xff : 0 }),
    is_above => _on_bytes(sub ($p, $q) { $p > $q  ? 0xff : 0 }),
    is_less  => sub ($x, $bound) {
        $bound == 0 ? shifted($x, -64, 'signed') : die "only less than zero has a meaning\n";
    },

    shift_left         => \&shifted,
    shift_right        => sub ($x, $bits) { shifted($x, -$bits) },
    shift_right_signed => sub ($x, $bits) { shifted($x, -$bits, 'signed') },
    distance           => sub ($x) { min(64, _count($x) & ~0) },
    distance_modulo    => sub ($x, $modulus) { _count(excerpt($x, 0, 1)) % $modulus },

    piece         => \&_piece,
    insert        => \&_insert,
    interleave    => \&_interleave,
    reverse_bytes => \&reversed,
    join          => sub ($x, $y) { $x . $y },
    low_half      => sub ($x) { _piece($x, 0, size($x) / 2) },
    high_half     => sub ($x) { _piece($x, 1, size($x) / 2) },
    repeat        => sub ($x) { $x x (64 / size($x)) },
    shuffle_words => sub ($x, $order) {
        join q{}, map { _piece($x, $order >> 2 * $_, 4) } 0 .. 3;
    },
    permute => sub ($x, $y, $bytes) {
        join q{}, map { _piece($y, _count(excerpt($_, 0, 1)), $bytes) } pieces($x, $bytes);
    },
    lookup                 => _lookup(sub ($index) { $index }),
    lookup_modulo_32       => _lookup(sub ($index) { $index % 32 }),
    lookup_unless_negative => _lookup(sub ($index) { $index & 0x80 ? 16 : $index % 16 }),

    # All that a vector instruction sees of an address is how far it lies past a multiple of 16.
    address    => sub ($x) { to_number($x) },
    count_from => sub ($start) { word($start .. $start + 15) },
    bytes_of   => \&from_number,
    times      => sub ($p, $q) { $p * $q },
    quotient   => sub ($p, $q) { int $p / $q },
    difference => sub ($p, $q) { $p - $q },

    map     { $_ => verify::Specification->can($_) }
        map { ($_, "inv_$_") } qw(sub_bytes shift_rows mix_columns),
);

my %PLACE_OF = (x => 0, y => 1, z => 2);

# A sub that takes the words of the inputs.
sub _compiled ($term, $numbers) {
    if (ref $term) {
        my ($name, @arguments) = $term->@*;
        my $function = $FUNCTIONS{$name} // die "vectors have no function '$name'\n";
        @arguments = map { _compiled($_, $numbers) } @arguments;
        return sub (@words) {
            $function->(map { $_->(@words) } @arguments);
        };
    }
    my ($name, $bytes) = split /:/xms, $term;
    return sub (@words) { join q{}, @words }
        if $name eq 'registers' || $name eq 'memory';
    my $place = $PLACE_OF{$name};
    return sub (@words) { $bytes ? excerpt($words[$place], 0, $bytes) : $words[$place] }
        if defined $place;
    my $number = $name =~ /\A\d+\z/xms ? $name : $numbers->{$name} // die "$name is no number\n";
    return sub (@) { $number };
}

# Takes a row, and the numbers `n` and `element` if the instruction has them. Returns a sub from the
# words of the inputs to the result's, which may be too long or lack its zeros. Then whether that sub
# works on each 16 bytes alone.
sub meaning_of ($text, %numbers) {
    my $row     = parsed($text);
    my $compute = _compiled($row->{value}, \%numbers);
    return ($compute, 0) if !$row->{each};

    my $bytes = _compiled($row->{each}, \%numbers)->();
    my $each  = sub (@words) {
        my @lists = map { [pieces($_, $bytes)] } @words;
        return join q{}, map {
            excerpt($compute->(map { shift $_->@* } @lists), 0, $bytes)
        } 1 .. $lists[0]->@*;
    };
    return ($each, 1);
}

1;
