package Fastaes::Switch::Lines;

# The settings that add fastaes to a config. For one that lists no providers they are:
#
#     fastaes_provider::module = /path/fastaes.so
#     fastaes_provider::modes = auto
#     fastaes_provider::format = 3
#     fastaes_default::format = 3
#     fastaes_providers::FastAES = fastaes_provider
#     fastaes_providers::default = fastaes_default
#     default::providers = fastaes_providers
#     openssl_init::providers = ${providers}
#     fastaes_provider::activate = 1
#     fastaes_default::activate = 1
#
# They set no property, since that would replace a `fips=yes` or a preference that someone else has
# set. fastaes wins by order instead: among equal matches OpenSSL takes the first provider, and it
# sorts them by name when it searches. So fastaes loads first, under a name that sorts before "base".
#
# A variable that a section lacks is looked up in [default], so the two lines with `providers` set
# it only if it is unset. A config that has a list gets fastaes at the head of that. Either way,
# whoever names another list gets exactly that list.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                qw(import);
use Fastaes::Switch::Legacy qw(old_sections);
use Fastaes::Switch::Settings;
use Fastaes::Switch::Syntax qw(assignment quoted);

our @EXPORT_OK =
    qw(activation_lines activation_of_default our_sections provider_lines setting_lines);

# An administrator may take these for the config's own, and add to them.
sub our_sections () {
    return (qw(fastaes_init fastaes_providers), old_sections());
}

sub setting_lines ($section, %values) {
    return map { assignment($section, $_, quoted($values{$_})) } sort keys %values;
}

# $settings are the config's without fastaes. Of `openssl_conf` and `nodejs_conf`, those in
# $new_entries are set if it lacks them. Returns the lines that must come before the config's own, and
# those that make new lists.
sub provider_lines ($settings, $new_entries, $is_drop_in) {
    my (@heads, @new_lists, %is_done);
    for my $entry (Fastaes::Switch::Settings::entries()) {
        my $start = $settings->value('default', $entry);
        if (!defined $start) {
            next if !grep { $_ eq $entry } $new_entries->@*;
            $start = 'fastaes_init';
            push @heads, ($is_drop_in ? 'default::' : q{}) . "$entry = $start";
        }
        next if $is_done{$start}++;

        my @lists = $settings->pairs_for($entry, 'providers');
        if    (!@lists)     { push @new_lists, _unless_set($start, 'providers') }
        elsif ($is_drop_in) { push @new_lists, _list_before($start, @lists) }
        else { push @heads, assignment($lists[0]->value, FastAES => 'fastaes_provider') }
    }

    # A list that names a missing section is an error, and would cost the rest of the config. So the
    # sections exist even where nothing activates them.
    my @usual_list = (
        'fastaes_default::format = 3',
        'fastaes_providers::FastAES = fastaes_provider',
        'fastaes_providers::default = fastaes_default',
    );
    unshift @new_lists, @usual_list if grep { /fastaes_providers/x } @new_lists;
    my $section = 'fastaes_provider::format = 3';
    return @heads ? ([$section, @heads], \@new_lists) : ([], [$section, @new_lists]);
}

sub activation_lines () {
    return ('fastaes_provider::activate = 1', 'fastaes_default::activate = 1');
}

sub _list_before ($start, @lists) {

    # A drop-in is read too late to head the list, so fastaes gets its own. Assigning to a key moves
    # that to the end of its section, so the config's lists load later. `providers.1` is no variable.
    return (
        'fastaes_list::FastAES = fastaes_provider',
        assignment($start, 'providers.fastaes', 'fastaes_list'),
        map {
            $_->key =~ /\A\w+\z/xa
                ? _unless_set($start, $_->key)
                : assignment($start, $_->key, quoted($_->value))
        } @lists
    );
}

sub _unless_set ($section, $key) {
    return ("default::$key = fastaes_providers", assignment($section, $key, "\${$key}"));
}

# OpenSSL loads `default` unasked only while no provider is activated, and fastaes has no random
# numbers. So a list that leaves `default` inactive must activate it. So must any list without a guard,
# in case it comes to: its own two lines are repeated. Returns the `lines`, and the `section` in which
# someone would look for them.
sub activation_of_default ($settings, $entry, $is_guarded) {
    my @lists  = $settings->sections_of($entry, 'providers') or return;
    my @listed = grep { $_->{name} eq 'default' } $settings->providers($entry);
    return {section => $lists[-1], lines => [assignment($lists[-1], default => 'fastaes_default')]}
        if !@listed;
    return if $is_guarded && grep { $_->{is_active} } @listed;

    my ($key, $section) = $listed[0]->@{qw(key section)};
    my @entry = map { assignment($_, $key, quoted($section)) }
        grep { !$is_guarded && defined $settings->value($_, $key) } @lists;
    return {section => $section, lines => [@entry, assignment($section, activate => 1)]};
}

1;
