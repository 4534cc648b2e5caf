#!/usr/bin/env perl

# The proofs of bounds and results believe each CPU's table in perlasm/verify/Meaning. This runs every
# form of instruction that the build uses, with each of its numbers, and compares value by value.
# Each instruction that sets flags is also run with each branch behind it.
# usage: meanings.t [CPU...]

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(lib ../lib ../cross ../../perlasm ../../perlasm/lib);
use List::Util                         qw(any first uniq);
use POSIX                              qw(SIGILL);
use Test::More;

use Proof::Build qw(for_each_build);
use Proof::Observer;
use Proof::Prediction;
use verify::Program;
use verify::Step qw(is_vector);

my ($STATES_PER_FORM, $STATES_PER_BRANCH) = (8, 12);

# Each falsifies one row of a table, and must be found out.
my @LIES = (
    {told => 'an addition subtracts', table => 'scalar', rows => sub ($) { (add => 'subtract') }},
    {
        told  => '"above" includes equal',
        table => 'conditions',
        rows  => sub ($true) {
            map { $_ => 'ae' } grep { $true->{$_} eq 'a' } keys $true->%*;
        }
    },
    {
        told  => 'a round of AES runs backwards',
        table => 'in_lanes',
        rows  => sub ($true) { $true->{aesdec} ? (aesenc => $true->{aesdec}) : () }
    },
    {
        told  => 'XOR is OR',
        table => 'whole',
        rows  => sub ($true) {
            $true->{eor} ? (eor => $true->{orr}) : $true->{veor} ? (veor => $true->{vorr}) : ();
        }
    },
);

