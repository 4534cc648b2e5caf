package kernels::HardwareBlocks;

# The routines of a hardware kernel that take whole blocks.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::HardwareRounds;
use Exporter qw(import);
use Machine  qw(compare jump_if);
use modes::OcbBetweenSteps;
use modes::Operations qw(block_operations block_routine);
use modes::XtsInRegisters;

our @EXPORT_OK = qw(block_routines);

# Eight vectors cover the latency of AES.
my @SIZES      = (1, 2, 4, 8);
my @HALF_SIZES = (1, 2, 4);
my $FEW_BLOCKS = 4;

sub _plain ($operation, %spec) { return block_routine($operation, %spec, sizes => \@SIZES) }

# The entry point is the version that %$short describes, and hands on `bytes` or more.
sub _short_and_long ($operation, $bytes, $short, %spec) {
    my $long    = "$spec{name}_long";
    my $if_long = sub (@arguments) { (compare($arguments[-1], $bytes), jump_if('ae', $long)) };
    return (block_routine($operation, %spec, $short->%*, dispatch => $if_long),
        _plain($operation, %spec, name => $long));
}

# A few blocks go one by one. That leaves few registers to wipe, and a caller has often just written
# them singly, which a wider load would have to wait for.
sub _singly_if_short ($operation, %spec) {
    return _short_and_long(
        $operation,
        $FEW_BLOCKS * 16,
        {sizes => [1], target => $spec{target}->one_lane}, %spec
    );
}

# A short unit is not worth the full table of tweaks.
sub _xts ($operation, %spec) {
    my $bytes = $HALF_SIZES[-1] * $spec{target}->width;
    $spec{mode} = 'modes::XtsInRegisters' if $spec{target}->lanes == 4;
    return _short_and_long($operation, $bytes, {sizes => \@HALF_SIZES, is_short => 1}, %spec);
}

sub _ocb ($operation, %spec) {
    my ($name, $mode) = ("$spec{name}_between_steps", 'modes::OcbBetweenSteps');
    my $if_between = sub ($, $state, @) { $mode->jump_if_needed($state, $name) };
    return (_plain($operation, %spec, dispatch => $if_between),
        block_routine($operation, %spec, name => $name, mode => $mode, sizes => \@HALF_SIZES));
}

sub block_routines ($prefix, $target) {
    my %spec = (
        target     => $target,
        key        => 'hardware_aes_key',
        new_method => sub ($key, $direction) {
            aes::HardwareRounds->new(key => $key, direction => $direction);
        },
    );
    my %makers = (
        (map { $_ => \&_singly_if_short } qw(ecb_encrypt ecb_decrypt cbc_decrypt)),
        (map { $_ => \&_xts } qw(xts_encrypt xts_decrypt)),
        (map { $_ => \&_ocb } qw(ocb_encrypt ocb_decrypt)),
    );
    return
        map { ($makers{$_} // \&_plain)->($_, %spec, name => "${prefix}_$_") } block_operations();
}

1;
