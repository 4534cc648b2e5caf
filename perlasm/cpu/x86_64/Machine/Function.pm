package Machine::Function;

# The one wrapper around every routine: System V arguments, unwind data, the IBT landing pad, and
# the wiping of every register and stack slot that the body borrowed.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp       qw(confess);
use Exporter   qw(import);
use List::Util qw(max);
use Perlasm::Instruction;
use Perlasm::Scope qw(with_register_files used_registers);
use Perlasm::Signature;
use Perlasm::Unit    qw(symbol_start symbol_end);
use Machine::Operand qw(at_symbol gpr_name);
use Machine::Scalar  qw(gpr repeat_while);
use Machine::Target  qw(target with_target);

our @EXPORT_OK = qw(function stack_slot);

my @ARGUMENT_GPRS     = (7, 6, 2, 1, 8, 9);    # rdi rsi rdx rcx r8 r9
my @SCRATCH_GPRS      = (0, 10, 11);           # rax r10 r11
my @CALLEE_SAVED_GPRS = (3, 12 .. 15);         # rbx r12-r15; rbp is kept for the frame
my ($PAGE_BYTES, $MAX_FRAME_BYTES, $WIPES_PER_TURN) = (4096, 12 * 1024, 8);
my %VECTOR_NAME = (16 => 'xmm0', 32 => 'ymm0', 64 => 'zmm0');

my %frame;

sub _line (@words) { return Perlasm::Instruction->directive(@words) }

# Memory that is aligned to a vector, lasts until the function returns, and is then wiped. The
# first slot may promise that the `body_wipes` so many of its first bytes.
sub stack_slot ($bytes, %option) {
    if ($option{body_wipes}) {
        confess 'the body may wipe only the start of the first slot' if $frame{bytes};
        confess 'the body may wipe only whole vectors of its slot'
            if $option{body_wipes} > $bytes || $option{body_wipes} % target->width;
        $frame{wiped} = $option{body_wipes};
    }
    my $slot = at_symbol('rsp')->plus($frame{bytes} // confess 'a stack slot needs a function');
    $frame{bytes} += $bytes + (-$bytes % target->width);
    confess "a frame of $frame{bytes} bytes is too much for small stacks"
        if $frame{bytes} > $MAX_FRAME_BYTES;
    return $slot;
}

sub _push ($name) {
    return (
        _line('push',                   $name),
        _line('.cfi_adjust_cfa_offset', 8),
        _line('.cfi_rel_offset',        $name, 0)
    );
}

sub _pop ($name) {
    return (_line('pop', $name), _line('.cfi_adjust_cfa_offset', -8), _line('.cfi_restore', $name));
}

# Touches each page on the way down, so that a large frame cannot step over a guard page.
sub _open_frame ($bytes) {
    return if !$bytes;
    return (
        _push('rbp'),
        _line('mov',                   'rbp', 'rsp'),
        _line('.cfi_def_cfa_register', 'rbp'),
        _line('and',                   'rsp', -target->width),
        (_line('sub', 'rsp', $PAGE_BYTES / 2), _line('mov', 'dword ptr [rsp]', 0)) x
            int(2 * ($bytes - 1) / $PAGE_BYTES),
        _line('sub', 'rsp', ($bytes - 1) % ($PAGE_BYTES / 2) + 1),
    );
}

# Vector register 0 is zero by now.
sub _wipe_stack ($from, $to) {
    my $width      = target->width;
    my $turn_bytes = $WIPES_PER_TURN * $width;
    my $turns      = $to - $from < 2 * $turn_bytes ? 0 : int(($to - $from) / $turn_bytes);
    my $wipe       = sub ($base, $offset) {
        _line(target->has('avx') ? 'vmovaps' : 'movaps', "[$base+$offset]", $VECTOR_NAME{$width});
    };
    my @loop = (
        _line('lea', 'rax', '[rsp+' . $turns * $turn_bytes . ']'),
        repeat_while(
            'ne',
            _line('sub', 'rax', $turn_bytes),
            (map { $wipe->('rax', $from + $_ * $width) } 0 .. $WIPES_PER_TURN - 1),
            _line('cmp', 'rax', 'rsp')
        ),
    );
    return (
        $turns ? @loop : (),
        map { $wipe->('rsp', $_ * $width) }
            $from / $width + $turns * $WIPES_PER_TURN .. $to / $width - 1
    );
}

sub _close_frame ($bytes) {
    return if !$bytes;
    return (
        _wipe_stack($frame{wiped}, $bytes),
        _line('mov', 'rsp', 'rbp'),
        _line('.cfi_def_cfa_register', 'rsp'),
        _pop('rbp')
    );
}

# Every register is cleared by name: vzeroall is slow, and skips zmm16-31.
sub _wipe_vector ($number) {
    return _line('pxor', ("xmm$number") x 2) if !target->has('avx');
    return _line($number < 16 ? 'vpxor' : 'vpxord', ("xmm$number") x 3);
}

sub _wrap ($spec) {
    my @arguments = map { gpr($_) } $spec->{arguments}->@*;
    my @dispatch  = $spec->{dispatch} ? $spec->{dispatch}->(@arguments) : ();
    confess "the dispatch of $spec->{name} may use only the arguments"
        if used_registers('gpr') > @arguments;
    my @body = $spec->{body}->(@arguments);

    my %borrowed = map { $_ => 1 } used_registers('gpr');
    delete @borrowed{map { $_->number } @arguments};
    my @saved   = map { gpr_name($_, 8) } grep { delete $borrowed{$_} } @CALLEE_SAVED_GPRS;
    my @vectors = 0 .. max($frame{bytes} ? 0 : -1, used_registers('vector'));

    return (
        symbol_start($spec->{name}),
        _line('endbr64'),
        @dispatch,
        (map { _push($_) } @saved),
        _open_frame($frame{bytes}),
        @body,
        (map { _wipe_vector($_) } @vectors),
        _close_frame($frame{bytes}),
        target->width > 16 ? _line('vzeroupper') : (),
        (map { _line('xor', (gpr_name($_, 4)) x 2) } sort { $a <=> $b } keys %borrowed),
        (map { _pop($_) } reverse @saved),
        _line('ret'),
        symbol_end($spec->{name}),
    );
}

# Takes a `name`, a `target`, the roles of the `arguments`, and a `body` that turns their registers
# into instructions. An optional `dispatch` runs first, and may jump to another function. The
# argument registers are not wiped, so no secret may be moved into them.
sub function (%spec) {
    $spec{arguments} = [Perlasm::Signature->new(%spec)->roles];
    confess "$spec{name} has more arguments than travel in registers"
        if $spec{arguments}->@* > @ARGUMENT_GPRS;
    local @frame{qw(bytes wiped)} = (0, 0);
    my %files = (
        gpr    => [@ARGUMENT_GPRS, @SCRATCH_GPRS, @CALLEE_SAVED_GPRS],
        vector => [0 .. $spec{target}->registers - 1],
        mask   => [$spec{target}->has('avx512') ? 1 .. 7 : ()],
    );
    return with_target(
        $spec{target},
        sub {
            with_register_files(\%files, sub { _wrap(\%spec) });
        }
    );
}

1;
