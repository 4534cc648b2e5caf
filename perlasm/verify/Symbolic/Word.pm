package verify::Symbolic::Word;

# A word is a row of verify::Symbolic::Byte of any length, the least significant first: a register, a
# block or a buffer. It is packed into a string, so that words can be joined with `.` and compared
# with `eq`. Every sub here also takes bytes that are known, and then simply computes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter               qw(import);
use List::Util             qw(any first pairmap);
use verify::Symbolic::Byte qw(:all);

our @EXPORT_OK = qw(
    word bytes_in size excerpt pieces zeros known plain from_number to_number fresh unknown opaque value_of
    reversed pick xor_words and_words or_words not_word bytewise shifted add_words multiply_words lookup
    masks_of_bits masked_sum unusable is_usable depends_on with_values gathered_bits
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

my ($PACKED, $MOST_MASKS) = (4, 16);
my %MADE_BY;

sub word     (@bytes) { return pack 'V*', @bytes }
sub bytes_in ($word)  { return unpack 'V*', $word }
sub size     ($word)  { return length($word) / $PACKED }
sub zeros    ($count) { return "\0" x ($PACKED * $count) }
sub reversed ($word)  { return word(reverse bytes_in($word)) }

sub excerpt ($word, $start, $count = size($word)) {
    return substr $word, $PACKED * $start, $PACKED * $count;
}
sub pieces ($word, $each) { return unpack '(a' . $PACKED * $each . ')*', $word }

# From ordinary bytes and numbers, and back. A word that is not known gives undef.
sub known       ($string)         { return word(unpack 'C*', $string) }
sub from_number ($number, $count) { return excerpt(known(pack 'q<', $number), 0, $count) }

sub plain ($word) {
    my @bytes = bytes_in($word);
    return (first { $_ > 255 } @bytes) ? undef : pack 'C*', @bytes;
}

sub to_number ($word) {
    my $string = plain($word);
    return defined $string ? unpack 'q<', pack 'a8', $string : undef;
}

sub fresh ($count) {
    return word(map { variable() } 1 .. $count);
}

sub unusable ($count) { return word(unusable_byte()) x $count }

sub is_usable ($word) {
    return !any { is_unusable($_) } bytes_in($word);
}

# The first so many variables of this name. Runs that share their inputs share most of their work.
sub unknown ($name, $count) {
    state %named;
    my $missing = $count - size($named{$name} //= q{});
    $named{$name} .= fresh($missing) if $missing > 0;
    return excerpt($named{$name}, 0, $count);
}

# A result of which the proof knows only that equal inputs give it again. $compute, which takes and
# gives ordinary bytes, serves for known inputs.
sub opaque ($name, $count, $compute, @inputs) {
    state %made;
    my @plain = map { plain($_) // () } @inputs;
    return known($compute->(@plain)) if @plain == @inputs;
    return $made{$name}{$count}{join q{}, @inputs} //= do {
        die "it uses what the proof has given up\n" if !is_usable(join q{}, @inputs);
        my ($result, $recipe) = (fresh($count), [$compute, @inputs]);
        my @bytes = bytes_in($result);
        $MADE_BY{$bytes[$_]} = [$_, $recipe] for keys @bytes;
        $result;
    };
}

# The ordinary bytes that a word stands for, given those of the variables. For tests.
sub value_of ($word, $values) {
    my $of_variable = sub ($variable) {
        return $values->{$variable} //= do {
            my ($index,   $recipe) = $MADE_BY{$variable}->@*;
            my ($compute, @inputs) = $recipe->@*;
            vec $compute->(map { value_of($_, $values) } @inputs), $index, 8;
        };
    };
    return pack 'C*', map { evaluate($_, $of_variable) } bytes_in($word);
}

sub _atom_depends ($atom, $known) {
    no warnings qw(recursion);    ## no critic (ProhibitNoWarnings)
    return $known->{$atom} //= do {
        my (undef, @inputs) = $MADE_BY{$atom} ? $MADE_BY{$atom}[1]->@* : ();
        (
            any { $_ != $atom && _atom_depends($_, $known) } map { atoms_of($_) } $atom,
            map                                                  { bytes_in($_) } @inputs
        ) ? 1 : 0;
    };
}

sub _dependence_on ($variables) {
    state %known;
    return $known{$variables} //= {map { $_ => 1 } bytes_in($variables)};
}

