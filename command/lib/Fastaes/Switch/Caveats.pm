package Fastaes::Switch::Caveats;

# What the user should know about a proposal (Fastaes::Switch::Proposal) that passed its trial.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                   qw(import);
use Fastaes::Switch::Diagnosis qw(module_risks);
use Fastaes::Switch::Diversion;
use Fastaes::Switch::Syntax qw(included_path last_pragma);
use List::Util              qw(first);

our @EXPORT_OK = qw(notes_on warnings_about);

sub warnings_about ($proposal) {
    my $holder   = $proposal->{holder};
    my @warnings = module_risks($proposal->{module}, $holder->path);
    push @warnings, "the new lines hide an error in the config: $_"
        for $proposal->{trial}->before->{error} // ();
    push @warnings, "fastaes takes AES over from the provider \"$_\""
        for ($proposal->{displaced} // [])->@*;
    push @warnings, "the empty value of $_ is overridden: disable fastaes before you fill it in"
        for sort keys(($proposal->{plan}{replace} // {})->%*);
    push @warnings, "the mode $_ failed its trial, and is left off" for $proposal->{failed}->@*;
    push @warnings,
        $holder->path . ' is a dpkg conffile: unattended-upgrade holds back updates that change it'
        if !$proposal->{by_hand} && Fastaes::Switch::Diversion::is_conffile($holder->path);
    return @warnings, _unlike_services($proposal->{site}->own_text);
}

# Ways in which a service may see something other than what the trial saw.
sub _unlike_services ($text) {
    my $has_folder = $ENV{OPENSSL_CONF_INCLUDE} || defined last_pragma($text, 'includedir');
    my $relative   = first { !$has_folder && /\A[\w.]/x } map { included_path($_) } split /^/xm,
        $text;
    return (
        (
            map  { "$_ is set here and counted in the trial, but services will not have it" }
            grep { $ENV{$_} } qw(FASTAES_KERNEL FASTAES_GHASH)
        ),
        $ENV{FASTAES_MODES} ? 'FASTAES_MODES is set here and was ignored: use --modes' : (),
        defined $relative
        ? "each program looks for the include \"$relative\" in its own working folder, "
            . 'and the trial looked only in this one'
        : (),
    );
}

sub notes_on ($proposal) {
    my $holder = $proposal->{holder};
    my @notes  = $proposal->{passed_over} // ();
    push @notes,
        'this file is for OpenSSL 3 and later: OpenSSL 1.x finds an error in it, and some programs then exit'
        if $holder->is_inline;
    push @notes,
          $proposal->{site}->path
        . ' is unchanged, and is included. Programs that open it directly go without fastaes, '
        . 'and OpenSSL 1.1.0 and older do not follow the include'
        if $holder->path eq Fastaes::Switch::Diversion::link_path();
    push @notes,
        q{OpenSSL's random generator would move to fastaes, so the config keeps it off. That }
        . 'replaces a query that a program gives to RAND_set_DRBG_type before it loads the config'
        if $proposal->{sets_random};
    push @notes,
        'a program that keeps keys as EVP_SKEY objects can fail where key and cipher have '
        . 'different providers: see fastaes(1)'
        if $proposal->{probe}->is_at_least(3, 5);
    return @notes;
}

1;
