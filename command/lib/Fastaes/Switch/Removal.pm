package Fastaes::Switch::Removal;

# Takes fastaes out of a config (Fastaes::Switch::Site). That must work when nothing else does, so it
# needs neither the module, nor the probe, nor a config that OpenSSL can read.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                  qw(import);
use Fastaes::File             qw(has_hard_links read_file);
use Fastaes::Switch::Includes qw(included_files);
use Fastaes::Switch::Lines    qw(our_sections);
use Fastaes::Switch::Settings;
use Fastaes::Switch::Site   qw(own_text_of);
use Fastaes::Switch::Syntax qw(assignment);
use List::Util              qw(first uniq);

our @EXPORT_OK = qw(plan_removal what_remains);

# Returns {edits, warnings, is_tried}, or dies if the edits would do harm.
sub plan_removal ($probe, $site) {
    my @edits = $site->{removal}->@*;
    my $plan  = {edits => \@edits, warnings => [$site->warnings]};
    push $plan->{warnings}->@*, map { "the other hard links of $_->{path} keep the old text" }
        grep { $_->{model} && has_hard_links($_->{path}) } @edits;

    my @trials = eval {
        my ($now, $then) = ($site->text_after, $site->text_after(@edits));
        map { {entry => $_, before => $probe->trial($now, $_), after => $probe->trial($then, $_)} }
            Fastaes::Switch::Settings::entries();
    };
    if (!@trials) {
        push $plan->{warnings}->@*, 'the result could not be tried, because ' . $@ =~
            s/\n\z//xr . '. Check that `openssl rand -hex 8` works before you restart anything';
        return $plan;
    }
    _heed($plan, $site, @trials) if @edits;
    return {$plan->%*, is_tried => 1};
}

sub _heed ($plan, $site, @trials) {
    my ($before, $settings) = map { $trials[0]{$_}{settings} } qw(before after);

    # Programs would go on without any config, and so without their TLS policy.
    die
        'a line of your own needs those of fastaes, and OpenSSL could not read the config without them: ',
        $settings->error, "\n"
        if $settings->error && !$before->error;

    push $plan->{warnings}->@*,
        (map { "your settings in [$_] no longer count: move them to a section of your own" }
            $settings->unread(our_sections())),
        map { "OpenSSL now finds an error in the config: $_" }
        uniq map { $_->{before}{error} ? () : $_->{after}{error} // () } @trials;

    my @locked_out = grep { $_->{before}{random} && !$_->{after}{random} } @trials;
    my @lists = uniq map  { ($settings->sections_of($_->{entry}, 'providers'))[-1] } @locked_out;
    return if !@lists;

    # First, so that there is no moment without `default`.
    my $path = $site->{path};
    my $edit = {
        path  => $path,
        model => $path,
        old   => $site->{old},
        new   => _with_default($site->{own} // q{}, @lists)
    };
    $plan->{edits} = [$edit, grep { $_->{path} ne $path } $plan->{edits}->@*];
    push $plan->{warnings}->@*,
        'the config activates providers but not "default", which would leave programs without '
        . "random numbers. New lines at the end of $path keep \"default\" loaded";
    return;
}

sub _with_default ($text, @lists) {
    my $newline = $text =~ /\A[^\n]*\r\n/x ? "\r\n" : "\n";
    my @lines   = (
        '# Without the provider "default" there are no random numbers, and sshd cannot start.',
        (map { assignment($_, 'kept.default', 'kept_default') } @lists),
        assignment('kept_default', activate => 1),
    );
    return join q{}, $text, $text =~ /[^\n]\z/x ? $newline : (), map { $_ . $newline } @lines;
}

# Why the config still activates fastaes after these edits, if it does. Ask once they are made, where
# possible: a preview does not follow a file that includes the config again.
sub what_remains ($probe, $site, @edits) {
    my $text     = $site->text_after(@edits);
    my $settings = $probe->trial($text)->{settings};
    return if !($settings->fastaes_provider // {})->{is_active};

    my $enabled =
        first { read_file($_) ne (own_text_of(read_file($_)) // q{}) }
        included_files($text, $settings);
    return "it includes $enabled, which still activates fastaes: give that file to --config"
        if $enabled;
    return "lines written by hand, in $site->{path} or in a file that it includes, still activate "
        . 'fastaes: remove them by hand';
}

1;
