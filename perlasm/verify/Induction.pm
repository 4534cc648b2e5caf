package verify::Induction;

# Proves the right result for all lengths, by induction over a routine's main loop.
#
# Take a long call, of unknown length, and stop it after P bytes' worth of turns. Take a second call,
# P bytes shorter, on the rest of the data and on the state that the specification gives after P bytes.
# If the two reach the loop's head alike, they go on alike. So the first is right if its first P bytes
# are, and if the second is. The lengths that are too short for this are proven one by one.
#
# Some places do differ, since they hold leftovers. So each run has them `scrambled` at the loop's head,
# which shows that nothing depends on them. One of them may be the register that `holds_hash`, a sum
# for each lane: there the runs start from the hash that the scrambled register stands for.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(any first max uniq);
use verify::Case;
use verify::Results        qw(variants_of);
use verify::Scalar         qw(linear);
use verify::Specification  qw(ghash);
use verify::Symbolic::Word qw(excerpt pieces reversed unknown zeros);

our @EXPORT_OK = qw(prove_all_lengths);

my ($ENDLESS, $DATA_BYTES, $BYTES_IN_REACH, $MAX_BLOCKS_RUN) = (1 << 50, 16 * 1024, 512, 5000);

# At which arrival at the loop's head to start, and how many turns make a period.
my @ATTEMPTS = ([1, 1], [1, 2], [2, 1], [2, 2]);

my @SCALAR_PLACES = ('flags', 'link', map { ("gpr$_", "mask$_") } 0 .. 31);
my $UNKNOWN       = 'anything';

my %INPUT_OF = (
    'state.chain'   => 'chain',
    'state.counter' => 'chain',
    'state.hash'    => 'hash',
    hash            => 'hash'
);

sub _case ($plan, $length, %inputs) {
    return verify::Case->new(
        $plan->{variant}->%*, $plan->%{qw(program routine)},
        length => $length,
        inputs => \%inputs
    );
}

sub _hash_in ($plan, $vector) {
    my ($first, @others) =
        map { reversed($_) } pieces(excerpt($vector, 0, 16 * $plan->{program}->lanes), 16);
    return ghash(verify::Case->h, $first, join q{}, @others);
}

sub _scrambled_vector ($plan, $place) {
    return unknown("scrambled $place", $plan->{program}{isa}{vector_bytes});
}

sub _first_inputs ($plan) {
    return $plan->{holds_hash}
        ? (hash => _hash_in($plan, _scrambled_vector($plan, $plan->{holds_hash})))
        : ();
}

# A place is a register, or 'region@offset' for 16 bytes of memory.
sub _scramble ($plan, $run) {
    for my $place (keys $plan->{scrambled}->%*) {
        my ($region, $offset) = $place =~ /\A(.+)@(\d+)\z/xms;
        if ($region) {
            substr $run->{memory}{$region}, length zeros($offset), length zeros(16),
                unknown("scrambled $place", 16);
        }
        elsif ($place =~ /\Avector/xms) {
            $run->{vectors}{$place} = _scrambled_vector($plan, $place);
        }
        else {
            delete $run->{values}{$place};
        }
    }
    return;
}

sub _scrambling ($plan) {
    my $arrivals = 0;
    return (
        before_block => sub ($run, $block) {
            _scramble($plan, $run) if $block == $plan->{head} && ++$arrivals == $plan->{start};
        }
    );
}

# A call of unknown length, less $done bytes, up to where $stops says.
sub _long_run ($plan, $done, $stops, %option) {
    my $lengths = $plan->{routine}{entry}{signature}->lengths;
    my $case    = _case($plan, 16, $option{inputs}->%*);
    my ($given) = $case->claim;
    $given->{in}  = excerpt(unknown(in        => $DATA_BYTES), $done);
    $given->{out} = excerpt(unknown('old out' => $DATA_BYTES), $done)
        if $plan->{routine}{entry}{signature}->overlap;
    $case->{length} = $DATA_BYTES - $done;
    my $run = $plan->{run} = $case->start(
        $given,
        length => linear(undef, 1, -$done),
        low    => $lengths->{from} + $done,
        high   => $plan->{up_to},
        step   => $lengths->{step},
        $option{scrambles} ? _scrambling($plan) : ()
    );
    my $block = $plan->{routine}{first};

    for (1 .. $MAX_BLOCKS_RUN) {
        my ($previous, $low) = ($block, $run->{low});
        $block = $run->run_block($block) // last;
        return $run if $stops->($block, $previous, $run->{low} > $low);
    }
    return $run->refuse('it has no main loop');
}

