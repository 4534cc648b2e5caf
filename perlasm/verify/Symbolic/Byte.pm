package verify::Symbolic::Byte;

# Bytes whose values nobody knows, in a normal form: equal forms are equal for all keys and data.
#
#     byte = constant ^ f1(atom1) ^ f2(atom2) ^ ...
#
# Each f is any function of one byte, kept as a table of its 256 values, with f(0) = 0. An atom is a
# variable, or an earlier sum that went into something other than a linear map. So MixColumns of
# S-boxes is four terms, however the code gets there, and no expression ever grows a second level.
#
# Sums and tables are numbered. A byte is the number of its sum times 256, plus its constant, so 0 to
# 255 stand for themselves. A function is likewise its table's number times 256, plus f(0). A term
# is its atom's number and its table's, side by side.

use v5.26;
use strict;
use warnings;
use warnings FATAL => qw(uninitialized);    # see unusable_byte
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(first reduce uniq);

our @EXPORT_OK = qw(
    variable terms_of tabulate xor_bytes linear_sum apply substitute possible_bits combine_on_one_atom
    with_other_atoms evaluate unusable_byte is_unusable atoms_of sum_of_bytes with_atoms_as split_terms
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

my ($TABLE_BITS, $TABLE_MASK, $MAX_SUMS) = (24, 0xff_ffff, 1 << 24);
my (@TABLE, %TABLE_NUMBER, @BITS_OF_TABLE, %COMPOSED, %XORED);
my @TERMS      = (q{});
my %SUM_NUMBER = (q{} => 0);
my (@IS_ATOM, @UNSORTED_ATOMS, %ATOMS_BY_PIVOT);

sub _function ($values) {
    my $table  = $values ^ substr($values, 0, 1) x 256;
    my $number = $TABLE_NUMBER{$table} //= push(@TABLE, $table) - 1;
    return $number << 8 | ord $values;
}

# $code gets the byte, and then any further arguments.
sub tabulate ($code, @more) {
    return _function(pack 'C*', map { $code->($_, @more) & 0xff } 0 .. 255);
}

tabulate(sub ($) { 0 });    # so that table 0 is the one that drops a term
my $IDENTITY = tabulate(sub ($x) { $x });

sub _values ($f)     { return unpack 'C*', $TABLE[$f >> 8] ^ chr($f & 0xff) x 256 }
sub _at     ($f, $x) { return vec($TABLE[$f >> 8], $x, 8) ^ $f & 0xff }

sub _compose ($f, $g) {
    return $COMPOSED{$f}{$g} //= _function(pack 'C*', (_values($f))[_values($g)]);
}

sub _xor_tables ($t, $u) { return $XORED{$t}{$u} //= _function($TABLE[$t] ^ $TABLE[$u]) >> 8 }

sub _byte ($terms, $constant) {
    my $sum = $SUM_NUMBER{$terms} //= push(@TERMS, $terms) - 1;
    die "the proof has run out of names for bytes\n" if $sum >= $MAX_SUMS;
    return $sum << 8 | $constant;
}

sub _of_atom ($f, $atom) {
    return $f < 256 ? $f : _byte(pack('Q>', $atom << $TABLE_BITS | $f >> 8), $f & 0xff);
}

# A variable is an atom whose sum is just itself.
sub variable ()      { return _of_atom($IDENTITY, scalar @TERMS) }
sub terms_of ($byte) { return unpack 'Q>*', $TERMS[$byte >> 8] }

# A byte that has no terms at all. It may be moved about, but to compute with it stops the proof.
my $UNUSABLE = push(@TERMS, undef) - 1;
sub unusable_byte ()    { return $UNUSABLE << 8 }
sub is_unusable ($byte) { return $byte >> 8 == $UNUSABLE }

# Each as a byte. A variable is its own atom.
sub atoms_of ($byte) {
    return map { $_ >> $TABLE_BITS << 8 } unpack 'Q>*', $TERMS[$byte >> 8] // q{};
}

# The bytes of one term each that add up to this byte, less its constant.
sub split_terms ($byte) {
    return map { _byte(pack('Q>', $_), 0) } terms_of($byte);
}

sub _atom_of     ($term) { return $term >> $TABLE_BITS }
sub _function_of ($term) { return ($term & $TABLE_MASK) << 8 }

sub _normalized (@terms) {
    my @kept;
    for my $term (sort { $a <=> $b } @terms) {
        if (@kept && ($kept[-1] ^ $term) <= $TABLE_MASK) {
            my $table = _xor_tables(pop(@kept) & $TABLE_MASK, $term & $TABLE_MASK);
            push @kept, $term & ~$TABLE_MASK | $table if $table;
        }
        else {
            push @kept, $term;
        }
    }
    return pack 'Q>*', @kept;
}

sub xor_bytes ($x, $y) {
    return $x ^ $y if $x < 256 || $y < 256 || $x >> 8 == $y >> 8 && $x >> 8 != $UNUSABLE;
    my ($older, $newer) = sort @TERMS[$x >> 8, $y >> 8];
    my $are_apart = substr($older, -8, 5) lt substr $newer, 0, 5;
    return _byte($are_apart ? $older . $newer : _normalized(unpack 'Q>*', $older . $newer),
        ($x ^ $y) & 0xff);
}

sub sum_of_bytes (@bytes) {
    my $constant = 0;
    $constant ^= $_ for @bytes;
    return _byte(_normalized(unpack 'Q>*', join q{}, @TERMS[map { $_ >> 8 } @bytes]),
        $constant & 0xff);
}

sub _mapped_terms ($f, $byte) {
    my ($composed, @terms) = ($COMPOSED{$f} //= {});
    for my $term (unpack 'Q>*', $TERMS[$byte >> 8]) {
        my $g     = ($term & $TABLE_MASK) << 8;
        my $table = ($composed->{$g} // _compose($f, $g)) >> 8;
        push @terms, $term & ~$TABLE_MASK | $table if $table;
    }
    return @terms;
}

# f1(byte1) ^ f2(byte2) ^ ..., for functions that the caller knows to be linear.
sub linear_sum (@pairs) {
    my ($constant, @terms) = (0);
    while (my ($f, $byte) = splice @pairs, 0, 2) {
        $constant ^= _at($f, $byte & 0xff);
        push @terms, _mapped_terms($f, $byte);
    }
    return _byte(_normalized(@terms), $constant);
}

# The byte less its constant, with each atom replaced by the variable that $replace gives for it.
sub with_other_atoms ($byte, $replace) {
    my @terms = map { $replace->(_atom_of($_) << 8) >> 8 << $TABLE_BITS | $_ & $TABLE_MASK }
        terms_of($byte);
    return _byte(_normalized(@terms), 0);
}

# All other bits of the byte are zero.
sub possible_bits ($byte) {
    state @known;
    return $byte & 0xff | (
        $known[$byte >> 8] //= reduce { $a | $b } 0,
        map {
            $BITS_OF_TABLE[$_] //= reduce { $a | $b }
                _values($_ << 8)
            }
            map { $_ & $TABLE_MASK } terms_of($byte)
    );
}

# The linear map that is f(x) ^ f(0) for every x made of these bits, or 0 if there is none.
sub _as_linear ($f, $bits) {
    state %known;
    return $known{$f}{$bits} //= do {
        my @values = _values($f & ~0xff);
        my @linear = (0);
        for my $bit (0 .. 7) {
            push @linear, map { $_ ^ $values[$bits & 1 << $bit] } @linear;
        }
        (grep { $linear[$_] != $values[$_ & $bits] } 0 .. 255) ? 0 : _function(pack 'C*', @linear);
    };
}

sub _after_xor ($f, $constant) { return $constant ? _compose($f, $IDENTITY | $constant) : $f }

sub _only_term ($byte) {
    my $terms = $TERMS[$byte >> 8];
    return if length $terms != 8;
    my $term = unpack 'Q>', $terms;
    return (_function_of($term) | $byte & 0xff, _atom_of($term));
}

# An S-box: its input becomes an atom.
sub substitute ($f, $byte) {
    return _at($f, $byte) if $byte < 256;
    my ($inner, $atom) = _only_term($byte);
    return _of_atom(_compose($f, $inner), $atom) if $atom;
    push @UNSORTED_ATOMS, $byte >> 8 if !$IS_ATOM[$byte >> 8]++;
    return _of_atom(_after_xor($f, $byte & 0xff), $byte >> 8);
}

# Software computes an S-box in small steps, from linear maps of its input. The specification has
# run before, so that input is an atom already. These subs find out which one.

sub _inverse ($f) {
    state %known;
    return $known{$f} //= do {
        my (@values, @inverse) = _values($f);
        @inverse[@values] = 0 .. 255;
        uniq(@values) == 256 ? _function(pack 'C*', @inverse) : 0;
    };
}

# A term of the atom's sum that loses nothing, and so shows in every linear map of that sum.
sub _pivot ($atom) {
    state @known;
    return $known[$atom] //= (first { _inverse(_function_of($_)) } reverse terms_of($atom << 8))
        // 0;
}

# The linear map that takes the atom's sum to these terms, or 0.
sub _map_between ($atom, @terms) {
    my $pivot = _pivot($atom)                                 or return 0;
    my $image = first { ($_ ^ $pivot) <= $TABLE_MASK } @terms or return 0;
    my $map   = _compose(_function_of($image), _inverse(_function_of($pivot)));
    return _as_linear($map, 0xff)
        && pack('Q>*', _mapped_terms($map, $atom << 8)) eq pack('Q>*', @terms) ? $map : 0;
}

# Blocks come in much the same order as in the specification, so each search starts at the last hit.
sub _search_atoms (@terms) {
    push $ATOMS_BY_PIVOT{_atom_of(_pivot($_))}->@*, $_ for splice @UNSORTED_ATOMS;
    for my $atoms (grep { defined } @ATOMS_BY_PIVOT{map { _atom_of($_) } reverse @terms}) {
        for my $step (map { ($_, -1 - $_) } 0 .. $#{$atoms} / 2) {
            my $atom = $atoms->[$step];
            my $map  = _map_between($atom, @terms) or next;
            push $atoms->@*, splice $atoms->@*, 0, $step % $atoms->@*;
            return ($map, $atom);
        }
    }
    return;
}

sub _explain_sum ($sum) {
    return ($IDENTITY, $sum) if $IS_ATOM[$sum];
    my @terms = terms_of($sum << 8);
    my ($f, $newest) = (_function_of($terms[-1]), _atom_of($terms[-1]));
    my $map = $IS_ATOM[$newest] && _map_between($newest, @terms[0 .. $#terms - 1]);
    return $map ? (_xor_tables($f >> 8, $map >> 8) << 8, $newest) : _search_atoms(@terms);
}

# The byte as a function of one atom, or nothing.
sub _explain ($byte) {
    state %known;
    return _only_term($byte) if length $TERMS[$byte >> 8] == 8;
    my ($f, $atom) = ($known{$byte >> 8} // [_explain_sum($byte >> 8)])->@* or return;
    $known{$byte >> 8} //= [$f, $atom];
    return ($f | $byte & 0xff, $atom);
}

# Any function of any byte.
sub apply ($f, $byte) {
    return substitute($f, $byte) if length $TERMS[$byte >> 8] <= 8;
    my $g = _after_xor($f, $byte & 0xff);
    return $g if $g < 256;
    my $linear = _as_linear($g, 0xff) || _as_linear($g, possible_bits($byte & ~0xff));
    return _byte(pack('Q>*', _mapped_terms($linear, $byte)), $g & 0xff) if $linear;
    my ($inner, $atom) = _explain($byte) or return substitute($f, $byte);
    return _of_atom(_compose($f, $inner), $atom);
}

# The byte, with any bytes put in for its atoms.
sub with_atoms_as ($byte, $replace) {
    return sum_of_bytes($byte & 0xff,
        map { apply(_function_of($_), $replace->(_atom_of($_) << 8)) } terms_of($byte));
}

# Any function of two bytes, if they are known or depend on the same atom. Otherwise nothing.
sub combine_on_one_atom ($code, $x, $y) {
    state %known;
    return $code->($x, $y) & 0xff if $x < 256 && $y < 256;
    return apply($known{$code}{"$x _"} //= tabulate(sub ($v) { $code->($x, $v) }), $y) if $x < 256;
    return apply($known{$code}{"_ $y"} //= tabulate(sub ($v) { $code->($v, $y) }), $x) if $y < 256;
    my ($f, $atom)  = _explain($x) or return;
    my ($g, $other) = _explain($y) or return;
    return if $atom != $other;
    my $both = $known{$code}{"$f $g"} //= do {
        my @others = _values($g);
        _function(pack 'C*', map { $code->($_, shift @others) & 0xff } _values($f));
    };
    return _of_atom($both, $atom);
}

# The byte's value, for tests. $value_of gives that of a variable.
sub evaluate ($byte, $value_of) {
    my $value = $byte & 0xff;
    for my $term (terms_of($byte)) {
        my $atom = _atom_of($term);
        $value ^= _at(_function_of($term),
            $IS_ATOM[$atom] ? evaluate($atom << 8, $value_of) : $value_of->($atom << 8));
    }
    return $value;
}

1;
