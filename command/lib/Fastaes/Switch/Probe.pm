package Fastaes::Switch::Probe;

# Puts questions to libcrypto in a child process (command/probe), where a bad config harms nothing.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Fastaes::Switch::Settings;
use List::Util qw(first pairkeys pairs uniq);
use POSIX      qw(SIGALRM _exit dup2);

# An include may be a pipe, and another provider may wait for ever for its hardware.
my $PATIENCE_SECONDS = 60;

# Where Debian, Red Hat and most others keep the config, for when the probe cannot be asked.
my @USUAL_CONFIGS = qw(/usr/lib/ssl/openssl.cnf /etc/pki/tls/openssl.cnf /etc/ssl/openssl.cnf);

sub new ($class, $program, $patience = $PATIENCE_SECONDS) {
    return bless {program => $program, patience => $patience, facts => {}}, $class;
}

# A probe remembers its trials, so another one must read files that have changed.
sub afresh ($self, $patience = $self->{patience}) {
    return bless {$self->%{qw(program facts)}, patience => $patience}, __PACKAGE__;
}

# {features, version, folder}: the CPU's features, and OpenSSL's version and folder.
sub facts ($self) {
    my $answers = $self->{facts}{answers} //= $self->_ask(q{}, 'facts');
    return {features => [pairkeys _group($answers, 'cpu')], _group($answers, 'openssl')};
}

# The config that programs read unless OPENSSL_CONF names another.
sub system_config ($self) {
    return eval { $self->facts->{folder} . '/openssl.cnf' } // (first { -e } @USUAL_CONFIGS)
        // $USUAL_CONFIGS[-1];
}

sub is_at_least ($self, $major, $minor) {
    my @version = split /[.]/x, $self->facts->{version};
    return ($version[0] <=> $major || $version[1] <=> $minor) >= 0;
}

# What a program gets that starts with these variables:
#   error       OpenSSL's complaint about the config
#   providers   the build info of each provider that loads
#   served      the provider of each algorithm, by names such as "digest SHA1"
#   offered     the ciphers that fastaes offers
#   random      the provider of the random generator, if that works
sub program ($self, %environment) {
    local %ENV = (%ENV, %environment);
    return _result($self->_ask(q{}, 'program'));
}

# The same for the text of a config, with its `settings` (Fastaes::Switch::Settings). OpenSSL looks
# for includes in the working folder and not beside the file, so the text is all it takes.
sub trial ($self, $text, $entry = 'openssl_conf') {
    my $answers  = $self->{trials}{$entry}{$text} //= $self->_ask($text, trial => $entry);
    my $settings = Fastaes::Switch::Settings->new(
        {$answers->%{grep { !/\A=/x } keys $answers->%*}},
        error                  => _error($answers, 'parsing'),
        reads_activate_as_flag => $self->is_at_least(3, 3)
    );
    return {_result($answers)->%*, settings => $settings};
}

sub _result ($answers) {
    return {
        error   => _error($answers, 'parsing') // _error($answers, 'loading'),
        random  => {_group($answers, 'random')}->{provider},
        offered =>
            [uniq map { $_->[0] } grep { $_->[1] eq 'fastaes' } pairs _group($answers, 'offered')],
        map { $_ => {_group($answers, $_)} } qw(served providers),
    };
}

# {report, ciphers, kernels, modes, all_modes}, or {error} and empty lists, under these settings.
sub load ($self, $module, %settings) {
    local %ENV = (%ENV, settings_environment(%settings));

    # A config gives a file in the module folder with its suffix, and a program without.
    my $answers = $self->_ask(q{}, load => $module =~ s{\A[^/]+\K[.]so\z}{}xr);
    my %lists   = _group($answers, 'lists');
    return {
        report  => {_group($answers, 'providers')}->{fastaes},
        error   => _error($answers, 'loading'),
        ciphers => [pairkeys _group($answers, 'offered')],
        map { tr/-/_/r => [split /,/x, $lists{"fastaes-$_"} // q{}] } qw(kernels modes all-modes),
    };
}

sub mode_of ($cipher) {
    return $cipher =~ /wrap/xi ? 'wrap' : lc $cipher =~ s/\AAES-\d+-//xr;
}

# Gives a module that is loaded without the config the settings that it would have had.
sub settings_environment (%settings) {
    return
        map { ("FASTAES_\U$_" => $ENV{"FASTAES_\U$_"} || $settings{$_} || q{}) }
        Fastaes::Switch::Settings::module_settings();
}

# Returns {group => [name, value, ...]}.
sub _ask ($self, $input, @question) {
    my ($pid, $to_child, $from_child) = $self->_start(@question);
    {
        local $SIG{PIPE} = 'IGNORE';
        print {$to_child} $input;
        close $to_child;
    }
    my @fields = join(q{}, readline $from_child) =~ /([^\0]*)\0/gx;
    waitpid $pid, 0;

    my $signal = $? & 127;
    die "OpenSSL gave no answer within $self->{patience} seconds: an include or a provider blocks\n"
        if $signal == SIGALRM;
    die 'OpenSSL ', ($signal ? "died of signal $signal" : 'failed'), " in a child process\n"
        if $? != 0;

    my %answers;
    while (my ($group, @answer) = splice @fields, 0, 3) { push $answers{$group}->@*, @answer }
    return \%answers;
}

sub _start ($self, @question) {
    -x $self->{program} or die "its helper $self->{program} is missing\n";
    pipe my $input,      my $to_child or die "cannot make a pipe: $!\n";
    pipe my $from_child, my $output   or die "cannot make a pipe: $!\n";
    my $pid = fork // die "cannot run $self->{program}: $!\n";
    return ($pid, $to_child, $from_child) if $pid != 0;

    dup2(fileno $input,  0);
    dup2(fileno $output, 1);
    local $SIG{ALRM} = 'DEFAULT';
    alarm $self->{patience};    # it outlasts exec
    exec {$self->{program}} $self->{program}, @question or return _exit(127);
}

sub _group ($answers, $group) {
    return ($answers->{"=$group"} // [])->@*;
}

sub _error ($answers, $stage) {
    my $error = {_group($answers, 'error')}->{$stage};
    return 'an included file starts with a byte-order mark, which OpenSSL takes only in the first '
        . 'file that it reads: save it as UTF-8 without one'
        if ($error // q{}) =~ /HERE-->\xef\xbb\xbf/x;

    # OpenSSL runs the number of the line into the text before it.
    return $error
        && $error =~ tr/\0-\x1f/?/r =~ s/:?[ ]?(line[ ]\d+)\z/, at $1 (included lines count too)/xr;
}

1;
