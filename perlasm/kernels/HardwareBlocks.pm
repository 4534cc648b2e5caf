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
use modes::XtsSingly;

our @EXPORT_OK = qw(block_routines);

# Eight vectors just cover the latency of AES. With twelve, a late one leaves no unit idle.
my $BULK_SIZE  = 12;
my @SIZES      = (1, 2, 4, 8);
my @HALF_SIZES = (1, 2, 4);

sub _plain ($operation, %spec) { return block_routine($operation, %spec, sizes => \@SIZES) }

# Each of @shorter is [bytes, what sets it apart]: a version for data of less than so many bytes.
# The first is the entry point, and hands longer data to the version that suits it.
sub _by_length ($operation, $spec, @shorter) {
    my @limits   = map { $_->[0] } @shorter;
    my @names    = map { "$spec->{name}_from_$_" } @limits;
    my $dispatch = sub (@arguments) {
        map { (compare($arguments[-1], $limits[$_]), jump_if('ae', $names[$_])) }
            reverse keys @names;
    };
    my @versions = ((map { $_->[1] } @shorter), {sizes => \@SIZES});
    return (
        block_routine($operation, $spec->%*, shift(@versions)->%*, dispatch => $dispatch),
        map { block_routine($operation, $spec->%*, $versions[$_]->%*, name => $names[$_]) }
            keys @versions
    );
}

# A few blocks go one by one. That leaves few registers to wipe, and a caller has often just written
# them singly, which a wider load would have to wait for.
sub _singly ($below_blocks, $target, %more) {
    return [$below_blocks * 16, {sizes => [1], target => $target->one_lane, %more}];
}

sub _singly_if_short ($operation, %spec) {
    return _by_length(
        $operation,
        {%spec, bulk_size => $BULK_SIZE},
        _singly(4, $spec{target}, bulk_size => undef)
    );
}

sub _with_bulk ($operation, %spec) { return _plain($operation, %spec, bulk_size => $BULK_SIZE) }

# A short unit is not worth a full batch of tweaks.
sub _xts ($operation, %spec) {
    my $target = $spec{target};
    $spec{mode} = 'modes::XtsInRegisters' if $target->lanes == 4;
    return _by_length($operation, \%spec, _singly(6, $target, mode => 'modes::XtsSingly'),
        $target->lanes > 1
        ? [$HALF_SIZES[-1] * $target->width, {sizes => \@HALF_SIZES, is_short => 1}]
        : ());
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
        cfb_decrypt => \&_with_bulk,
        (map { $_ => \&_xts } qw(xts_encrypt xts_decrypt)),
        (map { $_ => \&_ocb } qw(ocb_encrypt ocb_decrypt)),
    );
    return
        map { ($makers{$_} // \&_plain)->($_, %spec, name => "${prefix}_$_") } block_operations();
}

1;
