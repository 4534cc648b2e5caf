package Fastaes::Settings;

# A config as OpenSSL's own parser read it, with includes, quotes and variables resolved.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util qw(first uniq);

# The settings that name the section where a program starts to read. Node has its own.
sub entries () {
    return qw(openssl_conf nodejs_conf);
}

# From {section => [[name, value], ...]}, and the parser's complaint if it had one.
sub new ($class, $sections, $error = undef) {
    return bless {sections => defined $error ? {} : $sections, error => $error}, $class;
}

sub error ($self) {
    return $self->{error};
}

sub _pairs ($self, $section) {
    return defined $section ? ($self->{sections}{$section} // [])->@* : ();
}

sub section ($self, $section) {
    return map { $_->@* } $self->_pairs($section);
}

sub value ($self, $section, $name) {
    return {$self->section($section)}->{$name};
}

# The sections that an entry gives to one of OpenSSL's configuration modules, in order. A module
# may appear more than once, as `providers` and `providers.2`.
sub sections_of ($self, $entry, $module) {
    return map { $_->[1] }
        grep   { $_->[0] =~ /\A\Q$module\E(?:[.][^.]*)?\z/x }
        $self->_pairs($self->value('default', $entry));
}

# Each provider that an entry lists, as {name, is_active, settings}.
sub providers ($self, $entry) {
    return map { $self->_provider($_->@*) }
        map { $self->_pairs($_) } $self->sections_of($entry, 'providers');
}

sub _provider ($self, $key, $section) {
    my %settings = $self->section($section);
    return {
        name      => $settings{identity} // $key =~ s/\A[^.]*[.]//xr,
        is_active => is_true($settings{activate}),
        settings  => \%settings,
    };
}

sub fastaes_provider ($self, $entry) {
    return first { $_->{name} eq 'fastaes' } $self->providers($entry);
}

sub is_true ($value) {
    return scalar(($value // q{}) =~ /\A(?:1|y|yes|true|on)\z/xi);
}

# Each setting that differs between the two, as "section::name".
sub differences ($self, $other) {
    my ($ours, $theirs) = map { $_->_flattened } $self, $other;
    return
        grep { ($ours->{$_} // "\0") ne ($theirs->{$_} // "\0") }
        uniq sort(keys $ours->%*, keys $theirs->%*);
}

sub _flattened ($self) {
    my %values;
    for my $section (keys $self->{sections}->%*) {
        $values{"${section}::$_->[0]"} = $_->[1] for $self->_pairs($section);
    }
    return \%values;
}

1;
