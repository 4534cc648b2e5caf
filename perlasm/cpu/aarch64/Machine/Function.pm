package Machine::Function;

# The one wrapper around every routine: AAPCS64 arguments, unwind data, the BTI landing pad, and
# the wiping of every register and stack slot that the body borrowed.
#
# Every routine is a leaf. Its return address never leaves x30, so there is none to sign for PAC.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::ArmCommon   qw(grow_stack shrink_stack);
use cpu::Flow        qw(explain repeat_while);
use Exporter         qw(import);
use List::Util       qw(pairs);
use Machine::Operand qw(access address_into arranged at instruction named stepping);
use Perlasm::Routine qw(build_routine stack_slot);
use Perlasm::Unit    qw(directive);

our @EXPORT_OK = qw(function stack_slot);

# x0 to x15 are free to use. Vectors are lent in the order 16 to 31, then 0 to 15. That keeps the
# registers of a list consecutive, modulo 32, and leaves v8 to v15 for last, since their lower
# halves must be saved for the caller.
my @CALLEE_SAVED_VECTORS = (8 .. 15);
my %REGISTER_FILES       = (gpr => [0 .. 15], vector => [16 .. 31, 0 .. 7, @CALLEE_SAVED_VECTORS]);
my ($ARGUMENT_GPRS, $PAIR_BYTES, $WIPED_PER_TURN) = (8, 32, 128);
my $BTI_C = 34;    # as a hint, which older CPUs and assemblers take too
my ($SP, $CURSOR, $COUNTER) = map { named($_) } qw(sp x16 x17);

sub _line ($mnemonic, @operands) { return instruction($mnemonic, \@operands) }

sub _save_pair ($one, $other) {
    return (
        _line('stp', "d$one", "d$other", stepping($SP, -16)),
        directive('.cfi_adjust_cfa_offset', 16),
        directive('.cfi_rel_offset',        "d$one",   0),
        directive('.cfi_rel_offset',        "d$other", 8),
    );
}

# This clears the upper halves, so these registers need no wiping.
sub _restore_pair ($one, $other) {
    return (
        _line('ldp', "d$one", "d$other", stepping($SP, 16)),
        directive('.cfi_adjust_cfa_offset', -16),
        map { directive('.cfi_restore', "d$_") } $one, $other
    );
}

# v16 is zero by now.
sub _wipe_stack ($from, $to) {
    my $bytes = $to - $from;
    my $wipe  = sub ($count) {
        (_line('stp', 'q16', 'q16', stepping($CURSOR, $PAIR_BYTES))) x ($count / $PAIR_BYTES);
    };
    my $turns = $bytes < 4 * $WIPED_PER_TURN ? 0 : int($bytes / $WIPED_PER_TURN);
    my @loop  = (
        _line('mov', $COUNTER, $turns),
        repeat_while(
            'nz', 'wipe_stack',
            $wipe->($WIPED_PER_TURN),
            _line('subs', $COUNTER, $COUNTER, 1)
        )
    );
    return (
        address_into($CURSOR, at($SP, $from)),
        $turns ? @loop : (),
        $wipe->($bytes - $turns * $WIPED_PER_TURN)
    );
}

sub _close_frame ($bytes, $wiped) {
    return if !$bytes;
    return (_wipe_stack($wiped, $bytes), shrink_stack($bytes));
}

sub _wrap ($body, %used) {
    my %to_wipe = map { $_ => 1 } $used{vectors}->@*, $used{bytes} ? 16 : ();
    my @saved   = grep {
        grep { defined }
            delete @to_wipe{$_->@*}
    } pairs @CALLEE_SAVED_VECTORS;

    return (
        (map { _save_pair($_->@*) } @saved),
        grow_stack($used{bytes}, access('str', 'xzr', at($SP), 8)),
        $body->@*,
        explain(
            'Wipe the registers and the stack that the body used.',
            (
                map  { _line('movi', arranged(named("q$_"), '2d'), 0) }
                sort { $a <=> $b } keys %to_wipe
            ),
            _close_frame(@used{qw(bytes wiped)}),
            (map { _line('mov', "x$_", 0) } $used{gprs}->@*)
        ),
        (map { _restore_pair($_->@*) } reverse @saved),
        _line('ret'),
    );
}

# Perlasm::Routine explains the %spec. The first argument's register holds the result.
sub function (%spec) {
    my %cpu = (
        files          => \%REGISTER_FILES,
        argument_count => $ARGUMENT_GPRS,
        register_name  => sub ($file, $number) { ($file eq 'gpr' ? 'x' : 'v') . $number },
        stack_pointer  => $SP,
        slot_alignment => $PAIR_BYTES,
        landing_pad    => _line('hint', $BTI_C),
        wrap           => \&_wrap,
    );
    return (directive('.arch', $spec{target}->architecture), build_routine(\%cpu, %spec));
}

1;
