package ghash::Streams;

# GHASH by shuffles, for long inputs. It folds a message into one block for each byte of a vector,
# without changing its hash, and ghash::Rows finishes those.
#
# With S streams, stream s takes blocks s, s + S, s + 2S, ..., and each step multiplies every stream
# by G = H^S. The streams are byte-sliced: vector j holds byte j of all of them. Times G is then a
# 16 by 16 matrix of byte maps, which as it stands takes as many shuffles as the rows do.
#
# The gain comes from its shape. Times z moves bytes up one place, and what overflows touches only
# bytes 0 and 1. So the matrix is constant along each diagonal (a Toeplitz matrix), once byte 0 of the
# output is corrected by a map of byte 15. Karatsuba's method then takes three half-size products in
# place of four. M has the even diagonals, and A and B add the odd ones on either side:
#
#     even outputs = A(odd inputs)  + M(even inputs + odd inputs)
#     odd outputs  = B(even inputs) + M(even inputs + odd inputs)
#
# Four levels leave 81 byte maps of the 256, called the leaves. The outer two levels go through
# memory, and make nine products of four vectors each. The inner two stay in registers.
#
# The key holds only the matrix's 31 diagonals, and each call splits them into leaves on the stack.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use ghash::Field     qw(add_overflow_carries load_nibble_mask sum_of);
use Machine          qw(:all);
use ghash::Transpose qw(finish_transpose start_transpose transpose);
use List::Util       qw(pairkeys pairvalues);
use Perlasm::Layout  qw(offset_of size_of);
use Perlasm::Memory  qw(is_memory);
use Perlasm::Scope   qw(scope);

our @EXPORT_OK = qw(fold_streams);

my $PRODUCTS  = 9;              # what two levels of Karatsuba make of one product
my $LEAVES    = $PRODUCTS**2;
my $DIAGONALS = 2 * 16 - 1;

sub _even_and_odd (@list) { return ([pairkeys @list], [pairvalues @list]) }

# Splits a list into the thirds that belong to the matrices A, B and M.
sub _thirds (@list) {
    my $length = @list / 3;
    return map { [splice @list, 0, $length] } 1 .. 3;
}

sub _add_each ($sums, $one, $other) {
    return map { xor_bytes($sums->[$_], $one->[$_], $other->[$_]) } keys $sums->@*;
}

sub _vectors_like ($role, $list) { return [vectors(($role) x $list->@*)] }

# The diagonals of the half-size matrices A, B and M. Each diagonal is a list of terms to add up. M
# has every second diagonal, and A and B add to each of those the one before it or the one after it.
sub _split_matrix (@diagonals) {
    my @places = grep { $_ % 2 } keys @diagonals;
    my $plus   = sub ($side) {
        [map { [$diagonals[$_]->@*, $diagonals[$_ + $side]->@*] } @places];
    };
    return ($plus->(-1), $plus->(1), [@diagonals[@places]]);
}

# Splits a matrix all the way down. The sums are put off until the diagonals fit in registers.
sub _store_leaves ($leaves, @diagonals) {
    my @code;
    my @to_add =
        $leaves->@* > $PRODUCTS ? () : grep { $_->@* > 1 || is_memory($_->[0]) } @diagonals;
    for my $terms (@to_add) {
        my $sum = vector('diagonal');
        push @code, sum_of($sum, $terms->@*);
        @diagonals = map { $_ == $terms ? [$sum] : $_ } @diagonals;
    }
    return (@code, store($leaves->[0], $diagonals[0][0])) if $leaves->@* == 1;

    my @thirds   = _thirds($leaves->@*);
    my @matrices = _split_matrix(@diagonals);
    my $descend  = sub ($which) {
        scope(sub { _store_leaves($thirds[$which], $matrices[$which]->@*) });
    };
    return (@code, map { $descend->($_) } keys @thirds);
}

# Each turn of the loop does one vector's worth of every byte map.
sub _make_leaves ($leaves, $key) {
    my ($from, $to, $counter) = map { gpr($_) } qw(diagonals leaves counter);
    my $map = sub ($pointer, $number) { aligned_at($pointer, $number * size_of('byte_map')) };
    return explain(
        "Split the key's 31 diagonals into the 81 leaves.",
        lea($from, at($key, offset_of('shuffle_key.diagonals'))),
        lea($to,   $leaves),
        repeat(
            $counter,
            size_of('byte_map') / target->width,
            'make_leaves',
            _store_leaves(
                [map { $map->($to, $_) } 0 .. $LEAVES - 1],
                map { [$map->($from, $_)] } 1 .. $DIAGONALS
            ),
            (map { add($_, target->width) } $from, $to),
        ),
    );
}

