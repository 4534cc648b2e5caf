package Fastaes::Switch::Gain;

# A short measurement of each mode against OpenSSL's own code.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Fastaes::Probe;
use Fastaes::Race qw(race);
use List::Util    qw(max min product);

# A full TLS record both ways, a packet, and a short message under a new key.
my @WORKLOAD        = qw(encrypt:16384 decrypt:16384 encrypt:1500 fresh:576);
my $SECONDS_FOR_ROW = 0.01;

# Serial modes tie with OpenSSL, so a loss is a row that stays below this in every attempt.
my ($LOSS, $ATTEMPTS) = (0.95, 3);

# %section is the provider's section of the config.
sub new ($class, $tree, $module, %section) {
    return bless {tree => $tree, module => $module, section => \%section, of => {}}, $class;
}

sub kernel ($self) {
    return $self->{kernel};
}

# {mode => {gain, least, most, is_loss}}, where `gain` is the geometric mean of the rows. A mode that
# OpenSSL lacks has an empty hash, and one that could not be measured has none.
sub of ($self, @modes) {
    my @pending = grep { !$self->{was_tried}{$_}++ } @modes;
    my %best;
    for (1 .. $ATTEMPTS) {
        for my $row (@pending ? $self->_measure(@pending) : ()) {
            my ($mode, $workload) = ($row->{mode}, "$row->{operation}:$row->{size}");
            $self->{kernel}         = $row->{kernel};
            $best{$mode}{$workload} = max grep { defined } $row->{lead}, $best{$mode}{$workload};
            $self->{of}{$mode}      = _summary(grep { defined } values $best{$mode}->%*);
        }
        @pending = grep { ($self->{of}{$_} // {})->{is_loss} } @pending;
    }
    return {map { $_ => $self->{of}{$_} } grep { $self->{of}{$_} } @modes};
}

sub _summary (@leads) {
    return {} if !@leads;
    return {
        gain    => 0 + sprintf('%.2f', product(@leads)**(1 / @leads)),
        least   => min(@leads),
        most    => max(@leads),
        is_loss => min(@leads) < $LOSS,
    };
}

# The benchmark's rows, or nothing if it fails. It runs each mode with its longest key.
sub _measure ($self, @modes) {
    my ($tree, $module) = $self->@{qw(tree module)};
    local %ENV = (%ENV, Fastaes::Probe::settings_environment($self->{section}->%*));
    local $ENV{FASTAES_MODES} = 'all';
    my %cipher_of = map { Fastaes::Probe::mode_of($_) => $_ }
        sort $tree->{probe}->load($module)->{ciphers}->@*;
    my @rows;
    for my $cipher (grep { defined } @cipher_of{@modes}) {
        push @rows, map { "$cipher:$_" } @WORKLOAD;
    }
    my $report = @rows && eval { race($tree->{bench}, $module, $SECONDS_FOR_ROW, @rows) };
    return $report ? $report->{results}->@* : ();
}

1;