sub places (@operands) {
    return map { ($_->{places} // [])->@* } @operands;
}

sub as_instruction ($form) {
    $_->{slot} = undef
        for map { ($_, ($_->{terms} // [])->@*) }
        map { $_->@* } $form->{effects}->@{qw(inputs outputs)};
    return bless {$form->%*, mnemonic => (split q{ }, $form->{text})[0]}, 'Perlasm::Instruction';
}

sub random_bytes ($count) {
    state $noise = pack 'N*', map { int rand 2**32 } 1 .. 1 << 14;
    return substr $noise, rand(length($noise) - $count), $count;
}

# Random, but with general registers that are often small, equal, or near the instruction's number.
sub random_state ($observer, $isa, $number, $instruction) {
    my $effects = $instruction->{effects};
    my $state =
        $observer->with(random_bytes($observer->bytes) & $observer->usable, form => $number);
    my @telling = (
        0, 1, -1, 63, 64,
        map { ($_ - 1, $_, $_, $_ + 1) } map { $_->{number} // () } $effects->{inputs}->@*
    );
    for my $place (grep { /\A(?:gpr|mask)/xms && rand() < 0.7 } $effects->{sources}->@*) {
        $state = $observer->with($state, $place, $telling[rand @telling]);
    }
    my $address = $effects->{address} // return $state;

    # The access gets no more alignment than the table asks for.
    my $is_free =
        !$address->{symbol} && !$effects->{step} && $address->{plus}[0]{shape} ne 'sp';
    my $wanted = $observer->accessed_address($is_free ? {constant => 0} : $address) +
        ($is_free ? $isa->{alignment}->($instruction) % 64 : 0);
    return $observer->with_sum($state, $address, $wanted);
}

# Nothing, one input, or all of them. Addresses, masks and the distances of shifts are always known.
sub ways_to_hide ($instruction, $turn) {
    my $effects  = $instruction->{effects};
    my %is_known = map { $_ => 1 } $effects->{address} ? places($effects->{address}{plus}->@*) : ();
    my @inputs   = (
        (grep { /\A(?:vector|gpr)/xms && !$is_known{$_} } $effects->{sources}->@*),
        $effects->{loads} ? 'memory' : ()
    );
    @inputs = $inputs[0] if $instruction->mnemonic =~ /\A(?:vps[lr]lv|vs[lr]a?[bhw]\z)/xms;
    @inputs = ()         if $instruction->mnemonic eq 'lvsl';
    return $turn % 4 == 0 || !@inputs ? () : $turn % 4 == 1 ? @inputs : $inputs[rand @inputs];
}

# Returns what is wrong, 'right', or 'open' if the table says nothing.
sub judge ($observer, $isa, $trial, $turn) {
    my ($first,  $branch) = $trial->{instructions}->@*;
    my ($before, $after)  = map { $trial->{$_}[$turn] } qw(before after);
    my $signal = $observer->value($after, 'signal');
    return $signal == SIGILL ? 'illegal' : "it raises signal $signal" if $signal;
    return 'open'
        if is_vector($first) && !any { $isa->{$_}{$isa->{row_name}->($first->mnemonic)} }
        qw(whole in_lanes);
    my $cpu = Proof::Prediction->new($observer, $isa, $before,
        $branch ? () : ways_to_hide($first, $turn));
    $cpu->step_of($first, $cpu->program)->($cpu) if $first != ($branch // 0);
    if ($branch) {
        my $is_taken = eval { $cpu->is_taken(bless {$branch->%*}, ref $branch) } // return 'open';
        return ($is_taken xor $observer->value($after, 'taken'))
            ? 'it branches the other way'
            : 'right';
    }
    my $place =
        $cpu->first_difference($after, $first->writes, $first->{effects}{stores} ? 'memory' : ());
    return $place ? "$place is not as the table says" : 'right';
}

sub verdict ($observer, $isa, $trial) {
    my @verdicts = uniq map { judge($observer, $isa, $trial, $_) } keys $trial->{before}->@*;
    return (first { !/\A(?:right|open)\z/xms } @verdicts) // (first { $_ eq 'right' } @verdicts)
        // 'open';
}

sub branch_trials (@instructions) {
    my (%seen, @trials);
    my @branches = grep { $_->{effects}{is_conditional} && !$seen{$_->mnemonic}++ } @instructions;
    my @setters  = grep {
        (any { $_ eq 'flags' } $_->writes)
            && !$seen{$_->mnemonic . $_->{effects}{form}}++
    } @instructions;
    for my $branch (@branches) {
        push @trials,
            map { +{instructions => [$_, $branch]} }
            places($branch->{effects}{inputs}->@*) ? $branch : @setters;
    }
    return @trials;
}

sub run_trials ($observer, $isa, @trials) {
    my $as_form = sub ($first, $branch = $first) {
        +{
            text    => join("\n", uniq $first->text, $branch->text),
            effects => {$first->{effects}->%*, $branch->{effects}->%{label}}
        };
    };
    $observer->prepare(map { $as_form->($_->{instructions}->@*) } @trials);
    for my $number (keys @trials) {
        my ($first, $branch) = $trials[$number]{instructions}->@*;
        $trials[$number]{before} = [map { random_state($observer, $isa, $number, $first) }
                1 .. ($branch ? $STATES_PER_BRANCH : $STATES_PER_FORM)];
    }
    my @results = $observer->run(map { $_->{before}->@* } @trials);
    $_->{after} = [splice @results, 0, $_->{before}->@*] for @trials;
    return;
}

sub describe ($trial) {
    return join '; ', map { $_->text =~ s/\s+/ /grxms } $trial->{instructions}->@*;
}

sub check_meanings ($build) {
    my %by_form  = map { $_->{checked}{forms}->%* } $build->units;
    my $isa      = verify::Program->isa_of($build->name =~ s/le\z//rxms);
    my $observer = Proof::Observer->new($build);
    my %obstacle = $build->cpu->cannot_run;
    my @runnable = grep {
        my $text = $_->text;
        !any { index($text, "\t$_") == 0 } keys %obstacle
        }
        map { as_instruction($_) } @by_form{sort keys %by_form};
    my @lacking = grep {
        any { !$observer->has($_) } $_->reads, $_->{effects}{results}->@*
    } @runnable;
    my %is_lacking = map { $_ => 1 } @lacking;
    @runnable = grep { !$is_lacking{$_} } @runnable;
    my @trials = (
        (map { +{instructions => [$_]} } grep { !$_->{effects}{ends_block} } @runnable),
        branch_trials(@runnable)
    );
    run_trials($observer, $isa, @trials);

    $_->{verdict} = verdict($observer, $isa, $_) for @trials;
    my ($agreeing, $illegal) = (
        [grep { $_->{verdict} eq 'right' } @trials],
        [grep { $_->{verdict} eq 'illegal' } @trials]
    );
    is_deeply [
        map  { describe($_) . ": $_->{verdict}" }
        grep { $_->{verdict} !~ /\A(?:right|open|illegal)\z/xms } @trials
        ],
        [],
        $build->name . ': ' . $agreeing->@* . ' forms compute what the table says';
    push @lacking, map { $_->{instructions}[0] } $illegal->@*;
    Test::More->builder->skip(@lacking . ' forms, since this CPU lacks them: ' . join q{ },
        uniq map { $_->mnemonic } @lacking)
        if @lacking;

    for my $lie (@LIES) {
        my $true  = $isa->{$lie->{table}} // next;
        my %rows  = $lie->{rows}->($true) or next;
        my $false = {$isa->%*, $lie->{table} => {$true->%*, %rows}};
        my @using = grep {
            any { $rows{$_->mnemonic =~ s/[.]\d+\z//rxms} }
                $_->{instructions}->@*
        } $agreeing->@*;
        ok + (any { verdict($observer, $false, $_) !~ /\A(?:right|open)\z/xms } @using),
            $build->name . ": it shows when $lie->{told}";
    }
    return;
}

srand 1;
for_each_build(\&check_meanings);
done_testing;
