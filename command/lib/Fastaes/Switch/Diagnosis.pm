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
use Fastaes::Switch::Syntax qw(included_path last_pragma);
use Fcntl                   qw(S_IROTH S_ISVTX S_IWOTH S_IXOTH);
use List::Util              qw(any first);

our @EXPORT_OK = qw(
    config_risks fips_config fips_host is_chosen module_problem module_risks taken_ciphers unreadable
    why_not_chosen
);

# The ciphers that come from fastaes, in a result of Fastaes::Switch::Probe.
sub taken_ciphers ($trial) {
    return grep { ($trial->{served}{"cipher $_"} // q{}) eq 'fastaes' } $trial->{offered}->@*;
}

# A config may prefer a hardware module for some ciphers, but `default` must keep none.
sub is_chosen ($trial) {
    return taken_ciphers($trial) && !any { ($trial->{served}{"cipher $_"} // q{}) eq 'default' }
        $trial->{offered}->@*;
}

sub unreadable ($text, $settings) {
    return 'it holds null bytes, as UTF-16 does, and OpenSSL reads only UTF-8' if $text =~ /\0/x;
    return 'its lines end in carriage returns, so OpenSSL takes it for one line'
        if $text =~ /\r./x && $text !~ /\n./x;
    return $settings->error ? 'OpenSSL cannot read it: ' . $settings->error : ();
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

# From the result of Fastaes::Switch::Probe::load.
sub module_problem ($module, $load) {
    return "the module $module does not load: " . $load->{error} =~ s/\A.*?fastaes:[ ]//xr
        if $load->{error};
    my ($kernel, $remark) = ($load->{report} // q{}) =~ /\Akernel=(\S+) [^(]* (?:[(](.*)[)])?/x
        or return "$module is not the fastaes module";
    return                                         if $kernel ne 'none';
    return "fastaes stands aside, because $remark" if $remark =~ /FIPS|"default"/x;
    return "fastaes offers no cipher on this CPU unless a kernel is forced, because $remark";
}

# From the result of Fastaes::Switch::Probe::trial.
sub why_not_chosen ($probe, $trial) {
    return "OpenSSL finds an error in the config: $trial->{error}" if $trial->{error};
    return                                                         if is_chosen($trial);

    my ($settings, $report) = ($trial->{settings}, $trial->{providers}{fastaes});
    my $provider = $settings->fastaes_provider
        or return 'the config does not list fastaes among its providers';
    if (!defined $report && !$provider->{is_active}) {
        return
            defined $settings->value('0fastaes', 'fastaes_guard')
            ? 'the providers or the end of the config have changed since `enable`: run it again'
            : 'the config lists fastaes, but its section lacks "activate = 1"';
    }

    my $module = $provider->{settings}{module} // $provider->{name};
    my $load =
        defined $report ? {report => $report} : $probe->load($module, $provider->{settings}->%*);
    my ($problem) = module_problem($module, $load);
    return $problem                                               if $problem;
    return 'the module loads by itself, but not from this config' if !defined $report;
    return 'fastaes offers its ciphers only beside the provider "default", which is not active'
        if !exists $trial->{providers}{default};

    my $section = first { length $settings->value($_, 'default_properties') }
        reverse $settings->sections_of('openssl_conf', 'alg_section');
    return 'fastaes is loaded, but another provider comes before it' if !defined $section;
    return "fastaes is loaded, but the default_properties of [$section] choose another provider: "
        . $settings->value($section, 'default_properties');
}

# Ways in which programs may get something other than what a trial of this text saw.
sub config_risks ($text, $trial) {
    my $has_folder = $ENV{OPENSSL_CONF_INCLUDE} || defined last_pragma($text, 'includedir');
    my $relative   = first { !$has_folder && /\A[\w.]/x } map { included_path($_) } split /^/xm,
        $text;
    return (
        (map { "the new lines hide an error in the config: $_" } $trial->{error} // ()),
        map {
            "each program looks for the include \"$_\" in its own working folder, and the trial looked only in this one"
        } $relative // ()
    );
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
