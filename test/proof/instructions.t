#!/usr/bin/env perl

# Every proof believes its CPU's table, perlasm/cpu/CPU/Instructions.pm. This runs each form of
# instruction that the build uses, with each of its numbers, on the real CPU or under QEMU. It must
# compute what its row says, and change nothing else. Each form that sets flags is also run with each
# branch behind it.
# usage: instructions.t [CPU...]
#        instructions.t --bochs      x86-64 under Bochs, which has AVX-512. Needs tools/setup on-request/bochs

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(lib ../lib ../cross ../../perlasm ../../perlasm/lib);
use Getopt::Long                       qw(GetOptions);
use List::Util                         qw(any first head uniq);
use Test::More;

use Perlasm::Effects qw(effects_from_row);
use Proof::Bochs;
use Proof::Build qw(for_each_build);
use Proof::Observer;
use Proof::Trial;
use Proof::Units qw(all_units);
use verify::Program;
use verify::Prover qw(generate);

# Each replaces a part of a row, and must be found out. Only some CPUs have the rare ones' rows.
my @LIES = (
    ['a subtraction adds',     qr/subtract/xms,                           'add'],
    ['"above" includes equal', qr/if[ ]a\b/xms,                           'if ae'],
    ['a branch is reversed',   qr/if[ ]e(?=[(]flags)/xms,                 'if ne'],
    ['an input is left out',   qr/\bne[(]flags/xms,                       'unknown('],
    ['the flags are left out', qr/\Aflags[ ]=[ ]subtract.*/xms,           'nothing'],
    ['XOR is OR',              qr/\br[ ]=[ ]\Kxor(?=[(]x,[ ]y[)])/xms,    'or'],
    ['a load is shorter',      qr/\Ar[a-z]*\K(?=[ ]=[ ](?:x|memory))/xms, ':4', loads  => 8],
    ['a store is longer',      qr/\A(?:r|memory)\K/xms,                   ':5', stores => 4],
    ['AES shifts its rows the other way', qr/inv_shift_rows/xms,    'shift_rows', is_rare => 1],
    ['valignq counts in 4 bytes',         qr/times[(]n,[ ]\K64/xms, '32',         is_rare => 1],
);
my $TRIALS_PER_LIE = 32;

# Here the stack pointer is a register like any other, with no slots.
sub as_instruction ($form) {
    $_->{slot} = undef
        for map { ($_, ($_->{terms} // [])->@*) }
        map { $_->@* } $form->{effects}->@{qw(inputs outputs)};
    return bless {$form->%*, mnemonic => (split q{ }, $form->{text})[0]}, 'Perlasm::Instruction';
}

# The sequence with what would follow if its last instruction had the false row, if the lie suits that.
sub falsified ($sequence, $, $truth, $lie, %only) {
    my $final   = $sequence->[-1];
    my $effects = $final->{effects};
    return
        if any { $only{$_} && !($effects->{$_} && $effects->{bytes} == $only{$_}) }
        qw(loads stores);
    (my $row = $effects->{row}) =~ s/$truth/$lie/xms or return;
    my @operands = uniq map { $_->@* } $effects->@{qw(outputs inputs)};
    return [
        $sequence->@[0 .. $sequence->$#* - 1],
        bless {$final->%*, effects => effects_from_row($row, @operands)},
        ref $final
    ];
}

sub has_flags (@places) {
    return scalar grep { $_ eq 'flags' } @places;
}

# Each is one instruction, or one that sets flags and a branch.
sub sequences_of (@instructions) {
    my %is_seen;
    my @forms    = grep { !$is_seen{$_->mnemonic . $_->{effects}{form}}++ } @instructions;
    my @branches = grep { $_->{effects}{is_conditional} && has_flags($_->reads) } @forms;
    my @setters  = grep { has_flags($_->writes) } @forms;
    my @sequences;
    for my $setter (@setters) {
        push @sequences, map { [$setter, $_] } @branches;
    }
    return ((map { [$_] } @instructions), @sequences);
}

sub skip_aloud ($reason, @instructions) {
    my @mnemonics = uniq map { $_->mnemonic } @instructions or return;
    return Test::More->builder->skip(@instructions . " forms, since $reason: @mnemonics");
}

# POWER's table has one row for both byte orders, so these run on the little-endian CPU too.
sub big_endian_forms () {
    my @programs = map { generate($_->%*) } grep { $_->{name} =~ m{\Appc64/}xms } all_units();
    my @lines    = map { $_->{lines}->@* } map   { $_->{routines}->@* } @programs;
    return map { $_->{effects}{form_and_numbers} => $_ } grep { $_->{effects} } @lines;
}

sub runnable_forms ($build) {
    my %by_form = map { $_->{checked}{forms}->%* } $build->units;
    %by_form = (big_endian_forms(), %by_form) if $build->name eq 'ppc64le';
    my @forms    = map { as_instruction($_) } @by_form{sort keys %by_form};
    my %obstacle = (ret => 'a return would leave the harness', $build->cpu->cannot_run);
    for my $start (sort keys %obstacle) {
        skip_aloud($obstacle{$start}, grep { index($_->text, "\t$start") == 0 } @forms);
        @forms = grep { index($_->text, "\t$start") != 0 } @forms;
    }
    return @forms;
}

sub check_lie ($name, $trials, $told, $, $, %only) {
    my @tried = grep { $_->has_run } $trials->@*;
    return if !@tried && $only{is_rare};
    my $caught = first { $_->complaint } @tried;
    return ok $caught, "$name: it shows when $told" . ($caught ? ': ' . $caught->complaint : q{});
}

# Returns the forms that the CPU lacks.
sub check_table ($name, $build, $observer) {
    my $isa       = verify::Program->isa_of($build->name =~ s/le\z//rxms);
    my @sequences = sequences_of(runnable_forms($build));
    my $trials_of = sub (@some) {
        [map { Proof::Trial->new($observer, $isa, $_->@*) } @some]
    };
    my ($trials, @false_trials) = $trials_of->(@sequences);
    for my $lie (@LIES) {
        my @false = map { falsified($_, $lie->@*) } @sequences;
        push @false_trials, $trials_of->(head $TRIALS_PER_LIE, @false);
    }
    Proof::Trial->run_all($observer, map { $_->@* } $trials, @false_trials);

    my @tried = grep { $_->has_run } $trials->@*;
    my $pairs = grep { $_->instructions > 1 } @tried;
    is_deeply [map { $_->complaint } @tried], [],
        "$name: @{[@tried - $pairs]} forms, and $pairs pairs with a branch, do just what their rows say";
    check_lie($name, $false_trials[$_], $LIES[$_]->@*) for keys @LIES;
    return uniq map { ($_->instructions)[0] } grep { !$_->has_run } $trials->@*;
}

sub check_on_cpu ($build) {
    return skip_aloud('this CPU lacks them',
        check_table($build->name, $build, Proof::Observer->new($build)));
}

sub check_under_bochs ($build) {
    my @lacking = check_table('Bochs', $build, Proof::Bochs->new($build));
    return is scalar @lacking, 0, 'Bochs has every form';
}

GetOptions(bochs => \my $wants_bochs) or die "usage: instructions.t [--bochs | CPU...]\n";
local @ARGV = $wants_bochs ? 'x86_64' : @ARGV;
srand 1;
for_each_build($wants_bochs ? \&check_under_bochs : \&check_on_cpu);
done_testing;
