package kernels::HardwareBlocks;

# The routines of a hardware kernel that take whole blocks.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::HardwareRounds;
use Exporter              qw(import);
use kernels::BlockRoutine qw(block_routine);
use kernels::Versions     qw(by_length);
use Machine               qw(machine);
use modes::OcbBetweenSteps;
use modes::Operations qw(block_operations);
use modes::XtsInGprs;
use modes::XtsInRegisters;
use modes::XtsSingly;
use Perlasm::Target qw(with_target);

our @EXPORT_OK = qw(block_routines);

# Eight vectors just cover the latency of AES. With twelve, a late one leaves no unit idle.
my %PLAIN      = (sizes => [1, 2, 4, 8]);
my %WITH_BULK  = (sizes => [1 .. 8], bulk_size => 12);
my @HALF_SIZES = (1, 2, 4);

sub _plain ($operation, %spec) { return block_routine($operation, %spec, %PLAIN) }

# One operation in several versions, each given by what it adds to %$spec. The $shortest is the entry
# point. It hands longer data on to %from, whose keys are the least bytes that each version takes.
sub _by_length ($operation, $spec, $shortest, %from) {
    my @longer = map { +{$from{$_}->%*, from => $_, name => "$spec->{name}_from_$_"} }
        sort { $a <=> $b } keys %from;
    return map { block_routine($operation, $spec->%*, $_->%*) } by_length($shortest, @longer);
}

# A few blocks take a register each. That leaves few registers to wipe, and a caller has often just
# written them singly, which a wider load would have to wait for.
sub _singly ($target) { return (sizes => [1], target => $target->one_lane) }

sub _singly_if_short ($operation, %spec) {
    my %singly = _singly($spec{target});
    return _by_length(
        $operation, \%spec, \%singly,
        2 * 16 => {%singly, sizes => [2, 3, 4], is_short => 1},
        4 * 16 => \%WITH_BULK
    );
}

# A short unit is not worth a full batch of tweaks.
sub _xts ($operation, %spec) {
    my $target  = $spec{target};
    my $singly  = {_singly($target), mode => 'modes::XtsSingly'};
    my @in_gprs = map { +{mode => 'modes::XtsInGprs', sizes => $_} } \@HALF_SIZES,
        [$PLAIN{sizes}->@*, $WITH_BULK{bulk_size}];
    return _by_length($operation, \%spec, $singly, 6 * 16 => $in_gprs[0], 33 * 16 => $in_gprs[1])
        if with_target($target, sub { machine() })->{has_idle_gprs};

    # Sixteen registers have room for ten blocks beside the tweaks.
    my $in_tens = {sizes => [$PLAIN{sizes}->@*, 10]};
    return _by_length($operation, \%spec, $singly, 6 * 16 => \%PLAIN, 80 * 16 => $in_tens)
        if $target->lanes == 1;

    my ($short, $half) = ({sizes => \@HALF_SIZES, is_short => 1}, $HALF_SIZES[-1] * $target->width);
    return _by_length($operation, \%spec, $singly, 6 * 16 => $short, $half => \%PLAIN)
        if $target->lanes == 2;

    # Here a disk's sector is just one batch.
    return _by_length(
        $operation, {%spec, mode => 'modes::XtsInRegisters'}, $singly,
        4 * 16         => $short,
        $half          => {%PLAIN, is_one_batch => 1},
        2 * $half + 16 => \%PLAIN,
    );
}

sub _ocb ($operation, %spec) {
    my ($name, $mode) = ("$spec{name}_between_steps", 'modes::OcbBetweenSteps');
    my $if_between = sub ($, $state, @) { $mode->jump_if_needed($state, $name) };
    my $remark     = 'It is reached only by a jump, if blocks_done is no multiple of OCB_STEPS.';
    return (
        _plain($operation, %spec, dispatch => $if_between),
        block_routine(
            $operation, %spec,
            name   => $name,
            mode   => $mode,
            sizes  => \@HALF_SIZES,
            remark => $remark
        )
    );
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
        (map { $_ => \&_singly_if_short } qw(ecb_encrypt ecb_decrypt cbc_decrypt cfb_decrypt)),
        (map { $_ => \&_xts } qw(xts_encrypt xts_decrypt)),
        (map { $_ => \&_ocb } qw(ocb_encrypt ocb_decrypt)),
    );
    return map { ($makers{$_} // \&_plain)->($_, %spec, name => "${prefix}_$_") }
        map { $_->{name} } block_operations();
}

1;
