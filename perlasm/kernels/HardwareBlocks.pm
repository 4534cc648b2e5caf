package kernels::HardwareBlocks;

# The routines of a hardware kernel that take whole blocks. XTS and OCB have a second version each.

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

our @EXPORT_OK = qw(block_routines);

# Eight vectors cover the latency of AES.
my @SIZES = (1, 2, 4, 8);

sub _plain ($operation, %spec) { return block_routine($operation, %spec, sizes => \@SIZES) }

# A short unit is not worth the full table of tweaks.
sub _xts ($operation, %spec) {
    my @sizes = @SIZES[0 .. 2];
    my $long  = "$spec{name}_long";
    my $if_long =
        sub (@arguments) { (compare($arguments[-1], $sizes[-1] * $spec{target}->width), jump_if('ae', $long)) };
    return (block_routine($operation, %spec, sizes => \@sizes, is_short => 1, dispatch => $if_long),
        _plain($operation, %spec, name => $long));
}

sub _ocb ($operation, %spec) {
    my ($name, $mode) = ("$spec{name}_between_steps", 'modes::OcbBetweenSteps');
    my $if_between = sub ($, $state, @) { $mode->jump_if_needed($state, $name) };
    return (_plain($operation, %spec, dispatch => $if_between),
        block_routine($operation, %spec, name => $name, mode => $mode, sizes => [@SIZES[0 .. 2]]));
}

sub block_routines ($prefix, $target) {
    my %spec = (
        target     => $target,
        key        => 'hardware_aes_key',
        new_method => sub ($key, $direction) {
            aes::HardwareRounds->new(key => $key, direction => $direction);
        },
    );
    my %special = (xts => \&_xts, ocb => \&_ocb);
    return
        map { ($special{s/_.*//rxms} // \&_plain)->($_, %spec, name => "${prefix}_$_") }
        block_operations();
}

1;
