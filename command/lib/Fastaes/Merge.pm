package Fastaes::Merge;

# Works out the lines that add fastaes to a config and disturb nothing in it.
#
# In an OpenSSL config the last assignment wins, and `section::name = value` assigns to any section
# from anywhere. So new settings go at the top of the file, where no edit, then or later, can be
# overridden by them: at worst fastaes is turned off. A list of properties that exists already is
# extended at the end of the file, by reference, so that a later edit to it still counts.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Fastaes::Settings;
use List::Util qw(none uniq);

our @EXPORT_OK = qw(plan_merge);

# A query may name `provider` only once, so these are properties that only fastaes defines. OpenSSL
# counts the preferences that match, and it takes two to outrank a "?provider=default".
my $PREFER  = '?fastaes.preferred=yes';
my $OUTRANK = "$PREFER,?fastaes.tiebreak=yes";
my $AVOID   = 'fastaes.preferred=no';

# Matches everything. It keeps the reference valid if the list that it extends is deleted.
my $PLACEHOLDER = '?fastaes.placeholder=no';

# Returns the lines for the `top` and the `end`, and the settings that they `assign`.
sub plan_merge ($settings, $module) {
    my $plan = {settings => $settings, module => $module, top => [], end => []};
    for my $entry (Fastaes::Settings::entries()) {
        _add_provider($plan, $entry);
        _add_property($plan, _section_for($plan, $entry, alg_section => 'fastaes_algorithms'),
            'default_properties', $PREFER, $OUTRANK);

        # Up to OpenSSL 3.4 the random generator would follow the preference for AES-256-CTR.
        _add_property($plan, _section_for($plan, $entry, random => 'fastaes_random'),
            'properties', $AVOID, $AVOID);
    }
    return {
        assigns => {map { ("$_->[0]::$_->[1]" => 1) } $plan->{top}->@*, $plan->{end}->@*},
        map { $_ => [_lines($plan->{$_}->@*)] } qw(top end),
    };
}

sub _set ($plan, @section_name_value) {
    push $plan->{top}->@*, \@section_name_value;
    return;
}

# The config's own section for one of OpenSSL's configuration modules, or else a new one.
sub _section_for ($plan, $entry, $module, $new_section) {
    my $existing = ($plan->{settings}->sections_of($entry, $module))[-1];
    return $existing if defined $existing;

    my $start = $plan->{settings}->value('default', $entry);
    _set($plan, 'default', $entry,  $start = 'fastaes_init') if !defined $start;
    _set($plan, $start,    $module, $new_section);
    return $new_section;
}

sub _add_provider ($plan, $entry) {
    return if $plan->{settings}->fastaes_provider($entry);

    my $list = _section_for($plan, $entry, providers => 'fastaes_providers');
    _set($plan, $list,              fastaes  => 'fastaes_provider');
    _set($plan, 'fastaes_provider', module   => _quoted($plan->{module}));
    _set($plan, 'fastaes_provider', activate => 1);

    my @active = map { $_->{name} } grep { $_->{is_active} } $plan->{settings}->providers($entry);
    return if @active && none { $_ eq 'default' } @active;

    # OpenSSL loads `default` unasked only while no provider is activated, so fastaes must never be
    # left as the only one, even by a later edit. OpenSSL ignores a key's prefix, which here keeps a
    # "default" of the config's own from overriding this one.
    _set($plan, $list,             'fastaes.default' => 'fastaes_default');
    _set($plan, 'fastaes_default', activate          => 1);
    return;
}

sub _add_property ($plan, $section, $name, $alone, $among_others) {
    my $existing = $plan->{settings}->value($section, $name);
    return _set($plan, $section, $name, $alone) if !defined $existing;
    return                                      if $existing =~ /fastaes[.]/xi;

    my $is_empty = $existing !~ /\S/x;
    _set($plan, $section, $name, $PLACEHOLDER) if !$is_empty;
    push $plan->{end}->@*, [$section, $name, $is_empty ? $alone : "\${$name},$among_others"];
    return;
}

sub _quoted ($path) {
    return $path =~ m{\A[\w/.+-]+\z}xa ? $path : q{"} . $path =~ s/(["\\])/\\$1/gxr . q{"};
}

# Both entries may lead to the same section.
sub _lines (@assignments) {
    return map { split /\n/x } uniq map { _assignment($_->@*) } @assignments;
}

# The short form leaves the current section as it is, but takes only plain names.
sub _assignment ($section, $name, $value) {
    return "$name = $value"             if $section eq 'default';
    return "${section}::$name = $value" if $section =~ /\A[\w.-]+\z/xa;
    die "it refers to a section \"$section\", and OpenSSL allows no such name\n"
        if $section =~ /[^ \t!%&*+,.\/;?@^~|\w-]/xa;
    return "[$section]\n$name = $value\n[default]";
}

1;
