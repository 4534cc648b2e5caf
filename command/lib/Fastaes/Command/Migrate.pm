package Fastaes::Command::Migrate;

# `fastaes migrate`: enable again whatever an earlier release has enabled, and nothing else.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                 qw(import);
use Fastaes::Command::Enable qw(enable);
use Fastaes::Command::Report qw(each_of);
use Fastaes::Switch::Legacy  qw(old_services);
use Fastaes::Switch::Machine qw(enabled_configs);
use Fastaes::Switch::Site;

our @EXPORT_OK = qw(migrate);

# Returns an outcome for Fastaes::Command::Report.
sub migrate ($tree, $options) {
    my $probe = $tree->{probe};

    # A config that cannot be examined is tried too: it then fails alone, and names the cause.
    my @configs = grep {
        eval { !!Fastaes::Switch::Site->new($probe, $_)->read_files->has_old_format }
            // 1
    } enabled_configs($probe);
    my @units = map { $_->{unit} } grep { $_->{is_on} } old_services($probe->system_config);
    return each_of(
        'nothing is left from an earlier release',
        map { [\&enable, $tree, {$options->%*, is_migration => 1, $_->@*}] }
            (map { [service => $_] } @units),
        map { [config => $_] } @configs
    );
}

1;
