package Fastaes::Switch::Trial;

# Compares what programs get from a config without fastaes and with it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                   qw(import);
use Fastaes::Switch::Diagnosis qw(why_not_chosen);
use Fastaes::Switch::Settings;
use List::Util qw(first uniq);

our @EXPORT_OK = qw(harm);

# $text is the config without fastaes.
sub new ($class, $probe, $text) {
    my $self = bless {probe => $probe, settings => $probe->settings($text)}, $class;
    $self->{before}{$_} = $probe->trial($text, $_) for Fastaes::Switch::Settings::entries();
    return $self;
}

# The same comparison, for files that have changed since it read them.
sub afresh ($self) {
    return bless {$self->%*, probe => $self->{probe}->afresh, after => {}}, __PACKAGE__;
}

sub before ($self, $entry = 'openssl_conf') {
    return $self->{before}{$entry};
}

sub _after ($self, $text, $entry) {
    return $self->{after}{$entry}{$text} //= $self->{probe}->trial($text, $entry);
}

# Where the record of use cannot be read, it is safer to assume so.
sub moves_random ($self, $text, $entry) {
    return $self->_after($text, $entry)->{use} ne 'idle';
}

# The providers, other than OpenSSL's own, that lose a cipher to fastaes.
sub displaced ($self, $text) {
    my @ciphers = $self->_after($text, 'openssl_conf')->{offered}->@*;
    return
        grep { $_ ne 'default' } uniq map { $self->before->{served}{"cipher $_"} // () } @ciphers;
}

# Why $text, which results from a plan of Fastaes::Switch::Merge, must not be used. Nothing if it may be.
sub failure ($self, $text, $plan) {
    my $settings = $self->{probe}->settings($text);
    return 'OpenSSL could not read the result: ' . $settings->error if $settings->error;

    my $disturbed = first { !$plan->{extend}{$_} && !/\Afastaes_enable::|::modes\z/x }
        $self->{settings}->changed_in($settings);
    return "the value of $disturbed would change" if $disturbed;

    for my $entry (Fastaes::Switch::Settings::entries()) {
        my $after = $self->_after($text, $entry);
        my ($cause) = (
            why_not_chosen($self->{probe}, $settings, $entry, $after),
            harm($self->before($entry), $after)
        );
        return "in a trial of $entry, $cause" if $cause;
    }
    return;
}

# What a program would lose between two results of Fastaes::Probe::trial.
sub harm ($before, $after) {
    my $lost = first { !exists $after->{providers}{$_} } sort keys $before->{providers}->%*;
    return "the provider \"$lost\" would no longer load" if $lost;

    return 'random numbers ' . ($before->{random} ? 'would stop working' : 'do not work')
        if !$after->{random};
    return "the random generator would move to the provider \"$after->{random}\""
        if $after->{random} ne ($before->{random} // $after->{random});
    return 'the random generator would run on fastaes'
        if $after->{use} eq 'used' && $before->{use} ne 'used';

    # A config without random numbers has no working program to disturb.
    return if !$before->{random};
    my %is_ours = map { ("cipher $_" => 1) } $after->{offered}->@*, $before->{offered}->@*;
    my $moved   = first { !$is_ours{$_} && $before->{served}{$_} ne ($after->{served}{$_} // q{}) }
        sort keys $before->{served}->%*;
    return $moved ? "the $moved would no longer come from \"$before->{served}{$moved}\"" : ();
}

1;
