package Fastaes::Command::Disable;

# `fastaes disable`: take out what `enable` added. It must work when nothing else does, so it needs
# neither the module, nor the probe, nor a config that OpenSSL can read.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                qw(import);
use Fastaes::Switch::Blocks qw(has_format);
use Fastaes::Switch::Diversion;
use Fastaes::Switch::Edits    qw(apply_edits effective);
use Fastaes::File             qw(has_hard_links lock_folder_of read_file);
use Fastaes::Switch::Includes qw(included_files);
use Fastaes::Process::Restart qw(find_restarts);
use Fastaes::Switch::Service;
use Fastaes::Switch::Settings;
use Fastaes::Switch::Site;
use Fastaes::Switch::Syntax qw(assignment);
use List::Util              qw(first uniq);

our @EXPORT_OK = qw(disable);

my $PATIENCE_SECONDS = 10;

# Where Debian, Red Hat and most others keep the config, for when the probe cannot be asked.
my @USUAL_CONFIGS = qw(/usr/lib/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/ssl/openssl.cnf);

my @OUR_SECTIONS = qw(fastaes_init fastaes_providers fastaes_algorithms fastaes_random);

# Returns an outcome for Fastaes::Report.
sub disable ($tree, $options) {
    return _disable_service($options) if defined $options->{service};
    return _disable_config($tree->{probe}->afresh($PATIENCE_SECONDS), $options);
}

sub _disable_service ($options) {
    my $service = Fastaes::Switch::Service->new($options->{service}, may_be_gone => 1);
    my %removal = $service->removal;
    my @edits   = effective($removal{edits}->@*);
    if (@edits && !$options->{'dry-run'}) {
        apply_edits(\@edits);
        $service->reload;
    }
    return {
        config  => $service->drop_in,
        edits   => \@edits,
        summary => 'fastaes is ' . (@edits ? 'disabled' : 'not enabled') . ' for ' . $service->name,
        %removal{qw(notes warnings)},
        restarts => @edits ? $service->restarts(1) : undef,
    };
}

sub _disable_config ($probe, $options) {
    my $system = eval { $probe->facts->{system_config} } // (first { -e } @USUAL_CONFIGS)
        // $USUAL_CONFIGS[-1];
    my $site =
        Fastaes::Switch::Site->new($options->{config} // $ENV{OPENSSL_CONF} // $system, $system);
    my $lock     = lock_folder_of($site->path);
    my $entrance = $site->entrance;
    my $outcome  = {config => $entrance, warnings => []};

    $outcome->{edits} = eval { [$site->removal] } // _refuse($entrance, $@);
    eval { _try($probe, $site, $outcome); 1 }
        or push $outcome->{warnings}->@*,
        'the result could not be tried, because ' . $@ =~
        s/\n\z//xr . '. Check that `openssl rand -hex 8` works before you restart anything';
    _refuse($entrance, $outcome->{refusal}) if $outcome->{refusal};

    my @edits = effective($outcome->{edits}->@*);
    push $outcome->{warnings}->@*, _leftovers($site, @edits);
    apply_edits(\@edits) if !$options->{'dry-run'};
    undef $lock;

    $outcome->{summary}  = _summary($entrance, scalar @edits, $outcome->{error});
    $outcome->{restarts} = find_restarts($entrance, $system, 'disable')
        if @edits && !$outcome->{error};
    return $outcome;
}

sub _refuse ($config, $cause) {
    chomp $cause;
    die "cannot disable fastaes in $config: $cause.\nNothing changed.\n";
}

sub _try ($probe, $site, $outcome) {
    my $text     = $site->text_after($outcome->{edits});
    my $settings = $probe->settings($text);
    my $provider = $settings->fastaes_provider;
    $outcome->{error} = _what_remains($site, $text, $settings)
        if $provider && $provider->{is_active};
    return if !effective($outcome->{edits}->@*);

    # Programs would go on without any config, and so without their TLS policy.
    my $present = $site->text_after([]);
    if ($settings->error && !$probe->settings($present)->error) {
        $outcome->{refusal} =
              'a line of your own needs those of fastaes, and OpenSSL could not read '
            . 'the config without them: '
            . $settings->error;
        return;
    }

    my @trials = map {
        {entry => $_, before => $probe->trial($present, $_), after => $probe->trial($text, $_)}
    } Fastaes::Switch::Settings::entries();
    push $outcome->{warnings}->@*, _orphans($settings),
        map { "OpenSSL now finds an error in the config: $_" }
        uniq map { $_->{before}{error} ? () : $_->{after}{error} // () } @trials;

    my @locked_out = grep { $_->{before}{random} && !$_->{after}{random} } @trials;
    my @lists = uniq map  { ($settings->sections_of($_->{entry}, 'providers'))[-1] } @locked_out;
    return _keep_default($site, $outcome, @lists);
}

sub _what_remains ($site, $text, $settings) {
    my $enabled = first { has_format(read_file($_), 2) } included_files($text, $settings);
    return "it includes $enabled, which still activates fastaes: give that file to --config"
        if $enabled;
    return "lines written by hand, in ${\ $site->path} or in a file that it includes, still "
        . 'activate fastaes: remove them by hand';
}

# Someone may have taken the sections of `enable` for the config's own, and added to them.
sub _orphans ($settings) {
    my @starts = map { $settings->value('default', $_) // () } Fastaes::Switch::Settings::entries();
    my %is_read = map { $_ => 1 } @starts, map { $settings->section($_) } @starts;
    return map { "your settings in [$_] no longer count: move them to a section of your own" }
        grep { !$is_read{$_} && $settings->section($_) > 0 } @OUR_SECTIONS;
}

sub _keep_default ($site, $outcome, @lists) {
    return if !@lists;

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
            . Fastaes::Switch::Diversion::link_path()
            . ", so it stays a file: move them to ${\ $site->path}, and run this again"
        : (),
    );
}

sub _summary ($config, $changes, $remains) {
    return $remains ? 'the fastaes block is removed' : 'fastaes is disabled' if $changes;
    return $remains ? "$config has no fastaes block" : "fastaes is not enabled in $config";
}

1;