# Stores Karatsuba's operands for these inputs.
sub _karatsuba_operands ($slots, $inputs) {
    return store($slots->[0], $inputs->[0]) if $inputs->@* == 1;
    my ($even, $odd) = _even_and_odd($inputs->@*);
    my ($for_a, $for_b, $for_m) = _thirds($slots->@*);
    my $sums = _vectors_like('operand', $even);
    return (
        _karatsuba_operands($for_a, $odd),
        _karatsuba_operands($for_b, $even),
        _add_each($sums, $even, $odd),
        _karatsuba_operands($for_m, $sums),
    );
}

# The slot in which _karatsuba_operands leaves input $number itself.
sub _slot_of_input ($number, @slots) {
    return $slots[0] if @slots == 1;
    return _slot_of_input($number >> 1, (_thirds(@slots))[1 - $number % 2]->@*);
}

# Joins the products that have taken the operands' place.
sub _karatsuba_combine ($outputs, $slots) {
    return load($outputs->[0], $slots->[0]) if $outputs->@* == 1;
    my ($even, $odd) = _even_and_odd($outputs->@*);
    my ($of_a, $of_b, $of_m) = _thirds($slots->@*);
    my $shared = _vectors_like('shared', $even);
    return (
        _karatsuba_combine($shared, $of_m),
        _karatsuba_combine($even,   $of_a),
        _karatsuba_combine($odd,    $of_b),
        map { _add_each($_, $_, $shared) } $even, $odd,
    );
}

# Where a lookup cannot replace its table, it takes another register, or that of spent nibbles.
sub _apply_leaf ($output, $leaf, $nibbles, %option) {
    my $table = vector('table');
    my ($low_table, $image) =
        !machine()->{lookup_keeps_table}
        ? ($output, $table)
        : ($table, $option{may_destroy} ? $nibbles->[1] : vector('image'));
    return (
        broadcast($low_table, $leaf->plus(offset_of('byte_map.low'))),
        lookup($output, $low_table, $nibbles->[0]),
        broadcast($table, $leaf->plus(offset_of('byte_map.high'))),
        lookup($image, $table, $nibbles->[1]),
        xor_bytes($output, $output, $image),
    );
}

# Each input is a pair of registers, its low and high nibbles. With may_destroy => 1 the inputs are
# not needed again, so their registers hold the sums. That is what makes 16 registers enough.
sub _karatsuba_multiply ($outputs, $leaves, $inputs, %option) {
    return _apply_leaf($outputs->[0], $leaves->[0], $inputs->[0], %option) if $inputs->@* == 1;

    my ($even, $odd)                 = _even_and_odd($inputs->@*);
    my ($even_outputs, $odd_outputs) = _even_and_odd($outputs->@*);
    my ($of_a, $of_b, $of_m)         = _thirds($leaves->@*);
    my $multiply = sub (@arguments) {
        scope(sub { _karatsuba_multiply(@arguments) });
    };
    my @code = ($multiply->($even_outputs, $of_a, $odd), $multiply->($odd_outputs, $of_b, $even));

    my $sums   = $option{may_destroy} ? $even : [map { _vectors_like('sum', $_) } $even->@*];
    my $shared = $option{may_destroy} ? [map { $_->[0] } $odd->@*] : _vectors_like('shared', $even);
    return (
        @code,
        (map { _add_each($sums->[$_], $even->[$_], $odd->[$_]) } keys $even->@*),
        $multiply->($shared, $of_m, $sums, may_destroy => 1),
        map { _add_each($_, $_, $shared) } $even_outputs,
        $odd_outputs,
    );
}

