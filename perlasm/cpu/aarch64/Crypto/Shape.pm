package Crypto::Shape;

# The sizes that the AES and GHASH halves of armv8-crypto agree on.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter        qw(import);
use Perlasm::Layout qw(offset_of);
use Perlasm::Memory qw(at);

our @EXPORT_OK = qw(chunk_blocks chunk_bytes short_blocks short_bytes field);

# Eight blocks in flight cover the latency of AES on four units.
sub chunk_blocks () { return 8 }
sub chunk_bytes ()  { return 16 * chunk_blocks() }

# Up to this length, a message takes a routine with no loop and needs only the first powers of H.
sub short_blocks () { return 4 }
sub short_bytes ()  { return 16 * short_blocks() }

# field($message, 'gcm_state.counter')
sub field ($pointer, $name) { return at($pointer, offset_of($name)) }

1;
