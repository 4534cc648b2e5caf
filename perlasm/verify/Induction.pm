package verify::Induction;

# Proves the right result for all lengths, by induction over a routine's main loop.
#
# Take a long call, of unknown length, and stop it after P bytes' worth of turns. Take a second call,
# P bytes shorter, on the rest of the data and on the state that the specification gives after P bytes.
# If the two reach the loop's head alike, they go on alike. So the first is right if its first P bytes
# are, and if the second is. The paths that leave the loop before that are followed to their ends.
#
# Some places do differ, since they hold leftovers. So each call has them `scrambled` at the loop's head,
# which shows that nothing depends on them.
#
# A counter cache is proven by an induction of its own: see verify::Cache. There each value of the counter's
# last byte is a call, and the shorter call is one of the others. It may be shorter than the contract
# allows, which does no harm to the argument.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter      qw(import);
use List::Util    qw(any max sum0);
use verify::Cache qw(leads_to_cache);
use verify::Keys  qw(new_key_bytes);
use verify::LongCall;
use verify::Results        qw(prove_lengths variants_of);
use verify::Snapshot       qw(bytes_done differences scramble);
use verify::StandIns       qw(settle);
use verify::Symbolic::Word qw(excerpt);
use verify::Tails;

our @EXPORT_OK = qw(prove_all_lengths);

my ($MAX_BLOCKS_RUN, $LONGEST_EXIT) = (20_000, 4096);

# At which arrival at the loop's head to start, how many turns make a period, and whether the head is
# taken to lie past the loop's first branch.
my @ATTEMPTS = ([1, 1, 0], [1, 1, 1], [1, 2, 0], [2, 1, 0], [2, 2, 0]);

# The ends of the range come first, since they show most of the leftovers.
my @LAST_BYTES = map { (255 - $_, $_) } 0 .. 127;

sub _call ($plan, $variant, $length, %more) {
    return $plan->{call} = verify::LongCall->new(
        $variant->%*, $plan->%{qw(program routine)},
        variant => $variant,
        batches => $plan->{start} + $plan->{turns} + 1,
        length  => $length,
        %more
    );
}

# Whether the path has done nothing but compare the length, and jumps to a routine that takes it.
sub _is_handed_over ($run, $block) {
    my ($outer, $inner) = map { $_->{entry}{signature} } $run->{routine}, $block->{routine};
    return
           $block == $block->{routine}{first}
        && $block->{routine} != $run->{routine}
        && !$run->{has_worked}
        && $inner->computes eq $outer->computes
        && ($inner->lengths->{to} // $run->{high}) >= $run->{high}
        && $inner->lengths->{from} <= $run->{low}
        && $inner->lengths->{step} == $run->{step};
}

# Comparing may take a scratch register.
sub _works ($run, $block) {
    my %matters = (
        $run->{isa}{preserved}->%*,
        map { $_ => 1 } $run->{sp},
        $run->{routine}{entry}{homes}->@*
    );
    return $block->{works} //= any {
              !$_->{effects}
            || $_->{effects}{address}
            || any { $matters{$_} || !/\A(?:flags|gpr)/xms }
            $_->writes
    } $block->{steps}->@*;
}

