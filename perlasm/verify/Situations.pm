package verify::Situations;

# What include/kernel.h lets a routine assume about its length and the public numbers in its arguments.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter        qw(import);
use List::Util      qw(first);
use Perlasm::Layout qw(layout_constant);
use verify::Scalar  qw(any_multiple_of linear);

our @EXPORT_OK = qw(public_situations field_named);

# The area and the field whose name ends so.
sub field_named ($routine, $ending) {
    for my $area (grep { defined } $routine->{entry}{signature}->areas) {
        my $field =
            first { $_->{name} =~ /(?:\A|[.])\Q$ending\E\z/xms } ($area->{fields} // [])->@*;
        return ($area, $field) if $field;
    }
    return;
}

sub _known ($routine, $ending, $value) {
    my ($area, $field) = field_named($routine, $ending) or return;
    return ("$area->{name}\@$field->{start}" => $value);
}

# A call of OCB starts at a multiple of OCB_STEPS and stays in its run, or ends by the next multiple.
sub _ocb_positions () {
    my ($steps, $run) = map { layout_constant($_) } qw(OCB_STEPS OCB_RUN_BLOCKS);
    return (
        (map { [$_, $_, $run - $_] } map { $_ * $steps } 0 .. $run / $steps - 1),
        map { [$_, linear(any_multiple_of($steps), 0, $_), $steps - $_] } 1 .. $steps - 1
    );
}

# Each has lengths `from`, `to` and `step`, and what is `known` of memory in the terms of verify::Cpu.
# Together they cover every call that the contract allows. Those of OCB have an example of `blocks_done`.
sub public_situations ($routine) {
    state $any_rounds = {name => 'rounds', one_of => [10, 12, 14]};
    my $signature = $routine->{entry}{signature};
    my %any       = ($signature->lengths // {from => 0, to => 0, step => 1})->%*;
    my $makes_key = grep { $_ eq 'material' } $signature->roles;
    my %known     = $makes_key ? () : _known($routine, 'header.rounds', $any_rounds);
    return {%any, known => \%known} if !field_named($routine, 'blocks_done');
    return map {
        +{
            %any,
            name        => "blocks_done = $_->[0]",
            blocks_done => $_->[0],
            to          => 16 * $_->[2],
            known       => {%known, _known($routine, 'blocks_done', $_->[1])}
        }
    } _ocb_positions();
}

1;
