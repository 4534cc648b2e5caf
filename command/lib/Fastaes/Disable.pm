package Fastaes::Disable;

# `fastaes disable`: take out what `enable` added. It must work when nothing else does, so it needs
# neither the module, nor the probe, nor a config that OpenSSL can read.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Fastaes::Diversion;
use Fastaes::Edits   qw(apply_edits effective);
use Fastaes::File    qw(has_hard_links lock_folder_of);
use Fastaes::Restart qw(find_restarts);
use Fastaes::Service;
use Fastaes::Settings;
use Fastaes::Site;
use Fastaes::Syntax qw(assignment);
use List::Util      qw(first uniq);

our @EXPORT_OK = qw(disable);

my $PATIENCE_SECONDS = 10;

# Where Debian, Red Hat and most others keep the config, for when the probe cannot be asked.
my @USUAL_CONFIGS = qw(/usr/lib/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/ssl/openssl.cnf);

# Returns an outcome for Fastaes::Report.
sub disable ($tree, $options) {
    return _disable_service($options) if defined $options->{service};
    return _disable_config($tree->{probe}->afresh($PATIENCE_SECONDS), $options);
}

sub _disable_service ($options) {
    my $service = Fastaes::Service->new($options->{service}, may_be_gone => 1);
    my @edits   = effective($service->removal);
    if (@edits && !$options->{'dry-run'}) {
        apply_edits(\@edits);
        $service->reload;
    }
    return {
        config  => $service->drop_in,
        edits   => \@edits,
        summary => 'fastaes is ' . (@edits ? 'disabled' : 'not enabled') . ' for ' . $service->name,
        notes   => [
            map {
                "$_->{path} stays, since the running service reads it: delete it after the restart"
                }
                grep { defined $_->{new} } @edits
        ],
        restarts => @edits ? $service->restarts(1) : undef,
    };
}

sub _disable_config ($probe, $options) {
    my $system = eval { $probe->facts->{system_config} } // (first { -e } @USUAL_CONFIGS)
        // $USUAL_CONFIGS[-1];
    my $site     = Fastaes::Site->new($options->{config} // $ENV{OPENSSL_CONF} // $system, $system);
    my $lock     = lock_folder_of($site->path);
    my $entrance = $site->entrance;
    my $outcome  = {config => $entrance, warnings => []};

    $outcome->{edits} = eval { [$site->removal] } // die "cannot disable fastaes in $entrance: ",
        $@ =~ s/\n\z//xr, ".\nNothing changed.\n";
    eval { _try($probe, $site, $outcome); 1 }
        or push $outcome->{warnings}->@*,
        'the result could not be tried, because ' . $@ =~
        s/\n\z//xr . '. Check that `openssl rand -hex 8` works before you restart anything';

    my @edits = effective($outcome->{edits}->@*);
    push $outcome->{warnings}->@*, _leftovers($site, @edits);
    apply_edits(\@edits) if !$options->{'dry-run'};
    undef $lock;

    $outcome->{summary}  = _summary($entrance, scalar @edits, $outcome->{error});
    $outcome->{restarts} = find_restarts($entrance, $system, 'disable')
        if @edits && !$outcome->{error};
    return $outcome;
}

sub _try ($probe, $site, $outcome) {
    my $text     = $site->text_after($outcome->{edits});
    my $settings = $probe->settings($text);
    my $provider = $settings->fastaes_provider;
    $outcome->{error} =
          "lines written by hand, in ${\ $site->path} or in a file that it includes, still "
        . 'activate fastaes: remove them by hand'
        if $provider && $provider->{is_active};
    return if !effective($outcome->{edits}->@*);

    my $present = $site->text_after([]);
    my @locked_out =
        grep { !$probe->trial($text, $_)->{random} && $probe->trial($present, $_)->{random} }
        Fastaes::Settings::entries();
    my @lists = uniq map { ($settings->sections_of($_, 'providers'))[-1] } @locked_out or return;

    # First, so that there is no moment without `default`.
    my ($keeping) = $site->config->removal(_with_default($site->config->own // q{}, @lists));
    $outcome->{edits} = [$keeping, grep { $_->{path} ne $site->path } $outcome->{edits}->@*];
    push $outcome->{warnings}->@*,
        'the config activates providers but not "default", which would leave programs without '
        . "random numbers. New lines at the end of ${\ $site->path} keep \"default\" loaded";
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

sub _leftovers ($site, @edits) {
    return (
        (
            map  { "the other hard links of $_->{path} keep the old text" }
            grep { $_->{model} && has_hard_links($_->{path}) } @edits
        ),
        $site->wrapper_additions
        ? 'lines were added to '
            . Fastaes::Diversion::link_path()
            . ", so it stays a file: move them to ${\ $site->path}, and run this again"
        : (),
    );
}

sub _summary ($config, $changes, $remains) {
    return $remains ? 'the fastaes block is removed' : 'fastaes is disabled' if $changes;
    return $remains ? "$config has no fastaes block" : "fastaes is not enabled in $config";
}

1;
