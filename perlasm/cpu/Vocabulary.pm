package cpu::Vocabulary;

# The words that the package Machine of every CPU exports. All code outside cpu/ is written in them.
#
# A word returns a list of instructions. The result comes first, and a source may be in memory if it is
# aligned: load any other first.
# A vector has one or more lanes of 16 bytes, and bytes never move between lanes unless the word
# says so. A lane has two halves of 64 bits, or four words of 32, each little-endian.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(vocabulary);

my %MEANING = (

    # Routines and operands
    function        => 'wraps a body in the calling convention, and wipes what it borrowed',
    explain         => '(comment, code): the same code, under a comment in the assembly',
    enter_linux     => '(five arguments, number): the body of a function that makes a system call',
    stack_slot      => '(bytes): aligned memory that lasts until the function returns',
    target          => 'the vector width and the features in force',
    machine         => 'the traits below',
    at              => '(registers and numbers): the memory at their sum',
    aligned_at      => 'the same, aligned to a block',
    gpr             => '(role): borrows a general register until the scope ends',
    vector          => '(role): borrows a vector register',
    vectors         => '(roles): borrows several',
    vector_constant => '(name, bytes): read-only memory',
    lane_constant   => '(name, 16 bytes): read-only memory that has them in every lane',
    handy           => '(constant): a cheap operand for repeated use, then the code to set it up',

    # Public numbers
    mov          => '(to, from)',
    lea          => '(pointer, memory): its address',
    load_byte    => '(register, memory)',
    load_word    => '(register, memory)',
    store_word   => '(memory, register or number)',
    add          => '(value, term): may change the flags',
    subtract     => '(value, term): sets the flags as compare does',
    and_bits     => '(value, mask)',
    shift_left   => '(value, bits)',
    shift_right  => '(value, bits)',
    compare      => '(register or sized memory, bound): sets the flags',
    test_bits    => '(value, mask): sets the flag for z and nz',
    jump         => '(label)',
    jump_if      => '(condition, label): e, ne, z, nz, a(bove), ae, b(elow) or be',
    only_if      => '(condition, name, code): the name goes into the labels',
    either       => '(condition, name, [code], [otherwise])',
    repeat_while => '(condition, name, code): runs it at least once',
    repeat       => '(counter, times, name, code): times is above 0, or any register',

    # Moving vectors
    load               => '(vector, memory)',
    store              => '(memory, vector)',
    load_all           => '(memory, vectors): consecutive ones',
    store_all          => '(memory, vectors)',
    load_half          => '(vector, memory): eight bytes, then zeros',
    copy               => '(to, from)',
    clear              => '(vector)',
    move_to_vector     => '(vector, register): its first word, then zeros',
    broadcast          => '(vector, memory): one block into every lane',
    load_lanes         => '(vector, memories): one block for each lane',
    insert_lane        => '(result, others, block, lane)',
    xor_lanes_together => '(sum, spare): leaves the XOR of all lanes in the first',
    new_tail           => '(bytes, max_bytes): the ragged end of a buffer; see cpu::BytewiseTail',

    # Arithmetic on vectors
    xor_bytes         => '(result, x, y)',
    xor3              => '(sum, x, y): XORs both onto the sum',
    and_bytes         => '(result, x, y)',
    add_words         => '(result, x, y)',
    double_words      => '(result, x)',
    spread_word_signs => '(result, x): fills each word with its top bit',
    equal_bytes       => '(result, x, y): 0xff where they are equal, and else 0',
    shift_halves_left => '(result, x, bits)',
    shift_words_left  => '(result, x, bits)',

    # Rearranging within lanes
    lookup => '(result, table, indexes): 0 to 15 pick a byte, and 0x80 in a constant gives zero',
    shift_bytes_up   => '(result, x, bytes): towards higher addresses; zeros come in',
    shift_bytes_down => '(result, x, bytes)',
    rotate_words_up  => '(result, x, words)',
    shift_bytes_in   => '(result, x, lower, bytes): shifts x up; the last bytes of lower come in',

    swap_halves      => '(result, x)',
    low_halves       => '(result, x, y): the low half of x, then that of y',
    broadcast_word   => '(result, x, index)',
    interleave_bytes =>
        '(x, y, high): their bytes in turns, the first 16 into x and the rest into high',
    split_nibbles  => '(bytes, high, mask): leaves the low ones in place; mask has 15 in each byte',
    spread_nibbles => '([vectors], memory, mask): a lane of low nibbles, then one of high nibbles',

    # Needed only by the hardware kernels
    multiply             => '(value, number)',
    count_trailing_zeros => '(result, value): the value is not zero',
    add_bytes            => '(result, x, y)',

    # Needed only by the Salsa20 baseline
    shift_words_right => '(result, x, bits)',

    # Needed only with the trait has_idle_gprs. These registers have 64 bits, and may be secret
    load_gprs        => '(low, high, memory): the halves of a block',
    store_gprs       => '(memory, low, high)',
    xor_gprs         => '(result, x, y)',
    top_bit          => '(result, x): 0 or 1',
    and_with_top_bit => '(result, x, y): x if the top bit of y is set, or else 0',

    # Needed only where a vector has two lanes
    multiply_shorts    => '(result, x, y): the low 16 bits of each product of 16-bit numbers',
    shift_shorts_right => '(result, x, bits)',

    # Needed only where a vector has four lanes
    shift_each_half_left  => '(result, x, distances): each half by its own; 64 bits give zero',
    shift_each_half_right => '(result, x, distances)',
    rotate_lanes_down     => '(result, x, lanes)',
    shift_lane_in => '(result, x, lower): shifts x up by a lane; the last lane of lower comes in',
);

# `machine` returns the traits that Perlasm::Circuit::Compile lists. The methods also read these, of
# which a CPU may leave any out:
#
#     has_idle_gprs       integer instructions take no unit from AES, but vector instructions do
#     shifts_bytes        it has the gate shift_bytes_right, which shifts each byte by a number
#     shifts_by_vector    it has shift_each_right, which takes the distances from a vector
#     shuffles_cheaply    a lookup costs no more than rotating words, and needs no copy first
#     zero_index          the index for which the gate `shuffle` gives zero, if that is not 0x80
#     sbox_suffix         picks its own versions of the circuits in aes::Sbox
#     wide_window         the `window` for the bitsliced rounds; needed only with them
#     narrow_window       the same for the byte-sliced rounds

sub vocabulary () {
    my @words = sort keys %MEANING;
    return @words;
}

1;
