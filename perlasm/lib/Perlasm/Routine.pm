package Perlasm::Routine;

# What every CPU's `function` shares: it lends the registers, runs the body and lays out the stack
# slots. The CPU adds its prologue and epilogue.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp     qw(confess);
use Exporter qw(import);
use Perlasm::Instruction;
use Perlasm::Listing qw(explain);
use Perlasm::Memory  qw(aligned_at);
use Perlasm::Scope   qw(all_roles allocate with_register_files used_registers);
use Perlasm::Signature;
use Perlasm::Target qw(with_target);
use Perlasm::Unit   qw(symbol_start symbol_end);

our @EXPORT_OK = qw(build_routine stack_slot);

my $MAX_FRAME_BYTES = 12 * 1024;

my %frame;

# Memory that is aligned to a vector, lasts until the function returns, and is then wiped.
#
# body_wipes => N: the body zeroes the first N bytes itself. Only the first slot may say so, and the
# secrecy check cannot prove it, so docs/security.md must list the routine.
sub stack_slot ($bytes, %option) {
    my $start = $frame{bytes} // confess 'a stack slot needs a function';
    if ($option{body_wipes}) {
        confess 'the body may wipe only the start of the first slot' if $start;
        confess 'the body may wipe only whole vectors of its slot'
            if $option{body_wipes} > $bytes || $option{body_wipes} % $frame{alignment};
        $frame{wiped} = $option{body_wipes};
    }
    $frame{bytes} += $bytes + (-$bytes % $frame{alignment});
    confess "a frame of $frame{bytes} bytes is too much for small stacks"
        if $frame{bytes} > $MAX_FRAME_BYTES;
    my @ends = map { $frame{header} + $_ } $start, $frame{bytes};
    return aligned_at($frame{pointer}->in_slot(@ends), $ends[0]);
}

# The comment above a routine: its contract, and what each register is for.
sub _heading ($cpu, $spec, $signature) {
    my $row = sub ($file, $number) {
        sprintf '    %-6s %s', $cpu->{register_name}->($file, $number), join '; ',
            all_roles($file, $number);
    };
    my $rows = sub ($file) {
        my %is_used = map { $_ => 1 } used_registers($file);
        map { $row->($file, $_) } grep { $is_used{$_} } $cpu->{files}{$file}->@*;
    };
    return join "\n", q{=} x 98, "$spec->{name}(" . join(', ', $signature->roles) . ')', q{},
        $signature->in_words, $spec->{remark} // (), q{}, 'Registers:',
        (map { $rows->($_) } sort keys $cpu->{files}->%*), q{=} x 98;
}

sub _build ($cpu, $spec, $signature) {
    my @arguments = map { allocate('gpr', $_, $cpu->{stack_pointer}->bytes) } $signature->roles;
    my @dispatch  = $spec->{dispatch} ? $spec->{dispatch}->(@arguments) : ();
    confess "the dispatch of $spec->{name} may use only the arguments"
        if used_registers('gpr') > @arguments || used_registers('vector');
    my @body = $spec->{body}->(@arguments);
    push @body, Perlasm::Instruction->assumed_wiped(@frame{qw(pointer header wiped)})
        if $frame{wiped};

    my $home = sub ($index) {
        my ($beyond, $bytes) = ($index - $cpu->{argument_count}, $frame{pointer}->bytes);
        return $beyond < 0 ? $arguments[$index]->id : [$beyond * $bytes, $bytes];
    };
    my %is_argument = map { $_->number => 1 } @arguments;
    my %entry       = (
        signature     => $signature,
        homes         => [map { $home->($_) } keys @arguments],
        stack_pointer => $frame{pointer}->id,
        exempt        => $spec->{exempt},
        lanes         => $spec->{target}->lanes,
    );
    return (
        explain(_heading($cpu, $spec, $signature), symbol_start($spec->{name}, \%entry)),
        $cpu->{landing_pad} // (),
        @dispatch,
        $cpu->{wrap}->(
            \@body,
            %frame{qw(bytes wiped)},
            arguments => scalar @arguments,
            gprs      => [grep { !$is_argument{$_} } used_registers('gpr')],
            vectors   => [used_registers('vector')],
        ),
        symbol_end($spec->{name}),
    );
}

# A routine's %spec has
#   name, target
#   arguments, ...      its contract: see Perlasm::Signature
#   body                turns the arguments' registers into instructions. Those registers are not
#                       wiped, so the secrecy check refuses a secret that is left in one
#   dispatch            optional: runs first, and may jump to another routine of the same file
#   remark              optional: a sentence for the comment above the routine
#   exempt              optional: 'addresses', for a routine that is meant to leak through them
#
# The $cpu has
#   files               the registers to lend, starting with its `argument_count` general ones
#   stack_arguments     optional: how many more arguments `wrap` can load from the caller's stack
#   frame_header        optional: how many bytes lie between the stack pointer and the first slot
#   register_name       spells a register, given its file and its number
#   stack_pointer, slot_alignment, and an optional landing_pad
#   wrap                gets the body, the `bytes` of the frame, how many of them are `wiped`, how many
#                       `arguments` there are, and the numbers of the borrowed `gprs` and `vectors`
sub build_routine ($cpu, %spec) {
    my $signature = Perlasm::Signature->new(%spec);
    confess "$spec{name} has more arguments than travel in registers"
        if $signature->roles > $cpu->{argument_count} + ($cpu->{stack_arguments} // 0);
    local @frame{qw(bytes wiped header pointer alignment)} =
        (0, 0, $cpu->{frame_header} // 0, $cpu->@{qw(stack_pointer slot_alignment)});
    return with_target(
        $spec{target},
        sub {
            with_register_files($cpu->{files}, sub { _build($cpu, \%spec, $signature) });
        }
    );
}

1;
