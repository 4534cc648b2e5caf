package Machine::Target;

# An AArch64 CPU: 32 NEON registers of 16 bytes, and any of the features aes, pmull, sha3 and dit.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent          qw(Perlasm::Target);
use Exporter        qw(import);
use Perlasm::Target qw(target with_target);

our @EXPORT_OK = qw(target with_target);

sub new ($class, @features) { return $class->SUPER::new(16, @features) }

my %FEATURES = (neon => [], armv8 => [qw(aes pmull)], armv8_eor3 => [qw(aes pmull sha3)]);

# The target of a kernel.
sub named ($class, $kernel) {
    return $class->new(($FEATURES{$kernel} // die "no kernel '$kernel'\n")->@*);
}

sub registers ($self) { return 32 }

# For the assembler's .arch, so that it too refuses what the target lacks.
sub architecture ($self) {
    return join q{+},
        $self->has('dit') ? 'armv8.4-a' : $self->has('sha3') ? 'armv8.2-a' : 'armv8-a',
        $self->has('aes') || $self->has('pmull') ? 'aes'  : (),
        $self->has('sha3')                       ? 'sha3' : ();
}

1;
