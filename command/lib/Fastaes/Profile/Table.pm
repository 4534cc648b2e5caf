package Fastaes::Profile::Table;

# A profile's report as text.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use Text::Wrap qw(wrap);

use Fastaes::Columns         qw(columns);
use Fastaes::Profile::Advice qw(percent);

our @EXPORT_OK = qw(profile_text);

my @HEADINGS = ('Cipher', 'Calls', 'Bytes', 'Typical size', 'Keys', 'CPU', 'Saving');
my %REMARKS  = (
    default  => q{},
    optional => 'optional mode',
    active   => 'runs on fastaes',
    lacking  => 'not in fastaes',
    foreign  => 'from another provider',
    unknown  => 'could not be timed',
);

sub profile_text ($report) {
    local $Text::Wrap::huge = 'overflow';    ## no critic (ProhibitPackageVars)
    my $heading = sprintf "\nfastaes profile: %s took %.2f s of CPU time in %.2f s.\n",
        $report->{command}[0], $report->@{qw(cpu_seconds seconds)};
    my @paragraphs = (
        $report->{verdict},
        $report->{advice}->@*,
        map { "Warning: $_." } $report->{warnings}->@*
    );
    return join "\n", $heading, _table($report->{ciphers}->@*),
        map { wrap(q{}, q{}, $_) . "\n" } @paragraphs;
}

sub _table (@ciphers) {
    return @ciphers ? columns('<>>>>>><', [@HEADINGS, q{}], map { _cells($_) } @ciphers) : ();
}

sub _cells ($cipher) {
    return [
        $cipher->{cipher},
        (map { _grouped($_) } $cipher->@{qw(calls bytes typical_size keys)}),
        percent($cipher->{share}),
        defined $cipher->{saving} ? percent($cipher->{saving}) : q{-},
        $REMARKS{$cipher->{fastaes}},
    ];
}

sub _grouped ($number) {
    return $number =~ s/(?<=\d)(?=(?:\d{3})+\z)/,/gxr;
}

1;
