package Fastaes::Probe;

# Puts questions to libcrypto in a child process (command/probe), where a bad config harms nothing.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Fastaes::File qw(scratch_file);
use Fastaes::Settings;

sub new ($class, $program) {
    return bless {program => $program}, $class;
}

# {features, version, config, system_config}
sub facts ($self) {
    my $answers = $self->_ask('facts');
    my %openssl = _names_and_values($answers->{openssl});
    return {
        features      => [map { $_->[0] } ($answers->{cpu} // [])->@*],
        version       => $openssl{version},
        config        => $openssl{config},
        system_config => "$openssl{folder}/openssl.cnf",
    };
}

# `enable` asks about the same text at several steps, and each reading costs a process.
sub settings ($self, $text) {
    return $self->{settings_of}{$text} //= $self->_read_settings($text);
}

# OpenSSL resolves includes from the working folder, not from the file, so a copy means the same.
sub _read_settings ($self, $text) {
    my $answers = $self->_ask('settings', scratch_file($text));
    my $error   = _error($answers);

    # OpenSSL runs the number into the text before it.
    $error =~ s/:?[ ]?(line[ ]\d+)\z/, at $1 (included lines count too)/x if $error;
    return Fastaes::Settings->new($answers, $error);
}

# What a program gets from this config: {error, random, ciphers, others, providers}. `providers`
# maps each one to its report, and the rest name the provider that serves each algorithm.
sub trial ($self, $text, $entry) {
    my $answers = $self->_ask('trial', scratch_file($text), $entry);
    return {
        error  => _error($answers),
        random => {_names_and_values($answers->{random})}->{provider},
        map { $_ => {_names_and_values($answers->{$_})} } qw(ciphers others providers),
    };
}

# {report} or {error}, under the `kernel` and `ghash` of a provider section.
sub load ($self, $module, %section) {
    local %ENV = (%ENV, kernel_environment(%section));
    my $answers = $self->_ask('load', $module);
    my (undef, $report) = _names_and_values($answers->{providers});
    return {report => $report, error => _error($answers)};
}

# Gives a module that is loaded without the config the settings that it would have had.
sub kernel_environment (%section) {
    return (
        FASTAES_KERNEL => $ENV{FASTAES_KERNEL} || $section{kernel} || q{},
        FASTAES_GHASH  => $ENV{FASTAES_GHASH}  || $section{ghash}  || q{},
    );
}

# {group => [[name, value], ...]}
sub _ask ($self, @question) {
    -x $self->{program} or die "its helper $self->{program} is missing\n";
    open my $pipe, q{-|}, $self->{program}, @question or die "cannot run $self->{program}: $!\n";
    my @fields = do { local $/ = "\0"; readline $pipe };
    close $pipe
        or die 'OpenSSL ', ($? & 127 ? 'died of signal ' . ($? & 127) : 'failed'),
        " in a child process ($question[0])\n";

    my %answers;
    chop @fields;
    while (my ($group, @name_and_value) = splice @fields, 0, 3) {
        push $answers{$group}->@*, \@name_and_value;
    }
    return \%answers;
}

sub _names_and_values ($answers) {
    return map { $_->@* } ($answers // [])->@*;
}

sub _error ($answers) {
    my (undef, $error) = _names_and_values($answers->{q{=}});
    return $error && $error =~ tr/\0-\x1f/?/r;
}

1;