sub _at_arrival ($plan, $count) {
    return sub ($block, @) { $block == $plan->{head} && --$count == 0 };
}

sub _bytes_left ($run) {
    my $values = $run->{values};
    my $to_do =
        first { ref eq 'ARRAY' && !$_->[0] && $_->[1] == 1 } $values->@{sort keys $values->%*};
    return $to_do ? $to_do->[2] : $run->refuse('no register counts the bytes that are left');
}

sub _name_of ($value, $done) {
    return $value // $UNKNOWN if !ref $value;
    return $value->$*         if ref $value eq 'SCALAR';
    return join q{ }, $value->{bytes}, $value->{is_result} // q{},
        map { _name_of($_, $done) } $value->@{qw(left right)}
        if ref $value eq 'HASH';
    my ($region, $per_length, $constant) = $value->@*;
    return join q{,}, $region ? $region->{name} : q{}, $per_length,
        $constant - ($region && $region->{per_length} || 0) * $done;
}

# The places in which the longer run, $period bytes on, differs from the shorter one.
sub _differences ($longer, $shorter, $period) {
    my $is_alike = sub ($place) {
        my ($one, $other) = map { $_->{values}{$place} // return 0 } $longer, $shorter;
        my $name = _name_of($one, $period);
        return $name !~ /\Q$UNKNOWN\E/xms && $name eq _name_of($other, 0);
    };
    my @found = (
        (grep { $longer->{vectors}{$_} ne $shorter->{vectors}{$_} } keys $longer->{vectors}->%*),
        grep { !$is_alike->($_) } @SCALAR_PLACES
    );
    my %regions = ($longer->{memory}->%*, $shorter->{memory}->%*);
    for my $name (keys %regions) {
        my $is_data = $longer->{regions}{$name}{per_length};
        my ($one, $other) =
            map { $_->{memory}{$name} // $longer->refuse("only some calls use $name") } $longer,
            $shorter;
        if ($is_data) {
            my ($ahead, $behind) = map { $_->{written_to}{$name} // 0 } $longer, $shorter;
            $longer->refuse("a shorter call leaves $name otherwise")
                if excerpt($one, $period) ne $other || $ahead - $period > $behind;
            next;
        }
        my ($cells, $other_cells) = map { [pieces($_, 16)] } $one, $other;
        push @found, map { join q{@}, $name, 16 * $_ }
            grep { $cells->[$_] ne $other_cells->[$_] } keys $cells->@*;
    }
    return @found;
}

# Runs both calls. Returns the least length that this covers, and where they differ.
sub _step ($plan) {
    my $case =
        _case($plan, $plan->{period}, _first_inputs($plan), in => unknown(in => $plan->{period}));
    my (undef, $expected, $carried) = $case->claim;
    $carried //= $expected;
    my %next = map { $INPUT_OF{$_} => $carried->{$_} } grep { $INPUT_OF{$_} } keys $carried->%*;
    my $shorter =
        _long_run($plan, $plan->{period}, _at_arrival($plan, $plan->{start}), inputs => \%next);
    my $longer = _long_run(
        $plan, 0, _at_arrival($plan, $plan->{start} + $plan->{turns}),
        inputs    => $case->{inputs},
        scrambles => 1
    );
    $case->require_same($longer, out => $expected->{out}) if $expected->{out};
    $longer->refuse('a turn of its loop gives the wrong hash')
        if $plan->{holds_hash} && !$case->is_same(
        hash => _hash_in($plan, $longer->{vectors}{$plan->{holds_hash}}),
        $next{hash}
        );
    return (max($longer->{low}, $shorter->{low}), _differences($longer, $shorter, $plan->{period}));
}

sub _attempt ($plan) {
    my ($first, $later) =
        map { _long_run($plan, 0, _at_arrival($plan, $_), inputs => {}) } $plan->{start},
        $plan->{start} + $plan->{turns};
    $plan->{period} = _bytes_left($first) - _bytes_left($later);
    $later->refuse('a turn of its loop is no whole number of blocks')
        if $plan->{period} <= 0 || $plan->{period} % 16;
    if (defined $plan->{variant}{is_extended}) {
        my $holds = sub ($place) {
            verify::Case->is_same(
                hash => _hash_in($plan, $first->{vectors}{$place}),
                unknown(hash => 16)
            );
        };
        $plan->{holds_hash} = (first { $holds->($_) } sort keys $first->{vectors}->%*)
            // $first->refuse('no register holds the hash');
        $plan->{scrambled}{$plan->{holds_hash}} = 1;
    }
    while (my ($least, @differences) = _step($plan)) {
        my @new = grep { !$plan->{scrambled}{$_}++ } @differences;
        return $least if !@new;
    }
    return;
}

# Whether the entry point does nothing but compare this length and jump to the routine with the loop.
# Two entry points that both do so, under the same contract, need only one proof.
sub _is_handed_over ($plan, $length) {
    my ($block, $inner) = ($plan->{routine}{first}, $plan->{head}{routine});
    return 0 if uniq(map { $_->{entry}{signature}->computes } $plan->{routine}, $inner) > 1;
    my $run = _case($plan, $length)->start({});
    while ($block != $inner->{first}) {
        return 0
            if !$block->{end} || any {
                  !$_->{effects}
                || $_->{effects}{address}
                || any { $_ ne 'flags' }
                $_->writes
            } $block->{steps}->@*;
        $block = $run->run_block($block) // return 0;
    }
    return 1;
}

# Returns how many lengths it proved one by one, or dies.
sub _prove_variant ($plan) {
    my $least   = _attempt($plan);
    my $lengths = $plan->{routine}{entry}{signature}->lengths;
    my $proven  = $plan->{head}{proven}{join q{ }, $plan->{start}, $plan->{variant_number},
        sort keys $plan->{scrambled}->%*} //= {};
    my @lengths = map { $lengths->{from} + $_ * $lengths->{step} }
        0 .. ($least - $lengths->{from}) / $lengths->{step} - 1;
    for my $length (grep { !$proven->{$_} || !_is_handed_over($plan, $_) } @lengths) {
        my $variant = (variants_of($plan->{routine}, $length))[$plan->{variant_number}];
        my $case    = _case({$plan->%*, variant => $variant}, $length, _first_inputs($plan));
        eval { $case->prove(_scrambling($plan)) }
            or do { $plan->{run} = $case->{run}; die $@ };    ## no critic (RequireCarping)
    }
    $proven->{$_} = 1 for grep { _is_handed_over($plan, $_) } @lengths;
    return scalar @lengths;
}

# The main loop is the first whose branch back depends on the length.
sub _head ($plan) {
    my $head;
    _case($plan, 0)->look_ahead($BYTES_IN_REACH);
    _long_run(
        $plan, 0,
        sub ($block, $previous, $took_length) {
            $head = $block;
            $took_length
                && $block->{number} <= $previous->{number}
                && $block->{routine} == $previous->{routine};
        },
        inputs => {}
    );
    return $head;
}

# Proves all lengths, or those $up_to a limit. Returns the number of cases that it took.
sub prove_all_lengths ($program, $routine, $up_to = undef) {
    my ($cases, @attempts) = (0, @ATTEMPTS);
    my @variants = variants_of($routine, $ENDLESS);
    for my $number (keys @variants) {
        my @failure;
        while (1) {
            my %plan = (
                program        => $program,
                routine        => $routine,
                variant        => $variants[$number],
                variant_number => $number,
                up_to          => $up_to // $ENDLESS,
                scrambled      => {}
            );
            @plan{qw(start turns)} = ($attempts[0] // $program->fail($routine, @failure))->@*;
            last if eval { $plan{head} = _head(\%plan); $cases += _prove_variant(\%plan); 1 };
            @failure = (
                $@,        $plan{run}{instruction},
                join ', ', _case(\%plan, 0)->name || (),
                'by induction'
            ) if !@failure;
            shift @attempts;
        }
    }
    return $cases;
}

1;
