package Machine::Transfer;

# Moves vectors between memory and registers. In a register, byte i of memory is always AltiVec's
# element i, which is how vperm counts. A little-endian CPU loads and stores them the other way
# round, so there each transfer also reverses them.
#
# lvx and stvx ignore an address's low four bits. So an unaligned load picks its bytes from the two
# aligned vectors that hold them, which lie on no other page. An unaligned store must leave its
# neighbours alone, and goes through the stack and a general register.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use Machine::Operand qw(access access_indexed line named);
use Perlasm::Memory  qw(aligned_at is_memory);
use Perlasm::Target  qw(target);
use Perlasm::Unit    qw(pooled_bytes pool_offset);

our @EXPORT_OK = qw(
    vector_constant bytes_of_constant load store load_half move_to_vector clear
    zeros reversal load_reversal staging
);

my ($SCRATCH, $CONSTANTS) = map { named($_) } qw(r0 r11);
my ($UPPER,   $SELECTOR)  = map { named($_) } qw(v0 v1);

# Machine::Function fills these two registers on entry. `staging` is 16 bytes just below the stack
# pointer, through which vectors pass to and from general registers; it is wiped on return.
sub zeros ()    { return named('v2') }
sub reversal () { return named('v3') }
sub staging ()  { return aligned_at(named('r1'), -16) }

my %constant_at;

sub vector_constant ($name, $bytes) {
    my $offset = pool_offset(pooled_bytes($name, $bytes, 16));
    $constant_at{$offset} = substr $bytes, 0, 16;
    return aligned_at($CONSTANTS, $offset);
}

# The bytes of an operand, if they are known now.
sub bytes_of_constant ($operand) {
    my @terms = is_memory($operand) ? $operand->registers : ();
    return @terms == 1 && $CONSTANTS->is($terms[0]) ? $constant_at{$operand->offset} : undef;
}

sub clear ($vector) { return line('vxor', $vector, $vector, $vector) }

sub _reverse ($result, $vector) { return line('vperm', $result, $vector, $vector, reversal()) }

sub _load_unaligned ($vector, $memory) {
    return (
        access_indexed('lvx', $UPPER,  $memory->plus(15)),
        access_indexed('lvx', $vector, $memory),
        access_indexed(
            'lvsl', $SELECTOR, $memory->offset % 16 ? $memory : $memory->plus(-$memory->offset)
        ),
        target->is_little_endian ? (map { _reverse($_, $_) } $vector, $UPPER) : (),
        line('vperm', $vector, $vector, $UPPER, $SELECTOR),
    );
}

sub load ($vector, $memory) {
    return _load_unaligned($vector, $memory)       if !$memory->is_aligned;
    return access_indexed('lvx', $vector, $memory) if !target->is_little_endian;
    my $bytes = bytes_of_constant($memory)
        // return (access_indexed('lvx', $vector, $memory), _reverse($vector, $vector));
    return access_indexed('lvx', $vector, vector_constant('reversed', scalar reverse $bytes));
}

sub load_reversal () {
    return load(reversal(), vector_constant('reversal', pack 'C*', reverse 0 .. 15));
}

sub _copy_half ($to, $from) { return (access('ld', $SCRATCH, $from), access('std', $SCRATCH, $to)) }

sub store ($memory, $vector) {
    return (store(staging(), $vector),
        map { _copy_half($memory->plus($_), staging()->plus($_)) } 0, 8)
        if !$memory->is_aligned;
    return access_indexed('stvx', $vector, $memory) if !target->is_little_endian;
    return (_reverse($UPPER, $vector), access_indexed('stvx', $UPPER, $memory));
}

sub _load_padded ($vector, @fill) {
    return (access_indexed('stvx', zeros(), staging()), @fill, load($vector, staging()));
}

sub load_half ($vector, $memory) { return _load_padded($vector, _copy_half(staging(), $memory)) }

sub move_to_vector ($vector, $register) {
    return _load_padded($vector,
        target->is_little_endian
        ? access('stw', $register, staging())
        : access_indexed('stwbrx', $register, staging()));
}

1;