sub depends_on ($word, $variables) {
    my $known = _dependence_on($variables);
    return any {
        any { _atom_depends($_, $known) }
            atoms_of($_)
    } bytes_in($word);
}

# The word, with these values put in for these variables, which must not lie deeper than its atoms.
sub with_values ($word, $variables, $values) {
    my ($known, %value) = _dependence_on($variables);
    @value{bytes_in($variables)} = bytes_in($values);
    my $replace = sub ($atom) {
        die "a round mixes the inputs of several S-boxes\n"
            if !defined $value{$atom} && _atom_depends($atom, $known);
        return $value{$atom} // $atom;
    };
    return word(map { with_atoms_as($_, $replace) } bytes_in($word));
}

# The bytes at these places. A place beyond the word gives zero.
sub pick ($word, @places) {
    my @bytes = bytes_in($word);
    return word(map { $bytes[$_] // 0 } @places);
}

sub _pairwise ($code, $x, $y) {
    my @y = bytes_in($y);
    return word(map { $code->($_, shift @y) } bytes_in($x));
}

sub xor_words ($x, @others) {
    state %known;
    for my $y (@others) {
        die "cannot XOR words of different sizes\n" if length $x != length $y;
        $x = $known{$x lt $y ? $x . $y : $y . $x} //= _pairwise(\&xor_bytes, $x, $y);
    }
    return $x;
}

sub _opaque_byte ($code, $x, $y) {
    return bytes_in(
        opaque(
            "$code", 1, sub ($p, $q) { chr($code->(ord $p, ord $q) & 0xff) }, word($x), word($y)
        )
    );
}

# Any function of two bytes, on each pair. $code must live as long as the program.
sub bytewise ($code, $x, $y) {
    return _pairwise(
        sub ($p, $q) { combine_on_one_atom($code, $p, $q) // _opaque_byte($code, $p, $q) },
        $x, $y);
}

my $AND      = sub ($x, $y) { $x & $y };
my $IDENTITY = tabulate(sub ($x) { $x });

sub _bits_of ($byte) {
    state %known;
    state $only = [map { tabulate($AND, 1 << $_) } 0 .. 7];
    return $known{$byte} //= [map { linear_sum($_, $byte) } $only->@*];
}

# All ones if this bit of the byte is set, and otherwise zero.
sub _mask_of_bit ($byte, $bit) {
    state $spread = [
        map {
            tabulate(sub ($x, $n) { $x >> $n & 1 ? 0xff : 0 }, $_)
        } 0 .. 7
    ];
    return linear_sum($spread->[$bit], $byte);
}

sub masks_of_bits ($word) {
    my @masks;
    for my $byte (bytes_in($word)) {
        push @masks, map { word(_mask_of_bit($byte, $_)) } 0 .. 7;
    }
    return @masks;
}

sub _is_mask ($byte) {
    state %known;
    return $known{$byte} //= possible_bits($byte) == 0xff && _mask_of_bit($byte, 0) == $byte;
}

sub _masks_in_term ($term) {
    my ($atom) = atoms_of($term);
    my $is_in = sub ($bit) {
        with_atoms_as($term, sub ($) { 1 << $bit });
    };
    my @masks = map { _mask_of_bit($atom, $_) } grep { $is_in->($_) } 0 .. 7;
    return sum_of_bytes(@masks) == $term ? @masks : $term;
}

# Masks of single bits that add up to this one. One that is a long sum, or itself a product, stays whole.
sub _basic_masks ($mask) {
    state %known;
    return (
        $known{$mask} //= do {
            my $is_product = any { $MADE_BY{$_} } atoms_of($mask);
            my @masks      = $is_product ? () : map { _masks_in_term($_) } split_terms($mask);
            $is_product || @masks > $MOST_MASKS ? [$mask] : [$mask & 0xff, @masks];
        }
    )->@*;
}

# Since f(0) = 0, a mask can move inside each term, to its atom. Linear maps of the result then
# give the same form as masking after them would, which software GHASH relies on.
sub _masked ($mask, $byte) {
    state(%known, %known_atom);
    return $mask ? $byte : 0 if $mask < 256;
    return $known{$mask}{$byte} //= $byte < 256 ? combine_on_one_atom($AND, $mask, $byte) : do {
        my $masked_atom =
            sub ($atom) { $known_atom{$mask}{$atom} //= _opaque_byte($AND, $mask, $atom) };
        xor_bytes(with_other_atoms($byte, $masked_atom), _masked($mask, $byte & 0xff));
    };
}

# Of masks and bytes in turn. The form is linear in both, as Karatsuba's method needs.
sub _masked_sum (@pairs) {
    return sum_of_bytes(
        pairmap {
            my $byte = $b;
            map { _masked($_, $byte) } _basic_masks($a)
        }
        @pairs
    );
}

# Each word goes in if its mask, a word of one byte, is all ones.
sub masked_sum ($masks, $words) {
    my ($bytes, @lists) = map { [bytes_in($_)] } join(q{}, $masks->@*), $words->@*;
    my $sum = sub ($place) {
        _masked_sum(map { ($bytes->[$_], $lists[$_][$place]) } keys @lists);
    };
    return word(map { $sum->($_) } keys $lists[0]->@*);
}

sub _and_of_strangers ($x, $y) {
    return _masked_sum($x, $y) if _is_mask($x);
    return _masked_sum($y, $x) if _is_mask($y);
    return _opaque_byte($AND, sort { $a <=> $b } $x, $y);
}

# In a bitsliced byte, each bit belongs to another S-box.
sub _and_bytes ($x, $y) {
    return $x                                if $x == $y;
    return combine_on_one_atom($AND, $x, $y) if $x < 256 || $y < 256;
    return 0                                 if !(possible_bits($x) & possible_bits($y));
    my ($xs, $ys, @terms) = (_bits_of($x), _bits_of($y));
    for my $bit (0 .. 7) {
        push @terms, $IDENTITY,
            combine_on_one_atom($AND, $xs->[$bit], $ys->[$bit]) // return _and_of_strangers($x, $y);
    }
    return linear_sum(@terms);
}

sub and_words ($x, $y) { return _pairwise(\&_and_bytes, $x, $y) }
sub not_word  ($x)     { return $x ^ word((0xff) x size($x)) }

sub or_words ($x, $y) {
    state $or = sub ($p, $q) { xor_bytes(xor_bytes($p, $q), _and_bytes($p, $q)) };
    return _pairwise($or, $x, $y);
}

# Shifts up by so many bits, or down if they are negative. A word that `is_signed` keeps its sign.
sub shifted ($word, $bits, $is_signed = 0) {
    state $up = [
        map {
            tabulate(sub ($x, $n) { $x << $n }, $_)
        } 0 .. 7
    ];
    state $down = [
        map {
            tabulate(sub ($x, $n) { $x >> 8 - $n }, $_)
        } 0 .. 7
    ];
    state $sign = tabulate(sub ($x) { $x & 0x80 ? 0xff : 0 });
    my @bytes = bytes_in($word);
    my $fill  = $is_signed ? linear_sum($sign, $bytes[-1]) : 0;
    my $at    = sub ($place) { $place < 0 ? 0 : $bytes[$place] // $fill };
    my ($odd_bits, $whole) = ($bits % 8, ($bits - $bits % 8) / 8);
    return word(map { $at->($_ - $whole) } keys @bytes) if !$odd_bits;
    return word(
        map {
            linear_sum($up->[$odd_bits], $at->($_ - $whole),
                $down->[$odd_bits], $at->($_ - $whole - 1))
            }
            keys @bytes
    );
}

sub _arithmetic ($code) {
    return sub ($x, $y) {
        substr pack('q<', $code->(map { unpack 'q<', pack 'a8', $_ } $x, $y)), 0, length $x;
    };
}
my $ADD      = _arithmetic(sub ($x, $y) { use integer; $x + $y });
my $MULTIPLY = _arithmetic(sub ($x, $y) { use integer; $x * $y });

my %STARTED_FROM;
sub _start_and_steps ($word) { return ($STARTED_FROM{$word} // [$word, zeros(size($word))])->@* }

# A counter: each sum is named by the word that it started from and by all that was added since. Low
# bytes that are known simply count, and pass on their carry.
sub _plus_known ($word, $addend) {
    return $word if $addend eq zeros(size($addend));
    my ($low, $step) = map { unpack 'V', $_ } $word, $addend;
    if ($low < 256) {
        my $rest = add_words(excerpt($word, 1), excerpt($addend, 1));
        return word($low + $step & 0xff)
            . add_words($rest, from_number($low + $step >> 8, size($rest)));
    }
    my ($start, $so_far) = _start_and_steps($word);
    my $total = add_words($so_far, $addend);
    return $start if $total eq zeros(size($total));
    my $sum = opaque('add', size($word), $ADD, $start, $total);
    $STARTED_FROM{$sum} = [$start, $total];
    return $sum;
}

sub _plus_unknown (@words) {
    my ($x, $x_steps, $y, $y_steps) = map { _start_and_steps($_) } @words;
    return add_words(opaque('add', size($x), $ADD, sort $x, $y), add_words($x_steps, $y_steps));
}

sub _share_no_bit ($x, $y) {
    my @y = bytes_in($y);
    return !grep { possible_bits($_) & possible_bits(shift @y) } bytes_in($x);
}

# Of at most eight bytes, wrapping round.
sub add_words ($x, $y) {
    state %known;
    return $known{$x . $y} //= do {
        ($x, $y) = ($y, $x) if defined plain($x);
        defined plain($x)           ? known($ADD->(plain($x), plain($y)))
            : $x eq $y              ? shifted($x, 1)
            : _share_no_bit($x, $y) ? xor_words($x, $y)
            : defined plain($y)     ? _plus_known($x, $y)
            :                         _plus_unknown($x, $y);
    };
}

sub multiply_words ($x, $y) {
    ($x, $y) = ($y, $x) if defined plain($x);
    my $factor  = to_number($y) // return opaque('multiply', size($x), $MULTIPLY, $x, $y);
    my $product = zeros(size($x));
    $product = add_words($product, shifted($x, $_))
        for grep { $factor >> $_ & 1 } 0 .. 8 * size($x) - 1;
    return $product;
}

# Bit j of each byte is this bit of that byte of word j.
sub gathered_bits ($bit, @words) {
    state %moves;
    my $moves = $moves{$bit} //= [
        map {
            tabulate(sub ($x, $to) { ($x >> $bit & 1) << $to }, $_)
        } 0 .. 7
    ];
    my @lists = map { [bytes_in($_)] } @words;
    my $byte  = sub ($place) {
        linear_sum(map { ($moves->[$_], $lists[$_][$place]) } keys @lists);
    };
    return word(map { $byte->($_) } keys $lists[0]->@*);
}

# The four entries for single bits, if all sixteen are sums of those.
sub _basis_of ($table, $place_of) {
    my @entries = bytes_in(pick($table, map { $place_of->($_) } 0 .. 15));
    return []
        if $entries[0]
        || grep { $entries[$_] != xor_bytes(@entries[$_ & $_ - 1, $_ & ~($_ - 1)]) } 1 .. 15;
    return [@entries[1, 2, 4, 8]];
}

# An unknown table that is linear, looked up by unknown nibbles. Otherwise nothing.
sub _linear_lookup ($table, $indexes, $place_of) {
    state(%basis_of, %masks);
    my @basis = ($basis_of{$place_of}{$table} //= _basis_of($table, $place_of))->@* or return;
    my @bytes;
    for my $index (bytes_in($indexes)) {
        my $masks = $masks{$index} //=
            [possible_bits($index) > 15 ? () : map { _mask_of_bit($index, $_) } 0 .. 3];
        return if !$masks->@*;
        push @bytes, _masked_sum(map { ($masks->[$_], $basis[$_]) } 0 .. 3);
    }
    return word(@bytes);
}

# A byte shuffle. $place_of turns an index into a place of the table, or one beyond it for zero, and
# must live as long as the program.
sub lookup ($table, $indexes, $place_of) {
    state %function;
    my @indexes = bytes_in($indexes);
    return pick($table, map { $place_of->($_) } @indexes) if defined plain($indexes);
    my $compute = sub ($entries, $string) {
        pack 'C*', map { vec $entries, $place_of->($_), 8 } unpack 'C*', $string;
    };
    my $entries = plain($table) // return _linear_lookup($table, $indexes, $place_of)
        // opaque("$place_of", size($indexes), $compute, $table, $indexes);
    my $f = $function{$place_of}{$entries} //=
        tabulate(sub ($x) { ord $compute->($entries, chr $x) });
    return word(map { apply($f, $_) } @indexes);
}

1;
