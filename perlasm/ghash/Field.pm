package ghash::Field;

# GHASH's field, a byte at a time, for CPUs that have a byte shuffle and no carry-less multiplier.
#
# An element is a polynomial in z = x^8 whose coefficients are its 16 bytes, so times z is a shift by
# one byte. Within a byte, the top bit has the lowest degree.
#
# Multiplying by a constant is linear over XOR. So what one byte adds to one byte of the product is a
# function of its low nibble XOR a function of its high nibble. Such a "byte map" is two tables of 16
# bytes, and a shuffle looks 16 secret nibbles up in one of them without touching memory.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter       qw(import);
use Machine        qw(:all);
use List::Util     qw(reduce);
use Perlasm::Scope qw(scope);

our @EXPORT_OK =
    qw(load_nibble_mask nibble_table sum_of times_x add_overflow_carries reduce_product);

my @X_TO_THE_128 = (0, 1, 2, 7);    # x^128 = 1 + x + x^2 + x^7, by the degrees of its terms

sub load_nibble_mask ($mask) { return load($mask, lane_constant('nibble_mask', "\x0f" x 16)) }

sub nibble_table ($name, $entry_for) {
    return lane_constant($name, pack 'C*', map { $entry_for->($_) } 0 .. 15);
}

sub sum_of ($result, @terms) {
    return clear($result) if !@terms;
    my $first = shift @terms;
    return (copy($result, $first), map { xor_bytes($result, $result, $_) } @terms);
}

# Multiplies a byte by the polynomial that has terms of these degrees. The product has two bytes.
sub _byte_times ($byte, @degrees) {
    return unpack 'C2', pack 'n', reduce { $a ^ $b } map { $byte << 8 >> $_ } @degrees;
}

# $sum += byte $which of each byte's product with the polynomial. The bytes come as two $nibbles.
sub _add_products ($sum, $nibbles, $which, @degrees) {
    my $look_up = sub ($image, $half) {
        my @entries = map { (_byte_times($_ << 4 * $half, @degrees))[$which] } 0 .. 15;
        return if !grep { $_ } @entries;
        my $table = lane_constant('byte_products', pack 'C*', @entries);
        return (lookup($image, $table, $nibbles->[$half]), xor_bytes($sum, $sum, $image));
    };
    return scope(
        sub {
            my $image = vector('image');
            return map { $look_up->($image, $_) } 0, 1;
        }
    );
}

# $sum += what each byte of $bytes carries into the next when it is multiplied by x^128.
# Destroys $bytes.
sub add_overflow_carries ($sum, $bytes, $mask) {
    return scope(
        sub {
            my $high = vector('high nibbles');
            return (split_nibbles($bytes, $high, $mask),
                _add_products($sum, [$bytes, $high], 1, @X_TO_THE_128));
        }
    );
}

# $sum += $bytes times the polynomial, cut off after 16 bytes. Leaves the low nibbles in $bytes.
sub _add_multiple ($sum, $bytes, $mask, @degrees) {
    my ($high, $carries) = vectors('high nibbles', 'carries');
    return (
        split_nibbles($bytes, $high, $mask),
        clear($carries),
        _add_products($carries, [$bytes, $high], 1, @degrees),
        _add_products($sum,     [$bytes, $high], 0, @degrees),
        shift_bytes_up($carries, $carries, 1),
        xor_bytes($sum, $sum, $carries),
    );
}

# $low += $high z^16. The last byte of $high is zero, so one pass is enough. Destroys $high.
sub reduce_product ($low, $high, $mask) {
    return explain('Reduce: x^128 = 1 + x + x^2 + x^7.',
        scope(sub { _add_multiple($low, $high, $mask, @X_TO_THE_128) }));
}

# $result = $element times x. They are different registers.
sub times_x ($result, $element, $mask) {
    my $x_to_the_128 = (_byte_times(0x80, @X_TO_THE_128))[0];
    my $wrapped      = nibble_table('wrapped', sub ($nibble) { $nibble & 1 ? $x_to_the_128 : 0 });
    return scope(
        sub {
            my ($nibbles, $overflow) = vectors(qw(nibbles overflow));
            return (
                copy($nibbles, $element),
                clear($result),
                scope(sub { _add_multiple($result, $nibbles, $mask, 1) }),
                lookup($overflow, $wrapped, $nibbles),
                shift_bytes_down($overflow, $overflow, 15),
                xor_bytes($result, $result, $overflow),
            );
        }
    );
}

1;
