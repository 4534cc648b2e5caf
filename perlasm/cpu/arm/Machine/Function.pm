package Machine::Function;

# The one wrapper around every routine: AAPCS arguments, unwind data, the address of the constants,
# and the wiping of every register and stack slot that the body borrowed.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::ArmCommon   qw(grow_stack shrink_stack);
use cpu::Flow        qw(explain repeat_while);
use Exporter         qw(import);
use List::Util       qw(any uniqnum);
use Machine::Operand qw(
    access_word address_into at instruction named register_list stacked stepping without_repeated_addresses
);
use Machine::Scalar  qw(mov subtract);
use Perlasm::Routine qw(build_routine stack_slot);
use Perlasm::Unit    qw(directive pool_start);

our @EXPORT_OK = qw(function stack_slot);

# r4 to r11 and q4 to q7 belong to the caller. r12 holds addresses, and lr points at the constants.
my @CALLEE_SAVED_VECTORS = (4 .. 7);
my %REGISTER_FILES       = (gpr => [0 .. 11], vector => [8 .. 15, 0 .. 3, @CALLEE_SAVED_VECTORS]);
my ($ARGUMENT_GPRS, $PAIR_BYTES, $WIPED_PER_TURN) = (4, 32, 128);
my ($SP, $SCRATCH, $LR)                           = map { named($_) } qw(sp r12 lr);

sub _line ($mnemonic, @operands) { return instruction($mnemonic, \@operands) }

# The code that saves these registers, and the code that restores them.
sub _saving ($push, $pop, @names) {
    return ([], []) if !@names;
    my $list = register_list(map { named($_) } @names);
    my ($bytes, @saved) = ($list->{bytes}, $list->{text} =~ /(\w+)/gxms);
    return (
        [
            _line($push, $list, stacked(-$bytes)),
            directive('.cfi_adjust_cfa_offset', $bytes),
            map { directive('.cfi_rel_offset', $saved[$_], $_ * $bytes / @saved) } keys @saved
        ],
        [
            _line($pop, $list, stacked($bytes)),
            directive('.cfi_adjust_cfa_offset', -$bytes),
            map { directive('.cfi_restore', $_) } @saved
        ],
    );
}

# Adds the distance of the constants to pc. That reads as the address of the `add` plus 8, which is
# 16 bytes after the `movw` and 12 after the `movt`.
sub _point_at_constants () {
    my $pool = pool_start();
    my $distance =
        sub ($half, $ahead) { {text => "#:${half}16:($pool - (. + $ahead))", word => $half} };
    return (
        _line('movw', $LR, $distance->('lower', 16)),
        _line('movt', $LR, $distance->('upper', 12)),
        _line('add',  $LR, {text => 'pc, lr', terms => [], symbol => $pool, offset => 0}),
    );
}

# q8 and q9 are zero by now.
sub _wipe_stack ($bytes) {
    my $zeros = register_list(map { named($_) } qw(q8 q9));
    my $wipe  = sub ($count) {
        (_line('vst1.8', $zeros, stepping($SCRATCH, $PAIR_BYTES))) x ($count / $PAIR_BYTES);
    };
    my $turns = $bytes < 4 * $WIPED_PER_TURN ? 0 : int($bytes / $WIPED_PER_TURN);
    return (
        $turns
        ? (
            mov($LR, $turns),
            repeat_while('nz', 'wipe_stack', $wipe->($WIPED_PER_TURN), subtract($LR, 1))
            )
        : (),
        $wipe->($bytes - $turns * $WIPED_PER_TURN)
    );
}

sub _close_frame ($bytes, $wiped) {
    return if !$bytes;
    return (
        address_into($SCRATCH, at($SP, $wiped)),
        _wipe_stack($bytes - $wiped),
        shrink_stack($bytes)
    );
}

# The prologue and the epilogue. A register that gets the caller's value back needs no other wiping.
sub _wrap ($body, %used) {
    $used{bytes} += ($used{bytes} - $used{wiped}) % $PAIR_BYTES;    # the wiping goes by pairs
    my @from_stack = $ARGUMENT_GPRS .. $used{arguments} - 1;
    my @gprs = ((map { "r$_" } grep { $_ >= $ARGUMENT_GPRS } @from_stack, $used{gprs}->@*), 'lr');
    my %is_saved = map  { $_ => 1 } @CALLEE_SAVED_VECTORS;
    my @vectors  = sort { $a <=> $b } uniqnum $used{vectors}->@*, $used{bytes} ? (8, 9) : ();
    my ($push,  $pop)  = _saving(qw(push pop),   @gprs);
    my ($vpush, $vpop) = _saving(qw(vpush vpop), map { "q$_" } grep { $is_saved{$_} } @vectors);
    my $has_constants = any { $_ eq $LR->id } map { $_->reads } $body->@*;
    return (
        $push->@*,
        (
            map { access_word('ldr', named("r$_"), at($SP, 4 * (@gprs + $_ - $ARGUMENT_GPRS))) }
                @from_stack
        ),
        $vpush->@*,
        grow_stack($used{bytes}, access_word('str', $LR, at($SP))),
        $has_constants ? explain('Point lr at the constants.', _point_at_constants()) : (),
        without_repeated_addresses($body->@*),
        explain(
            'Wipe the registers and the stack that the body used.',
            (map { _line('vmov.i32', named("q$_"), 0) } grep { !$is_saved{$_} } @vectors),
            _close_frame(@used{qw(bytes wiped)}),
            (map { mov(named("r$_"), 0) } grep { $_ < $ARGUMENT_GPRS } $used{gprs}->@*)
        ),
        $vpop->@*,
        $pop->@*,
        _line('bx', $LR),
    );
}

# Perlasm::Routine explains the %spec. The first argument's register holds the result.
sub function (%spec) {
    my %cpu = (
        files           => \%REGISTER_FILES,
        argument_count  => $ARGUMENT_GPRS,
        stack_arguments => 2,
        register_name   => sub ($file, $number) { ($file eq 'gpr' ? 'r' : 'q') . $number },
        stack_pointer   => $SP,
        slot_alignment  => 16,
        wrap            => \&_wrap,
    );
    return (
        (
            map { directive($_->@*) } [qw(.syntax unified)], [qw(.arch armv7-a)],
            [qw(.fpu neon)],                                 ['.arm']
        ),
        build_routine(\%cpu, %spec)
    );
}

1;
