package Fastaes::Switch::Trial;

# Compares what programs get without fastaes and with it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                   qw(import);
use Fastaes::Switch::Diagnosis qw(taken_ciphers why_not_chosen);
use Fastaes::Switch::Lines     qw(our_sections);
use List::Util                 qw(first uniq);

our @EXPORT_OK = qw(displaced failure harm surprise);

# Why the text $new must not take the place of $clean, or nothing if it may. Each has its own probe,
# since the files that they include may have changed in between.
sub failure ($clean_probe, $clean, $new_probe, $new) {
    my ($before, $after) = ($clean_probe->trial($clean), $new_probe->trial($new));
    my $settings = $after->{settings};
    return 'OpenSSL could not read the result: ' . $settings->error if $settings->error;

    my $ours = ($settings->fastaes_provider // {})->{section} // q{};
    my $changed =
        first { !/\A(?:0fastaes|\Q$ours\E)::/x } $before->{settings}->changed_in($settings);
    return "the value of $changed would change" if $changed;

    my $cause = first { defined } why_not_chosen($new_probe, $after), harm($before, $after);
    return "in a trial, $cause" if $cause;

    # Node starts from a section of its own. One that fastaes adds has nothing to lose.
    my ($start, $node) =
        map { $before->{settings}->value(default => $_) // q{} } qw(openssl_conf nodejs_conf);
    return if $node eq q{} || $node eq $start;
    return
        map { "in a trial of nodejs_conf, $_" }
        harm($clean_probe->trial($clean, 'nodejs_conf'), $new_probe->trial($new, 'nodejs_conf'));
}

# What would go wrong that a comparison with the config as it is $now, with fastaes or not, shows.
sub surprise ($before, $now, $after) {
    my %was_loaded = (fastaes => 1, map { $_->{providers}->%* } $before, $now);
    my $gained     = first { !exists $was_loaded{$_} } sort keys $after->{providers}->%*;
    return "the provider \"$gained\" would load too" if $gained;

    my %was_unread = map { $_ => 1 } $now->{settings}->unread(our_sections());
    return map { "your settings in [$_] would no longer count: move them to a section of your own" }
        grep   { !$was_unread{$_} && $before->{settings}->section($_) > 0 }
        $after->{settings}->unread(our_sections());
}

# The providers, other than OpenSSL's own, that lose a cipher to fastaes.
sub displaced ($before, $after) {
    return
        grep { !/\A(?:default|fastaes)\z/x }
        uniq map { $before->{served}{"cipher $_"} // () } taken_ciphers($after);
}

# What would change, but for AES, between two results of Fastaes::Switch::Probe.
sub harm ($before, $after) {
    my $lost = first { !exists $after->{providers}{$_} } sort keys $before->{providers}->%*;
    return "the provider \"$lost\" would no longer load" if $lost;

    return 'random numbers ' . ($before->{random} ? 'would stop working' : 'do not work')
        if !$after->{random};

    # A config without random numbers has no working program to disturb.
    return if !$before->{random};
    return "the random generator would move to the provider \"$after->{random}\""
        if $after->{random} ne $before->{random};

    my %is_ours = map { ("cipher $_" => 1) } $after->{offered}->@*, $before->{offered}->@*;
    my $moved   = first { !$is_ours{$_} && $before->{served}{$_} ne ($after->{served}{$_} // q{}) }
        sort keys $before->{served}->%*;
    return $moved ? "the $moved would no longer come from \"$before->{served}{$moved}\"" : ();
}

1;
