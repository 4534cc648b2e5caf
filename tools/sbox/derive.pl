#!/usr/bin/env perl

# Derives circuits for the S-box or its inverse from the tower GF(256) / GF(16) / GF(4), and prints
# the shortest.
# usage: derive.pl sbox|inverse_sbox SEED TOWERS >circuit      tries so many random towers
#
# At each storey, the conjugate of x is a linear function of it and the norm N = x * conjugate lies
# in the field below, so 1/x = conjugate / N needs only arithmetic in that field. With two
# coordinates a and b of x, N is a multiple of a * b plus linear terms, and 1/x is linear in a / N
# and b / N. That fixes the AND gates. Everything between them is linear, and left to LinearLayer.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib $FindBin::Bin, "$FindBin::Bin/../../perlasm/lib", "$FindBin::Bin/../../perlasm";
use aes::Field       qw(multiply power subfield trace undo_sbox_affine);
use aes::Sbox        qw(check_sbox sbox_values);
use LinearLayer      qw(solve linear_layer);
use List::Util       qw(first reduce shuffle);
use Perlasm::Circuit qw(source and_not gates_behind truth_tables_of_inputs circuit_text);

my @BYTES = 0 .. 255;
my (undef, @GF4)  = subfield(4);
my (undef, @GF16) = subfield(16);

# A quantity is the list of its values for each input of the S-box.
sub truth_table (@bits) { return pack 'b*', join q{}, @bits }

# The bits Tr(w * quantity), for each weight w. Every linear function to GF(2) has this form.
sub forms ($quantity, $field, @weights) {
    state %trace;
    my $trace = $trace{$field} //= [map { trace($_, $field, 2) } @BYTES];
    my $form  = sub ($weight) {
        truth_table(map { $trace->[multiply($weight, $_)] } $quantity->@*);
    };
    return map { $form->($_) } @weights;
}

# Karatsuba multiplies in GF(4) by ANDing the three forms of one factor with those of the other, and
# in GF(16) by three such products. So it has nine weights: three of the five cosets of GF(4).
sub karatsuba_weights (@cosets) {
    my $coset = sub ($leader) {
        map { multiply($leader, $_) } @GF4;
    };
    return map { $coset->($GF16[$_]) } @cosets;
}

# Two independent coordinates of a quantity in GF($field), in the field below.
sub random_coordinates ($quantity, $field) {
    my $below = sqrt $field;
    my ($u, @others) = shuffle grep { $_ } subfield($field);
    my $v          = first { power($_, $below - 1) != power($u, $below - 1) } @others;
    my $coordinate = sub ($weight) {
        [map { trace(multiply($weight, $_), $field, $below) } $quantity->@*];
    };
    return map { $coordinate->($_) } $u, $v;
}

sub powers ($quantity, $exponent, $scale = 1) {
    return [map { multiply($scale, power($_, $exponent)) } $quantity->@*];
}

# x * y, plus x if $adds_x and y if $adds_y: each is still one gate.
sub product ($x, $y, $adds_x = 0, $adds_y = 0) {
    my ($p, $q) = map { $_->{wire} } $x, $y;
    my $table = $x->{table} & $y->{table};
    $table ^= $x->{table} if $adds_x;
    $table ^= $y->{table} if $adds_y;
    my $wire =
        $adds_x ? ($adds_y ? $p | $q : and_not($p, $q)) : $adds_y ? and_not($q, $p) : $p & $q;
    return {wire => $wire, table => $table};
}

sub products ($xs, $ys) {
    return map { product($xs->[$_], $ys->[$_]) } keys $xs->@*;
}

# Those of the truth tables that are not sums of earlier ones.
sub basis (@tables) {
    my @basis;
    defined((solve(\@basis, $_))[0]) or push @basis, $_ for @tables;
    return @basis;
}

# Each bit of the norm is a sum of products and of factors, as in the $vectors from `solve`. A
# product that adds its factor, as OR and AND-NOT do, changes those linear terms for free. Returns
# the set of products that should add their factor from this $side, and the linear terms left.
sub absorb_linear_terms ($vectors, $factors, $side) {
    my @sums = ("\0" x 32);
    for my $factor ($factors->@*) {
        push @sums, map { $_ ^ $factor } @sums;
    }
    my $left_by = sub ($adders) {
        map { $sums[($_ >> 9 * $side ^ $_ & $adders) % @sums] } $vectors->@*;
    };
    my @ranks = map { scalar basis($left_by->($_)) } keys @sums;
    my $best  = reduce { $ranks[$b] < $ranks[$a] ? $b : $a } shuffle keys @sums;
    return ($best, [$left_by->($best)]);
}

