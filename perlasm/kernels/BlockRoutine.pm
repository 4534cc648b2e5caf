package kernels::BlockRoutine;

# Makes the routine of an operation on whole blocks, around any method.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter     qw(import);
use Machine      qw(function);
use Module::Load qw(load);
use modes::Batches;
use modes::Contracts  qw(contract_of);
use modes::Operations qw(aes_operation);

our @EXPORT_OK = qw(block_routine rounds_direction);

# The direction in which AES itself runs.
sub rounds_direction ($row) { return $row->{runs_backwards} ? 'decrypt' : 'encrypt' }

# Takes the routine's `name` and `target`, the type of its `key`, and the `sizes` of its batches.
# new_method(key, direction) makes the method. A `mode` replaces the operation's own. `is_short`,
# `is_one_batch` and `bulk_size` are for modes::Batches, `dispatch` and `remark` are for `function`,
# and `lengths` narrow the contract.
sub block_routine ($operation, %spec) {
    my $row  = aes_operation($operation);
    my $mode = $spec{mode} // $row->{mode};
    load($mode);
    my $body = sub ($key, $state, $in, $out, $bytes) {
        my $batches = modes::Batches->new(
            state     => $state,
            in        => $in,
            out       => $out,
            bytes     => $bytes,
            direction => $operation =~ /_decrypt\z/xms ? 'decrypt' : 'encrypt',
            mode      => $mode,
            method    => $spec{new_method}->($key, rounds_direction($row)),
            sizes     => $row->{is_serial} ? [1] : $spec{sizes},
            %spec{qw(is_short is_one_batch bulk_size)},
        );
        return $row->{is_serial} ? $batches->run_serially : $batches->run_on_blocks;
    };
    return function(
        %spec{qw(name dispatch remark)},
        target => $row->{is_serial} ? $spec{target}->one_lane : $spec{target},
        contract_of($operation, $spec{key}, ($spec{lengths} // {})->%*),
        body => $body,
    );
}

1;
