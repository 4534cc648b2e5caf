package cpu::BytewiseTail;

# The last block of a buffer, which holds 1 to 16 bytes. No byte beyond it is touched: a partial
# block goes byte by byte through the stack.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::Flow         qw(either repeat_while);
use Machine::Function qw(stack_slot);
use Machine::Scalar   qw(:all);
use Machine::Vector   qw(clear load store);
use Perlasm::Memory   qw(at);
use Perlasm::Scope    qw(scope);

# $bytes holds the buffer's length, which is at least 1. Run `prepare` first.
sub new ($class, $bytes, $) {
    return bless {bytes => $bytes, offset => gpr('tail offset'), slot => stack_slot(16)}, $class;
}

# The register that says where the last block starts.
sub offset ($self) { return $self->{offset} }

sub prepare ($self) {
    return (lea($self->{offset}, at($self->{bytes}, -1)), and_bits($self->{offset}, -16));
}

sub _copy_bytes ($self, $to, $from) {
    my ($index, $byte) = map { gpr($_) } qw(index byte);
    return (
        mov($index, $self->{bytes}),
        and_bits($index, 15),
        repeat_while(
            'nz' => 'each_byte',
            subtract($index, 1),
            load_byte($byte, $from->plus($index)),
            store_byte($to->plus($index), $byte)
        ),
    );
}

sub _if_whole ($self, $whole, $partial) {
    return (test_bits($self->{bytes}, 15), either('z', 'whole_block', $whole, [scope($partial)]));
}

# Pads with zeros. $buffer points at the start of the whole buffer.
sub load_from ($self, $vector, $buffer) {
    my ($block, $slot) = (at($buffer, $self->{offset}), $self->{slot});
    my $partial = sub () {
        (
            clear($vector),
            store($slot, $vector),
            $self->_copy_bytes($slot, $block),
            load($vector, $slot)
        )
    };
    return $self->_if_whole([load($vector, $block)], $partial);
}

sub store_to ($self, $buffer, $vector) {
    my ($block, $slot) = (at($buffer, $self->{offset}), $self->{slot});
    return $self->_if_whole([store($block, $vector)],
        sub () { (store($slot, $vector), $self->_copy_bytes($block, $slot)) });
}

1;
