package Fastaes::Gain;

# The short measurement that `enable` ends with.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Fastaes::Probe;
use JSON::PP qw(decode_json);

our @EXPORT_OK = qw(print_gain);

# What TLS chooses by default, on a full record and on a packet.
my @WORKLOAD = ('--cipher=aes-256-gcm', '--operation=encrypt', '--size=16384,1500');
my $SECONDS  = 0.3;

# %section is the provider's section of the config.
sub print_gain ($bench, %section) {
    local %ENV = (%ENV, Fastaes::Probe::kernel_environment(%section));
    my @module  = ($section{module} // q{}) =~ m{\A/}x ? "--module=$section{module}" : ();
    my @results = eval { _measure($bench, @module) } or do {
        say 'Warning: the gain could not be measured.';
        return;
    };

    printf "Measured here, AES-256-GCM with the kernel %s against OpenSSL's own code:\n",
        $results[0]{kernel};
    printf "    %.2f times as fast on messages of %d bytes\n", $_->@{qw(lead size)} for @results;
    say 'Warning: that is a loss. Unless you want fastaes for its constant-time code, ',
        'run `fastaes disable`.'
        if grep { $_->{lead} < 1 } @results;
    return;
}

sub _measure ($bench, @options) {
    -x $bench or return;
    open my $pipe, q{-|}, $bench, @options, @WORKLOAD, "--seconds=$SECONDS", '--json' or return;
    my $json = join q{}, readline $pipe;
    close $pipe or return;
    return decode_json($json)->{results}->@*;
}

1;
