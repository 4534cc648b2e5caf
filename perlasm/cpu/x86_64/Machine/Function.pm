package Machine::Function;

# The one wrapper around every routine: System V arguments, unwind data, the IBT landing pad, and
# the wiping of every register and stack slot that the body borrowed.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::Flow        qw(explain repeat_while);
use Exporter         qw(import);
use List::Util       qw(max);
use Machine::Operand qw(aligned_at gpr_name instruction named);
use Machine::Target  qw(target);
use Perlasm::Routine qw(build_routine stack_slot);
use Perlasm::Unit    qw(directive);

our @EXPORT_OK = qw(function stack_slot);

my @ARGUMENT_GPRS     = (7, 6, 2, 1, 8, 9);    # rdi rsi rdx rcx r8 r9
my @SCRATCH_GPRS      = (0, 10, 11);           # rax r10 r11
my @CALLEE_SAVED_GPRS = (3, 12 .. 15);         # rbx r12-r15; rbp is kept for the frame
my ($PROBE_BYTES, $WIPES_PER_TURN) = (2048, 8);
my ($RSP, $RAX)                    = map { named($_) } qw(rsp rax);

sub _line ($mnemonic, @operands) { return instruction($mnemonic, \@operands) }

sub _push ($name) {
    return (
        _line('push', $name),
        directive('.cfi_adjust_cfa_offset', 8),
        directive('.cfi_rel_offset', $name, 0)
    );
}

sub _pop ($name) {
    return (
        _line('pop', $name),
        directive('.cfi_adjust_cfa_offset', -8),
        directive('.cfi_restore',           $name)
    );
}

# Touches each page on the way down, so that a large frame cannot step over a guard page.
sub _open_frame ($bytes) {
    return if !$bytes;
    my @probe = (_line('sub', $RSP, $PROBE_BYTES), _line('mov', aligned_at($RSP)->sized(4), 0));
    return (
        _push('rbp'),
        _line('mov', 'rbp', $RSP),
        directive('.cfi_def_cfa_register', 'rbp'),
        _line('and', $RSP, -target->width),
        (@probe) x int(($bytes - 1) / $PROBE_BYTES),
        _line('sub', $RSP, ($bytes - 1) % $PROBE_BYTES + 1),
    );
}

# Vector register 0 is zero by now.
sub _wipe_stack ($from, $to) {
    my $width      = target->width;
    my $turn_bytes = $WIPES_PER_TURN * $width;
    my $turns      = $to - $from < 2 * $turn_bytes ? 0 : int(($to - $from) / $turn_bytes);
    my $wipe       = sub (@terms) {
        _line(target->has('avx') ? 'vmovaps' : 'movaps',
            aligned_at(@terms), named('xmm0')->as($width));
    };
    my $loop = sub () {
        return (
            _line('lea', $RAX, aligned_at($RSP, $turns * $turn_bytes)),
            repeat_while(
                'ne', 'wipe_stack',
                _line('sub', $RAX, $turn_bytes),
                (map { $wipe->($RAX, $from + $_ * $width) } 0 .. $WIPES_PER_TURN - 1),
                _line('cmp', $RAX, $RSP)
            ),
        );
    };
    return (
        $turns ? $loop->() : (),
        map { $wipe->($RSP, $_ * $width) }
            $from / $width + $turns * $WIPES_PER_TURN .. $to / $width - 1
    );
}

sub _close_frame ($bytes, $wiped) {
    return if !$bytes;
    return (
        _wipe_stack($wiped, $bytes),
        _line('mov', $RSP, 'rbp'),
        directive('.cfi_def_cfa_register', 'rsp'),
        _pop('rbp')
    );
}

# Every register is cleared by name: vzeroall is slow, and skips zmm16-31.
sub _wipe_vector ($number) {
    return _line('pxor', ("xmm$number") x 2) if !target->has('avx');
    return _line($number < 16 ? 'vpxor' : 'vpxord', ("xmm$number") x 3);
}

sub _wrap ($body, %used) {
    my %borrowed = map { $_ => 1 } $used{gprs}->@*;
    my @saved    = map { gpr_name($_, 8) } grep { delete $borrowed{$_} } @CALLEE_SAVED_GPRS;
    return (
        (map { _push($_) } @saved),
        explain("Take $used{bytes} bytes of stack.", _open_frame($used{bytes})),
        $body->@*,
        explain(
            'Wipe the registers and the stack that the body used.',
            (map { _wipe_vector($_) } 0 .. max($used{bytes} ? 0 : -1, $used{vectors}->@*)),
            _close_frame(@used{qw(bytes wiped)}),
            target->width > 16 ? _line('vzeroupper') : (),
            (map { _line('xor', (gpr_name($_, 4)) x 2) } sort { $a <=> $b } keys %borrowed)
        ),
        (map { _pop($_) } reverse @saved),
        _line('ret'),
    );
}

sub _register_name ($file, $number) {
    return gpr_name($number, 8) if $file eq 'gpr';
    return ($file eq 'mask' ? 'k' : {16 => 'xmm', 32 => 'ymm', 64 => 'zmm'}->{target->width})
        . $number;
}

# Perlasm::Routine explains the %spec.
sub function (%spec) {
    my %cpu = (
        files => {
            gpr    => [@ARGUMENT_GPRS, @SCRATCH_GPRS, @CALLEE_SAVED_GPRS],
            vector => [0 .. $spec{target}->registers - 1],
            mask   => [$spec{target}->has('avx512') ? 1 .. 7 : ()],
        },
        argument_count => scalar @ARGUMENT_GPRS,
        register_name  => \&_register_name,
        stack_pointer  => $RSP,
        slot_alignment => $spec{target}->width,
        landing_pad    => _line('endbr64'),
        wrap           => \&_wrap,
    );
    return build_routine(\%cpu, %spec);
}

1;
