package verify::Slice;

# Bounds depend on few instructions. This finds them, by working back from every address and branch,
# and gives each block the `checks` that verify::Bounds runs, and the places that are `live` before it.
# What it leaves out is forgotten, so a mistake here could make a proof fail, but not pass.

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

# All that a loop of one block depends on or changes, if it moves nothing between memory and those places.
sub _loop_places ($block, $program) {
    my @steps = ($block->{steps}->@*, $block->{end} // ());
    return
           if ($block->{target} // 0) != $block
        || !$block->{end}{effects}{is_conditional}
        || any { !$_->{effects} || !$_->{is_vector} && $_->{effects}{address} } @steps;
    return [
        uniq $program->stack_pointer,
        grep { !/\A(?:vector|upper)/xms } map { ($_->reads, $_->writes) } @steps
    ];
}

sub slice ($program, $routine) {
    my @blocks = $program->blocks_from($routine);
    _find_needs($program, @blocks);
    for my $block (@blocks) {
        $block->{loop_places}   = _loop_places($block, $program);
        $block->{is_join}       = 1 if $block->{labels};
        $block->{next}{is_join} = 1
            if $block->{next} && $block->{target} && $block->{target}{number} <= $block->{number};
    }
    return;
}

1;
