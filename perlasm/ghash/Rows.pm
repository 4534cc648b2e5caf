package ghash::Rows;

# GHASH by shuffles, for short inputs. It multiplies a few blocks, each by its own power of H.
#
# Row r of a "multiplier" is the byte map (see ghash::Field) from a byte to byte r of its product with
# H. Looking up a whole block in row r does that for 16 bytes at once, and the result belongs r bytes
# further up:
#
#     block H = row_0(block) + row_1(block) z + ... + row_15(block) z^15
#
# That is 32 shuffles, or 16 if one lane takes the low nibbles and another the high ones. Horner's rule
# in z goes through the rows from the last to the first. The blocks of a group share its shifts, and
# the reduction. The hash runs one multiplication behind, as ghash::Carryless explains.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use ghash::Field     qw(load_nibble_mask reduce_product sum_of times_x);
use Machine          qw(:all);
use ghash::Transpose qw(transpose);
use Perlasm::Layout  qw(layout_constant offset_of size_of);
use Perlasm::Scope   qw(scope);

our @EXPORT_OK = qw(tabulate multiply_blocks);

my $ROWS_PER_TURN = 4;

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
            $halves, 2,
            'high_then_low_nibbles',
            explain(
                'Multiply by x four times, once for each bit of a nibble.',
                copy($multiples[0], $multiples[-1])
            ),
            (map { times_x($multiples[$_], $multiples[$_ - 1], $mask) } 1 .. 4),
            explain(
                'Add those up for each nibble, and transpose the products into rows.',
                transpose($product, $row)
            ),
            add($multiplier, offset_of('byte_map.low') - offset_of('byte_map.high')),
        ),
    );
}

# Does product = product z + the sum of the lookups, for one row of the multipliers. Each of @terms
# is a vector of nibbles and its table. The product has a low and a high half.
sub _add_row ($low, $high, @terms) {
    my ($sum,   $image)  = vectors('row sum', 'image');
    my ($first, @others) = @terms;
    return explain(
        'Look the nibbles up in one row, shift the product up a byte, and add.',
        lookup($sum, $first->@{qw(table nibbles)}),
        (map { (lookup($image, $_->@{qw(table nibbles)}), xor_bytes($sum, $sum, $image)) } @others),
        shift_bytes_in($high, $high, $low, 1),
        shift_bytes_up($low, $low, 1),
        xor_bytes($low, $low, $sum),
    );
}

# hash = hash H^(n + 1) + block[0] H^n + ... + block[n - 1] H + addend, for the n $blocks at `data`.
# The hash is looked up last, since the CPU may still be computing it for the group before.
sub _multiply_group ($blocks, $addend, %r) {
    my ($low, $high) = vectors(qw(low high));
    my $rows    = gpr('rows');
    my @factors = ((map { at($r{data}, 16 * $_) } reverse 0 .. $blocks - 1), aligned_at($r{hash}));
    my (@split, @terms);
    for my $power (keys @factors) {
        my @nibbles = vectors(('nibbles') x (size_of('byte_map') / target->width));
        my $table   = aligned_at($rows, $power * size_of('multiplier'));
        push @split, spread_nibbles(\@nibbles, $factors[$power], $r{mask});
        push @terms, map { {nibbles => $nibbles[$_], table => $table->plus($_ * target->width)} }
            keys @nibbles;
    }
    my $add_row = sub ($row) {
        my @in_row =
            map { +{$_->%*, table => $_->{table}->plus($row * size_of('byte_map'))} } @terms;
        return scope(sub { _add_row($low, $high, @in_row) });
    };
    return (
        explain('Split the hash and ' . ($blocks || 'no') . ' more blocks into nibbles.', @split),
        (map { clear($_) } $low, $high),
        lea($rows, at($r{powers}, size_of('multiplier'))),
        repeat_while(
            'a' => 'next_rows',
            subtract($rows, $ROWS_PER_TURN * size_of('byte_map')),
            (map { $add_row->($_) } reverse 0 .. $ROWS_PER_TURN - 1),
            compare($rows, $r{powers}),
        ),
        reduce_product($low, $high, $r{mask}),
        xor_lanes_together($low, $high),
        explain(
            "Add the group's last block, which waits for its multiplication.",
            load($high->as(16), $addend)
        ),
        xor_bytes(map { $_->as(16) } $low, $low, $high),
        store(aligned_at($r{hash}), $low->as(16)),
    );
}

# Absorbs the $blocks blocks at $data, and then the one at $last_block. It takes one power of H for each,
# or as many as a key can have.
sub multiply_blocks ($powers, $hash, $data, $blocks, $last_block) {
    my %r     = (powers => $powers, hash => $hash, data => $data, mask => vector('mask'));
    my $full  = layout_constant('SHUFFLE_POWERS');
    my $group = sub ($count, $addend) {
        scope(sub { _multiply_group($count, $addend, %r) });
    };
    my @last_group = $group->($full - 1, at($last_block));
    @last_group = (
        compare($blocks, $_),
        either('e', 'last_' . ($_ + 1) . '_blocks', [$group->($_, at($last_block))], [@last_group])
    ) for reverse 0 .. $full - 2;
    my @has_full_group = compare($blocks, $full);
    my @full_group     = (
        $group->($full - 1, at($data, 16 * ($full - 1))),
        add($data, 16 * $full),
        subtract($blocks, $full),
    );
    return (
        load_nibble_mask($r{mask}),
        @has_full_group,
        only_if(
            'ae' => 'full_groups',
            repeat_while('ae', 'each_group', @full_group, @has_full_group)
        ),
        @last_group
    );
}

1;