# Follows the longest calls, up to where $stops says. Returns nothing if they are handed over.
sub _follow_longest ($call, $shortest, $stops) {
    my ($run, $block) = ($call->begin($shortest), $call->{routine}{first});
    for (1 .. $MAX_BLOCKS_RUN) {
        my ($previous, $low) = ($block, $run->{low});
        $run->{has_worked} ||= _works($run, $block);
        ($run, $block) = (($run->followers($block))[-1] // last)->@*;
        $call->{run} = $run;
        return      if _is_handed_over($run, $block // last);
        return $run if $stops->($block, $previous, $run->{low} > $low) && settle($run);
    }
    return $run->refuse('it has no main loop');
}

sub _at_arrival ($plan, $call, $count) {
    return _follow_longest($call, $plan->{shortest},
        sub ($block, @) { $block == $plan->{head} && --$count == 0 });
}

# The main loop is the first whose branch back depends on the length. Returns the longest calls' run.
sub _find_head ($plan, $variant) {
    my $head;
    my $is_head = sub ($block, $previous, $took_length) {
        $head = $block;
        return
               $took_length
            && $block->{number} <= $previous->{number}
            && $block->{routine} == $previous->{routine};
    };
    my $run = _follow_longest(_call($plan, $variant, 16), $plan->{shortest}, $is_head) // return;
    $plan->{head} = $plan->{is_past_branch} && $head->{target} || $head;
    return $run;
}

# The `last` of the two arrivals at the head that the step compares, and the bytes that are done by then.
sub _loop ($plan, $variant) {
    return {reach => 16} if !$plan->{head};
    return $plan->{loops}[$variant->{parity}] //= do {
        my @arrivals = ($plan->{start}, $plan->{start} + $plan->{turns} + $variant->{parity});
        my ($first, $later) =
            map { bytes_done(_at_arrival($plan, _call($plan, $variant, 16), $_)) } @arrivals;
        $plan->{call}{run}->refuse('a turn of its loop is no whole number of blocks')
            if $later <= $first
            || ($later - $first) % 16
            || $first != ($plan->{first_done} //= $first);
        +{last => $arrivals[1], period => $later - $first, reach => $later};
    };
}

sub _shorter_run ($plan, $call, $run) {
    my $period  = $call->{loop}{period};
    my $shorter = _call(
        $plan, $call->{variant}, 16,
        parity => $run->parity_without($period) // 0,
        inputs => $call->inputs_after($period),
        skip   => $period,
        data   => excerpt($call->{data}, $period)
    );
    my $at_head = _at_arrival($plan, $shorter, $plan->{start});
    $plan->{call} = $call;
    return $at_head;
}

# Returns the places that are newly found to differ.
sub _compare ($plan, $call, $longer, $shorter) {
    my ($period, $holder) =
        ($call->{loop}{period}, $call->check_point($longer, $call->{loop}{reach}, 'at the head'));
    if ($longer->{memory}{out} && $call->sees_data) {
        $call->require_output($longer, $period);
        my ($ahead, $behind) = map { $_->{written_to}{out} // 0 } $longer, $shorter;
        $longer->refuse('a shorter call leaves out otherwise')
            if excerpt($longer->{memory}{out}, $period) ne $shorter->{memory}{out}
            || $ahead - $period > $behind;
    }
    $longer->refuse('its hash moves to another register') if $holder && $holder ne $plan->{holder};
    $shorter->{vectors}{$holder} = $longer->{vectors}{$holder}                     if $holder;
    $call->put($shorter->{memory}, $call->counter_field, $longer->{owes}{counter}) if $call->counts;
    return grep { !$plan->{scrambled}{$_}++ } differences($longer, $shorter, $period);
}

# What becomes of a path at the loop's head. Returns whether it goes on.
sub _arrive ($plan, $call, $run) {
    my $arrivals = ++$run->{arrivals};
    settle($run);
    if ($arrivals == $plan->{start}) {
        my ($holder) = $call->check_point($run, $plan->{first_done}, 'at the head');
        $run->refuse('its hash moves to another register')
            if $holder && $holder ne ($plan->{holder} //= $holder);
        scramble($run, 'at the head', keys $plan->{scrambled}->%*);
    }
    return 1 if $arrivals != $call->{loop}{last};

    my $shorter = _shorter_run($plan, $call, $run);
    my $least   = $shorter->{low} + $call->{loop}{period};
    return 1 if $run->{high} < $least;
    $call->{run}      = $run->copy(low => max $run->{low}, $least);
    $plan->{has_news} = 1 if _compare($plan, $call, $call->{run}, $shorter);
    $run->{high}      = $least - $run->{step};
    return $run->{low} < $least;
}

# The path has returned, or cannot go on until its length is known.
sub _leave ($plan, $call, $run, $block) {
    $run->refuse('a call of any length leaves the main loop') if $run->{high} > $LONGEST_EXIT;
    settle($run);
    if (!$call->sees_data) {
        $run->refuse('its cache depends on its exact length')
            if $block && leads_to_cache($plan->{program}, $block);
        return $call->check_point($run, 0, 'at the end');
    }
    my $done = $block && ($call->counts || $call->hash_field) ? bytes_done($run) : undef;
    return $plan->{tails}->add($call, $run, $block, $done)
        if defined $done && $done <= $call->{length};
    return push $plan->{exits}->@*, [$call, $run, $block];
}

sub _follow_all ($plan, $variant) {
    my $loop = _loop($plan, $variant);
    my $call = _call(
        $plan, $variant,
        ($variant->{view} // q{}) eq 'cache' ? 16 : $loop->{reach},
        loop => $loop
    );
    my @waiting = ([$call->begin($plan->{shortest}), $plan->{routine}{first}]);
    for (1 .. $MAX_BLOCKS_RUN) {
        my ($run, $block) = (pop @waiting // return)->@*;
        next if ($call->{run} = $run)->is_impossible;
        if ($block && _is_handed_over($run, $block)) {
            $plan->{inner}{$block->{routine}{name}} = $block->{routine};
            next;
        }
        next   if $block && $block == ($plan->{head} // 0) && !_arrive($plan, $call, $run);
        return if $plan->{has_news};
        $run->refuse('only some calls count their batches in pairs')
            if $run->{asked_parity} && !$plan->{has_pairs};
        $run->{has_worked} ||= _works($run, $block) if $block;
        my @followers = $block ? ($call->{run} = $run->copy)->followers($block) : ();
        @followers ? push @waiting, @followers : _leave($plan, $call, $call->{run} = $run, $block);
    }
    return $call->{run}->refuse('it does not return');
}

sub _each_with ($variant, $name, @values) {
    return map { +{$variant->%*, $name => $_} } @values;
}

# Returns the number of cases.
sub _attempt ($plan, @variants) {
    my $longest = _find_head($plan, {$variants[0]->%*, parity => 0});
    $plan->{has_pairs} = $longest && $longest->{asked_parity};
    @variants = map { _each_with($_, parity => 0, $plan->{has_pairs} ? 1 : ()) } @variants;
    my @waiting;
    $plan->{has_news} = 1;
    while ($plan->{has_news} || @waiting) {
        ($plan->@{qw(has_news tails exits)}, @waiting) = (0, verify::Tails->new, [], @variants)
            if $plan->{has_news};
        _follow_all($plan, shift @waiting);
    }
    my $cases = $plan->{tails}->prove(sub ($call) { $plan->{call} = $call });
    for my $exit ($plan->{exits}->@*) {
        my ($call, $run, $block) = $exit->@*;
        my $step = $run->{step};
        $cases += ($plan->{call} = $call)->finish($run, $block, $_ * $step)
            for $run->{low} / $step .. $run->{high} / $step;
    }
    return $cases + @variants;
}

sub _prove_variants ($program, $routine, $shortest, @variants) {
    my @failure;
    for my $attempt (@ATTEMPTS) {
        my %plan =
            (program => $program, routine => $routine, shortest => $shortest, scrambled => {});
        @plan{qw(start turns is_past_branch)} = $attempt->@*;
        my $cases = eval { _attempt(\%plan, @variants) };
        return $cases + sum0 map { prove_all_lengths($program, $_) }
            sort                 { $a->{name} cmp $b->{name} } values(($plan{inner} // {})->%*)
            if $cases;
        @failure = (
            $@,        $plan{call}{run}{instruction},
            join ', ', $plan{call}->name || (),
            'by induction'
        ) if !@failure;
    }
    return $program->fail($routine, @failure);
}

# Returns the number of cases that it took, or dies. A new hash key is fit only for short data, so those
# lengths are proven one by one.
sub prove_all_lengths ($program, $routine) {
    return 0 if $routine->{is_proven};
    my @variants = variants_of($routine, verify::LongCall->endless);
    my ($cases, $shortest, $to, $step) =
        (0, $routine->{entry}{signature}->lengths->@{qw(from to step)});
    if ($routine->{marks_cache}) {
        $shortest = new_key_bytes() + $step;
        $cases    = _prove_variants($program, $routine, $shortest,
            _each_with({$variants[-1]->%*, view => 'cache'}, last_byte => @LAST_BYTES));
        $cases += prove_lengths($program, $routine, new_key_bytes());
        @variants = map { _each_with($_, view => 'rest') } @variants;
    }
    elsif (defined $to || defined $variants[0]{is_extended}) {
        $shortest = max $shortest, new_key_bytes() + $step;
        $cases    = prove_lengths($program, $routine, $to // new_key_bytes());
    }
    $cases += _prove_variants($program, $routine, $shortest, @variants) if !defined $to;
    $routine->{is_proven} = 1;
    return $cases;
}

1;
