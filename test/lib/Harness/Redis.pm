package Harness::Redis;

# The command lines of a Redis that speaks only TLS on loopback, and of its clients.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Harness::Files    qw(scratch_folder);
use Harness::Loopback qw(free_port make_certificate);
use Harness::Process  qw(find_program);

sub new ($class) {
    my $self = bless {folder => scratch_folder(), port => free_port()}, $class;
    $self->@{qw(certificate key)} = make_certificate($self->{folder});
    return $self;
}

sub port ($self) {
    return $self->{port};
}

sub server ($self) {
    return (
        find_program('redis-server'), qw(--bind 127.0.0.1 --port 0 --tls-auth-clients no),
        '--save'          => q{},
        '--dir'           => $self->{folder},
        '--tls-port'      => $self->{port},
        '--tls-cert-file' => $self->{certificate},
        '--tls-key-file'  => $self->{key},
    );
}

# Makes so many SET requests and as many GETs, on ten connections.
sub benchmark ($self, $requests) {
    return [
        find_program('redis-benchmark'), qw(-h 127.0.0.1 --tls -q -c 10 -t), 'set,get',
        -n         => $requests,
        -p         => $self->{port},
        '--cacert' => $self->{certificate},
    ];
}

1;
