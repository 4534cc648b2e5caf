package aes::NestedInversion;

# Inversion in the field of AES by shuffles of 16-byte tables (Hamburg, sections 3.3 and 4.1), as circuits.
#
# Let t and u be the roots of t^2 + t + z over GF(16). The byte xt + yu is held in the "tower
# basis": x in its high nibble, and x + y in its low one. With s = 1 / z(x + y),
#
#     1 / (xt + yu) = (t + z) / p + (u + z) / q,   p = x + 1 / (1/y + s),   q = y + 1 / (1/x + s).
#
# So every step is an XOR or a function of one nibble. The tables give 1/0 a high bit, which
# survives the XORs and makes the next shuffle return 1/infinity = 0.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Field       qw(multiply power inverse subfield);
use aes::Wiring      qw(constant each_byte);
use Carp             qw(confess);
use Exporter         qw(import);
use List::Util       qw(first);
use Machine          qw(machine);
use Perlasm::Circuit qw(gate gate_with and_not shuffle);

our @EXPORT_OK =
    qw(tower in_tower nibbles linear_map invert inversion_constants output_tables map_inverse);

my $INFINITY = 0x80;

# z has order 5, and bit i of a nibble stands for z^i.
my $Z            = first { $_ > 1 && power($_, 5) == 1 } subfield(16);
my @NIBBLE_MEANS = (0);
for my $bit (0 .. 3) {
    push @NIBBLE_MEANS, map { $_ ^ power($Z, $bit) } @NIBBLE_MEANS;
}
my %NIBBLE_OF = map { $NIBBLE_MEANS[$_] => $_ } 0 .. 15;

my $T = first { (multiply($_, $_) ^ $_) == $Z } 0 .. 255;
my $U = $T ^ 1;

my @IN_TOWER;
for my $byte (0 .. 255) {
    my ($x, $y) = @NIBBLE_MEANS[$byte >> 4, ($byte >> 4 ^ $byte) & 15];
    $IN_TOWER[multiply($x, $T) ^ multiply($y, $U)] = $byte;
}

# The table of 1 / ($factor * nibble).
sub _reciprocals ($factor, $infinity = $INFINITY) {
    return map { $_ ? $NIBBLE_OF{inverse(multiply($factor, $_))} : $infinity } @NIBBLE_MEANS;
}

# The tables that take p and q to their shares of $function(inverse), for a linear function.
sub _shares ($function) {
    my $table = sub ($numerator) {
        [map { $function->(multiply($numerator, inverse($_))) } @NIBBLE_MEANS];
    };
    return map { $table->($_ ^ $Z) } $T, $U;
}

# The formula for p and q. The check below runs it on numbers, and the generators on wires.
sub _denominators ($look_up, $reciprocals, $scaled_reciprocals, $x, $sum) {
    my $s = $look_up->($scaled_reciprocals, $sum);
    my $y = $x ^ $sum;
    my ($from_x, $from_y) = map { $look_up->($reciprocals, $_) ^ $s } $x, $y;
    my $q = $look_up->($reciprocals, $from_x) ^ $y;
    my $p = $look_up->($reciprocals, $from_y) ^ $x;
    return ($p, $q);
}

sub _check_every_byte () {
    my $look_up = sub ($table, $index) { $index & $INFINITY ? 0 : $table->[$index] };
    my @tables  = map { [_reciprocals($_)] } 1, $Z;
    my @shares  = _shares(sub ($inverse) { $inverse });
    for my $byte (0 .. 255) {
        my ($p, $q) =
            _denominators($look_up, @tables, $IN_TOWER[$byte] >> 4, $IN_TOWER[$byte] & 15);
        confess "nested inversion is wrong on $byte"
            if ($look_up->($shares[0], $p) ^ $look_up->($shares[1], $q)) != inverse($byte);
    }
    return;
}
_check_every_byte();

# z, t and u, and then what each nibble stands for.
sub tower () { return ($Z, $T, $U, @NIBBLE_MEANS) }

# The byte's coordinates in the tower basis, as a number.
sub in_tower ($byte) { return $IN_TOWER[$byte] }

# The high and the low nibbles of a wire's bytes.
sub nibbles ($bytes) {
    my $high =
          machine()->{shifts_by_vector} ? gate('shift_each_right', $bytes, each_byte(4))
        : machine()->{shifts_bytes}     ? gate_with(4, 'shift_bytes_right', $bytes)
        :   gate_with(4, 'shift_right', and_not($bytes, each_byte(15)));
    return ($high, $bytes & each_byte(15));
}

# Applies to each byte, given as its nibbles, a $function that is linear over XOR.
sub linear_map ($function, $high, $low) {
    return shuffle(constant('low_nibbles', map { $function->($_) } 0 .. 15), $low)
        ^ shuffle(constant('high_nibbles', map { $function->($_ << 4) } 0 .. 15), $high);
}

# The constants that `invert` uses, the busiest first.
sub inversion_constants () {
    my $infinity = machine()->{zero_index} // $INFINITY;
    return (
        constant('reciprocals', _reciprocals(1, $infinity)),
        each_byte(15),
        constant('scaled_reciprocals', _reciprocals($Z, $infinity)),
        machine()->{shifts_by_vector} ? each_byte(4) : (),
    );
}

# From bytes in the tower basis to their p and q.
sub invert ($bytes) {
    my ($reciprocals, undef, $scaled_reciprocals) = inversion_constants();
    return _denominators(\&shuffle, $reciprocals, $scaled_reciprocals, nibbles($bytes));
}

# The constants that `map_inverse` uses.
sub output_tables ($function) {
    return map { constant('inverse_share', $_->@*) } _shares($function);
}

# From p and q to $function(1 / byte), for any linear function. It gets the inverse in AES's basis.
sub map_inverse ($function, $p, $q) {
    my ($for_p, $for_q) = output_tables($function);
    return shuffle($for_q, $q) ^ shuffle($for_p, $p);
}

1;
