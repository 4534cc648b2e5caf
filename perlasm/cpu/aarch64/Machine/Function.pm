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

use Carp            qw(confess);
use Exporter        qw(import);
use List::Util      qw(pairs);
use Machine::Scalar qw(gpr repeat_while);
use Machine::Target qw(with_target);
use Perlasm::Instruction;
use Perlasm::Memory qw(at_symbol);
use Perlasm::Scope  qw(with_register_files used_registers);
use Perlasm::Signature;
use Perlasm::Unit qw(symbol_start symbol_end);

our @EXPORT_OK = qw(function stack_slot);

# No general register has to be saved. The vectors are consecutive modulo 32, and those come last
# whose lower halves belong to the caller.
my @CALLEE_SAVED_VECTORS = (8 .. 15);
my %REGISTER_FILES       = (gpr => [0 .. 15], vector => [16 .. 31, 0 .. 7, @CALLEE_SAVED_VECTORS]);
my ($ARGUMENT_GPRS, $MAX_FRAME_BYTES, $PROBE_BYTES, $WIPED_PER_TURN) = (8, 12 * 1024, 2048, 128);
my $BTI_C = 34;    # as a hint, which older CPUs and assemblers take too

my %frame;

sub _line (@words) { return Perlasm::Instruction->directive(@words) }

# Memory that is aligned to a vector, lasts until the function returns, and is then wiped.
sub stack_slot ($bytes) {
    my $slot = at_symbol('sp')->plus($frame{bytes} // confess 'a stack slot needs a function');
    $frame{bytes} += $bytes + (-$bytes % 32);
    confess "a frame of $frame{bytes} bytes is too much for small stacks"
        if $frame{bytes} > $MAX_FRAME_BYTES;
    return $slot;
}

sub _save_pair ($one, $other) {
    return (
        _line('stp',                    "d$one", "d$other", '[sp, -16]!'),
        _line('.cfi_adjust_cfa_offset', 16),
        _line('.cfi_rel_offset',        "d$one",   0),
        _line('.cfi_rel_offset',        "d$other", 8),
    );
}

# This clears the upper halves, so these registers need no wiping.
sub _restore_pair ($one, $other) {
    return (
        _line('ldp', "d$one", "d$other", '[sp], 16'),
        _line('.cfi_adjust_cfa_offset', -16),
        map { _line('.cfi_restore', "d$_") } $one, $other
    );
}

sub _frame_steps ($bytes) {
    return grep { $_ } ($PROBE_BYTES) x int($bytes / $PROBE_BYTES), $bytes % $PROBE_BYTES;
}

# Touches each page on the way down, so that a large frame cannot step over a guard page.
sub _open_frame ($bytes) {
    return map {
        (
            _line('sub', 'sp', 'sp', $_),
            _line('.cfi_adjust_cfa_offset', $_),
            $_ == $PROBE_BYTES ? _line('str', 'xzr', '[sp]') : ()
        )
    } _frame_steps($bytes);
}

# v16 is zero by now.
sub _wipe_stack ($bytes) {
    my $wipe  = sub ($count) { (_line('stp', 'q16', 'q16', '[x16], 32')) x ($count / 32) };
    my $turns = $bytes < 4 * $WIPED_PER_TURN ? 0 : int($bytes / $WIPED_PER_TURN);
    my @loop  = (
        _line('mov', 'x17', $turns),
        repeat_while('nz', $wipe->($WIPED_PER_TURN), _line('subs', 'x17', 'x17', 1))
    );
    return (
        _line('mov', 'x16', 'sp'),
        $turns ? @loop : (),
        $wipe->($bytes - $turns * $WIPED_PER_TURN)
    );
}

sub _close_frame ($bytes) {
    return if !$bytes;
    return (_wipe_stack($bytes),
        map { (_line('add', 'sp', 'sp', $_), _line('.cfi_adjust_cfa_offset', -$_)) }
            _frame_steps($bytes));
}

sub _wrap ($spec) {
    my @arguments = map { gpr($_) } $spec->{arguments}->@*;
    my @dispatch  = $spec->{dispatch} ? $spec->{dispatch}->(@arguments) : ();
    confess "the dispatch of $spec->{name} may use only the arguments"
        if used_registers('gpr') > @arguments || used_registers('vector');
    my @body = $spec->{body}->(@arguments);

    my %to_wipe = map { $_ => 1 } used_registers('vector'), $frame{bytes} ? 16 : ();
    my @saved   = grep {
        grep { defined }
            delete @to_wipe{$_->@*}
    } pairs @CALLEE_SAVED_VECTORS;

    return (
        _line('.arch', $spec->{target}->architecture),
        symbol_start($spec->{name}),
        _line('hint', $BTI_C),
        @dispatch,
        (map { _save_pair($_->@*) } @saved),
        _open_frame($frame{bytes}),
        @body,
        (map { _line('movi', "v$_.2d", 0) } sort { $a <=> $b } keys %to_wipe),
        _close_frame($frame{bytes}),
        (map { _line('mov', "x$_", 0) } grep { $_ >= @arguments } used_registers('gpr')),
        (map { _restore_pair($_->@*) } reverse @saved),
        _line('ret'),
        symbol_end($spec->{name}),
    );
}

# Takes a `name`, a `target`, the roles of the `arguments`, and a `body` that turns their registers
# into instructions. An optional `dispatch` runs first, and may jump to another function. The
# argument registers are not wiped, so no secret may be moved into them. The first is the result.
sub function (%spec) {
    $spec{arguments} = [Perlasm::Signature->new(%spec)->roles];
    confess "$spec{name} has more arguments than travel in registers"
        if $spec{arguments}->@* > $ARGUMENT_GPRS;
    local $frame{bytes} = 0;
    return with_target(
        $spec{target},
        sub {
            with_register_files(\%REGISTER_FILES, sub { _wrap(\%spec) });
        }
    );
}

1;
