package aes::Ctr;

# Counter mode, in batches, around a method: aes::Vperm or aes::Bitsliced. A method has
#   vectors, byte_order                 the size of a batch, and how `enter` wants its blocks
#   enter(blocks)                       a circuit from blocks plus round key 0 to the state
#   first_round_key, round_key_bytes    where its keys are
#   inner_rounds, leave                 the code for the rounds

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Aes::Machine              qw(:all);
use aes::Permutation          qw(in_turn);
use aes::Wiring               qw(run update run_to_memory constant key_field);
use Exporter                  qw(import);
use Perlasm::Circuit          qw(gate shuffle);
use Perlasm::Circuit::Compile qw(consumed kept in_memory);
use Perlasm::Layout           qw(offset_of);
use Perlasm::Scope            qw(scope);
use Perlasm::Unit             qw(new_label place);

our @EXPORT_OK = qw(one_batch batches cached_batches);

my $REVERSAL      = [reverse 0 .. 15];
my $CACHED_ROUNDS = 2;
my $PERIOD_BYTES  = 256 * 16;            # after which the counter's last byte repeats

sub _job ($method, @arguments) {
    my %job = (method => $method, batch_bytes => $method->vectors * target->width);
    @job{qw(key message in out bytes)} = @arguments;
    $job{states} = [map { vector("state $_") } 1 .. $method->vectors];
    return \%job;
}

sub _reorder ($block, $order) {
    return $block if !grep { $order->[$_] != $_ } 0 .. 15;
    return shuffle($block, constant('byte_order', $order->@*));
}

# Counters are kept with their bytes reversed, so that the first word counts. Takes one step for each lane.
sub _count ($counters, @steps) {
    return $counters if !grep { $_ } @steps;
    return gate('add_words', $counters, constant('steps', map { ($_, (0) x 15) } @steps));
}

# Loads the message's counter into every lane, and stores the one that will follow these bytes.
sub _take_counter ($job, $counter) {
    my $home = aligned_at($job->{message}, offset_of('gcm_state.counter'));
    my ($blocks, $following) = (gpr('blocks'), vector('following counter'));
    my $advance = sub ($steps) { _reorder(gate('add_words', $steps, kept($counter)), $REVERSAL) };
    return (
        broadcast($counter, $home),
        update([$counter], sub ($wire) { _reorder($wire, $REVERSAL) }),
        lea($blocks, at($job->{bytes}, 15)),
        shift_right($blocks, 4),
        move_to_vector($following, $blocks),
        update([$following], $advance),
        store($home, $following->as(16)),
    );
}

# Makes the states that the first round starts from.
sub _enter ($job, $counter) {
    my ($method, $lanes, $first_key) = ($job->{method}, target->lanes, vector('first key'));
    my $key   = _reorder(consumed($first_key), $method->byte_order);
    my $order = in_turn($REVERSAL, $method->byte_order);
    my $block =
        sub ($first) { _reorder(_count($counter, $first .. $first + $lanes - 1), $order) ^ $key };
    return (
        broadcast($first_key, key_field($job->{key}, 'schedule')),
        run($job->{states}, $method->enter(map { $block->($_ * $lanes) } keys $job->{states}->@*)),
    );
}

