package Fastaes::Switch::Machine;

# Finds the configs and services of this machine that any release has switched on.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                qw(import);
use Fastaes::File           qw(read_file);
use Fastaes::Switch::Legacy qw(old_note old_services);
use Fastaes::Switch::Service;
use Fastaes::Switch::Site;
use File::Basename qw(dirname);
use File::Glob     qw(bsd_glob);
use List::Util     qw(uniq);

our @EXPORT_OK = qw(enabled_configs enabled_services);

# The system's config, those beside it, and the one that OPENSSL_CONF names. No list is kept of others.
sub enabled_configs ($probe) {
    my $system = Fastaes::Switch::Site->new($probe, $probe->system_config)->{path};
    my @beside = grep { -f && -r && !defined old_note(read_file($_), 'service') }
        bsd_glob(quotemeta(dirname($system)) . '/*.{cnf,conf}');
    my @sites = map { Fastaes::Switch::Site->new($probe, $_) } $system, @beside,
        grep { -f } $ENV{OPENSSL_CONF} // ();

    # One that cannot be examined is listed, so that the attempt to change it names the cause.
    return uniq map { $_->{path} } grep {
        eval { scalar $_->read_files->{removal}->@* }
            // 1
    } @sites;
}

# Each as {unit, running, with_fastaes, is_old}: how many processes it has, and how many of them have
# loaded fastaes. That is undef if there is no permission to look.
sub enabled_services ($tree) {
    my @old      = grep { $_->{is_on} } old_services($tree->{probe}->system_config);
    my %services = map  { $_->{unit} => $_ } (map { _old_service($_->{unit}) } @old),
        Fastaes::Switch::Service::list($tree);
    return @services{sort keys %services};
}

sub _old_service ($unit) {
    return {unit => $unit, is_old => 1, Fastaes::Switch::Service::process_counts($unit)};
}

1;
