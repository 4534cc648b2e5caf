package Fastaes::Command::Enable;

# `fastaes enable`: plan the edits for a config or a service, try them, and only then make them.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Fastaes::Switch::Config;
use Fastaes::Switch::Diagnosis qw(fips_host module_problem module_risks);
use Fastaes::Switch::Edits     qw(effective);
use Fastaes::Switch::Gain      qw(measure_gains);
use Fastaes::Switch::Legacy    qw(old_service_removal old_service_settings old_services);
use Fastaes::Switch::Service;
use Fastaes::Switch::Settings;
use File::Spec;
use List::Util qw(first);

our @EXPORT_OK = qw(enable);

# Returns an outcome for Fastaes::Command::Report. `migrate` adds the option `is_migration`, which keeps the
# module too, and adds nothing that was not there.
sub enable ($tree, $options) {
    my @warnings = _environment_warnings();
    delete local $ENV{FASTAES_MODES};

    my $unit = $options->{service};
    my $switch =
        defined $unit
        ? Fastaes::Switch::Service->inspect($tree, $unit)
        : Fastaes::Switch::Config->inspect($tree, $options->%{qw(config output is_migration)});
    my $outcome = eval { _enable($tree, $options, $switch) } // die 'cannot enable fastaes ',
        defined $unit ? 'for ' : 'in ', $switch->name, ': ', $@ =~ s/\n\z//xr,
        ".\nNothing changed.\n";
    push $outcome->{warnings}->@*, @warnings;
    return $outcome;
}

sub _enable ($tree, $options, $switch) {
    die "$_, and fastaes is not FIPS-validated\n" for fips_host();
    my $is_service = defined $options->{service};
    my $wish       = _wish($options);
    my $plan  = $is_service ? _service_plan($tree->{probe}, $switch, $wish) : $switch->plan($wish);
    my @edits = effective($plan->{edits}->@*);

    my $load = $tree->{probe}->load($plan->{module}, $plan->{settings}->%*);
    die "$_\n" for module_problem($plan->{module}, $load);
    $switch->try($plan);

    # A run that changes nothing measures only if the figures are asked for.
    my $gains =
        @edits || $options->{json} || defined $options->{'min-gain'}
        ? measure_gains($tree->{bench}, $plan->@{qw(module settings)}, $load->{ciphers}->@*)
        : undef;
    _check_gain($gains, $load->{modes}, $options->{'min-gain'}) if defined $options->{'min-gain'};

    my $scope = $is_service ? ' for ' . $switch->name : q{};
    return {
        config   => $plan->{config},
        edits    => \@edits,
        restarts => $options->{'dry-run'} ? undef : $switch->apply($plan),
        summary  => @edits
        ? "fastaes is enabled$scope"
        : "fastaes is already enabled$scope in $plan->{config}"
            . ($plan->{is_by_hand} ? ', by hand or by a file that it includes' : q{}),
        modes    => $load->{modes},
        gains    => $gains,
        kernel   => $load->{report} =~ s/\Akernel=|[ ].*//gxr,
        warnings => [
            ($plan->{warnings} // [])->@*,
            module_risks($plan->@{qw(module config)}),
            $gains ? _losses($gains, $load->{modes}) : ()
        ],
        notes => [@edits ? (($plan->{notes} // [])->@*, _key_note($tree->{probe})) : ()],
    };
}

sub _wish ($options) {
    return {
        $options->%{qw(config is_migration)},
        module   => defined $options->{module} ? File::Spec->rel2abs($options->{module}) : undef,
        settings => {map { (modes => lc s/\s+//gxr) } $options->{modes} // ()},
    };
}

# A service that an earlier release switched on keeps its settings, and loses that release's files.
sub _service_plan ($probe, $service, $wish) {
    my $old = first { $_->{unit} eq $service->name } old_services($probe->system_config)
        or return $service->plan($wish);

    my %kept     = $old->{is_on} ? old_service_settings($probe, $old) : ();
    my %settings = %kept{grep { defined $kept{$_} } Fastaes::Switch::Settings::module_settings()};
    my $plan     = $service->plan(
        {
            $wish->%*,
            module   => $wish->{is_migration} ? $kept{module} : $wish->{module},
            settings => {%settings, $wish->{settings}->%*}
        }
    );
    my $removal = old_service_removal($old, $probe->system_config);
    push $plan->{$_}->@*, $removal->{$_}->@* for keys $removal->%*;
    return $plan;
}

sub _check_gain ($gains, $modes, $least) {
    my $mode = first { defined(($gains->{$_} // {})->{gain}) } $modes->@*
        or die "the gain could not be measured, so --min-gain is not met\n";
    die "the gain in $mode is $gains->{$mode}{gain}, below --min-gain $least\n"
        if $gains->{$mode}{gain} < $least;
    return;
}

sub _losses ($gains, $modes) {
    return 'the gain could not be measured' if !$gains->%*;
    my $losses = join q{,}, grep { ($gains->{$_} // {})->{is_loss} } $modes->@* or return;
    return
          "fastaes is a loss here in $losses. Unless you want its constant-time code, choose other "
        . '--modes or run `fastaes disable`';
}

sub _environment_warnings () {
    return (
        (
            map  { "$_ is set here and counted in the trial, but services will not have it" }
            grep { $ENV{$_} } qw(FASTAES_KERNEL FASTAES_GHASH)
        ),
        $ENV{FASTAES_MODES} ? 'FASTAES_MODES is set here and was ignored: use --modes' : (),
    );
}

sub _key_note ($probe) {
    return if !$probe->is_at_least(3, 5);
    return 'a program that keeps keys as EVP_SKEY objects can fail where key and cipher have '
        . 'different providers: see compatibility.md';
}

1;
