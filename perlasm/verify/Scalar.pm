package verify::Scalar;

# Arithmetic on general registers, for the proofs of bounds and of results. A value is one of these:
#
#     a number                          known
#     [region, per_length, constant]    the start of a region (or 0), plus per_length times the
#                                       routine's length, plus the constant. A pointer into the stack
#                                       also has the slot that it must stay in
#     \word                             data, as a verify::Symbolic::Word
#     undef                             anything
#
# A region that `is_multiple` is no memory. It stands for any multiple of its alignment.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter               qw(import);
use verify::Symbolic::Word qw(:all);

our @EXPORT_OK = qw(operation linear any_multiple_of sum truncated as_word from_word);

my $MAX_PER_LENGTH = 1 << 12;

sub truncated ($number, $bytes) {
    use integer;
    return $bytes < 8 ? $number & (1 << 8 * $bytes) - 1 : $number | 0;
}

sub _signed ($number, $bytes) {
    use integer;
    return $number << 64 - 8 * $bytes >> 64 - 8 * $bytes;
}

sub _bits ($number, $bytes) { return substr unpack('b*', pack 'q<', $number), 0, 8 * $bytes }

sub as_word ($value, $bytes) {
    return from_number($value, $bytes) if defined $value && !ref $value;
    return add_words(unknown($value->[0]{name}, $bytes), from_number($value->[2], $bytes))
        if ref $value eq 'ARRAY' && $value->[0] && $value->[0]{is_quotient} && !$value->[1];
    return ref $value eq 'SCALAR' ? excerpt($value->$* . zeros($bytes), 0, $bytes) : fresh($bytes);
}

