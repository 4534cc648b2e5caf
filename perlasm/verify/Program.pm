package verify::Program;

# One assembly file, as the proofs of bounds and of results see it: its routines in blocks (see
# verify::Blocks), its constants as regions of memory, and the meaning of its CPU's instructions.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util qw(any max reduce);
use Perlasm::Instruction;
use Perlasm::Signature;
use verify::Blocks qw(routines_of);

sub isa_of ($class, $architecture) {
    require "cpu/$architecture/Instructions.pm";    ## no critic (RequireBarewordIncludes)
    return "cpu::${architecture}::Instructions"->isa_description;
}

sub _regions_of_constants ($isa, @pool) {
    my %region = map {
        $_->{label} => {
            name     => $_->{label},
            contents => $_->{bytes},
            bytes    => length $_->{bytes},
            $_->%{alignment}
        }
    } @pool;
    if (@pool && $isa->{has_one_pool}) {
        my $all = reduce { $a . "\0" x (-length($a) % $b->{alignment}) . $b->{bytes} } q{}, @pool;
        $region{$pool[0]{label}}->@{qw(name contents bytes)} = ('the constants', $all, length $all);
    }
    return \%region;
}

# Takes the `code` and the `constants` of Perlasm::Unit, once the secrecy check has seen them.
sub new ($class, $architecture, %unit) {
    my $isa      = $class->isa_of($architecture);
    my @routines = routines_of($unit{code}->@*);
    my @blocks;
    for my $routine (@routines) {
        $routine->{has_cache}   = any { $_->{assumed_wiped} } $routine->{lines}->@*;
        $routine->{marks_cache} = any { $_->{of_cache} } $routine->{lines}->@*;
        $routine->{sees_alignment} =
            any { $isa->{rounds_address_down}{$_->mnemonic} } $routine->{lines}->@*;
        for (my $block = $routine->{first}; $block; $block = $block->{next})
        {    ## no critic (ProhibitCStyleForLoops)
            my $final = $block->{steps}[-1];
            $block->{routine} = $routine;
            $block->{steps}   = [map { bless {$_->%*}, ref } $block->{steps}->@*];
            $block->{end}     = pop $block->{steps}->@*
                if $final && $final->{effects} && $final->{effects}{ends_block};
            push @blocks, $block;
        }
    }
    return bless {
        isa           => $isa,
        is_big_endian => $unit{is_big_endian},
        routines      => \@routines,
        blocks        => \@blocks,
        constants     => _regions_of_constants($isa, $unit{constants}->@*),
    }, $class;
}

sub stack_pointer ($self) { return $self->{routines}[0]{entry}{stack_pointer} }

sub lanes ($self) {
    return $self->{lanes} //= max map { $_->{entry}{lanes} } $self->{routines}->@*;
}
sub constant ($self, $label) { return $self->{constants}{$label} }

sub followers ($self, $block) {
    my $effects = $block->{end} && $block->{end}{effects};
    return grep { defined } !$effects || $effects->{is_conditional} ? $block->{next} : (),
        $block->{target};
}

# A routine that another one jumps to is proven as a part of that one.
sub entry_points ($self) {
    my %is_inner = map { $_->{target}{routine} => 1 }
        grep { $_->{target} && $_->{target}{routine} != $_->{routine} } $self->{blocks}->@*;
    return grep { !$is_inner{$_} } $self->{routines}->@*;
}

# Every block that some path from this one leads to.
sub blocks_after ($self, @waiting) {
    my %found;
    while (my $block = pop @waiting) {
        push @waiting, $self->followers($block) if !$found{$block->{number}};
        $found{$block->{number}} = $block;
    }
    return @found{sort { $a <=> $b } keys %found};
}

sub describe ($self, $instruction) {
    return sprintf '    %-44s %s', $instruction->text =~ s/\A\t//rxms =~ tr/\t/ /r,
        $instruction->{file} ? $instruction->origin : q{};
}

# Turns what verify::Cpu's `refuse` threw into a message.
sub fail ($self, $routine, $error, $instruction, $circumstances = q{}) {
    $error = 'it uses what the proof has given up' if $error =~ /uninitialized.*Byte[.]pm/xms;
    $error = {complaint => $error =~ s/\n\z//rxms} if !ref $error;
    my $lengths = $routine->{entry}{signature}->lengths;
    my $case    = join ', ',
        $lengths && defined $error->{length} ? "$lengths->{of} = $error->{length}" : (),
        $circumstances || ();
    my $where = $instruction ? "\n" . $self->describe($instruction) : q{};
    $case &&= " ($case)";
    die "$routine->{name}$case: $error->{complaint}$where\n";
}

1;
