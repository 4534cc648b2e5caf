package modes::OcbBetweenSteps;

# OCB from any block up to the next multiple of OCB_STEPS, for a message that comes in pieces. The
# base is the offset at the multiple before, and every block's step is in the table.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent          qw(modes::Ocb);
use Machine         qw(:all);
use Perlasm::Layout qw(field layout_constant);

sub _below_steps () { return layout_constant('OCB_STEPS') - 1 }

sub jump_if_needed ($class, $state, $label) {
    my $blocks = field($state, 'ocb_state.blocks_done')->sized(4);
    return (test_bits($blocks, _below_steps()), jump_if('nz', $label));
}

sub is_full_batch ($self, @) { return 0 }

sub find_base ($self) {
    my ($place, $next_step, $step) = $self->@{qw(blocks next_step last_steps)};
    return explain(
        'The base is the offset so far, less its own step.',
        and_bits($place, _below_steps()),
        shift_left($place, 4),
        add($next_step, $place),
        $self->SUPER::find_base,
        broadcast($step, aligned_at($next_step, -16)),
        xor_bytes($self->@{qw(base base)}, $step),
    );
}

1;
