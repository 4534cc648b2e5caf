package Machine::Target;

# A 32-bit Arm CPU with NEON: 16 registers of 16 bytes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent qw(Perlasm::Target);

sub new       ($class)    { return $class->SUPER::new(16) }
sub named     ($class, $) { return $class->new }
sub registers ($self)     { return 16 }

1;
