package Fastaes::Switch::Diagnosis;

# Finds the causes that OpenSSL keeps to itself. Each sub returns a sentence, or nothing if all is
# well.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter      qw(import);
use Fastaes::File qw(read_file with_parents);
use Fastaes::Switch::Settings;
use Fcntl      qw(S_IROTH S_ISVTX S_IWOTH S_IXOTH);
use List::Util qw(all any first);

our @EXPORT_OK = qw(
    fips_config fips_host module_problem module_risks serves_all why_not_chosen
);

sub serves_all ($trial) {
    my @ciphers = $trial->{offered}->@*;
    return @ciphers && all { ($trial->{served}{"cipher $_"} // q{}) eq 'fastaes' } @ciphers;
}

sub fips_host () {
    my $switch = '/proc/sys/crypto/fips_enabled';
    return "this host is in FIPS mode ($switch is set)"
        if -r $switch && read_file($switch) =~ /[1-9]/x;

    # The builds of Red Hat, Ubuntu and SUSE obey these.
    my $variable = first { ($ENV{$_} // 0) ne '0' } qw(OPENSSL_FORCE_FIPS_MODE OPENSSL_FIPS);
    return $variable ? "this host is in FIPS mode ($variable is set)" : ();
}

sub fips_config ($settings) {
    for my $entry (Fastaes::Switch::Settings::entries()) {
        return 'this is a FIPS config: it lists the FIPS provider'
            if any { $_->{name} eq 'fips' || ($_->{settings}{module} // q{}) =~ m{\bfips[.]so\z}x }
            $settings->providers($entry);

        for my $section ($settings->sections_of($entry, 'alg_section')) {
            my %algorithms = $settings->section($section);
            return "this is a FIPS config: [$section] sets fips_mode"
                if Fastaes::Switch::Settings::is_true($algorithms{fips_mode});
            return "this is a FIPS config: [$section] asks for FIPS algorithms"
                if any { /\A[?]?fips(?:=yes|!=no)?\z/xi }
                split /,/x, ($algorithms{default_properties} // q{}) =~ s/[\s"']//gxr;
        }
    }
    return;
}

# From the result of Fastaes::Probe::load.
sub module_problem ($module, $load) {
    return "the module $module does not load: " . $load->{error} =~ s/\A.*?fastaes:[ ]//xr
        if $load->{error};
    my ($kernel, $remark) = $load->{report} =~ /\Akernel=(\S+) [^(]* (?:[(](.*)[)])?/x
        or return "$module is not the fastaes module";
    return if $kernel ne 'none';
    return "fastaes offers no cipher on this CPU unless a kernel is forced, because $remark";
}

sub why_not_chosen ($probe, $settings, $entry, $trial) {
    return "OpenSSL finds an error in the config: $trial->{error}" if $trial->{error};
    return                                                         if serves_all($trial);

    my $provider = $settings->fastaes_provider($entry)
        or return "the config does not list fastaes among the providers of $entry";
    my $report = $trial->{providers}{fastaes};
    return 'the config lists fastaes, but its section lacks "activate = 1"'
        if !defined $report && !$provider->{is_active};

    my $module = $provider->{settings}{module} // 'fastaes';
    my $load =
        defined $report ? {report => $report} : $probe->load($module, $provider->{settings}->%*);
    my ($problem) = module_problem($module, $load);
    return $problem                                               if $problem;
    return 'the module loads by itself, but not from this config' if !defined $report;

    my $section = first { defined $settings->value($_, 'default_properties') }
        reverse $settings->sections_of($entry, 'alg_section');
    my $properties = $settings->value($section, 'default_properties');
    return 'fastaes is loaded, but no default_properties prefer it' if !$properties;
    return "fastaes is loaded, but the default_properties of [$section] choose another provider: "
        . "$properties (write a preference, as in ?provider=default)";
}

# What the place of the module means for the programs of other users.
sub module_risks ($module, $config) {
    return if $module !~ m{\A/}x;

    my $config_owner = (stat $config)[4] // $>;
    my ($closed, $open);
    for my $path (with_parents($module)) {
        my ($mode, $owner) = (stat $path)[2, 4] or return;
        $closed //= $path if !($mode & (-d _ ? S_IXOTH : S_IROTH));
        $open   //= $path
            if ($owner != 0 && $owner != $config_owner) || ($mode & S_IWOTH && !($mode & S_ISVTX));
    }
    return (
        $closed ? "$closed is closed to other users, so their programs go without fastaes" : (),
        $open
        ? "another user can write to $open, and so run code in every program that reads "
            . 'this config: install the module instead'
        : (),
    );
}

1;
