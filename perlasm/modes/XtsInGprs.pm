package modes::XtsInGprs;

# XTS as in modes::Xts, with the tweaks worked out in general registers. On AArch64 any vector
# instruction may take a unit that AES could have used, while the integer units are idle.
#
# The tweaks reach the vector registers through a table on the stack. A full batch loads all of it,
# and fills it again while its rounds run. What follows the full batches takes its entries in order.
#
# Arm's first round begins by adding key 0. So an entry is a tweak XOR key 0, and that round takes
# the entry for its key. The last key has key 0 added too, which cancels it on the way out.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent         qw(modes::Mode);
use Machine        qw(:all);
use Perlasm::Scope qw(scope);

# `tweak` is the first that is not in the table yet.
sub new ($class, %self) {
    for my $name (qw(tweak key_0)) {
        $self{$name} = [map { gpr("$_ half of $name") } qw(low high)];
    }
    @self{qw(modulus next)} = map { gpr($_) } 'modulus', 'next entry';
    $self{entries}          = [vectors(map { "entry $_" } 1 .. $self{states}->@*)];
    $self{table}            = stack_slot($self{batch_bytes});
    return $class->SUPER::new(%self);
}

sub _fill_table ($self) {
    my ($low, $high) = $self->{tweak}->@*;
    my ($carry, $reduction) = my @entry = map { gpr("scratch $_") } 1, 2;
    my $step = sub ($number) {
        return explain(
            'Tweaks: store one XOR key 0, and multiply it by x.',
            (map { xor_gprs($entry[$_], $self->{tweak}[$_], $self->{key_0}[$_]) } 0, 1),
            store_gprs($self->{table}->plus(16 * $number), @entry),
            top_bit($carry, $low),
            and_with_top_bit($reduction, $self->{modulus}, $high),
            (map { shift_left($_, 1) } $low, $high),
            xor_gprs($low,  $low,  $reduction),
            xor_gprs($high, $high, $carry),
        );
    };
    return map { $step->($_) } keys $self->{states}->@*;
}

sub start ($self) {
    my ($method, $key_0) = ($self->{method}, $self->{entries}[0]);
    return explain(
        'Load the tweak and key 0 into general registers.',
        load_gprs($self->{tweak}->@*, $self->chain),
        load_gprs($self->{key_0}->@*, $method->key_in_memory(0)),
        mov($self->{modulus}, 0x87),
        lea($self->{next}, $self->{table}),
        $method->load_key(0, $key_0),
        $method->whiten_output($key_0),
        scope(sub { $self->_fill_table }),
    );
}

sub _entries ($self, @states) { return $self->{entries}->@[keys @states] }

sub first_round ($self) { return 2 }

sub feed ($self, @states) {
    my @entries = $self->_entries(@states);
    return (
        load_all(at($self->{in}),           @states),
        load_all(aligned_at($self->{next}), @entries),
        map { $self->{method}->with_keys(0 => $entries[$_])->round(1, $states[$_]) } keys @states
    );
}

sub beside_rounds ($self, @states) {
    return $self->is_full_batch(@states) ? $self->_fill_table : ();
}

sub drain ($self, @states) {
    return (
        $self->finish_and_store(\@states, $self->_entries(@states)),
        $self->is_full_batch(@states) ? () : add($self->{next}, 16 * @states),
    );
}

1;
