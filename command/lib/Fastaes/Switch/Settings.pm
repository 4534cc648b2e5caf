package Fastaes::Switch::Settings;

# A config as OpenSSL's own parser read it, with includes, quotes and variables resolved, and the
# rules by which OpenSSL then finds its providers there.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util qw(first pairs);

# The settings that name the section where a program starts to read. Node has its own.
sub entries () {
    return qw(openssl_conf nodejs_conf);
}

# What the module reads from its section.
sub module_settings () {
    return qw(modes kernel ghash counters);
}

# From {section => [name, value, ...]}. `error` is the parser's complaint. Before OpenSSL 3.3, which
# `reads_activate_as_flag`, even "activate = 0" activates a provider.
sub new ($class, $sections, %facts) {
    return bless {%facts, sections => $sections}, $class;
}

sub error ($self) {
    return $self->{error};
}

# Its names and values, in order.
sub section ($self, $section) {
    return defined $section ? ($self->{sections}{$section} // [])->@* : ();
}

sub value ($self, $section, $name) {
    return {$self->section($section)}->{$name};
}

# The keys and sections that an entry gives to one of OpenSSL's configuration modules, as pairs.
# OpenSSL drops a key's last dotted suffix and takes any abbreviation: `provider.2` means `providers`.
sub pairs_for ($self, $entry, $module) {
    my $names_module = sub ($key) {
        my $stem = $key =~ s/[.][^.]*\z//xr;
        return $stem ne q{} && index($module, $stem) == 0;
    };
    return grep { $names_module->($_->key) } pairs $self->section($self->value('default', $entry));
}

sub sections_of ($self, $entry, $module) {
    return map { $_->value } $self->pairs_for($entry, $module);
}

# Each provider that an entry lists, as {name, is_active, key, section, settings}.
sub providers ($self, $entry) {
    return
        map { $self->_provider($_->@*) }
        pairs map { $self->section($_) } $self->sections_of($entry, 'providers');
}

# OpenSSL drops a dotted prefix from the keys that it reads itself: `1.identity` means `identity`.
sub _provider ($self, $key, $section) {
    my %settings = $self->section($section);
    for my $pair (pairs $self->section($section)) {
        my $name = _without_prefix($pair->key);
        $settings{$name} = $pair->value if $name =~ /\A(?:identity|module|activate)\z/x;
    }
    return {
        name      => $settings{identity} // _without_prefix($key),
        is_active => $self->{reads_activate_as_flag}
        ? is_true($settings{activate})
        : defined $settings{activate},
        key      => $key,
        section  => $section,
        settings => \%settings,
    };
}

sub _without_prefix ($key) {
    return $key =~ s/\A[^.]*[.]//xr;
}

sub fastaes_provider ($self, $entry = 'openssl_conf') {
    return first { lc $_->{name} eq 'fastaes' } $self->providers($entry);
}

# Those of these sections that have settings, though no entry leads to them.
sub unread ($self, @sections) {
    my @starts  = map { $self->value('default', $_) // () } entries();
    my %is_read = map { $_ => 1 } @starts, map { $self->section($_) } @starts;
    return grep { !$is_read{$_} && $self->{sections}{$_} } @sections;
}

sub is_true ($value) {
    return scalar(($value // q{}) =~ /\A(?:1|y|yes|true|on)\z/xi);
}

# Each of its settings that $other lacks or gives another value, as "section::name".
sub changed_in ($self, $other) {
    my @changed;
    for my $section (sort keys $self->{sections}->%*) {
        my %theirs = $other->section($section);
        push @changed, map { "${section}::" . $_->key }
            grep { $_->value ne ($theirs{$_->key} // "\0") } pairs $self->section($section);
    }
    return @changed;
}

1;
