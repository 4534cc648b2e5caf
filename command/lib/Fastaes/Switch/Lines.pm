package Fastaes::Switch::Lines;

# The settings that add fastaes to a config. For one that lists no providers they are:
#
#     fastaes_provider::module = /path/fastaes.so
#     fastaes_provider::modes = auto
#     fastaes_provider::activate = 1
#     fastaes_default::activate = 1
#     fastaes_providers::FastAES = fastaes_provider
#     fastaes_providers::default = fastaes_default
#     default::providers = fastaes_providers
#     openssl_init::providers = ${providers}
#
# They set no property, since that would replace a `fips=yes` or a preference that someone else has
# set. fastaes wins by order instead: among equal matches OpenSSL takes the first provider, and it
# sorts them by name when it searches. So fastaes loads first, under a name that sorts before "base".
#
# A variable that a section lacks is looked up in [default], so the last two lines set `providers`
# only if it is unset. A config that has a list gets fastaes at the head of that. Either way, whoever
# names another list gets exactly that list: fastaes must not be left as the only active provider.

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
    qw(activation_of_default activation_repeated our_sections provider_lines setting_lines);

# An administrator may take these for the config's own, and add to them.
sub our_sections () {
    return (qw(fastaes_init fastaes_providers), old_sections());
}

sub setting_lines ($section, %values) {
    return map { assignment($section, $_, quoted($values{$_})) } sort keys %values;
}

# $settings are the config's without fastaes. Of `openssl_conf` and `nodejs_conf`, those in
# $new_entries are set if it lacks them. With $comes_last, the lines are read after the config's own.
sub provider_lines ($settings, $new_entries, $comes_last) {
    my (@lines, %is_done);
    for my $entry (Fastaes::Switch::Settings::entries()) {
        my $start = $settings->value('default', $entry);
        if (!defined $start) {
            next if !grep { $_ eq $entry } $new_entries->@*;
            $start = 'fastaes_init';
            push @lines, ($comes_last ? 'default::' : q{}) . "$entry = $start";
        }
        my @lists = $settings->pairs_for($entry, 'providers');
        push @lines, _lists($start, $comes_last, @lists) if !$is_done{$start}++;
    }
    my @usual_list = (
        'fastaes_default::activate = 1',
        'fastaes_providers::FastAES = fastaes_provider',
        'fastaes_providers::default = fastaes_default',
    );
    return ('fastaes_provider::activate = 1',
        (grep { /fastaes_providers/x } @lines) ? @usual_list : (), @lines);
}

sub _lists ($start, $comes_last, @lists) {
    return _unless_set($start, 'providers')                            if !@lists;
    return assignment($lists[0]->value, FastAES => 'fastaes_provider') if !$comes_last;

    # It is too late to head the list, so fastaes gets its own. Assigning to a key moves that to the
    # end of its section, and so the config's lists load later. A key like `providers.1` is no variable.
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
# numbers. So a list that leaves `default` inactive must activate it. Returns the settings that do,
# each as [section, name, value].
sub activation_of_default ($settings, $entry) {
    my @lists  = $settings->sections_of($entry, 'providers') or return;
    my @listed = grep { $_->{name} eq 'default' } $settings->providers($entry);
    return if grep { $_->{is_active} } @listed;
    return [$listed[0]{section}, activate => 1] if @listed;
    return ([$lists[-1], default => 'fastaes_default'], ['fastaes_default', activate => 1]);
}

# Where the config activates `default` itself, the same line again. Whoever later takes out all of
# their own activations counts on the fall-back, which fastaes has ended.
sub activation_repeated ($settings, $entry) {
    my ($listed) = grep { $_->{name} eq 'default' && $_->{is_active} } $settings->providers($entry);
    return $listed ? [$listed->{section}, activate => 1] : ();
}

1;
