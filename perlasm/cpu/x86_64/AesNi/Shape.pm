package AesNi::Shape;

# The sizes and the byte order that the AES and GHASH halves of the hardware kernels agree on.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Perlasm::Layout  qw(offset_of);
use Machine::Operand qw(aligned_at);
use Machine::Target  qw(target);
use Machine::Vector  qw(lane_constant pshufb);

our @EXPORT_OK = qw(chunk_vectors chunk_bytes short_bytes field reverse_bytes);

# Eight vectors in flight cover the latency of AES on two units.
sub chunk_vectors () { return 8 }
sub chunk_bytes ()   { return chunk_vectors() * target->width }

# Up to this length, a message takes a routine with no loop and needs only the first powers of H.
sub short_bytes () { return 64 }

# field($message, 'gcm_state.counter')
sub field ($pointer, $name) { return aligned_at($pointer, offset_of($name)) }

# Counters are added, and GHASH is multiplied, with each block's bytes reversed.
sub reverse_bytes ($result, $source) {
    return pshufb($result, $source, lane_constant('reversal', pack 'C*', reverse 0 .. 15));
}

1;
