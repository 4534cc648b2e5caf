package verify::Symbolic::Field;

# Carry-less products of unknown words, as polynomials over POLYVAL's field (RFC 8452, section 3).
#
# A product's 16 bytes are new variables. All that is known of them is that, in the field,
# low half + x^64 * high half = the product. XOR is addition there, so any half that the code makes
# of such bytes has a `form`: a sum of field variables, each times a constant. Two blocks are equal
# if the form of their difference is zero once all products in it are multiplied out.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter               qw(import);
use List::Util             qw(any max);
use verify::Symbolic::Byte qw(terms_of);
use verify::Symbolic::Word
    qw(bytes_in fresh opaque excerpt plain shifted to_number xor_words zeros);

our @EXPORT_OK = qw(carryless_product dot any_element is_zero_in_field);

# Constants are strings of 16 bytes.
sub _constant ($low, $high = 0) { return pack 'Q<2', $low, $high }
my ($ZERO, $ONE, $X64) = (_constant(0), _constant(1), _constant(0, 1));
my $TOP_OF_MODULUS = 0xc2 << 56;    # x^127 + x^126 + x^121. The rest is x^128 + 1

sub _multiply ($x, $y) {
    state %known;
    return $x if $y eq $ONE;
    return $y if $x eq $ONE;
    return $known{$x . $y} //= do {
        my ($low, $high) = unpack 'Q<2', $x;
        my @product = (0, 0);
        for my $bit (split //xms, unpack('b*', $y) =~ s/0+\z//rxms) {
            @product = ($product[0] ^ $low, $product[1] ^ $high) if $bit;
            my $carry = $high >> 63;
            ($low, $high) =
                ($low << 1 | $carry, ($high << 1 | $low >> 63) ^ ($carry && $TOP_OF_MODULUS));
        }
        _constant(@product);
    };
}

my $OVER_X64  = _constant($TOP_OF_MODULUS, 1);
my $OVER_X128 = _multiply($OVER_X64, $OVER_X64);

