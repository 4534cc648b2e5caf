package Fastaes::Caveats;

# What the user should know about a proposal (Fastaes::Proposal) that passed its trial.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter           qw(import);
use Fastaes::Diagnosis qw(module_risks);
use Fastaes::Diversion;
use Fastaes::Syntax qw(included_path last_pragma);
use List::Util      qw(first);

our @EXPORT_OK = qw(notes_on warnings_about);

sub warnings_about ($proposal) {
    my $holder = $proposal->{holder};
    return (
        (
            map { "the new lines hide an error in the config: $_" }
                $proposal->{trial}->before->{error} // ()
        ),
        module_risks($proposal->{module}, $holder->path),
        _choices_not_kept($proposal),
        (map { "the mode $_ failed its trial, and is left off" } $proposal->{failed}->@*),
        _unlike_services($proposal->{site}->own_text),
        $holder->is_inline
            || $proposal->{by_hand} || !Fastaes::Diversion::is_conffile($holder->path)
        ? ()
        : $holder->path
            . ' is a dpkg conffile, so unattended-upgrade will hold back an update that changes it',
    );
}

sub _choices_not_kept ($proposal) {
    return (
        (
            map { "fastaes takes AES over from the provider \"$_\"" }
                ($proposal->{displaced} // [])->@*
        ),
        map { "the empty value of $_ is overridden: disable fastaes before you fill it in" }
            sort keys(($proposal->{plan}{replace} // {})->%*),
    );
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
    return (
        $proposal->{passed_over} // (),
        $holder->is_inline ? 'this file is for OpenSSL 3 and later: OpenSSL 1.x fails on it' : (),
        $holder->path eq Fastaes::Diversion::link_path()
            && !$proposal->{options}{outer}
        ? $proposal->{site}->path
            . ' is unchanged and still counts. A program that opens it directly goes without fastaes'
        : (),
        $proposal->{sets_random}
        ? q{OpenSSL's random generator would move to fastaes, so the config now keeps it off. That }
            . 'replaces a query that a program gives to RAND_set_DRBG_type before it loads the config'
        : (),
        $proposal->{probe}->is_at_least(3, 5)
        ? 'a program that keeps keys as EVP_SKEY objects can fail where key and cipher have '
            . 'different providers: see fastaes(1)'
        : (),
    );
}

1;
