package cpu::OneLane;

# Words of cpu::Vocabulary for any CPU whose vectors are one lane, made from a few of its own. A CPU
# that has a better way leaves the word out: use cpu::OneLane qw(:all !load_all).

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp            qw(confess);
use Exporter        qw(import);
use Machine::Vector qw(clear copy load shift_bytes_in split_nibbles store vector_constant);
use Perlasm::Scope  qw(scope vector);

our @EXPORT_OK = qw(
    lane_constant broadcast load_lanes insert_lane xor_lanes_together load_all store_all
    shift_bytes_up shift_bytes_down rotate_words_up swap_halves spread_nibbles
);
our %EXPORT_TAGS = (all => \@EXPORT_OK);

sub lane_constant ($name, $bytes) {
    confess "constant '$name' is not 16 bytes long" if length $bytes != 16;
    return vector_constant($name, $bytes);
}

sub broadcast   ($vector, $memory)      { return load($vector, $memory) }
sub load_lanes  ($vector, $memory)      { return load($vector, $memory) }
sub insert_lane ($result, $, $block, $) { return copy($result, $block) }
sub xor_lanes_together (@) { return }

sub load_all ($memory, @vectors) {
    return map { load($vectors[$_], $memory->plus(16 * $_)) } keys @vectors;
}

sub store_all ($memory, @vectors) {
    return map { store($memory->plus(16 * $_), $vectors[$_]) } keys @vectors;
}

sub _with_zero ($build) {
    return scope(
        sub {
            my $zero = vector('zero');
            return (clear($zero), $build->($zero));
        }
    );
}

sub shift_bytes_up ($result, $x, $bytes) {
    return _with_zero(sub ($zero) { shift_bytes_in($result, $x, $zero, $bytes) });
}

sub shift_bytes_down ($result, $x, $bytes) {
    return _with_zero(sub ($zero) { shift_bytes_in($result, $zero, $x, 16 - $bytes) });
}

sub rotate_words_up ($result, $x, $words) { return shift_bytes_in($result, $x, $x, 4 * $words) }
sub swap_halves     ($result, $x)         { return rotate_words_up($result, $x, 2) }

sub spread_nibbles ($vectors, $block, $mask) {
    return (load($vectors->[0], $block), split_nibbles($vectors->@*, $mask));
}

1;