# The inner rounds after the first $skipped: so many $rounds, or all that are left.
sub _rounds ($job, $skipped, $rounds = undef) {
    my ($method, $round, $count) = ($job->{method}, gpr('round key'), gpr('rounds left'));
    return (
        lea(
            $round, $method->first_round_key($job->{key})->plus($skipped * $method->round_key_bytes)
        ),
        mov($count, $rounds // key_field($job->{key}, 'inner_rounds')),
        $skipped ? subtract($count, $skipped) : (),
        $method->inner_rounds($job->{states}, $round, $count),
    );
}

sub _add_last_key ($job) {
    my $key = vector('last key');
    return (
        broadcast($key, key_field($job->{key}, 'last_key')),
        update(
            $job->{states},
            sub (@states) {
                map { $_ ^ kept($key) } @states;
            }
        ),
    );
}

# Turns the states into keystream.
sub _finish ($job, $skipped) {
    return (
        scope(sub { _rounds($job, $skipped) }),
        scope(sub { $job->{method}->leave($job->@{qw(states key)}) }),
        scope(sub { _add_last_key($job) }),
    );
}

sub _apply_whole ($job, @keystream) {
    my $data  = vector('data');
    my $bytes = @keystream * target->width;
    my $apply = sub ($keystream, $offset) {
        return (
            load($data, at($job->{in}, $offset)),
            run([$data], consumed($data) ^ kept($keystream)),
            store(at($job->{out}, $offset), $data),
        );
    };
    return (
        (map { $apply->($keystream[$_], $_ * target->width) } keys @keystream),
        (map { add($_, $bytes) } $job->@{qw(in out)}),
        subtract($job->{bytes}, $bytes),
    );
}

# The last batch holds at least one byte. Each vector moves to the first in its turn.
sub _apply_rest ($job) {
    my ($current, @later) = $job->{states}->@*;
    my $tail = new_label('tail');
    my $step = sub ($next) {
        return (
            compare($job->{bytes}, target->width),
            jump_if('be', $tail),
            scope(sub { _apply_whole($job, $current) }),
            copy($current, $next),
        );
    };
    return ((map { $step->($_) } @later),
        place($tail), xor_tail($current, $job->@{qw(in out bytes)}));
}

# aes_ctr_fn for no more than a batch.
sub one_batch ($method, @arguments) {
    my $job     = _job($method, @arguments);
    my $counter = $job->{states}[0];
    return (
        scope(sub { _take_counter($job, $counter) }),
        scope(sub { _enter($job, consumed($counter)) }),
        _finish($job, 0),
        _apply_rest($job),
    );
}

# $generate makes a batch of keystream from a counter. The loop is entered halfway, so that one
# copy of the rounds serves the last batch too.
sub _for_each_batch ($job, $generate) {
    my ($slot, $entry) = (stack_slot(target->width), new_label('entry'));
    my $counter = in_memory($slot);
    return (
        scope(sub { _take_counter($job, $job->{states}[0]) }),
        store($slot, $job->{states}[0]),
        jump($entry),
        repeat_while(
            'a',
            scope(sub { _apply_whole($job, $job->{states}->@*) }),
            run_to_memory($slot, _count($counter, $job->{batch_bytes} / 16)),
            place($entry),
            $generate->($counter),
            compare($job->{bytes}, $job->{batch_bytes}),
        ),
        _apply_rest($job),
    );
}

# aes_ctr_fn
sub batches ($method, @arguments) {
    my $job = _job($method, @arguments);
    return _for_each_batch(
        $job,
        sub ($counter) {
            (scope(sub { _enter($job, $counter) }), _finish($job, 0))
        }
    );
}

# Jumps to $label unless the offsets of the batch before still hold. They change as each period
# begins, and when the last byte of any block's counter has just wrapped.
sub _unless_offsets_hold ($job, $cache, $label) {
    my ($blocks, $value) = ($job->{batch_bytes} / 16, gpr('last byte'));
    return (
        compare($cache->{done}, $PERIOD_BYTES),
        jump_if('b', $label),
        compare($cache->{position}, 0),
        jump_if('e', $label),
        mov($value, $cache->{done}),
        shift_right($value, 4),
        add($value, $cache->{first_count}),
        add($value, $blocks - 1),
        and_bits($value, 0xff),
        compare($value, 2 * $blocks - 1),
        jump_if('b', $label),
    );
}

# Makes the states that the cached rounds leave.
sub _start_from_cache ($job, $cache, $counter) {
    my ($states, $entry) = ($job->{states}, gpr('cache entry'));
    my ($compute, $ready) = map { new_label($_) } qw(compute ready);
    my @cached  = map { aligned_at($entry, $_ * target->width) } keys $states->@*;
    my @offsets = map { $cache->{offsets}->plus($_ * target->width) } keys $states->@*;
    return (
        mov($cache->{position}, $cache->{done}),
        and_bits($cache->{position}, $PERIOD_BYTES - 1),
        lea($entry, $cache->{states}),
        add($entry, $cache->{position}),
        scope(sub { _unless_offsets_hold($job, $cache, $compute) }),
        run($states, map { in_memory($cached[$_]) ^ in_memory($offsets[$_]) } keys @cached),
        jump($ready),
        place($compute),
        scope(sub { _enter($job, $counter) }),
        scope(sub { _rounds($job, 0, $CACHED_ROUNDS) }),
        compare($cache->{done}, $PERIOD_BYTES),
        either(
            'b',
            [map { store($cached[$_], $states->[$_]) } keys @cached],
            [
                map { run_to_memory($offsets[$_], kept($states->[$_]) ^ in_memory($cached[$_])) }
                    keys @cached
            ],
        ),
        place($ready),
        add($cache->{done}, $job->{batch_bytes}),
    );
}

# aes_ctr_fn for a public counter, with counter-mode caching (Hamburg, section 5.4).
#
# Two rounds leave a term that depends on the counter's last byte plus one that depends on the three
# before it. So the first period's states are kept, and each later batch adds offsets to them.
sub cached_batches ($method, @arguments) {
    my $job   = _job($method, @arguments);
    my %cache = map { $_ => gpr($_) } qw(done position first_count);
    $cache{offsets} = stack_slot($job->{batch_bytes});
    $cache{states}  = stack_slot($PERIOD_BYTES);
    my $generate = sub ($counter) {
        (scope(sub { _start_from_cache($job, \%cache, $counter) }), _finish($job, $CACHED_ROUNDS));
    };
    return (
        mov($cache{done}, 0),
        load_byte($cache{first_count}, at($job->{message}, offset_of('gcm_state.counter') + 15)),
        _for_each_batch($job, $generate),
    );
}

1;
