#!/usr/bin/env perl

# Salsa20 as Schwabe's lecture has it, for the benchmark alone. A block fills four vectors, so each
# step must wait for the one before; working on two or three blocks in turn fills those waits.
# Three blocks take sixteen vectors, and a routine takes four arguments.
# usage: salsa20.pl ARCHITECTURE
#
# A block is a square of 4 by 4 words, held as its diagonals: word i of diagonal k lies in column i
# and row i + k, modulo 4. One step on whole diagonals then serves all four columns.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Machine qw(:all);
use Machine::Target;
use Perlasm::Scope qw(scope);
use Perlasm::Unit  qw(print_unit);

my ($architecture) = @ARGV;

my ($DOUBLE_ROUNDS, $BLOCK_BYTES) = (10, 64);
my @ROTATIONS = (7, 9, 13, 18);

# The block counter's low word is in row 2 and column 0.
my $COUNTER_DIAGONAL = 2;

# The oldest vector unit will do: SSE2, or NEON.
my $target = Machine::Target->new;

sub diagonal_in ($state, $k) { return aligned_at($state, 16 * $k) }

sub advance_counter ($diagonal, $blocks) {
    return if !$blocks;
    return add_words($diagonal, $diagonal, lane_constant('blocks', pack 'L<4', $blocks, 0, 0, 0));
}

# Diagonal k + 1 ^= (diagonal k + diagonal k - 1) rotated left. Neither CPU can rotate a word's bits,
# so the two shifted halves are XORed on in turn.
sub step ($blocks, $sums, $spare, $k) {
    my (@adding, @rotating_left, @rotating_right);
    for my $index (keys $blocks->@*) {
        my ($sum, $block) = ($sums->[$index], $blocks->[$index]);
        my $next = $block->[($k + 1) % 4];
        push @adding, add_words($sum, $block->[$k], $block->[$k - 1]);
        push @rotating_left, shift_words_left($spare, $sum, $ROTATIONS[$k]),
            xor_bytes($next, $next, $spare);
        push @rotating_right, shift_words_right($sum, $sum, 32 - $ROTATIONS[$k]),
            xor_bytes($next, $next, $sum);
    }
    return (@adding, @rotating_left, @rotating_right);
}

# Mixes the columns, then transposes the square so that the next round mixes the rows. Diagonal k,
# rotated by k words, is diagonal -k of the transpose: the registers of 1 and 3 swap their roles.
sub round ($blocks, $sums, $spare) {
    my @code = map { step($blocks, $sums, $spare, $_) } 0 .. 3;
    for my $block ($blocks->@*) {
        push @code, map { rotate_words_up($block->[$_], $block->[$_], $_) } 1 .. 3;
        $block->@[1, 3] = $block->@[3, 1];
    }
    return @code;
}

sub rounds ($blocks) {
    my ($spare, @sums) = vectors('shifted', ('sum') x $blocks->@*);
    return repeat(gpr('rounds'), $DOUBLE_ROUNDS, 'each_double_round',
        map { round($blocks, \@sums, $spare) } 1, 2);
}

# XORs one row of the square onto 16 bytes. Column i of row r is word i of diagonal r - i.
sub encrypt_row ($block, $row, $from, $to) {
    my ($text, $word) = vectors(qw(text word));
    my $add_column = sub ($column) {
        my $mask = lane_constant('column', pack 'l<4', map { $_ == $column ? -1 : 0 } 0 .. 3);
        return (and_bytes($word, $block->[$row - $column], $mask), xor_bytes($text, $text, $word));
    };
    return (load($text, $from), (map { $add_column->($_) } 0 .. 3), store($to, $text));
}

sub start_block ($block, $index, $state) {
    return (load_all(aligned_at($state), $block->@*),
        advance_counter($block->[$COUNTER_DIAGONAL], $index));
}

# The keystream is the mixed square plus the one that it started as.
sub finish_block ($block, $index, $state, $in, $out) {
    my $encrypt = sub ($row) {
        my $offset = $BLOCK_BYTES * $index + 16 * $row;
        return scope(sub { encrypt_row($block, $row, at($in, $offset), at($out, $offset)) });
    };
    return (
        (map { add_words($block->[$_], $block->[$_], diagonal_in($state, $_)) } 0 .. 3),
        advance_counter($block->[$COUNTER_DIAGONAL], $index),
        map { $encrypt->($_) } 0 .. 3,
    );
}

sub batch ($count, $state, $in, $out) {
    my @blocks  = map { [vectors(('diagonal') x 4)] } 1 .. $count;
    my $counter = $blocks[0][$COUNTER_DIAGONAL];
    return (
        (map { start_block($blocks[$_], $_, $state) } keys @blocks),
        scope(sub { rounds(\@blocks) }),
        (map { finish_block($blocks[$_], $_, $state, $in, $out) } keys @blocks),
        load($counter, diagonal_in($state, $COUNTER_DIAGONAL)),
        advance_counter($counter, $count),
        store(diagonal_in($state, $COUNTER_DIAGONAL), $counter),
        map { add($_, $BLOCK_BYTES * $count) } $in,
        $out,
    );
}

sub routine ($count) {
    my $data = sprintf 'uint8_t[%d * batches]', $BLOCK_BYTES * $count;
    return function(
        name      => "salsa20_batches_of_$count",
        target    => $target,
        arguments => [
            state   => 'block[4]',
            in      => $data,
            out     => $data,
            batches => 'number'
        ],
        writes  => [qw(state out)],
        length  => {of  => 'batches'},
        overlap => {out => 'in'},
        body    => sub ($state, $in, $out, $batches) {
            repeat($batches, $batches, 'each_batch', batch($count, $state, $in, $out));
        },
    );
}

print_unit($architecture, map { routine($_) } 1 .. 3);
