package verify::Cache;

# Takes a routine with a counter cache apart, so that each value of the counter's last byte need not be
# tried with each key size. modes::CachedCtr marks the instructions that are `of_cache`, and those of
# them that `feed` a vector of counters to the third round. A run has one of two `views`:
#
#     cache   leaves out all other vector work. It knows the last byte, and checks each vector that is fed
#     rest    leaves out the cache. It knows no byte of the counter, and takes those vectors as right
#
# What is left out makes its results unusable, so wrong marks could make a proof fail, but not pass.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter               qw(import);
use List::Util             qw(any max uniq);
use verify::Specification  qw(before_last_round counters);
use verify::Step           qw(is_vector);
use verify::Symbolic::Word qw(size unusable xor_words zeros);
use verify::VectorStep     qw(register_access);

our @EXPORT_OK = qw(steps_in_view give_up skip_branch note_access leads_to_cache);

# Takes the places of Perlasm::Effects.
sub give_up ($cpu, @places) {
    delete $cpu->{values}->@{@places};
    $_ = unusable(size($_)) for $cpu->{vectors}->@{grep { /\Avector/xms } @places};
    substr $_, length zeros(16), length, unusable(size($_) - 16)
        for $cpu->{vectors}->@{map { /\Aupper(\d+)/xms ? "vector$1" : () } @places};
    return;
}

# A step that stands in an instruction's place, and tells verify::Memo which places it uses.
sub _step ($code, $instruction, %places) {
    return [$code, bless {$instruction->%*, effects => undef, %places}, ref $instruction];
}

# The place 'next counter' holds the block that is fed next. On Arm, a round starts with its key.
sub _feeding ($program, $view, $instruction) {
    my ($output) = $instruction->{effects}{outputs}->@*;
    my %register = register_access($output, $instruction, $program);
    my $code     = sub ($cpu) {
        my @keys     = $cpu->{round_keys}->@[0 .. 3];
        my @counters = counters($cpu->{values}{'next counter'}->$*, $output->{bytes} / 16 + 1, 0);
        $cpu->{values}{'next counter'} = \pop @counters;
        my $states = join q{}, map { before_last_round(\@keys, $_) } @counters;
        $states = xor_words($states, $keys[2] x @counters) if $program->{isa}{key_comes_first};
        return $register{write}->($cpu, $states) if $view eq 'rest';
        return $register{read}->($cpu) eq $states
            || $cpu->refuse('a counter from the cache is not what the specification gives');
    };
    my @read = ('next counter', $view eq 'cache' ? $output->{places}->@* : ());
    return _step(
        $code, $instruction,
        reads  => \@read,
        writes => [uniq @read, $output->{places}->@*]
    );
}

sub _is_left_out ($view, $instruction) {
    return $view eq 'rest' if $instruction->{of_cache};
    return $view eq 'cache' && is_vector($instruction) && !$instruction->{effects}{stores};
}

# Takes steps, each as [sub, instruction], and returns those that the view has in their place.
sub steps_in_view ($program, $view, @steps) {
    my (@kept, $lost);
    for my $step (@steps) {
        my $instruction = $step->[1];
        if (_is_left_out($view, $instruction)) {
            my $places = $lost // [];
            push @kept,
                _step(sub ($cpu) { give_up($cpu, $places->@*) }, $instruction, writes => $places)
                if !$lost;
            ($lost = $places)->@* = uniq $places->@*, $instruction->writes;
        }
        else {
            push @kept, $step;
            undef $lost;
        }
        next if !$instruction->{feeds};
        push @kept, _feeding($program, $view, $instruction);
        undef $lost;
    }
    return @kept;
}

# The blocks that a branch decides about, and the one that follows them whichever way it goes.
sub _region ($program, $block) {
    my ($first, $final, @blocks) = ($block->{number} + 1, $block->{number});
    for (my $number = $final; $number <= $final; $number++) {  ## no critic (ProhibitCStyleForLoops)
        my $target = $program->{blocks}[$number]{target} // next;
        $number = ($first = $target->{number}) - 1 if $target->{number} < $first;
        $final  = max $final, $target->{number} - 1;
    }
    return $program->{blocks}->@[$first .. $final + 1];
}

# A branch that the view cannot decide must steer only what it leaves out. Returns the block after that.
sub skip_branch ($cpu, $block) {
    my ($after, @places) = (
        $block->{skipped}{$cpu->{view}} //= do {
            my @blocks       = _region($cpu->{program}, $block);
            my $next         = pop @blocks;
            my @instructions = map { ($_->{steps}->@*, $_->{end} // ()) } @blocks;
            my $matters      = sub ($instruction) {
                my $effects = $instruction->{effects} // return 1;
                return
                       $effects->{returns}
                    || $instruction->{feeds}
                    || (
                       $cpu->{view} eq 'rest' ? !$instruction->{of_cache} : $instruction->{of_cache}
                    || $effects->{stores});
            };
            $cpu->refuse('a branch is not known') if any { $matters->($_) } @instructions;
            [$next, uniq map { $_->writes } @instructions];
        }
    )->@*;
    give_up($cpu, @places);
    return $after;
}

# Whether the cache may still feed or store anything from this block on.
sub leads_to_cache ($program, $block) {
    return $block->{leads_to_cache} //=
        any { $_->{feeds} || $_->{of_cache} && $_->{effects}{stores} }
        map { $_->{steps}->@* } $program->blocks_after($block);
}

# The view of the rest does not see the cache's stores, so it must read nothing that they may have reached.
# An access is as verify::Run notes it.
sub note_access ($cpu, $name, $start, $length, $instruction) {
    my $cell = length zeros(16);
    my @cells =
        map { join q{@}, $name, 16 * $_ } int($start / $cell) .. ($start + $length - 1) / $cell;
    my $marks = $cpu->{routine}{cells_of_cache} //= {};
    if ($cpu->{view} eq 'rest') {
        $cpu->refuse('it reads what belongs to the cache')
            if !$instruction && any { $marks->{$_} } @cells;
    }
    elsif ($instruction && $instruction->{of_cache}) {
        $cpu->refuse("the cache writes to $name")
            if !$cpu->{regions}{$name}{is_stack} && "@cells" ne $cpu->{cell_of_counter};
        $marks->{$_} = 1 for @cells;
    }
    return;
}

1;
