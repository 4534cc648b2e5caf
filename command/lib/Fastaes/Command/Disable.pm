package Fastaes::Command::Disable;

# `fastaes disable`: take out what `enable` added, to a config, to a service, or to all of them.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                  qw(import);
use Fastaes::File             qw(lock_folder_of);
use Fastaes::Process::Restart qw(find_restarts);
use Fastaes::Command::Report  qw(each_of);
use Fastaes::Switch::Edits    qw(apply_edits effective);
use Fastaes::Switch::Legacy   qw(old_service_removal old_services);
use Fastaes::Switch::Machine  qw(enabled_configs enabled_services);
use Fastaes::Switch::Removal  qw(plan_removal what_remains);
use Fastaes::Switch::Service;
use Fastaes::Switch::Site;
use List::Util qw(uniq);

our @EXPORT_OK = qw(disable);

my $PATIENCE_SECONDS = 10;

# Returns an outcome for Fastaes::Command::Report.
sub disable ($tree, $options) {
    my $is_dry_run = $options->{'dry-run'};
    return _disable_all($tree, $is_dry_run) if $options->{all};

    my $outcome =
        defined $options->{service}
        ? _disable_service($tree, $options->{service}, $is_dry_run)
        : _disable_config($tree, $options->{config}, $is_dry_run);
    my @units = grep { $_ ne ($outcome->{unit} // q{}) } map { $_->{unit} } enabled_services($tree);
    push $outcome->{notes}->@*,
          'fastaes stays on for '
        . join(', ', @units)
        . '. `fastaes disable --all` takes out everything'
        if @units;
    return {$outcome->%*, services => \@units};
}

sub _disable_all ($tree, $is_dry_run) {
    my @units = uniq map { $_->{unit} } enabled_services($tree),
        old_services($tree->{probe}->system_config);
    return each_of(
        'fastaes is not enabled anywhere',
        (map { [\&_disable_config,  $tree, $_, $is_dry_run] } enabled_configs($tree->{probe})),
        (map { [\&_disable_service, $tree, $_, $is_dry_run] } @units),
    );
}

sub _disable_service ($tree, $unit, $is_dry_run) {
    my $service = Fastaes::Switch::Service->inspect($tree, $unit, may_be_gone => 1);
    my $plan    = $service->removal;
    for my $old (grep { $_->{unit} eq $service->name } old_services($tree->{probe}->system_config))
    {
        my $removal = old_service_removal($old);
        push $plan->{$_}->@*, $removal->{$_}->@* for keys $removal->%*;
    }
    my $changes = effective($plan->{edits}->@*);
    die 'systemd has no unit ', $service->name, "\n"
        if $service->is_gone && !$changes && !$plan->{notes}->@*;
    return {
        $plan->%{qw(config edits notes warnings)},
        unit    => $service->name,
        summary => 'fastaes is '
            . ($changes ? 'disabled' : 'not enabled') . ' for '
            . $service->name,
        restarts => $changes && !$is_dry_run ? $service->apply($plan) : undef,
    };
}

sub _disable_config ($tree, $name, $is_dry_run) {
    my $probe = $tree->{probe}->afresh($PATIENCE_SECONDS);
    my $site  = Fastaes::Switch::Site->new($probe, $name);
    my $path  = $site->{path};
    my $lock  = lock_folder_of($path);
    my $plan =
        eval { plan_removal($probe, $site->read_files) } // die "cannot disable fastaes in $path: ",
        $@ =~ s/\n\z//xr, ".\nNothing changed.\n";

    my @edits = $plan->{edits}->@*;
    apply_edits(\@edits) if !$is_dry_run;
    my ($remains) = $plan->{is_tried} ? what_remains($probe->afresh, $site, @edits) : ();
    undef $lock;

    return {
        $plan->%{qw(edits warnings)},
        config  => (map { $_->{path} } grep { $_->{model} } @edits)[0] // $path,
        error   => $remains,
        summary => @edits
        ? ($remains ? 'the fastaes block is removed' : 'fastaes is disabled')
        : ($remains ? "$path has no fastaes block"   : "fastaes is not enabled in $path"),
        restarts => @edits
            && !$remains
            && !$is_dry_run ? find_restarts($path, $probe->system_config, 'disable') : undef,
    };
}

1;
