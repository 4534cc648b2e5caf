package Machine::Vector;

# AltiVec instructions, result first. A source in memory is loaded into one of three registers that
# are never lent, so a circuit can have all the others.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp              qw(confess);
use Exporter          qw(import);
use Machine::Operand  qw(line named);
use Machine::Transfer qw(bytes_of_constant clear load store vector_constant zeros);
use Perlasm::Memory   qw(is_memory);

our @EXPORT_OK = qw(
    vector_constant load store copy clear altivec lookup zero_index shift_bytes_in split_nibbles
    on_numbers shift_numbers shift_halves_left
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

# Loading from an unaligned address itself overwrites v0 and v1, so only the first source may need
# that.
my @SPARE = map { named($_) } qw(v4 v0 v1);

sub copy ($to, $from) {
    return load($to, $from) if is_memory($from);
    return $to->is($from) ? () : line('vor', $to, $from, $from);
}

# altivec('vxor', $sum, $one, $other)
sub altivec ($mnemonic, $result, @sources) {
    my ($used, @loads) = (0);
    for my $source (grep { is_memory($_) } @sources) {
        confess 'only the first source in memory may be unaligned' if $used && !$source->is_aligned;
        push @loads, load($SPARE[$used], $source);
        $source = $SPARE[$used++];
    }
    return (@loads, line($mnemonic, $result, @sources));
}

sub shift_bytes_in ($result, $x, $lower, $bytes) {
    return altivec('vsldoi', $result, $lower, $x, 16 - $bytes);
}

# vperm looks up in 32 bytes, and has no index that gives zero. So `lookup` makes the upper 16 bytes
# zeros, and turns 0x80 in constant indexes into this index.
sub zero_index () { return 0x10 }

sub lookup ($result, $table, $indexes) {
    my $bytes = bytes_of_constant($indexes);
    $indexes =
        vector_constant('indexes', pack 'C*', map { $_ & 0x80 ? zero_index() : $_ } unpack 'C*',
        $bytes)
        if defined $bytes;
    return altivec('vperm', $result, $table, zeros(), $indexes);
}

# Puts the distance of a shift into every byte. vspltisb makes only -16 to 15, but a shift reads
# five bits at most, so $bits - 32 serves as well as $bits.
sub _count ($bits) { return line('vspltisb', $SPARE[1], $bits < 16 ? $bits : $bits - 32) }

sub _shift_each_byte ($mnemonic, $result, $x, $bits) {
    return (_count($bits), altivec($mnemonic, $result, $x, $SPARE[1]));
}

sub split_nibbles ($bytes, $high, $mask) {
    return (_shift_each_byte('vsrb', $high, $bytes, 4), altivec('vand', $bytes, $bytes, $mask));
}

# AltiVec's numbers are big-endian, and those of the vocabulary little-endian. So this reverses the
# bytes of each $size-byte number in the sources, runs $operate on them, and reverses those of its
# result.
sub _swapped ($size, $result, $operate, @sources) {
    my @order = map { $_ ^ $size - 1 } 0 .. 15;
    my $swap  = sub ($to, $from) {
        my $bytes = bytes_of_constant($from);
        return load($to, vector_constant('swapped', pack 'C*', (unpack 'C*', $bytes)[@order]))
            if defined $bytes;
        confess 'a number in memory must be a constant' if is_memory($from);
        return line('vperm', $to, $from, $from, $SPARE[2]);
    };
    return (
        load($SPARE[2], vector_constant('byte_swap', pack 'C*', @order)),
        (map { $swap->($SPARE[$_], $sources[$_]) } keys @sources),
        $operate->(@SPARE[0, 0, 1]),
        $swap->($result, $SPARE[0]),
    );
}

# on_numbers(4, 'vadduwm', $sum, [$x, $y]) adds words. @more are further operands, as they are.
sub on_numbers ($size, $mnemonic, $result, $sources, @more) {
    my $operate = sub (@operands) { line($mnemonic, @operands, @more) };
    return _swapped($size, $result, $operate, $sources->@*);
}

sub shift_numbers ($size, $mnemonic, $result, $x, $bits) {
    my $operate = sub (@operands) { (_count($bits), line($mnemonic, @operands)) };
    return _swapped($size, $result, $operate, $x);
}

# AltiVec has no 64-bit numbers. So each byte is shifted alone, and the bits that fall out of it move
# to the next byte of the same half.
sub shift_halves_left ($result, $x, $bits) {
    confess 'halves can be shifted by 1 to 7 bits' if $bits < 1 || $bits > 7;
    my $carries    = $SPARE[2];
    my @neighbours = map { $_ % 8 ? $_ - 1 : zero_index() } 0 .. 15;
    return (
        _shift_each_byte('vsrb', $carries, $x, 8 - $bits),
        lookup($carries, $carries, vector_constant('neighbours', pack 'C*', @neighbours)),
        _shift_each_byte('vslb', $result, $x, $bits),
        line('vor', $result, $result, $carries),
    );
}

1;
