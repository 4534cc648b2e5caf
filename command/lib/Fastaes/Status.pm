package Fastaes::Status;

# `fastaes status`: what does a program get that starts now, and if not fastaes, why not?

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter           qw(import);
use Fastaes::Diagnosis qw(
    ciphers fips_config fips_host module_problem module_risks why_not_chosen
);
use Fastaes::File qw(read_file);
use Fastaes::Json qw(boolean print_json);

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
    my $listed  = $settings->fastaes_provider('openssl_conf');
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
    return {
        version  => $tree->{version},
        openssl  => $facts->{version},
        cpu      => {model => _cpu_model(), features => $facts->{features}},
        config   => $config,
        module   => $module,
        kernel   => $kernel,
        ghash    => $ghash,
        remark   => $remark || undef,
        ciphers  => {map { $_ => $trial->{ciphers}{$_} } ciphers()},
        node     => $node->{ciphers}{'AES-256-GCM'},
        in_use   => boolean(!$reason),
        reason   => $reason,
        warnings => [$listed ? _warnings($fips, $module, $config) : ()],
    };
}

sub _warnings ($fips, $module, $config) {
    return (
        $fips ? "$fips, and fastaes is not FIPS-validated: run `fastaes disable`" : (),
        module_risks($module, $config),
    );
}

sub _cpu_model () {
    my ($model) = (read_file('/proc/cpuinfo') // q{}) =~ /^model[ ]name\s*:\s*(.+)/xm;
    return $model;
}

sub _print_report ($report) {
    my $row    = sub ($label, $value) { printf "%-13s%s\n", $label, $value };
    my $kernel = $report->{kernel} && join q{ }, "$report->{kernel}, with ghash $report->{ghash}",
        $report->{remark} // ();

    $row->(CPU      => $report->{cpu}{model}) if $report->{cpu}{model};
    $row->(Features => join(q{ }, $report->{cpu}{features}->@*) || 'none that fastaes uses');
    $row->(OpenSSL  => $report->{openssl});
    $row->(Config   => $report->{config});
    $row->(Module   => $report->{module});
    $row->(Kernel   => $kernel                // 'none');
    $row->($_       => $report->{ciphers}{$_} // 'unavailable') for ciphers();
    $row->(Node     => $report->{node}        // 'unavailable');
    say "Warning: $_." for $report->{warnings}->@*;
    say $report->{in_use}
        ? 'fastaes is in use by programs that start now.'
        : "fastaes is not in use: $report->{reason}.";
    return;
}

1;
