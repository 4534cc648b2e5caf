package Machine::Function;

# The one wrapper around every routine: either ELF ABI, unwind data, the registers with fixed
# contents, and the wiping of every register and stack slot that the body used.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use cpu::Flow         qw(explain repeat_while);
use Exporter          qw(import);
use List::Util        qw(min);
use Machine::Operand  qw(access access_indexed line named push_frame);
use Machine::Scalar   qw(add lea mov subtract);
use Machine::Transfer qw(clear load_reversal reversal staging zeros);
use Perlasm::Memory   qw(at);
use Perlasm::Routine  qw(build_routine stack_slot);
use Perlasm::Unit     qw(directive pool_start);

our @EXPORT_OK = qw(function stack_slot);

# r14 to r31 and v20 to v31 must be saved for the caller. These are never lent: r0, r12, v0, v1 and
# v4 are scratch, r11 points at the constants, v2 holds zeros, and v3 the shuffle that reverses a
# vector.
my %REGISTER_FILES = (gpr => [3 .. 10, 14 .. 31], vector => [5 .. 31]);
my ($FIRST_SAVED_GPR, $FIRST_SAVED_VECTOR)        = (14, 20);
my ($HEADER_BYTES, $PROBE_BYTES, $WIPED_PER_TURN) = (48, 4096, 64);
my ($DWARF_LINK, $DWARF_V0)                       = (65, 77);
my ($SCRATCH, $SP, $CONSTANTS, $ADDRESS)          = map { named($_) } qw(r0 r1 r11 r12);

sub _word ($text) { return {text => $text, word => 'distance'} }

# A branch to the next instruction leaves its address in the link register.
sub _point_at_constants () {
    my $pool = pool_start();
    return (
        line('mflr', $SCRATCH),
        directive('.cfi_register', $DWARF_LINK, 0),
        line('bcl',  20, 31, _word('.+4')),
        line('mflr', $CONSTANTS),
        line('mtlr', $SCRATCH),
        directive('.cfi_restore', $DWARF_LINK),
        line('addis', $CONSTANTS, $CONSTANTS, _word("($pool - (. - 8))\@ha")),
        line(
            'addi', $CONSTANTS,
            {text => "%r11, ($pool - (. - 12))\@l", terms => [], symbol => $pool, offset => 0}
        ),
    );
}

# Touches each page on the way down, so that a large frame cannot step over a guard page. Each step
# stores the old stack pointer where the new one points, as the ABI demands.
sub _open_frame ($bytes) {
    my @steps =
        map { min $PROBE_BYTES, $bytes - $_ * $PROBE_BYTES } 0 .. ($bytes - 1) / $PROBE_BYTES;
    return (mov($ADDRESS, $SP),
        map { (push_frame($ADDRESS, $_), directive('.cfi_adjust_cfa_offset', $_)) } @steps);
}

# The code that saves these registers at the top of the frame, and the code that restores them.
sub _saving ($frame_bytes, @registers) {
    my ($depth, @save, @restore) = (0);
    for my $register (@registers) {
        my $is_vector = $register->file eq 'vector';
        my $column    = $register->number + ($is_vector ? $DWARF_V0 : 0);
        my ($transfer, $store, $load) =
            $is_vector ? (\&access_indexed, qw(stvx lvx)) : (\&access, qw(std ld));
        $depth += 16;
        my $home = at($SP, $frame_bytes - $depth);
        push @save, $transfer->($store, $register, $home),
            directive('.cfi_offset', $column, -$depth);
        push @restore, $transfer->($load, $register, $home), directive('.cfi_restore', $column);
    }
    return (\@save, \@restore);
}

sub _wipe_stack ($start, $end) {
    return if $start == $end;
    my $wipe = sub ($bytes) {
        (access_indexed('stvx', zeros(), at($ADDRESS)), add($ADDRESS, 16)) x ($bytes / 16);
    };
    my $turns = int(($end - $start) / $WIPED_PER_TURN);
    my @loop  = repeat_while('nz', 'wipe_stack', $wipe->($WIPED_PER_TURN), subtract($CONSTANTS, 1));
    return (
        lea($ADDRESS, at($SP, $start)),
        $turns ? (mov($CONSTANTS, $turns), @loop) : (),
        $wipe->(($end - $start) % $WIPED_PER_TURN)
    );
}

# The prologue and the epilogue. A register that gets the caller's value back needs no other wiping.
sub _wrap ($body, %used) {
    my %is_read = map { $_ => 1 } map { $_->reads } $body->@*;
    my @vectors = (0, 1, 4, $used{vectors}->@*);
    my @saved   = (
        (map { named("v$_") } grep { $_ >= $FIRST_SAVED_VECTOR } @vectors),
        (map { named("r$_") } grep { $_ >= $FIRST_SAVED_GPR } $used{gprs}->@*)
    );
    return ($body->@*, line('blr')) if !$used{vectors}->@* && !$used{gprs}->@* && !$used{bytes};

    my $frame_bytes = $HEADER_BYTES + $used{bytes} + 16 * @saved;
    my @reversal    = $is_read{reversal()->id} ? load_reversal() : ();
    my ($save, $restore) = _saving($frame_bytes, @saved);
    return (
        _open_frame($frame_bytes),
        $save->@*,
        @reversal || $is_read{$CONSTANTS->id}
        ? explain('Point r11 at the constants.', _point_at_constants())
        : (),
        clear(zeros()),
        @reversal,
        $body->@*,
        explain(
            'Wipe the registers and the stack that the body used.',
            (map { clear(named("v$_")) } grep { $_ < $FIRST_SAVED_VECTOR } @vectors),
            (map { mov(named("r$_"), 0) } 0, grep { $_ < $FIRST_SAVED_GPR } $used{gprs}->@*),
            access_indexed('stvx', zeros(), staging()),
            _wipe_stack(map { $HEADER_BYTES + $_ } @used{qw(wiped bytes)})
        ),
        $restore->@*,
        add($SP, $frame_bytes),
        directive('.cfi_adjust_cfa_offset', -$frame_bytes),
        line('blr'),
    );
}

# In version 1 of the ABI, a function's name stands for three pointers, the first to its code.
sub _descriptor ($name, $code) {
    return map { directive($_->@*) } ['.pushsection', '".opd"', '"aw"'], ['.balign', 8],
        ['.globl', $name], ['.hidden', $name], ['.type', $name, '%function'], ['.set', $name, q{.}],
        ['.quad', $code, '.TOC.@tocbase', 0], ['.popsection'];
}

# Perlasm::Routine explains the %spec. The first argument's register holds the result.
sub function (%spec) {
    my %cpu = (
        files          => \%REGISTER_FILES,
        argument_count => 8,
        register_name  => sub ($file, $number) { ($file eq 'gpr' ? 'r' : 'v') . $number },
        stack_pointer  => $SP,
        slot_alignment => 16,
        frame_header   => $HEADER_BYTES,
        wrap           => \&_wrap,
    );
    my $code = $spec{target}->has_descriptors ? "$spec{name}_code" : $spec{name};
    return (
        directive('.machine', 'altivec'),
        $code ne $spec{name} ? _descriptor($spec{name}, $code) : (),
        build_routine(\%cpu, %spec, name => $code)
    );
}

1;
