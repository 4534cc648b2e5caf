package modes::Operations;

# The operations of include/kernel.h that take whole blocks, as routines around any method.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Machine  qw(function);
use modes::Batches;
use modes::Cbc;
use modes::Cfb;
use modes::Contracts qw(contract_of);
use modes::Mode;
use modes::Ocb;
use modes::Wrap;
use modes::Xts;

our @EXPORT_OK = qw(block_operations block_routine rounds_direction);

# `rounds` is the direction in which AES itself runs, where that is not the operation's.
my %OPERATIONS = (
    ecb_encrypt  => {mode => 'modes::Mode'},
    ecb_decrypt  => {mode => 'modes::Mode'},
    cbc_encrypt  => {mode => 'modes::Cbc', is_serial => 1},
    cbc_decrypt  => {mode => 'modes::Cbc'},
    cfb_encrypt  => {mode => 'modes::Cfb', is_serial => 1},
    cfb_decrypt  => {mode => 'modes::Cfb', rounds    => 'encrypt'},
    xts_encrypt  => {mode => 'modes::Xts'},
    xts_decrypt  => {mode => 'modes::Xts'},
    ocb_encrypt  => {mode => 'modes::Ocb'},
    ocb_decrypt  => {mode => 'modes::Ocb'},
    wrap_encrypt => {mode => 'modes::Wrap', is_serial => 1},
    wrap_decrypt => {mode => 'modes::Wrap', is_serial => 1},
);

sub block_operations () {
    my @names = sort keys %OPERATIONS;
    return @names;
}

sub rounds_direction ($operation) {
    return $OPERATIONS{$operation}{rounds} // $operation =~ s/.*_//rxms;
}

# Takes the routine's `name` and `target`, the type of its `key`, and the `sizes` of its batches.
# new_method(key, direction) makes the method. A `mode` replaces the operation's own. `is_short`,
# `is_one_batch` and `bulk_size` are for modes::Batches, `dispatch` is for `function`, and
# `lengths` narrow the contract.
sub block_routine ($operation, %spec) {
    my $row         = $OPERATIONS{$operation};
    my ($direction) = $operation =~ /_(\w+)\z/xms;
    my $body        = sub ($key, $state, $in, $out, $bytes) {
        my $batches = modes::Batches->new(
            state     => $state,
            in        => $in,
            out       => $out,
            bytes     => $bytes,
            direction => $direction,
            mode      => $spec{mode} // $row->{mode},
            method    => $spec{new_method}->($key, rounds_direction($operation)),
            sizes     => $row->{is_serial} ? [1] : $spec{sizes},
            %spec{qw(is_short is_one_batch bulk_size)},
        );
        return $row->{is_serial} ? $batches->run_serially : $batches->run_on_blocks;
    };
    return function(
        %spec{qw(name dispatch)},
        target => $row->{is_serial} ? $spec{target}->one_lane : $spec{target},
        contract_of($operation, $spec{key}, ($spec{lengths} // {})->%*),
        body => $body,
    );
}

1;
