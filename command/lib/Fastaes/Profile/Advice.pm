package Fastaes::Profile::Advice;

# Turns a profile's figures into a verdict, and into the settings that would help.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(any sum0 uniq);

our @EXPORT_OK = qw(advice percent verdict);

# Less than this share of the CPU time is lost in the noise of any real service.
my $WORTHWHILE = 0.02;

# Settings of other programs. The first whose patterns match a cipher's name and one of its programs
# applies.
my @SETTINGS = (
    {
        cipher  => qr/\ACHACHA20\z/x,
        program => qr/\Asshd/x,
        text    => 'sshd used ChaCha20-Poly1305, and it is the client that picks among the '
            . 'ciphers on offer. To move sessions to AES, put '
            . '`Ciphers aes256-gcm@openssh.com,aes128-gcm@openssh.com` in sshd_config.',
    },
    {
        cipher  => qr/\ACHACHA20\z/x,
        program => qr/\Assh\z/x,
        text    => 'ssh used ChaCha20-Poly1305. To prefer AES, put '
            . '`Ciphers ^aes256-gcm@openssh.com` in ssh_config.',
    },
    {
        cipher  => qr/\AAES-\d+-CBC\z/x,
        program => qr/\A(?:mariadbd|mysqld)\z/x,
        text    => 'MariaDB encrypts its files with CBC. With '
            . '`file_key_management_encryption_algorithm = AES_CTR` it uses CTR, which is faster. '
            . 'Data written under one algorithm cannot be read under the other: choose it for a '
            . 'new server, or dump and reload.',
    },
    {
        cipher  => qr/\A(?:CHACHA20-POLY1305|AES-\d+-CBC-HMAC-.*)\z/x,
        program => qr/./x,
        text    => 'fastaes does not have CIPHER. If that is for TLS or a VPN, put AES-GCM first '
            . "in the program's list of ciphers, and profile it again.",
    },
);

sub percent ($share) {
    return sprintf '%.1f%%', 100 * $share;
}

sub _is_worthwhile ($share) {
    return $share >= $WORTHWHILE;
}

# Both take the report of Fastaes::Command::Profile.
sub advice ($report) {
    my @ciphers = $report->{ciphers}->@*;
    my @weighty = grep { _matters($_, $report) } @ciphers;
    return uniq((map { _program_setting($_) } @weighty), _modes_setting($report),
        _losses(@ciphers));
}

# A cipher matters if it takes a noticeable part of the time, or carries much of the data.
sub _matters ($cipher, $report) {
    my $all_bytes = sum0 map { $_->{bytes} } $report->{ciphers}->@*;
    return _is_worthwhile($cipher->{share}) || $cipher->{bytes} > $all_bytes / 10;
}

sub _program_setting ($cipher) {
    for my $setting (grep { $cipher->{cipher} =~ $_->{cipher} } @SETTINGS) {
        return $setting->{text} =~ s/CIPHER/$cipher->{cipher}/xr
            if any { $_ =~ $setting->{program} } $cipher->{programs}->@*;
    }
    return;
}

sub _modes_setting ($report) {
    my @ciphers = grep { $_->{fastaes} eq 'optional' && $_->{saving} > 0 } $report->{ciphers}->@*;
    my $saving  = sum0 map { $_->{saving} } @ciphers;
    return if !_is_worthwhile($saving);

    my $modes = join q{,}, uniq $report->{modes}->@*, map { $_->{mode} } @ciphers;
    return sprintf 'fastaes serves %2$s only when asked to, and that saves %1$s. Read what '
        . 'docs/compatibility.md says of the mode, and then add `--modes %3$s` to `fastaes enable`.',
        percent($saving), _names(@ciphers), $modes;
}

sub _losses (@ciphers) {
    return map { "fastaes is slower than OpenSSL on $_->{cipher} at these sizes." }
        grep { _is_worthwhile(-($_->{saving} // 0)) } @ciphers;
}

sub verdict ($report) {
    my ($saving, $most) = $report->@{qw(saving saving_with_modes)};
    return sprintf "fastaes would save about %s of this command's CPU time, with the modes below.",
        percent($most)
        if _is_worthwhile($most - $saving);
    return sprintf "fastaes would save about %s of this command's CPU time.", percent($saving)
        if _is_worthwhile($saving);

    my @untimed = grep { $_->{fastaes} eq 'unknown' } $report->{ciphers}->@*;
    return 'The saving on ' . _names(@untimed) . ' is unknown.' if @untimed;
    return 'Cannot tell, because ' . _blindness($report)        if !$report->{ciphers}->@*;
    return 'Nothing to gain, because ' . _obstacle($report) . q{.};
}

# Why no cipher was seen, and what to do instead.
sub _blindness ($report) {
    return 'the command did not load the profiling library, as happens with file capabilities or '
        . 'another architecture. Time it with and without fastaes enabled.'
        if !$report->{programs_followed};
    my $delegated =
          'If it only asks a manager to start the work, as `systemctl restart` does, stop '
        . q{the service and profile the service's own command.};
    return 'the command asked OpenSSL for no cipher in this run. Give it its usual work. '
        . $delegated
        if $report->{programs_with_openssl};
    return
        'the command has no shared libcrypto of OpenSSL 3 or later. If it has OpenSSL built in, as '
        . 'Node does, time it with and without `fastaes run`. '
        . $delegated;
}

sub _obstacle ($report) {
    my @ciphers = $report->{ciphers}->@*;
    my @weighty = grep { _matters($_, $report) } @ciphers;
    @weighty = @ciphers if !@weighty;
    my %by_state;
    push $by_state{$_->{fastaes}}->@*, $_ for @weighty;
    my $share = sum0 map { $_->{share} } @ciphers;

    return 'fastaes already serves ' . _names($by_state{active}->@*) if $by_state{active};
    if (!$by_state{default} && !$by_state{optional}) {
        return 'fastaes does not have ' . _names($by_state{lacking}->@*) if $by_state{lacking};
        return sprintf '%s comes from "%s", not from the default provider',
            $weighty[0]->@{qw(cipher provider)};
    }
    return sprintf 'ciphers take only %s of the CPU time, and fastaes would save %s',
        percent($share), percent($report->{saving})
        if $share < 5 * $WORTHWHILE;
    return 'fastaes is hardly faster than OpenSSL on ' . _names(@weighty) . ' at these sizes';
}

sub _names (@ciphers) {
    return join ' and ', uniq map { $_->{cipher} } @ciphers;
}

1;
