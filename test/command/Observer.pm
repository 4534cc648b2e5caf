package Observer;

# Runs observe.c on one release of OpenSSL, to compare configs with fastaes and without.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

use Harness::OpenSSL qw(for_each_release);
use Harness::Process qw(must_run);
use Tool             qw(compiled);

our @EXPORT_OK = qw(accelerator_section observers);

# The section [fast] of a config, which activates accelerator.c.
sub accelerator_section () {
    state $module = compiled('accelerator.c', undef, qw(-shared -fPIC));
    return "[fast]\nmodule = $module\nactivate = 1\n";
}

# One for the system's OpenSSL, and one for each other release.
sub observers () {
    my @observers;
    my $add = sub ($prefix, $release) {
        push @observers,
            bless {
            release => $release,
            program => compiled('observe.c', $prefix, qw(-lssl -lcrypto))
            },
            __PACKAGE__;
    };
    $add->(undef, 'the system');
    for_each_release('3.0', $add);
    return @observers;
}

sub release ($self) {
    return $self->{release};
}

# Takes the program's `choices`, and a command to run it `within`.
sub sees ($self, $config, %options) {
    my @command = (($options{within} // [])->@*, $self->{program}, ($options{choices} // [])->@*);
    return {must_run(\@command, env => {OPENSSL_CONF => $config}) =~ /^(.+)=(.*)$/gxm};
}

# What differs between two results, as text. AES may move to fastaes, but only if it was there before.
sub differences ($without, $with) {
    return join ', ', map { "$_: $without->{$_} became $with->{$_}" }
        grep {
        $with->{$_} ne $without->{$_}
            && !(/\AAES/x && $with->{$_} eq 'FastAES' && $without->{$_} ne 'none')
        }
        sort keys $without->%*;
}

1;