# Forms and polynomials are hashes of constants, by variable or by monomial. Variable 0 is the
# number 1. This adds $terms times $factor.
sub _add ($sum, $terms, $factor = $ONE) {
    for my $name (keys $terms->%*) {
        my $term = $factor eq $ONE ? $terms->{$name} : _multiply($terms->{$name}, $factor);
        delete $sum->{$name} if ($sum->{$name} = $term ^ ($sum->{$name} // $ZERO)) eq $ZERO;
    }
    return $sum;
}

# For each variable: whether it depends on the data, and its two factors if it is a product.
my @HAS_DATA = (0);
my @FACTORS;
sub _variable ($has_data) { return push(@HAS_DATA, $has_data) - 1 }

# Gaussian elimination gives each half its form. A half is a set of terms, each at one of eight places.
# The basis holds such sets with their forms, by their highest member.
my %BASIS;

sub _members ($half) {
    my ($place, @members) = (0);
    for my $byte (bytes_in($half)) {
        push @members, map { $_ << 3 | $place } terms_of($byte);
        $place++;
    }
    return @members;
}

sub _define ($form, @members) { return $BASIS{max @members} = [$form, @members] }

sub _eliminate (@members) {
    my %is_left = map  { $_ => 1 } @members;
    my @queue   = sort { $a <=> $b } @members;
    my (%form, @new);
    while (defined(my $member = pop @queue)) {
        next if !$is_left{$member};
        my ($its_form, @its_members) = ($BASIS{$member} // [undef, $member])->@*;
        $its_form ? _add(\%form, $its_form) : push @new, $member;
        my @added = grep { !delete $is_left{$_} } @its_members or next;
        @is_left{@added} = (1) x @added;
        @queue = sort { $a <=> $b } keys %is_left;
    }
    return @new ? _add(\%form, _define({_variable(1) => $ONE}, @new)->[0]) : \%form;
}

sub _form_of_half ($half) {
    state %known;
    return $known{$half} //=
        _add(_eliminate(_members($half)), {0 => pack 'C8x8', map { $_ & 0xff } bytes_in($half)});
}

sub _form_of_block ($block) {
    return _add({_form_of_half(excerpt($block, 0, 8))->%*}, _form_of_half(excerpt($block, 8, 8)),
        $X64);
}

# Records that this block of new variables is, in the field, $variable times $factor.
sub _equate ($block, $variable, $factor) {
    my $low = {_variable($HAS_DATA[$variable]) => $ONE};
    _define($low,                                                  _members(excerpt($block, 0, 8)));
    _define(_add({}, {$low->%*, $variable => $factor}, $OVER_X64), _members(excerpt($block, 8, 8)));
    return $block;
}

sub _has_data ($form) {
    return any { $HAS_DATA[$_] } keys $form->%*;
}

# The factor that holds the data comes first.
sub _product ($x, $y) {
    my ($in_x, $in_y) = (_has_data($x), _has_data($y));
    my $variable = _variable($in_x || $in_y);
    $FACTORS[$variable] = $in_y && !$in_x ? [$y, $x] : [$x, $y];
    return $variable;
}

# A block that may be any element, and is a single variable in the field.
sub any_element () { return _equate(fresh(16), _variable(0), $ONE) }

# XTS multiplies by its small modulus, and the result goes into AES. So this one needs real bits.
sub _times_byte ($half, $factor) {
    return xor_words(zeros(16),
        map { shifted($half . zeros(8), $_) } grep { to_number($factor) >> $_ & 1 } 0 .. 7);
}

# Of two halves. The product has under 128 bits, so the modulus does not touch it.
sub carryless_product ($x, $y) {
    state %known;
    state $compute = sub (@halves) {
        _multiply(map { pack 'a16', $_ } @halves);
    };
    return _times_byte($x, $y) if defined plain($y) && excerpt($y, 1) eq zeros(7);
    return _times_byte($y, $x) if defined plain($x) && excerpt($x, 1) eq zeros(7);
    return $known{join q{}, sort $x, $y} //= do {
        my $block = opaque('carryless', 16, $compute, $x, $y);
        defined plain($block)
            ? $block
            : _equate($block, _product(_form_of_half($x), _form_of_half($y)), $ONE);
    };
}

# POLYVAL's product of two blocks: x * y * x^-128.
sub dot ($x, $y) {
    state %known;
    state $compute = sub (@blocks) { _multiply(_multiply(@blocks), $OVER_X128) };
    return $known{$x . $y} //= do {
        my $block = opaque('dot', 16, $compute, $x, $y);
        defined plain($block)
            ? $block
            : _equate($block, _product(_form_of_block($x), _form_of_block($y)), $OVER_X128);
    };
}

# A monomial is a list of variables, each followed by its exponent.
sub _times_monomial ($x, $y) {
    state %known;
    return $known{$x}{$y} //= do {
        my (%exponents, %others) = split q{ }, $x;
        %others = split q{ }, $y;
        $exponents{$_} += $others{$_} for keys %others;
        join q{ }, %exponents{sort keys %exponents};
    };
}

sub _times_polynomial ($x, $y) {
    my %product;
    for my $monomial (keys $y->%*) {
        _add(\%product, {map { _times_monomial($_, $monomial) => $x->{$_} } keys $x->%*},
            $y->{$monomial});
    }
    return \%product;
}

# Works back from the newest product, and keeps for each variable the polynomial that it is
# multiplied by. Those hold little but a power of H, so the time is linear in the length of the data.
sub _multiplied_out ($form) {
    my (%of_products, %of_others, %polynomial);
    my $spread = sub ($terms, $weight) {
        _add(($FACTORS[$_] ? \%of_products : \%of_others)->{$_} //= {}, $weight, $terms->{$_})
            for keys $terms->%*;
    };
    $spread->($form, {q{} => $ONE});
    while (%of_products) {
        my $newest = max keys %of_products;
        my ($weight, $factors) = (delete $of_products{$newest}, $FACTORS[$newest]);
        next if !$weight->%*;
        $spread->(
            $factors->[0],
            _times_polynomial($weight, $factors->[2] //= _multiplied_out($factors->[1]))
        );
    }
    _add(\%polynomial, _times_polynomial($of_others{$_}, {($_ ? "$_ 1" : q{}) => $ONE}))
        for grep { $of_others{$_}->%* } keys %of_others;
    return \%polynomial;
}

# Of all blocks, only that of 16 zeros is zero in the field.
sub is_zero_in_field ($block) {
    state %known;
    return $known{$block} //= !_multiplied_out(_form_of_block($block))->%*;
}

1;