# Replaces each of the nine operands by its product.
sub _multiply_operands ($operands, $all_leaves) {
    my ($operand, $leaves, $counter) = map { gpr($_) } qw(operand leaves counter);
    my @slots   = map { aligned_at($operand, $_ * target->width) } 0 .. 3;
    my @leaves  = map { aligned_at($leaves,  $_ * size_of('byte_map')) } 0 .. $PRODUCTS - 1;
    my @inputs  = map { [vectors(qw(low high))] } @slots;
    my $outputs = _vectors_like('output', \@slots);
    my $mask    = $outputs->[-1];                     # not yet needed as an output
    return explain(
        'Multiply by G: nine products, each of four vectors by nine leaves.',
        lea($operand, $operands),
        lea($leaves,  $all_leaves),
        repeat(
            $counter,
            $PRODUCTS,
            'each_product',
            load_nibble_mask($mask),
            (map { load($inputs[$_][0], $slots[$_]) } keys @slots),
            (map { split_nibbles($_->@*, $mask) } @inputs),
            _karatsuba_multiply($outputs, \@leaves, \@inputs, may_destroy => 1),
            (map { store($slots[$_], $outputs->[$_]) } keys @slots),
            add($operand, @slots * target->width),
            add($leaves,  @leaves * size_of('byte_map')),
        ),
    );
}

# The nine slots that bytes 4 * $quarter to 4 * $quarter + 3 of the streams are spread over.
sub _slots ($operands, $quarter) {
    return [map { $operands->plus((4 * $_ + $quarter) * target->width) } 0 .. $PRODUCTS - 1];
}

# Joins the products, adds the half-transposed blocks in $incoming, and stores the next operands.
# Byte 15 comes first, since byte 0 needs a correction from it.
sub _add_blocks ($operands, $incoming) {
    my ($correction, $mask, @bytes) = vectors('correction', 'mask', ('byte') x 4);
    my $add_quarter = sub ($quarter, @correct) {
        my $slots = _slots($operands, $quarter);
        my $add   = sub (@blocks) { _add_each(\@bytes, \@bytes, \@blocks) };
        return explain(
            "Quarter $quarter: join the products, add the blocks, and form the next operands.",
            scope(sub { _karatsuba_combine(\@bytes, $slots) }),
            @correct,
            finish_transpose($incoming, $quarter, $add),
            scope(sub { _karatsuba_operands($slots, \@bytes) }),
        );
    };
    return (
        load_nibble_mask($mask),
        $add_quarter->(3, copy($correction, $bytes[-1])),
        $add_quarter->(0, add_overflow_carries($bytes[0], $correction, $mask)),
        map { $add_quarter->($_) } 1, 2,
    );
}

# The input is the hash, taken for a block that precedes $data, and (steps + 1) S - 1 blocks of $data.
# The output is S blocks in $streams. Until then, $streams is scratch for the transpositions.
sub fold_streams ($key, $streams, $hash, $data, $steps) {
    my $operands = stack_slot(4 * $PRODUCTS * target->width);
    my $leaves   = stack_slot($LEAVES * size_of('byte_map'));
    my $stream   = sub ($number) { aligned_at($streams, $number * target->width) };

    my $next_blocks = sub ($register, $number) {
        load($register, at($data, $number * target->width - 16));
    };
    my $first_blocks = sub ($register, $number) {
        return $next_blocks->($register, $number) if $number > 0;
        return load_lanes($register, aligned_at($hash),
            map { at($data, 16 * $_) } 0 .. target->lanes - 2);
    };
    my $first_operands = sub ($quarter) {
        my $slots = _slots($operands, $quarter);
        finish_transpose($stream, $quarter, sub (@bytes) { _karatsuba_operands($slots, \@bytes) });
    };
    my $folded_byte = sub ($register, $number) {
        load($register, _slot_of_input($number % 4, _slots($operands, $number >> 2)->@*));
    };
    return (
        scope(sub { _make_leaves($leaves, $key) }),
        explain(
            'The hash and the first blocks start the streams. Transpose them.',
            start_transpose($first_blocks, $stream)
        ),
        explain("Form Karatsuba's operands.", map { $first_operands->($_) } 0 .. 3),
        repeat(
            $steps, $steps,
            'each_step',
            explain(
                'Start to transpose the next block of each stream.',
                add($data, 16 * target->width)
            ),
            start_transpose($next_blocks, $stream),
            scope(sub { _multiply_operands($operands, $leaves) }),
            scope(sub { _add_blocks($operands, $stream) }),
        ),
        explain('Transpose the streams back into blocks.', transpose($folded_byte, $stream)),
    );
}

1;