sub from_word ($word) { return to_number($word) // \$word }

sub any_multiple_of ($alignment) {
    state %region;
    return $region{$alignment} //=
        {name => "a multiple of $alignment", alignment => $alignment, is_multiple => 1};
}

sub linear ($region, $per_length, $constant, $slot = undef) {
    return $constant if !$region && !$per_length;
    return abs $per_length <= $MAX_PER_LENGTH ? [$region, $per_length, $constant, $slot] : undef;
}

sub _parts ($value, $bytes) { return ref $value ? $value->@* : (undef, 0, _signed($value, $bytes)) }

# x + y or x - y, where neither is data.
sub sum ($x, $y, $sign, $bytes) {
    use integer;
    return [$x->@[0, 1], $x->[2] + $sign * $y, $x->[3]]
        if ref $x && !ref $y && $y < 1 << 31;    # the usual case
    my ($region, $per_length, $constant, $slot) = _parts($x, $bytes);
    my @other = _parts($y, $bytes);
    if ($other[0]) {
        my $is_sound =
            $sign > 0 ? !$region : $region && $region == $other[0] && !$region->{is_multiple};
        return undef if !$is_sound;              ## no critic (ProhibitExplicitReturnUndef)
        ($region, $slot) = $sign > 0 ? @other[0, 3] : ();
    }
    return linear($region, $per_length + $sign * $other[1], $constant + $sign * $other[2], $slot);
}

sub _scaled ($x, $factor) {
    return if $x->[0] || ref $factor || abs $factor > $MAX_PER_LENGTH;
    return linear(undef, $x->[1] * $factor, $x->[2] * $factor);
}

sub _low_bits ($x, $mask, $) {
    return $x if ref $x && ref $mask && $x == $mask;
    return
        if !ref $x || ref $mask || $mask < 0 || !$x->[0] || $x->[1] || $mask >= $x->[0]{alignment};
    return $x->[2] & $mask;
}

# Each operation on `numbers` and, where that makes sense, on `words` and on `linear` values. The
# width in bytes comes last.
my %OPERATIONS = (
    add => {
        numbers => sub ($x, $y, $) { use integer; $x + $y },
        words   => \&add_words,
        linear  => sub ($x, $y, $bytes) { sum($x, $y, 1, $bytes) },
    },
    subtract => {
        numbers => sub ($x, $y, $) { use integer; $x - $y },
        linear  => sub ($x, $y, $bytes) { sum($x, $y, -1, $bytes) },
    },
    multiply => {
        numbers => sub ($x, $y, $) { use integer; $x * $y },
        linear  => sub ($x, $y, $) { ref $x ? _scaled($x, $y) : _scaled($y, $x) },
    },
    and => {numbers => sub ($x, $y, $) { $x & $y }, words => \&and_words, linear => \&_low_bits},
    or  => {numbers => sub ($x, $y, $) { $x | $y }, words => \&or_words},
    xor => {numbers => sub ($x, $y, $) { $x ^ $y }, words => \&xor_words},
    and_not    => {numbers => sub ($x, $y, $) { $x & ~$y }},
    negate     => {numbers => sub ($x, $) { use integer; -$x }},
    shift_left => {
        numbers => sub ($x, $count, $) { $x << $count },
        words   => sub ($x, $count) { shifted($x, to_number($count)) },
        linear  => sub ($x, $count, $) { _scaled($x, 1 << $count) },
    },
    shift_right => {
        numbers => sub ($x, $count, $) { $x >> $count },
        words   => sub ($x, $count) { shifted($x, -to_number($count)) },
    },
    shift_right_signed => {
        numbers => sub ($x, $count, $bytes) { use integer; _signed($x, $bytes) >> $count },
        words   => sub ($x, $count) { shifted($x, -to_number($count), 'signed') },
    },
    keep_low_bits => {
        numbers =>
            sub ($x, $count, $) { ($count & 0xff) < 64 ? $x & (1 << ($count & 0xff)) - 1 : $x }
    },
    trailing_zeros =>
        {numbers => sub ($, $x, $bytes) { $x ? index _bits($x, $bytes), '1' : undef }},
    leading_zeros =>
        {numbers => sub ($x, $bytes) { 8 * $bytes - 1 - rindex _bits($x, $bytes), '1' }},
    reverse_bits =>
        {numbers => sub ($x, $bytes) { unpack 'q<', pack 'b64', scalar reverse _bits($x, $bytes) }},
    reverse_bytes => {
        numbers => sub ($x, $bytes) { to_number(reversed(from_number($x, $bytes))) },
        words   => \&reversed
    },
);

# A quotient of the length may go into a counter.
sub _is_data ($value) {
    return ref $value eq 'SCALAR'
        || ref $value eq 'ARRAY' && $value->[0] && $value->[0]{is_quotient};
}

sub _on_words ($rule, $bytes, @values) {
    return if !$rule->{words} || grep { ref eq 'ARRAY' && !_is_data($_) } @values;
    return from_word($rule->{words}->(map { as_word($_, $bytes) } @values));
}

# Returns a sub that computes with these values. Where only numbers will do, it asks the CPU for one.
sub operation ($name, $bytes) {
    return sub ($, $value) { $value }
        if $name eq 'copy';
    my $rule     = $OPERATIONS{$name} // die "general registers have no operation '$name'\n";
    my $is_shift = $name =~ /\Ashift/xms;
    return sub ($cpu, @values) {
        return if grep { !defined } @values;
        return if $is_shift && (ref $values[1] || $values[1] < 0 || $values[1] >= 8 * $bytes);
        if (grep { ref } @values) {
            return $cpu->parity_of($values[0])
                if $name eq 'and'
                && ref $values[0] eq 'ARRAY'
                && _is_data($values[0])
                && $values[1] eq '1';
            return _on_words($rule, $bytes, @values) if grep { _is_data($_) } @values;
            my $exact = $rule->{linear} && $rule->{linear}->(@values, $bytes);
            return $exact if defined $exact;
            my @numbers = map { $cpu->as_number($_) // () } @values;
            return $name eq 'shift_right'
                && $bytes == $cpu->{isa}{pointer_bytes} ? $cpu->quotient(@values) : undef
                if @numbers < @values;
            @values = @numbers;
        }
        my $result = $rule->{numbers}->((map { truncated($_, $bytes) } @values), $bytes) // return;
        return truncated($result, $bytes);
    };
}

1;
