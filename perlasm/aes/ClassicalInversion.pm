package aes::ClassicalInversion;

# Inversion in the field of AES by shuffles of 32-byte tables (Hamburg, sections 2.5 and 3.1), as
# circuits. Bytes are in the tower basis of aes::NestedInversion, and
#
#     1 / (xt + yu) = (xu + yt) / n,   n = z (sqrt(xy / z) + x + y)^2.
#
# Products and quotients in GF(16) are sums of logarithms, which stay below 32. The logarithms have
# offsets that make a sum saturate when a factor is zero. A shuffle reads five bits of an index, so
# with a table of 16 bytes given twice, no nibble needs masking.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Field           qw(multiply power inverse);
use aes::NestedInversion qw(in_tower tower);
use aes::Wiring          qw(constant each_byte);
use Carp                 qw(confess);
use Exporter             qw(import);
use List::Util           qw(max min);
use Perlasm::Circuit     qw(gate);

our @EXPORT_OK = qw(invert inversion_constants output_tables map_inverse);

my ($Z, $T, $U, @NIBBLE_MEANS) = tower();
my %NIBBLE_OF = map { $NIBBLE_MEANS[$_] => $_ } 0 .. 15;

my (undef, @POWERS) = aes::Field::subfield(16);
my %LOGARITHM = map { $POWERS[$_] => $_ } keys @POWERS;

# The offsets of two logarithms add up to 2, modulo 32. With a zero, the sum ends at 0, 1 or 31.
sub _exponentials ($function) {
    return map { $_ < 2 || $_ > 30 ? 0 : $function->($POWERS[($_ - 2) % 15]) } 0 .. 31;
}

sub _denominator ($root) { return inverse(multiply($Z, power($root, 2))) }

my @LOGARITHMS   = map { $_ ? $LOGARITHM{$_} + 97                     : 192 } @NIBBLE_MEANS;
my @DENOMINATORS = map { $_ ? $LOGARITHM{_denominator($_)} - 95 & 255 : 65 } @NIBBLE_MEANS;

# In GF(16), a square root is an eighth power.
my @ROOTS = _exponentials(sub ($product) { $NIBBLE_OF{power(multiply($product, inverse($Z)), 8)} });

# The tables that take the logarithms of x/n and y/n to their shares of $function(inverse).
sub _shares ($function) {
    my $table = sub ($basis) {
        [_exponentials(sub ($quotient) { $function->(multiply($quotient, $basis)) })];
    };
    return map { $table->($_) } $U, $T;
}

# The formula for those logarithms. The check below runs it on numbers, and the generators on wires.
sub _quotients ($do, $bytes) {
    my $x    = $do->{high_nibble}->($bytes);
    my @logs = map { $do->{look_up}->(\@LOGARITHMS, $_) } $x, $x ^ $bytes;
    my $root = $do->{look_up}->(\@ROOTS,        $do->{add}->(@logs));
    my $by_n = $do->{look_up}->(\@DENOMINATORS, $root ^ $bytes);
    return map { $do->{add_signed}->($_, $by_n) } @logs;
}

sub _check_every_byte () {
    my %on_numbers = (
        high_nibble => sub ($byte) { $byte >> 4 },
        look_up     => sub ($table, $index) { $table->[$index % $table->@*] },
        add         => sub ($x,     $y) { min 255, $x + $y },
        add_signed  => sub (@terms) {
            my ($x, $y) = unpack 'c2', pack 'C2', @terms;
            max(-128, min 127, $x + $y) % 256;
        },
    );
    my ($for_x, $for_y) = _shares(sub ($inverse) { $inverse });
    for my $byte (0 .. 255) {
        my ($x, $y) = _quotients(\%on_numbers, in_tower($byte));
        confess "classical inversion is wrong on $byte"
            if ($for_x->[$x % 32] ^ $for_y->[$y % 32]) != inverse($byte);
    }
    return;
}

_check_every_byte();

# The one or two wires that hold a table.
sub _wires ($table) {
    return map { constant('table', $table->@[16 * $_ .. 16 * $_ + 15]) } 0 .. $table->@* / 16 - 1;
}

sub _look_up ($table, $indexes) { return gate('shuffle_pair', (_wires($table))[0, -1], $indexes) }

my %ON_WIRES = (
    high_nibble => sub ($bytes) { gate('shift_each_right', $bytes, each_byte(4)) },
    look_up     => \&_look_up,
    add         => sub (@terms) { gate('add_saturated',        @terms) },
    add_signed  => sub (@terms) { gate('add_signed_saturated', @terms) },
);

# These four work as those of aes::NestedInversion do.
sub inversion_constants () {
    return (each_byte(4), map { _wires($_) } \@LOGARITHMS, \@ROOTS, \@DENOMINATORS);
}

sub invert ($bytes) { return _quotients(\%ON_WIRES, $bytes) }

sub output_tables ($function) {
    return map { _wires($_) } _shares($function);
}

sub map_inverse ($function, $x_by_n, $y_by_n) {
    my ($for_x, $for_y) = _shares($function);
    return _look_up($for_x, $x_by_n) ^ _look_up($for_y, $y_by_n);
}

1;
