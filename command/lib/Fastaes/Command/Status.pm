package Fastaes::Command::Status;

# `fastaes status`: what does a program get that starts now, and if not fastaes, why not?

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                   qw(import);
use Fastaes::Switch::Blocks    qw(has_format);
use Fastaes::Switch::Copy      qw(changed_source);
use Fastaes::Switch::Diagnosis qw(fips_config fips_host module_problem module_risks why_not_chosen);
use Fastaes::File              qw(read_file);
use Fastaes::Switch::Gain;
use Fastaes::Json qw(boolean print_json);
use Fastaes::Probe;

our @EXPORT_OK = qw(status);

# Prints the report and returns the exit status.
sub status ($tree, $options) {
    my $report = _examine($tree, $options->{config} // $tree->{probe}->facts->{config});
    if ($options->{json}) {
        print_json($report);
    }
    else {
        _print_report($report);
    }
    return $report->{in_use} ? 0 : 1;
}

sub _examine ($tree, $config) {
    my $probe    = $tree->{probe};
    my $facts    = $probe->facts;
    my $text     = read_file($config);
    my $settings = $probe->settings($text // q{});
    my ($trial, $node) = map { $probe->trial($text // q{}, $_) } qw(openssl_conf nodejs_conf);

    # Where the config does not load the module, this tells what it would choose.
    my $listed  = $settings->fastaes_provider;
    my %section = $listed ? $listed->{settings}->%* : (module => $tree->{module});
    my $module  = $section{module} // 'fastaes';
    my $load    = $probe->load($module, %section);
    my ($kernel, $ghash, $remark) =
        ($load->{report} // q{}) =~ /\Akernel=(\S+)[ ]ghash=(\S+)[ ]?(.*)/x;

    my ($fips)   = (fips_host(), fips_config($settings));
    my ($reason) = why_not_chosen($probe, $settings, 'openssl_conf', $trial);
    if (!$listed && !$trial->{error}) {
        my $absence = defined $text ? $reason : 'the config does not exist';
        ($reason) = ($fips // (), module_problem($module, $load), "$absence; run `fastaes enable`");
    }
    $reason //=
        'random numbers do not work, so servers cannot start: activate the provider "default"'
        if !$trial->{random};

    my @warnings = (
        $fips && $listed ? "$fips, and fastaes is not FIPS-validated: run `fastaes disable`" : (),
        $listed          ? module_risks($module, $config)                                    : (),
        _outdated($text, $facts->{system_config}),
        $reason
        ? ()
        : _loss(Fastaes::Switch::Gain->new($tree, $module, %section), $load->{modes}[0]),
    );
    return {
        version  => $tree->{version},
        openssl  => $facts->{version},
        cpu      => {model => _cpu_model(), features => $facts->{features}},
        config   => $config,
        module   => $module,
        kernel   => $kernel,
        ghash    => $ghash,
        remark   => $remark || undef,
        kernels  => $load->{kernels},
        in_use   => boolean(!$reason),
        reason   => $reason,
        warnings => \@warnings,
        _who_serves($load->{ciphers}->@* ? $load : _any_offer($tree), $trial, $node),
    };
}

# A module that offers nothing here cannot name the ciphers to report on, but this one can.
sub _any_offer ($tree) {
    delete local @ENV{qw(FASTAES_KERNEL FASTAES_GHASH FASTAES_MODES)};
    return $tree->{probe}->load($tree->{module}, kernel => 'portable');
}

sub _who_serves ($offer, $trial, $node) {
    my @ciphers = $offer->{ciphers}->@*;
    my %source  = map { $_                          => $trial->{served}{"cipher $_"} } @ciphers;
    my %is_on   = map { Fastaes::Probe::mode_of($_) => 1 }
        grep { ($source{$_} // q{}) eq 'fastaes' } @ciphers;
    return (
        ciphers    => \%source,
        node       => $node->{served}{'cipher ' . ($ciphers[0] // q{})},
        modes      => [grep { $is_on{$_} } $offer->{all_modes}->@*],
        more_modes => [grep { !$is_on{$_} } $offer->{all_modes}->@*],
    );
}

sub _outdated ($text, $system_config) {
    return (
        has_format($text, 1)
        ? 'the block that fastaes 0.1 wrote harms programs on OpenSSL 1.x, which fail or lose their '
            . 'TLS policy: run `fastaes enable` to migrate it'
        : (),
        map { "this is a copy of $_, which has changed since: run `fastaes enable --output` again" }
            changed_source($text, $system_config),
    );
}

sub _loss ($gain, $mode) {
    my $result = $gain->of($mode)->{$mode};
    return if !$result || !$result->{is_loss};
    return sprintf 'the kernel %s is a loss here: in %s, down to %.2f times the speed of OpenSSL',
        $gain->kernel, $mode, $result->{least};
}

sub _cpu_model () {
    my ($model) = (read_file('/proc/cpuinfo') // q{}) =~ /^model[ ]name\s*:\s*(.+)/xm;
    return $model;
}

sub _by_mode (@ciphers) {
    my @sorted =
        sort { Fastaes::Probe::mode_of($a) cmp Fastaes::Probe::mode_of($b) || $a cmp $b } @ciphers;
    return @sorted;
}

sub _print_report ($report) {
    my $row    = sub ($label, $value) { printf "%-17s%s\n", $label, $value };
    my $kernel = $report->{kernel} && join q{ }, "$report->{kernel}, with ghash $report->{ghash}",
        $report->{remark} // ();

    $row->(CPU         => $report->{cpu}{model}) if $report->{cpu}{model};
    $row->(Features    => join(q{ }, $report->{cpu}{features}->@*) || 'none that fastaes uses');
    $row->(OpenSSL     => $report->{openssl});
    $row->(Config      => $report->{config});
    $row->(Module      => $report->{module});
    $row->(Kernel      => $kernel // 'none');
    $row->(Modes       => join(q{,}, $report->{modes}->@*) || 'none');
    $row->('Could add' => join q{,}, $report->{more_modes}->@*) if $report->{more_modes}->@*;
    $row->($_ => $report->{ciphers}{$_} // 'unavailable') for _by_mode(keys $report->{ciphers}->%*);
    $row->(Node => $report->{node}      // 'unavailable');
    say "Warning: $_." for $report->{warnings}->@*;
    say $report->{in_use}
        ? 'fastaes is in use by programs that start now.'
        : "fastaes is not in use: $report->{reason}.";
    return;
}

1;