# The upper storey's first half: the nine forms of each coordinate, and four bits of the norm.
sub take_norm ($input, $element, $norm, @weights) {
    my ($as, $bs) = map { [forms($_, 16, @weights)] } random_coordinates($element, 256);
    my @bits    = (basis(forms($norm, 16, shuffle @GF16)))[0 .. 3];
    my @vectors = solve([(map { $as->[$_] & $bs->[$_] } 0 .. 8), $as->@*, $bs->@*], @bits);
    my ($adds_a, $left_a) = absorb_linear_terms(\@vectors, $as, 1);
    my ($adds_b, $left_b) = absorb_linear_terms(\@vectors, $bs, 2);
    my @linear_terms = basis(map { $left_a->[$_] ^ $left_b->[$_] } keys @bits);
    return if @linear_terms > 2;

    my @top = linear_layer($input, $as->@*, $bs->@*, @linear_terms);
    my @products =
        map { product($top[$_], $top[9 + $_], $adds_a >> $_ & 1, $adds_b >> $_ & 1) } 0 .. 8;
    return ([@top[0 .. 8]], [@top[9 .. 17]], [linear_layer([@products, @top[18 .. $#top]], @bits)]);
}

# The lower storey, from the bits of a quantity in GF(16) to four of its inverse. GF(4) ends the
# descent, because its inversion is squaring, which is linear.
sub invert_in_gf16 ($bits, $quantity) {
    my @forms = linear_layer($bits, map { forms($_, 4, @GF4) } random_coordinates($quantity, 16));
    my ($as, $bs) = ([@forms[0 .. 2]], [@forms[3 .. 5]]);
    my @divisor = forms(powers($quantity, -5), 4, @GF4);
    my @inverse = linear_layer([products($as, $bs), $bits->@*], @divisor);
    my @quotients;
    for my $coordinate ($as, $bs) {
        my @products = products($coordinate, \@inverse);
        push @quotients,
            linear_layer(\@products, map { $products[0]{table} ^ $_->{table} } @products[1, 2]);
    }
    return @quotients;
}

sub output_bit ($name, $bit) {
    return truth_table(map { $_ >> $bit & 1 } sbox_values($name));
}

# Returns the outputs, or nothing if this tower's linear terms cannot be absorbed.
sub random_circuit ($name, @wires) {
    my @outputs = map { output_bit($name, $_) } 0 .. 7;
    my @tables  = truth_tables_of_inputs(8);
    my @input   = map { {wire => $wires[$_], table => $tables[$_]} } keys @wires;
    my @weights = karatsuba_weights((shuffle 0 .. 4)[0 .. 2]);

    # The S-box inverts first and maps afterwards, and its inverse goes the other way.
    my $element = $name eq 'sbox' ? \@BYTES : [map { undo_sbox_affine($_) } @BYTES];
    my $norm    = powers($element, 17);

    my ($as, $bs, $norm_bits) = take_norm(\@input, $element, $norm, @weights) or return;
    my @inverse = linear_layer([invert_in_gf16($norm_bits, $norm)],
        forms(powers($norm, -1, $GF16[rand @GF16]), 16, @weights));
    return map { $_->{wire} } linear_layer([map { products($_, \@inverse) } $as, $bs], @outputs);
}

my ($name, $seed, $towers) = @ARGV;
die "usage: derive.pl sbox|inverse_sbox SEED TOWERS\n"
    if @ARGV != 3 || grep { /\D/xms } $seed, $towers;
srand $seed;

my @inputs = map { source() } 0 .. 7;
my @best;
while ($towers > 0 || !@best) {
    my @outputs = random_circuit($name, @inputs) or next;
    @best = @outputs if !@best || gates_behind(@outputs) < gates_behind(@best);
    $towers--;
}
print check_sbox($name, circuit_text(\@inputs, @best)) or die "cannot write: $!\n";
