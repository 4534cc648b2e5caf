package ghash::Rows;

# Multiplies a few blocks, each by its own power of H, with lookups inside registers.
#
# Row r of a multiplier maps a byte to byte r of its product with the power. Looking up a whole
# block in row r does that for 16 bytes at once, and the result belongs r bytes further up. The
# blocks of a group share one sum for each row, and so the shifts and the reduction too.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use ghash::Field     qw(load_nibble_mask reduce_product sum_of times_x);
use Machine          qw(:all);
use ghash::Transpose qw(transpose);
use Perlasm::Layout  qw(offset_of size_of);
use Perlasm::Scope   qw(scope);

our @EXPORT_OK = qw(tabulate multiply_group);

my $ROWS_PER_PASS = 8;    # as many sums as stay in 16 registers

# Fills in a multiplier: the products of $element with each of the 16 nibbles, transposed into rows.
# The first turn does the high nibbles, which have the degrees 0 to 3, and the second the low ones.
sub tabulate ($multiplier, $element) {
    my ($mask, @multiples) = vectors('mask', ('multiple') x 5);
    my $halves  = gpr('halves');
    my $product = sub ($register, $nibble) {
        sum_of($register, @multiples[grep { $nibble & 8 >> $_ } 0 .. 3]);
    };
    my $row = sub ($number) {
        aligned_at($multiplier, $number * size_of('byte_map'), offset_of('byte_map.high'));
    };
    return (
        load_nibble_mask($mask),
        load($multiples[-1], aligned_at($element)),
        repeat(
            $halves,
            2,
            copy($multiples[0], $multiples[-1]),
            (map { times_x($multiples[$_], $multiples[$_ - 1], $mask) } 1 .. 4),
            transpose($product, $row),
            add($multiplier, offset_of('byte_map.low') - offset_of('byte_map.high')),
        ),
    );
}

# $sums->[i] += $block looked up in row i from $rows on.
sub _look_up_block ($sums, $rows, $block, $mask) {
    my @nibbles = vectors(('nibbles') x (size_of('byte_map') / target->width));
    my $image   = vector('image');
    my @code    = spread_nibbles(\@nibbles, $block, $mask);
    for my $half (keys @nibbles) {
        for my $row (keys $sums->@*) {
            my $table = $rows->plus($row * size_of('byte_map'), $half * target->width);
            push @code, lookup($image, $table, $nibbles[$half]),
                xor_bytes($sums->[$row], $sums->[$row], $image);
        }
    }
    return @code;
}

# Adds $sum z^$row to the product's 31 bytes. Destroys $sum.
sub _add_shifted ($product, $sum, $row) {
    my ($low, $high) = $product->@*;
    return xor_bytes($low, $low, $sum) if $row == 0;
    my $overhang = vector('overhang');
    return (
        shift_bytes_down($overhang, $sum, 16 - $row),
        shift_bytes_up($sum, $sum, $row),
        xor_bytes($high, $high, $overhang),
        xor_bytes($low,  $low,  $sum),
    );
}

# Adds eight rows' share to the product. The hash is looked up last, since the CPU may still be
# computing it for the group before.
sub _pass ($first_row, $product, $mask, %group) {
    my @sums = vectors(('row sum') x $ROWS_PER_PASS);
    my ($rows, $block, $counter) = map { gpr($_) } qw(rows block counter);
    my $look_up = sub ($memory) {
        scope(sub { _look_up_block(\@sums, aligned_at($rows), $memory, $mask) });
    };
    my $add_row = sub ($row) {
        scope(sub { _add_shifted($product, $sums[$row], $first_row + $row) });
    };
    return (
        (map { clear($_) } @sums),
        lea($rows,  at($group{powers}, $first_row * size_of('byte_map'))),
        lea($block, at($group{end})),
        repeat(
            $counter, $group{blocks},
            add($block, -16), $look_up->(at($block)),
            add($rows,  size_of('multiplier'))
        ),
        $look_up->(aligned_at($group{hash})),
        map { $add_row->($_) } keys @sums,
    );
}

# hash = hash H^(n + 1) + block[0] H^n + ... + block[n - 1] H + addend, for n blocks before $end.
sub multiply_group ($powers, $hash, $end, $blocks, $addend) {
    my ($mask, $low, $high) = vectors(qw(mask low high));
    my %group = (powers => $powers, hash => $hash, end => $end, blocks => $blocks);
    my $pass  = sub ($first_row) {
        scope(sub { _pass($first_row, [$low, $high], $mask, %group) });
    };
    return (
        load_nibble_mask($mask),
        load($low->as(16), at($addend)),
        clear($high),
        (map { $pass->($_ * $ROWS_PER_PASS) } 0 .. 16 / $ROWS_PER_PASS - 1),
        reduce_product($low, $high, $mask),
        xor_lanes_together($low, $high),
        store(aligned_at($hash), $low->as(16)),
    );
}

1;
