package Fastaes::Switch::Merge;

# Works out the lines that add fastaes to a config and disturb nothing in it.
#
# In an OpenSSL config the last assignment wins, and `section::name = value` assigns to any section
# from anywhere. So new settings are read first, where they override nobody: at worst fastaes is
# turned off. What has to follow the config's own settings is read last, and refers to them, so that
# a later edit still counts. Neither half needs the other in order to parse.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Fastaes::Switch::Settings;
use Fastaes::Switch::Syntax qw(assignment quoted);
use List::Util              qw(first pairkeys uniq);

our @EXPORT_OK = qw(plan_merge);

# A query may name `provider` only once, so these are properties that only fastaes defines. OpenSSL
# counts the preferences that match, and it takes two to outrank a "?provider=default".
my $PREFER  = '?fastaes.preferred=yes';
my $OUTRANK = "$PREFER,?fastaes.tiebreak=yes";
my $AVOID   = 'fastaes.preferred=no';

# Matches everything. It stands in for a list of properties that is deleted after it was extended.
my $PLACEHOLDER = '?fastaes.placeholder=no';

my %NEW_SECTION = (alg_section => 'fastaes_algorithms', random => 'fastaes_random');

# Returns the lines to be read `first` and `last`, the settings that they `extend`, and the empty
# ones among these that they `replace`. It takes:
#   module          its path
#   modes, judged   the modes to offer, and all that have been considered, if any are to be written
#   overrides       whether those modes count even if an included config has others
#   needs_default   for each entry, whether programs get the provider `default`
#   moves_random    for each entry, whether the random generator must be kept off fastaes
#   is_inline       whether OpenSSL 1.x reads the lines too
#   is_included     whether the lines are read from within one of the config's sections
sub plan_merge ($settings, %wishes) {
    my $plan =
        {%wishes, settings => $settings, first => [], last => [], extend => {}, replace => {}};
    for my $entry (Fastaes::Switch::Settings::entries()) {
        _add_provider($plan, $entry);
        _add_property($plan, $entry, alg_section => 'default_properties', $PREFER, $OUTRANK);
        _add_property($plan, $entry, random      => 'properties',         $AVOID,  $AVOID)
            if $wishes{moves_random}{$entry};
    }
    _add_modes($plan) if $wishes{modes};

    # Both entries may lead to the same section, and so to the same steps.
    return {
        $plan->%{qw(extend replace)},
        map {
            $_ => [map { split /\n/x } uniq $plan->{$_}->@*]
        } qw(first last),
    };
}

# A step is a few assignments that belong together.
sub _step ($plan, $half, @assignments) {
    push $plan->{$half}->@*, join "\n", map { assignment($_->@*) } @assignments;
    return;
}

# Another config may have made this setting before it included ours. A variable that a section lacks
# is looked up in [default], so this assigns the value only where there is none.
sub _set_unless_set ($plan, $half, $section, $name, $value) {
    return _step($plan, $half => ['default', $name, $value], [$section, $name, "\${$name}"]);
}

# Gives the entry a new section for one of OpenSSL's configuration modules.
sub _new_section ($plan, $entry, $module, $section) {
    my $start = $plan->{settings}->value('default', $entry);
    if (!defined $start) {

        # Unqualified, it has no effect on a config that includes ours after its own sections.
        $start = 'fastaes_init';
        push $plan->{first}->@*, ($plan->{is_included} ? 'default::' : q{}) . "$entry = $start";
    }

    # OpenSSL 1.x stops at the first module that it does not know, so the TLS policy must come before.
    _set_unless_set($plan, $plan->{is_inline} ? 'last' : 'first', $start, $module, $section);
    return $section;
}

# Where two providers offer an algorithm, the winner depends on which one is loaded last. So fastaes
# goes before the config's own.
#
# OpenSSL loads `default` unasked only while no provider is activated, so fastaes must never be left
# as the only one, even by a later edit. A second mention of `default` at the end sees to that, and
# is ignored if it is loaded by then. Both are in the config's own list, so that whoever replaces the
# list gets exactly what they wrote.
sub _add_provider ($plan, $entry) {
    return if $plan->{settings}->fastaes_provider($entry);

    my @own   = $plan->{settings}->sections_of($entry, 'providers');
    my @lists = @own ? @own : _new_section($plan, $entry, providers => 'fastaes_providers');
    _step($plan, first => [$lists[0], fastaes => _provider_section($plan)]);
    _step(
        $plan,
        first => ['fastaes_provider', module => quoted($plan->{module})],
        ['fastaes_provider', activate => 1]
    ) if !$plan->{settings}->fastaes_provider;
    _step(
        $plan,
        @own ? 'last' : 'first',
        [$lists[-1],        'fastaes.default' => 'fastaes_default'],
        ['fastaes_default', activate          => 1]
    ) if !@own || $plan->{needs_default}{$entry};
    return;
}

sub _provider_section ($plan) {
    my $listed = $plan->{settings}->fastaes_provider;
    return $listed ? $listed->{section} : 'fastaes_provider';
}

sub _add_modes ($plan) {
    return _step(
        $plan,
        $plan->{overrides} ? 'last' : 'first',
        [_provider_section($plan), modes        => join q{,}, $plan->{modes}->@*],
        ['fastaes_enable',         judged_modes => join q{,}, $plan->{judged}->@*]
    );
}

sub _add_property ($plan, $entry, $module, $name, $alone, $among_others) {
    my $settings = $plan->{settings};
    my @sections = $settings->sections_of($entry, $module);

    # The last one counts, and [random] takes its keys in any case.
    for my $section (reverse @sections) {
        my $key = first { lc eq $name } reverse pairkeys $settings->section($section) or next;
        return _extend($plan, $section, $key, $alone, $among_others);
    }
    my $section = $sections[-1] // _new_section($plan, $entry, $module, $NEW_SECTION{$module});
    return _set_unless_set($plan, first => $section, $name, $alone);
}

sub _extend ($plan, $section, $name, $alone, $among_others) {
    my $existing = $plan->{settings}->value($section, $name);
    return if $existing =~ /fastaes[.]/xi;

    $plan->{extend}{"${section}::$name"} = 1;
    if ($existing !~ /\S/x) {    # a list cannot start with a comma
        $plan->{replace}{"${section}::$name"} = 1;
        return _step($plan, last => [$section, $name, $alone]);
    }

    # Naming a property twice is an error, and a service's config may add these lines to a system's
    # that has them too. So the addition is in a variable, which reads as empty after its first use.
    my $addition = "fastaes_for_${section}_$name" =~ s/\W/_/gxar;
    return _step(
        $plan,
        last => ['default', $name, $PLACEHOLDER],
        ['default',        $addition, ",$among_others"],
        [$section,         $name,     "\${$name}\${fastaes_enable::$addition}"],
        ['fastaes_enable', $addition, q{}]
    );
}

1;
