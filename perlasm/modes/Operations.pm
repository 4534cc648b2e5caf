package modes::Operations;

# The list of AES operations. From it come C's `enum aes_operation` (aes_operations.pl), each kernel's
# routines and its table of them, their contracts, and the rows that the tests go through.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp            qw(confess);
use Exporter        qw(import);
use List::Util      qw(first pairmap);
use Perlasm::Layout qw(layout_constant);

our @EXPORT_OK = qw(aes_operations aes_operation block_operations);

# The caller's side of OCB's contract.
my $OCB_RULES = <<~'END';
    The caller sees to it that
    - blocks_done plus this call's blocks is at most OCB_RUN_BLOCKS;
    - a call that starts between two multiples of OCB_STEPS ends at the second, or before it;
    - `steps` is filled as far as this call reaches from the multiple before it. Its last entry
      changes from one multiple to the next, but only a call that starts between them uses it;
    - `doublings` is filled as far as these blocks need. The last block of every run takes
      doublings[12], so for blocks 8192, 16384, ... of a message the true L must be put there.
    A routine may read, but not use, the entries beyond.
    END

my %ECB = (mode => 'modes::Mode', is_required => 1, state => 'number', advances => []);
my %OCB = (
    mode          => 'modes::Ocb',
    state         => 'ocb_state',
    advances      => [qw(offset checksum)],
    most_bytes    => 16 * layout_constant('OCB_RUN_BLOCKS'),
    hardware_only => 1,    # the mode holds three registers, which software rounds cannot spare
);
my %XTS =
    (mode => 'modes::Xts', advances => []);    # threads may share the context that holds the tweak
my %WRAP = (mode => 'modes::Wrap', is_serial => 1, hardware_only => 1);

# summary         what it does, for the comments of the generated code
# mode            the class that supplies it to modes::Batches. It takes whole blocks. The kinds of
#                 CTR have none, take any length, and use up a counter for a partial block too
# is_serial       each block waits for the one before
# runs_backwards  it runs the inverse of AES, and so takes an inverted key
# undoes          the operation of which it is the inverse
# is_required     every kernel has it. provider/kernels/fall_backs.c builds the others from these
# hardware_only   kernels without AES instructions leave it to that fall-back
# state, advances the type of its state and the fields that it changes, if not chain_state's `chain`
my @ROWS = (
    AES_ECB_ENCRYPT => {summary => 'ECB encryption. The state is unused.', %ECB},
    AES_ECB_DECRYPT => {
        summary        => 'ECB decryption. The state is unused.',
        undoes         => 'AES_ECB_ENCRYPT',
        runs_backwards => 1,
        %ECB,
    },
    AES_CBC_ENCRYPT => {
        summary     => 'CBC encryption. The chain is the last block of ciphertext.',
        mode        => 'modes::Cbc',
        is_serial   => 1,
        is_required => 1,
    },
    AES_CTR32 => {
        summary => 'CTR. The chain is the counter, whose last 32 bits count, big-endian, and wrap.',
        is_required => 1,
    },
    AES_CTR32_PUBLIC => {
        summary => 'As AES_CTR32, but the counter may steer branches and addresses.',
        public  => ['state.chain'],
    },
    AES_CTR32_LITTLE_ENDIAN =>
        {summary => q{GCM-SIV's CTR: the first 32 bits of the chain count, little-endian.}},
    AES_CBC_DECRYPT => {
        summary        => 'CBC decryption. The chain is the last block of ciphertext.',
        mode           => 'modes::Cbc',
        undoes         => 'AES_CBC_ENCRYPT',
        runs_backwards => 1,
    },
    AES_CFB_ENCRYPT => {
        summary   => 'CFB encryption. The chain is the last block of ciphertext.',
        mode      => 'modes::Cfb',
        is_serial => 1,
    },
    AES_CFB_DECRYPT => {
        summary => 'CFB decryption. The chain is the last block of ciphertext.',
        mode    => 'modes::Cfb',
        undoes  => 'AES_CFB_ENCRYPT',
    },
    AES_XTS_ENCRYPT => {
        summary =>
            'XTS encryption, without stealing. The chain is the first tweak, and is only read.',
        %XTS,
    },
    AES_XTS_DECRYPT => {
        summary        => 'XTS decryption, under the same rules as its encryption.',
        undoes         => 'AES_XTS_ENCRYPT',
        runs_backwards => 1,
        %XTS,
    },
    AES_OCB_ENCRYPT => {summary => "OCB encryption. $OCB_RULES", %OCB},
    AES_OCB_DECRYPT => {
        summary        => 'OCB decryption, under the same rules as its encryption.',
        undoes         => 'AES_OCB_ENCRYPT',
        runs_backwards => 1,
        %OCB,
    },
    AES_WRAP_ENCRYPT => {
        summary =>
            "The steps of key wrap. The chain's first half is XORed onto a block, which goes\n"
            . 'through AES and becomes both output and chain.',
        %WRAP,
    },
    AES_WRAP_DECRYPT => {
        summary        => 'As AES_WRAP_ENCRYPT with AES backwards, which is not its inverse.',
        runs_backwards => 1,
        %WRAP,
    },
);

# Each also gets its `constant`, and the `name` that its routines end with.
my @OPERATIONS = pairmap {
    +{
        state    => 'chain_state',
        advances => ['chain'],
        $b->%*,
        constant => $a,
        name     => lc $a =~ s/\AAES_|32//grxms
    }
}
@ROWS;

# The required ones come first.
sub aes_operations () {
    return ((grep { $_->{is_required} } @OPERATIONS), grep { !$_->{is_required} } @OPERATIONS);
}

sub aes_operation ($name) {
    return (first { $_->{name} eq $name } @OPERATIONS) // confess "no operation '$name'";
}

sub block_operations () {
    my @rows = sort { $a->{name} cmp $b->{name} } grep { $_->{mode} } @OPERATIONS;
    return @rows;
}

1;
