package Fastaes::Switch::Guard;

# Activates fastaes only while the config's list of providers is as `enable` found it.
#
# OpenSSL loads `default` unasked only while no provider is activated. So fastaes must not stay active
# once someone deactivates `default`, or there would be no random numbers. Nor may it keep `default`
# active in a list that has since become a FIPS one.
#
# A config has no conditions, but OpenSSL passes over an included file that is missing. So the
# activations go in a file that is named after the values that matter, such as "NAME+default_sect+1":
#
#     .include = NAME+${provider_sect::default}+${default_sect::activate}
#
# A variable that a section lacks is looked up in [default]. Each has a stand-in there, so that a line
# that is gone changes the name and is no error.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Fastaes::Switch::Settings;
use List::Util qw(any);

our @EXPORT_OK = qw(guard_of);

# For a config's $settings without fastaes. Returns nothing if it has no list, or one that cannot be
# watched. Otherwise:
#   stand_ins   the lines for [default]
#   variables   the end of the file's name, as the config is to compute it
#   values      what that comes to now
sub guard_of ($settings) {
    my @entries  = Fastaes::Switch::Settings::entries();
    my @watched  = map { _watched($settings, $_) } @entries or return;
    my @defaults = map { _default($settings, $_) } @entries;

    # Where fastaes activates `default`, it makes no difference if the config comes to do so too.
    my %stand_ins = map { $_->[1] => 0 } @watched;
    $stand_ins{activate} = (any { $_->{is_active} } @defaults) ? 0 : 1;

    my %values =
        map { ("$_->[0]::$_->[1]" => $settings->value($_->@*) // $stand_ins{$_->[1]}) } @watched;
    my @names = sort keys %values;

    # Variables have only letters, digits and underscores, and a file's name has no slash.
    return if any { !/\A\w+::\w+\z/xa || $values{$_} =~ m{/}x } @names;
    return if any { defined $settings->value(default => $_) } keys %stand_ins;
    return {
        stand_ins => [map { "default::$_ = $stand_ins{$_}" } sort keys %stand_ins],
        variables => join(q{}, map { "+\${$_}" } @names),
        values    => join(q{}, map { "+$_" } @values{@names}),
    };
}

# Each as [section, name]. `base` is left out: configs use that name for a folder, and its stand-in
# would overwrite theirs.
sub _watched ($settings, $entry) {
    my $start = $settings->value(default => $entry);
    my ($default) = _default($settings, $entry);
    my @keys =
        ($default ? $default->{key} : 'default', $default && $default->{is_active} ? () : 'fips');
    my @watched = $default ? [$default->{section}, 'activate'] : ();
    for my $list ($settings->pairs_for($entry, 'providers')) {
        push @watched, [$start, $list->key], map { [$list->value, $_] } @keys;
    }
    return @watched;
}

sub _default ($settings, $entry) {
    return grep { $_->{name} eq 'default' } $settings->providers($entry);
}

1;
