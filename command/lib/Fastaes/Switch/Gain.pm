package Fastaes::Switch::Gain;

# A short measurement of each mode against OpenSSL's own code.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Fastaes::Switch::Probe;
use Fastaes::Benchmark qw(benchmark);
use List::Util         qw(max min product);

our @EXPORT_OK = qw(measure_gains);

# A full TLS record both ways, a packet, and a short message under a new key.
my @WORKLOAD        = qw(encrypt:16384 decrypt:16384 encrypt:1500 fresh:576);
my $SECONDS_FOR_ROW = 0.01;

# Serial modes tie with OpenSSL, so a loss is a row that stays below this in every attempt.
my ($LOSS, $ATTEMPTS) = (0.95, 3);

# Times the mode of each cipher, with its longest key. Returns {mode => {gain, least, most, is_loss}},
# where `gain` is the geometric mean of the rows. A mode that OpenSSL lacks has an empty hash, and if
# the benchmark fails there is no mode.
sub measure_gains ($bench, $module, $settings, @ciphers) {
    local %ENV = (
        %ENV,
        Fastaes::Switch::Probe::settings_environment($settings->%*),
        FASTAES_MODES => 'all'
    );
    my %cipher_of = map { Fastaes::Switch::Probe::mode_of($_) => $_ }
        sort { length $b <=> length $a || $a cmp $b } @ciphers;
    my @pending = sort keys %cipher_of;
    my (%best, %gains);
    for (1 .. $ATTEMPTS) {
        my @rows;
        for my $cipher (@cipher_of{@pending}) {
            push @rows, map { "$cipher:$_" } @WORKLOAD;
        }
        my $report = @rows && eval { benchmark($bench, $module, $SECONDS_FOR_ROW, @rows) } or last;
        for my $row ($report->{results}->@*) {
            my ($mode, $workload) = ($row->{mode}, "$row->{operation}:$row->{size}");
            $best{$mode}{$workload} = max grep { defined } $row->{lead}, $best{$mode}{$workload};
            $gains{$mode}           = _summary(grep { defined } values $best{$mode}->%*);
        }
        @pending = grep { ($gains{$_} // {})->{is_loss} } @pending;
    }
    return \%gains;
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

1;
