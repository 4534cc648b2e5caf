package verify::Secrecy;

# The secrecy check. It follows what is secret through every path of every routine of one assembly
# file, round each loop until nothing changes, and dies if anything may leak. It knows no CPU.
# docs/security.md says what that proves.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter       qw(import);
use List::Util     qw(any min);
use verify::Blocks qw(routines_of);
use verify::State;

our @EXPORT_OK = qw(check_unit);

my $MAX_TURNS = 1024;

# A loop of one block that loads nothing, such as one that wipes the stack.
sub _is_plain_loop ($block) {
    return
           $block->{target}
        && $block->{target} == $block
        && defined $block->{steps}[-1]{effects}{if_zero}
        && !any { !$_->{effects} || $_->{effects}{loads} } $block->{steps}->@*;
}

# Runs a plain loop turn by turn for as long as its branch is known, so that its addresses stay
# exact. Returns whether it has ended.
sub _run_to_end ($block, $state) {
    for (1 .. $MAX_TURNS) {
        my $is_zero = $state->is_zero // return 0;
        return 1 if $is_zero xor $block->{steps}[-1]{effects}{if_zero};
        $state->run($block->{steps});
    }
    return 0;
}

# Returns the blocks that may follow.
sub _run_block ($routine, $block, $state) {
    $state->run($block->{steps});
    my $final = $block->{steps}->@* && $block->{steps}[-1]{effects} || {};
    return $block->{target} // () if $final->{ends_block} && !$final->{is_conditional};

    my $next = $block->{next} // die "$routine->{name}: the code runs past the end of a routine\n";
    return $next if _is_plain_loop($block) && _run_to_end($block, $state);
    return ($next, $block->{target} // ());
}

# A jump into another routine is followed like any other. Returns the exemptions that it needed.
sub _check_routine ($routine, $constants) {
    my $exempt = $routine->{entry}{exempt} // q{};
    my %run    = (
        routine            => $routine,
        constants          => $constants,
        may_leak_addresses => $exempt eq 'addresses',
        exemptions         => {}
    );
    my $first     = $routine->{first};
    my %on_entry  = ($first->{number} => verify::State->new(\%run));
    my %unsettled = ($first->{number} => $first);

    # Taking the earliest block first settles a loop before what follows it.
    while (%unsettled) {
        my $block = delete $unsettled{min keys %unsettled};
        my $state = $on_entry{$block->{number}}->copy;
        for my $follower (_run_block($routine, $block, $state)) {
            my $known = $on_entry{$follower->{number}};
            next if $known && !$known->absorb($state);
            $on_entry{$follower->{number}} //= $state->copy;
            $unsettled{$follower->{number}} = $follower;
        }
    }
    die "$routine->{name} does not need its exemption for '$exempt'\n"
        if $exempt && !$run{exemptions}{$exempt};
    return [sort keys $run{exemptions}->%*];
}

sub _form_and_numbers ($instruction) {
    my $effects = $instruction->{effects};
    return $effects->{form_and_numbers} //= join q{;}, "$instruction->{mnemonic} $effects->{form}",
        map { $_->{number} // () } $effects->{inputs}->@*;
}

# Takes the `code` and the `constants` of Perlasm::Unit. Returns what test/proof needs:
#   routines    each with its `name`, its `exemptions`, and the text of its `lines`
#   forms       one instruction of each form and, after a ';', each number, with its `text` and its `effects`
#   constants   each with its `label` and its `bytes`
sub check_unit (%unit) {
    my %constants = map { $_->{label} => 1 } $unit{constants}->@*;
    my %checked   = (routines => [], forms => {}, constants => $unit{constants});
    for my $routine (routines_of($unit{code}->@*)) {
        my @lines = grep { $_->mnemonic !~ /\A[.](?:cfi|assumed)_/xms } $routine->{lines}->@*;
        push $checked{routines}->@*,
            {
            name       => $routine->{name},
            exemptions => _check_routine($routine, \%constants),
            lines      => [map { $_->text } @lines],
            };
        $checked{forms}{_form_and_numbers($_)} //= {$_->%{qw(text effects)}}
            for grep { $_->{effects} } @lines;
    }
    return \%checked;
}

1;
