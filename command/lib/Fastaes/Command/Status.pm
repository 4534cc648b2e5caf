package Fastaes::Command::Status;

# `fastaes status`: what does a program get that starts now, and if not fastaes, why not?

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter      qw(import);
use Fastaes::File qw(read_file);
use Fastaes::Json qw(boolean print_json);
use Fastaes::Switch::Probe;
use Fastaes::Process::Prometheus qw(prometheus_status);
use Fastaes::Process::Status     qw(machine_status process_status);
use Fastaes::Switch::Copy        qw(changed_source);
use Fastaes::Switch::Diagnosis
    qw(fips_config fips_host module_problem module_risks taken_ciphers why_not_chosen);
use Fastaes::Switch::Gain    qw(measure_gains);
use Fastaes::Switch::Legacy  qw(old_format old_wrapper);
use Fastaes::Switch::Machine qw(enabled_services);
use Fastaes::Switch::Service;
use Fastaes::Switch::Settings;
use Fastaes::Switch::Site qw(own_text_of);
use List::Util            qw(first uniq);

our @EXPORT_OK = qw(status);

# Prints the report and returns the exit status.
sub status ($tree, $options, $pid = undef) {
    return prometheus_status()                    if $options->{prometheus};
    return machine_status($options->{json})       if $options->{all};
    return process_status($pid, $options->{json}) if defined $pid;
    return _service_status($tree, $options)       if defined $options->{service};

    my $report =
        _examine($tree, $options->{config} // $ENV{OPENSSL_CONF} // $tree->{probe}->system_config);
    my @services = defined $options->{config} ? () : enabled_services($tree);
    $report->{services} = [map { +{$_->%{qw(unit running with_fastaes)}} } @services];
    push $report->{warnings}->@*, (map { $_->{warning} // () } @services),
        map { "an earlier release switched $_->{unit} on: run `fastaes migrate`" }
        grep { $_->{is_old} } @services;

    $options->{json}         ? print_json($report) : _print_report($report);
    return $report->{in_use} ? 0                   : 1;
}

# It may have fastaes from its drop-in, or from the config.
sub _service_status ($tree, $options) {
    my $unit    = Fastaes::Switch::Service->inspect($tree, $options->{service})->name;
    my $enabled = first { $_->{unit} eq $unit || $_->{unit} eq $unit =~ s/[@].*/\@.service/xr }
        enabled_services($tree);
    my $service =
        {($enabled // {})->%*, unit => $unit, Fastaes::Switch::Service::process_counts($unit)};
    my $loaded = $service->{with_fastaes} // die "no permission to look into $unit\n";
    my $state =
          $enabled ? _service_state($service)
        : $loaded  ? 'not enabled as a service, but '
        . _service_state($service)
        . ', from the config or until it restarts'
        : $service->{running} ? 'not enabled, and its processes do not have fastaes'
        :                       'not enabled, and not running';
    my $report = {
        in_use   => boolean($loaded),
        reason   => $loaded ? undef : $state,
        services => [+{$service->%{qw(unit running with_fastaes)}}],
        warnings => [$service->{warning} // ()],
    };
    if ($options->{json}) { print_json($report) }
    else {
        say for "$unit: $state.", map { "Warning: $_." } $report->{warnings}->@*;
    }
    return $loaded ? 0 : 1;
}

sub _examine ($tree, $config) {
    my $probe = $tree->{probe};
    my $text  = read_file($config);
    my $trial = $probe->trial($text // q{});

    # Where the config does not load the module, this tells what it would choose.
    my $listed  = $trial->{settings}->fastaes_provider;
    my %section = $listed ? $listed->{settings}->%* : (module => $tree->{module}, modes => 'auto');
    my $module  = $section{module} // $listed->{name};
    my $load    = $probe->load($module, %section);
    my ($kernel, $ghash, $remark) =
        ($trial->{providers}{fastaes} // $load->{report} // q{}) =~
        /\Akernel=(\S+)[ ]ghash=(\S+)[ ]?(.*)/x;

    my ($fips)   = (fips_host(), fips_config($trial->{settings}));
    my ($reason) = why_not_chosen($probe, $trial);
    if ($reason && !$trial->{error}) {
        my $absence = defined $text ? $reason : 'the config does not exist';
        ($reason) = (
            $fips // (),
            $listed ? $reason : (module_problem($module, $load), "$absence; run `fastaes enable`")
        );
    }
    $reason = 'random numbers do not work, so servers cannot start: activate the provider "default"'
        if !$trial->{random} && !$trial->{error} && !$fips;

    return {
        version  => $tree->{version},
        openssl  => $probe->facts->{version},
        cpu      => {model => _cpu_model(), features => $probe->facts->{features}},
        config   => $config,
        module   => $module,
        kernel   => $kernel,
        ghash    => $ghash,
        remark   => $remark || undef,
        kernels  => $load->{kernels},
        in_use   => boolean(!$reason),
        reason   => $reason,
        warnings => [
            $fips
                && $listed ? "$fips, and fastaes is not FIPS-validated: run `fastaes disable`" : (),
            $listed ? module_risks($module, $config) : (),
            _outdated($probe, $text),
            _overridden_entries($probe, $text, $trial),
            $reason ? () : _loss($tree, $module, \%section, $load, $kernel),
        ],
        _who_serves(
            $load->{ciphers}->@* ? $load : _any_offer($tree),
            $trial, _node_trial($probe, $config)
        ),
    };
}

# A module that offers nothing here cannot name the ciphers to report on, but this one can.
sub _any_offer ($tree) {
    delete local @ENV{qw(FASTAES_KERNEL FASTAES_GHASH FASTAES_MODES)};
    return $tree->{probe}->load($tree->{module}, kernel => 'portable');
}

# Node's own builds open /etc/ssl/openssl.cnf, and so miss a wrapper around it.
sub _node_trial ($probe, $config) {
    return $probe->trial(read_file((old_wrapper($config) // {})->{target} // $config) // q{},
        'nodejs_conf');
}

sub _who_serves ($offer, $trial, $node) {
    my @ciphers = $offer->{ciphers}->@*;
    my %is_on   = map { Fastaes::Switch::Probe::mode_of($_) => 1 } taken_ciphers($trial);
    return (
        ciphers    => {map { $_ => $trial->{served}{"cipher $_"} } @ciphers},
        node       => $node->{served}{'cipher ' . ($ciphers[0] // q{})},
        modes      => [grep { $is_on{$_} } $offer->{all_modes}->@*],
        more_modes => [grep { !$is_on{$_} } $offer->{all_modes}->@*],
    );
}

sub _outdated ($probe, $text) {
    my @harm = (
        undef,
        'programs on OpenSSL 1.x fail or lose their TLS policy',
        'it can override a `fips=yes` that is set elsewhere'
    );
    return (
        (
            map { "an earlier release wrote the block, and $_: run `fastaes enable` to migrate it" }
                $harm[old_format($text)] // ()
        ),
        map { "this is a copy of $_, which has changed since: run `fastaes enable --output` again" }
            changed_source($probe, $text),
    );
}

# Nothing in a config can test whether these names are set already.
sub _overridden_entries ($probe, $text, $trial) {
    my @ours =
        grep { ($trial->{settings}->value(default => $_) // q{}) eq 'fastaes_init' }
        Fastaes::Switch::Settings::entries()
        or return;
    my $own = $probe->trial(eval { own_text_of($text) } // q{})->{settings};
    return map { "the block overrides the `$_` above it: run `fastaes enable` again" }
        grep { ($own->value(default => $_) // 'fastaes_init') ne 'fastaes_init' } @ours;
}

sub _loss ($tree, $module, $section, $load, $kernel) {
    my $mode    = $load->{modes}[0] // return;
    my @ciphers = grep { Fastaes::Switch::Probe::mode_of($_) eq $mode } $load->{ciphers}->@*;
    my $gain    = measure_gains($tree->{bench}, $module, $section, @ciphers)->{$mode};
    return if !$gain || !$gain->{is_loss};
    return sprintf 'the kernel %s is a loss here: in %s, down to %.2f times the speed of OpenSSL',
        $kernel, $mode, $gain->{least};
}

sub _cpu_model () {
    my ($model) = (read_file('/proc/cpuinfo') // q{}) =~ /^model[ ]name\s*:\s*(.+)/xm;
    return $model;
}

sub _print_report ($report) {
    my $row    = sub ($label, $value) { printf "%-9s %s\n", $label, $value };
    my $kernel = $report->{kernel} && join q{ }, "$report->{kernel}, with ghash $report->{ghash}",
        $report->{remark} // ();

    $row->(CPU      => $report->{cpu}{model}) if $report->{cpu}{model};
    $row->(Features => join(q{ }, $report->{cpu}{features}->@*) || 'none that fastaes uses');
    $row->(OpenSSL  => $report->{openssl});
    $row->(Config   => $report->{config});
    $row->(Module   => $report->{module});
    $row->(Kernel   => $kernel // 'none');
    $row->($_       => _sources_of($_, $report->{ciphers}))
        for $report->{modes}->@*, $report->{more_modes}->@*;
    $row->(
        Node => ($report->{node} // q{}) eq 'fastaes'
        ? 'fastaes, if that Node reads this config: `fastaes status PID` tells'
        : 'not through this config: use `fastaes run` or `fastaes enable --service`'
    );
    $row->(Service => "$_->{unit}: " . _service_state($_)) for $report->{services}->@*;
    say "Warning: $_." for $report->{warnings}->@*;
    say $report->{in_use} ? 'fastaes is in use by programs that start now.'
        : $report->{services}->@*
        ? 'fastaes is enabled for those services, and not in use elsewhere: '
        . $report->{reason} =~ s/;[ ]run[ ].*//xr . q{.}
        : "fastaes is not in use: $report->{reason}.";
    return;
}

sub _sources_of ($mode, $source_of) {
    my @ciphers = grep { Fastaes::Switch::Probe::mode_of($_) eq $mode } sort keys $source_of->%*;
    my @sources = uniq map { $source_of->{$_} // 'unavailable' } @ciphers;
    return $sources[0] // 'not chosen in `modes`' if @sources < 2;
    return join ', ', map { "$_ " . ($source_of->{$_} // 'unavailable') } @ciphers;
}

sub _service_state ($service) {
    my ($running, $loaded) = $service->@{qw(running with_fastaes)};
    return 'enabled, and not running'                   if !$running;
    return 'enabled, but no permission to look into it' if !defined $loaded;
    return "fastaes is in $loaded of $running processes"
        . ($loaded ? q{} : ': restart it, if it has not been');
}

1;
