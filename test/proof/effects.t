#!/usr/bin/env perl

# The secrecy check believes each CPU's table of effects. This runs every form of instruction that
# the build uses, and requires that it does nothing that its row does not say.
# usage: effects.t [CPU...]

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(lib ../lib ../cross);
use List::Util qw(first uniq);
use Test::More;

use Proof::Build qw(for_each_build);
use Proof::Observer;
use Proof::Trial;

my $FORMS_PER_RUN = 100;

# Each of these falsifies the effects of the first form that suits it, and must be found out.
my @LIES = (
    {
        told  => 'an input is left out',
        suits =>
            sub ($form) { $form->{text} =~ /aese|vadd/xms && $form->{effects}{sources}->@* > 1 },
        change => sub ($true) { (sources => [$true->{sources}[0]]) },
        found  => qr/depends[ ]on/xms,
    },
    {
        told   => 'the flags are left out',
        suits  => sub ($form) { $form->{text} =~ /\A\tcmp(?:ld)?\t/xms },
        change => sub ($) { (results => []) },
        found  => qr/changes[ ]flags/xms,
    },
    {
        told   => 'a load is said to be shorter',
        suits  => sub ($form) { $form->{effects}{loads} && $form->{effects}{bytes} == 16 },
        change => sub ($) { (bytes => 4) },
        found  => qr/depends[ ]on[ ]memory/xms,
    },
    {
        told   => 'a store is said to be longer',
        suits  => sub ($form) { $form->{effects}{stores} && $form->{effects}{bytes} == 4 },
        change => sub ($) { (bytes => 5) },
        found  => qr/accessed[ ]depends[ ]on[ ]accessed/xms,
    },
    {
        told   => 'a sum is wrong',
        suits  => sub ($form) { $form->{text} =~ /\A\tadd\t/xms && $form->{effects}{sum} },
        change => sub ($true) { (sum => {$true->{sum}->%*, constant => 12_345}) },
        found  => qr/another[ ]sum/xms,
    },
    {
        told   => 'a branch is reversed',
        suits  => sub ($form) { $form->{effects}{if_zero} },
        change => sub ($) { (if_zero => 0) },
        found  => qr/the[ ]other[ ]way/xms,
    },
);

sub falsified ($lie, @forms) {
    my $form = first { $lie->{suits}->($_) } @forms or die "no form suits: $lie->{told}\n";
    return {$form->%*, effects => {$form->{effects}->%*, $lie->{change}->($form->{effects})}};
}

sub mnemonic ($form) { return (split q{ }, $form->{text})[0] }

sub starts_with ($form, $start) { return $form->{text} =~ /\A\t\Q$start\E/xms }

# Sets the `verdict` of each form.
sub try_forms ($observer, @forms) {
    $observer->prepare(@forms);
    my @numbers = keys @forms;
    while (my @batch = splice @numbers, 0, $FORMS_PER_RUN) {
        my @trials  = map { Proof::Trial->new($observer, $_, $forms[$_]{effects}) } @batch;
        my @states  = map { [$_->states] } @trials;
        my @results = $observer->run(map { $_->@* } @states);
        $forms[$batch[$_]]{verdict} =
            $trials[$_]->verdict($states[$_], [splice @results, 0, $states[$_]->@*]) // 'right'
            for keys @batch;
    }
    return;
}

sub skip_aloud ($reason, @forms) {
    my @mnemonics = uniq map { mnemonic($_) } @forms or return;
    return Test::More->builder->skip(@forms . " forms, since $reason: @mnemonics");
}

sub check_effects ($build) {
    my %by_form = map { $_->{checked}{forms}->%* } $build->units;
    my %is_seen;
    my @forms    = @by_form{grep { !$is_seen{s/;.*//rxms}++ } sort keys %by_form};
    my $observer = Proof::Observer->new($build);
    my %obstacle = (ret => 'a return would leave the harness', $build->cpu->cannot_run);
    for my $form (@forms) {
        my @places = map { $form->{effects}{$_}->@* } qw(reads results);
        $form->{verdict} = 'illegal' if grep { !$observer->has($_) } @places;
        $form->{verdict} = 'not run' if grep { starts_with($form, $_) } keys %obstacle;
    }
    my @runnable = grep { !$_->{verdict} } @forms;
    my @lies     = map  { falsified($_, @runnable) } @LIES;
    try_forms($observer, @runnable, @lies);

    my @tried = grep { $_->{verdict} !~ /\A(?:illegal|not[ ]run)\z/xms } @forms;
    is_deeply [map { "$_->{text}: $_->{verdict}" } grep { $_->{verdict} ne 'right' } @tried], [],
        $build->name . ': ' . @tried . ' forms do nothing that their rows do not say';
    skip_aloud('this CPU lacks them', grep { $_->{verdict} eq 'illegal' } @forms);
    for my $name (sort keys %obstacle) {
        skip_aloud($obstacle{$name}, grep { starts_with($_, $name) } @forms);
    }
    like $lies[$_]{verdict}, $LIES[$_]{found}, $build->name . ": it shows when $LIES[$_]{told}"
        for keys @LIES;
    return;
}

srand 1;
for_each_build(\&check_effects);
done_testing;
