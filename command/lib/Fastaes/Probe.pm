package Fastaes::Probe;

# Puts questions to libcrypto in a child process (command/probe), where a bad config harms nothing.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Fastaes::Switch::Settings;
use Fastaes::Process::Usage qw(process_usage);
use List::Util              qw(pairkeys pairs uniq);
use POSIX                   qw(SIGALRM _exit dup2);

# An include may be a pipe, and another provider may wait for ever for its hardware.
my $PATIENCE_SECONDS = 60;

sub new ($class, $program, $patience = $PATIENCE_SECONDS) {
    return bless {program => $program, patience => $patience}, $class;
}

# It remembers what it has read, so another one must read files that have changed.
sub afresh ($self, $patience = $self->{patience}) {
    return bless {$self->%{qw(program facts)}, patience => $patience}, __PACKAGE__;
}

# {features, version, config, system_config}
sub facts ($self) {
    my $answers = $self->{facts} //= $self->_ask(q{}, 'facts');
    my %openssl = _group($answers, 'openssl');
    return {
        features      => [pairkeys _group($answers, 'cpu')],
        version       => $openssl{version},
        config        => $openssl{config},
        system_config => "$openssl{folder}/openssl.cnf",
    };
}

sub is_at_least ($self, $major, $minor) {
    my @version = split /[.]/x, $self->facts->{version};
    return ($version[0] <=> $major || $version[1] <=> $minor) >= 0;
}

# OpenSSL resolves includes from the working folder, not from the file, so the text is all it takes.
sub settings ($self, $text) {
    my $answers = $self->{settings_of}{$text} //= $self->_ask($text, 'settings');
    my $error   = _error($answers);

    # OpenSSL runs the number into the text before it.
    $error =~ s/:?[ ]?(line[ ]\d+)\z/, at $1 (included lines count too)/x if $error;
    return Fastaes::Switch::Settings->new(
        $answers,
        error                  => $error,
        reads_activate_as_flag => $self->is_at_least(3, 3)
    );
}

# What a program gets from this config:
#   error       OpenSSL's complaint about it
#   providers   the build info of each provider that loads
#   served      the provider of each algorithm, by names such as "digest SHA1"
#   offered     the ciphers that fastaes offers
#   random      the provider of the random generator, if that works
#   use         the state of fastaes (see Fastaes::Process::Usage) once the generator has run
sub trial ($self, $text, $entry) {
    my ($use, $answers);
    $answers = $self->_converse($text, sub ($pid) { $use = process_usage($pid)->{state} },
        trial => $entry);
    return {
        error   => _error($answers),
        use     => $use,
        random  => {_group($answers, 'random')}->{provider},
        offered =>
            [map { $_->[0] } grep { $_->[1] eq 'fastaes' } pairs _group($answers, 'offered')],
        map { $_ => {_group($answers, $_)} } qw(served providers),
    };
}

# {report, ciphers, kernels, modes, all_modes}, or {error} and empty lists, under the settings of a
# provider's section.
sub load ($self, $module, %section) {
    local %ENV = (%ENV, settings_environment(%section));
    my $answers = $self->_ask(q{}, load => $module);
    my (undef, $report) = _group($answers, 'providers');
    my @ciphers = pairkeys _group($answers, 'offered');
    my %lists   = _group($answers, 'lists');
    my ($kernels, $modes, $all_modes) =
        map { [split /,/x, $lists{"fastaes-$_"} // q{}] } qw(kernels modes all-modes);

    # A module of release 0.1 has no lists.
    $modes = $all_modes = [uniq map { mode_of($_) } @ciphers] if !$all_modes->@*;
    return {
        report    => $report,
        error     => _error($answers),
        ciphers   => \@ciphers,
        kernels   => $kernels,
        modes     => $modes,
        all_modes => $all_modes,
    };
}

sub mode_of ($cipher) {
    return lc $cipher =~ s/\AAES-\d+-//xr;
}

# Gives a module that is loaded without the config the settings that it would have had.
sub settings_environment (%section) {
    return
        map { ("FASTAES_\U$_" => $ENV{"FASTAES_\U$_"} || $section{$_} || q{}) }
        qw(kernel ghash modes counters);
}

sub _ask ($self, $input, @question) {
    return $self->_converse($input, sub ($) { }, @question);
}

# Returns {group => [name, value, ...]}. $inspect is given the child's PID once it has answered.
sub _converse ($self, $input, $inspect, @question) {
    my ($pid, $to_child, $from_child) = $self->_start(@question);
    {
        local $SIG{PIPE} = 'IGNORE';
        print {$to_child} $input;
        close $to_child;
    }
    my ($answers, $is_complete) = _read_answers($from_child);
    $inspect->($pid) if $is_complete;
    close $from_child;
    waitpid $pid, 0;
    return $answers if $is_complete && $? == 0;

    my $signal = $? & 127;
    die "OpenSSL gave no answer within $self->{patience} seconds: an include or a provider blocks\n"
        if $signal == SIGALRM;
    die 'OpenSSL ', ($signal ? "died of signal $signal" : 'failed'),
        " in a child process ($question[0])\n";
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

sub _read_answers ($pipe) {
    local $/ = "\0";
    my (%answers, @fields);
    while (defined(my $field = readline $pipe)) {
        chomp $field;
        next if push(@fields, $field) < 3;
        my ($group, $name, $value) = splice @fields;
        return (\%answers, 1) if $group eq q{=} && $name eq 'end';
        push $answers{$group}->@*, $name, $value;
    }
    return;
}

sub _group ($answers, $group) {
    return ($answers->{$group} // [])->@*;
}

sub _error ($answers) {
    my (undef, $error) = _group($answers, q{=});
    return 'an included file starts with a byte-order mark, which OpenSSL takes only in the first '
        . 'file that it reads: save it as UTF-8 without one'
        if ($error // q{}) =~ /HERE-->\xef\xbb\xbf/x;
    return $error && $error =~ tr/\0-\x1f/?/r;
}

1;
