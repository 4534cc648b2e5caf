package verify::Slice;

# Bounds depend on few instructions. This finds them, by working back from every address and branch,
# and gives each block the `checks` that verify::Bounds runs, and the places that are `live` before it.
# What it leaves out is forgotten, so a mistake there could make a proof fail, but not pass.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter     qw(import);
use List::Util   qw(any max min uniq);
use verify::Step qw(address_reader is_vector scalar_step with_pointer_step);

our @EXPORT_OK = qw(slice checks_of);

my ($STEERS, $ADDRESSES) = (1, 2);
my $ACCESSES_WORTH_REMEMBERING = 6;

sub _address_places ($effects) {
    return if !$effects->{address};
    return ($effects->{masks}->@*, map { $_->{places}[0] } $effects->{address}{plus}->@*);
}

# Takes what is needed after the instruction, and leaves what is needed before it. What is known of
# memory goes by the offset alone, such as '@4'.
sub _step_back ($needed, $instruction) {
    my $effects = $instruction->{effects} // return;
    my $use     = max 0, map { delete $needed->{$_} // () } $effects->{results}->@*;
    if (!($instruction->{is_vector} //= is_vector($instruction))) {
        $use ||= $STEERS if $effects->{stores} || $effects->{ends_block};
        $instruction->@{qw(is_needed feeds_address)} = ($use, $use == $ADDRESSES);
        my @memory = $effects->{loads} ? "\@$effects->{address}{constant}" : ();
        $needed->{$_} = max $use, $needed->{$_} // 0
            for $use ? ($effects->{sources}->@*, @memory) : ();
    }
    $needed->{$_} = $ADDRESSES for _address_places($effects);
    return;
}

sub _find_needs ($program, @blocks) {
    my $has_changed = 1;
    while ($has_changed) {
        $has_changed = 0;
        for my $block (reverse @blocks) {
            my %needed = ($program->stack_pointer => $STEERS);
            for my $live (map { $_->{live} // () } $program->followers($block)) {
                $needed{$_} = max $live->{$_}, $needed{$_} // 0 for keys $live->%*;
            }
            my $summary = join q{ }, %needed{sort keys %needed};
            next if ($block->{needed_after} // q{}) eq $summary;
            _step_back(\%needed, $_) for $block->{end} // (), reverse $block->{steps}->@*;
            ($block->@{qw(live needed_after)}, $has_changed) = (\%needed, $summary, 1);
        }
    }
    return;
}

sub _access ($instruction, $isa) {
    my $effects = $instruction->{effects};
    my ($address, $bytes) = $effects->@{qw(address bytes)};
    my %access = (
        $effects->%{qw(address stores)},
        $instruction->%{stores_secret},
        alignment    => $isa->{alignment}->($instruction),
        rounds_down  => $isa->{rounds_address_down}{$instruction->mnemonic},
        mask         => $isa->{masks_bytes}{$instruction->mnemonic} && $effects->{masks}[0],
        start        => $address->{constant},
        end          => $address->{constant} + $bytes,
        instructions => [$instruction],
    );
    $access{stands_alone} = $effects->{step} || $access{rounds_down} || $effects->{masks}->@*;
    $access{kind}         = join q{ },
        (map { $_ // q{} } $address->{symbol}, @access{qw(stores stores_secret alignment)}),
        $access{start} % $access{alignment},
        map { ($_->{places}[0], ($_->{slot} // [])->@*) } $address->{plus}->@*;
    return \%access;
}

# One check serves all loads through one pointer, and a row of stores that leaves no gap.
sub _join ($open, $latest_store, $access) {
    my $earlier = $open->{$access->{kind}};
    return 0 if !$earlier || $earlier->{stands_alone} || $access->{stands_alone};
    return 0
        if $access->{stores}
        && ($earlier != $latest_store
        || $access->{start} > $earlier->{end}
        || $access->{end} < $earlier->{start});
    $earlier->@{qw(start end)} =
        (min($earlier->{start}, $access->{start}), max $earlier->{end}, $access->{end});
    push $earlier->{instructions}->@*, $access->{instructions}->@*;
    return 1;
}

sub _access_step ($access, $program) {
    my $address = address_reader({$access->{address}->%*, constant => $access->{start}}, $program);
    return with_pointer_step($access->{instructions}[0]{effects},
        sub ($cpu) { $cpu->access_vector($address->($cpu), $access) });
}

# Each check is [sub, instruction]. Unless `may_join`, every access has its own.
sub checks_of ($block, $program, $may_join) {
    my (@checks, %open, $latest_store);
    for my $instruction ($block->{steps}->@*) {
        my $effects = $instruction->{effects};
        if (!$effects) {
            push @checks, [sub ($cpu) { $cpu->require_wiped($instruction->{assumed_wiped}) }];
            next;
        }
        my @changed = grep { !/\A(?:vector|upper)/xms } $effects->{writes}->@*;
        my $is_run =
            !$instruction->{is_vector} && ($instruction->{is_needed} || $effects->{address});
        if ($is_run) {
            push @checks, [scalar_step($instruction, $program), $instruction];
            $latest_store = 0 if $effects->{stores};
        }
        elsif ($effects->{address}) {
            my $access = _access($instruction, $program->{isa});
            if (!$may_join || !_join(\%open, $latest_store, $access)) {
                push @checks, [$open{$access->{kind}} = $access, $instruction];
                $latest_store = $access if $access->{stores};
            }
        }
        my @lost = $is_run ? () : grep { !/\A(?:vector|upper)/xms } $effects->{results}->@*;
        push @checks, [sub ($cpu) { delete $cpu->{values}->@{@lost} }, $instruction] if @lost;
        for my $place (@changed) {
            delete @open{grep { $place eq $program->stack_pointer || /\b$place\b/xms } keys %open};
        }
    }
    return [map { ref $_->[0] eq 'HASH' ? [_access_step($_->[0], $program), $_->[1]] : $_ }
            @checks];
}

# The places that matter of those that the block reads, and those that it changes. Nothing, if it is quicker
# to run it than to remember it.
sub _inputs_and_outputs ($block, $program) {
    my @steps = ($block->{steps}->@*, $block->{end} // ());
    return if any { !$_->{effects} } @steps;
    return
        if $block != ($block->{target} // 0)
        && grep({ $_->{effects}{address} } @steps) < $ACCESSES_WORTH_REMEMBERING;
    return ([uniq $program->stack_pointer, grep { $block->{live}{$_} } map { $_->reads } @steps],
        [uniq grep { !/\A(?:vector|upper)/xms } map { $_->writes } @steps]);
}

sub _accesses ($block) {
    return map { $_->{effects}{address} ? $_->{effects} : () }
        grep { $_->{effects} } $block->{steps}->@*;
}

# Whether the block that this one may skip does nothing to memory but store constants.
sub _skips_wipe ($block) {
    my $next = $block->{next};
    return 0
        if !$block->{target}
        || !$next
        || $next->{labels}
        || $next->{end}
        || $next->{next} != $block->{target};
    my %is_written;
    for my $instruction ($next->{steps}->@*) {
        my $effects = $instruction->{effects} // return 0;
        return 0
            if $effects->{loads}
            || any { /\Avector/xms && !$is_written{$_} } $effects->{sources}->@*;
        return 0 if $effects->{stores} && !is_vector($instruction);
        $is_written{$_} = 1 for $instruction->writes;
    }
    return scalar _accesses($next);
}

# Whether all that it loads goes back to where it came from, or into vectors that no later turn reads.
sub _works_in_place ($block) {
    my ($load, $store, @more) = _accesses($block);
    my ($where, $other) =
        map { join q{ }, $_->{bytes}, $_->{address}{constant}, _address_places($_) } $load,
        $store // return 0;
    return 0 if @more || $load->{stores} || !$store->{stores} || $where ne $other;
    my (%is_read, $has_stored);
    for my $instruction ($block->{steps}->@*) {
        my $effects = $instruction->{effects} // return 0;
        $is_read{$_} //= 1 for $instruction->reads;
        return 0
            if is_vector($instruction)
            ? any { !/\A(?:vector|upper)/xms || $is_read{$_} } $instruction->writes
            : !$has_stored;
        $is_read{$_} //= 0 for $instruction->writes;
        $has_stored ||= $effects->{stores};
    }
    return 1;
}

sub slice ($program, $routine) {
    my @blocks = $program->blocks_after($routine->{first});
    _find_needs($program, @blocks);
    for my $block (@blocks) {
        $block->@{qw(inputs outputs)} = _inputs_and_outputs($block, $program);
        $block->{next}{only_wipes} = 1 if $block->{routine}{has_cache} && _skips_wipe($block);
        $block->{works_in_place}   = $block->{routine}{has_cache} && _works_in_place($block);
        delete $block->{is_live};
        $block->{is_join} = 1 if $block->{labels};
        $block->{next}{is_join} = 1
            if $block->{next} && $block->{target} && $block->{target}{number} <= $block->{number};
    }
    return;
}

1;
