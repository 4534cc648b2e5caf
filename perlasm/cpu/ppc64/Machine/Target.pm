package Machine::Target;

# A 64-bit POWER CPU with AltiVec: 32 registers of 16 bytes. The build names the byte order and the
# version of the ELF ABI in the environment.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent qw(Perlasm::Target);

sub new       ($class)    { return $class->SUPER::new(16, 'pair_shuffles') }
sub named     ($class, $) { return $class->new }
sub registers ($self)     { return 32 }

sub is_little_endian ($self) { return ($ENV{PPC64_ENDIAN}  // 'little') eq 'little' }
sub has_descriptors  ($self) { return ($ENV{PPC64_ELF_ABI} // 2) == 1 }

1;
