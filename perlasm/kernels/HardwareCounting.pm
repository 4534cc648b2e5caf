package kernels::HardwareCounting;

# The routines of a hardware kernel that count: CTR, and GCM's stitch.
#
# Each comes in three versions. The `short` one has no loop and few registers to wipe, and is the
# entry point. It hands longer data to the `counting` one or, if the counter is public and the data
# is long enough to pay for a table, to the `cached` one. The stitch also has one for a single
# `block`, whose hash waits for no other lane: a text in small pieces goes at that latency.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::HardwareRounds;
use Exporter qw(import);
use ghash::Carryless;
use ghash::CarrylessPowers qw(short_bytes);
use Machine                qw(:all);
use modes::Batches;
use modes::CachedCtr;
use modes::Contracts qw(contract_of);
use modes::Ctr;
use modes::Gcm;
use Perlasm::Layout qw(field);

our @EXPORT_OK = qw(counting_routines stitched_loop);

# A last batch is rounded up to one of these sizes. Eight vectors cover the latency of AES.
sub _sizes ($version) {
    my $short = short_bytes() / target->width;
    return {
        block    => [1],
        short    => [$short],
        counting => [grep { $_ > $short } 2, 4, 8],
        cached   => [8]
    }->{$version};
}

sub _body ($spec, $version, $key, %registers) {
    my ($direction, $is_short) = ($spec->{stitch}, $version eq 'short' || $version eq 'block');
    my $mode   = $version eq 'cached' ? 'modes::CachedCtr' : 'modes::Ctr';
    my $roomy  = target->registers == 32;
    my %common = (%registers, registers_are_scarce => $direction && !$roomy && !$is_short);
    my $method = aes::HardwareRounds->new(
        key => $key,
        $roomy && !$is_short ? (keeps_keys_from => $mode->first_round) : ()
    );
    my $batches = modes::Batches->new(
        %common,
        method           => $method,
        mode             => $mode,
        sizes            => _sizes($version),
        is_one_batch     => $is_short,
        is_little_endian => $spec->{is_little_endian},
    );
    return $batches->run_on_bytes if !$direction;

    my $ghash = ghash::Carryless->new(
        key           => field($key,              'hardware_gcm_key.hash'),
        hash          => field($registers{state}, 'gcm_state.hash'),
        bytes         => $registers{bytes},
        is_short      => $is_short,
        pairs_batches => $version eq 'cached',
    );
    my $schedule = $spec->{schedules}{"${direction}_$version"};
    return modes::Gcm->new(%common, batches => $batches, ghash => $ghash, schedule => $schedule)
        ->$direction;
}

sub _routine ($spec, $version, $name, %option) {
    my @operation =
        $spec->{stitch}
        ? ("gcm_$spec->{stitch}", 'hardware_gcm_key')
        : ($spec->{is_little_endian} ? 'ctr_little_endian' : 'ctr', 'hardware_aes_key');
    return function(
        name   => $name,
        target => $version eq 'block' ? $spec->{target}->one_lane : $spec->{target},
        contract_of(@operation),
        public =>
            [$option{counter_is_public} ? $spec->{stitch} ? 'state.counter' : 'state.chain' : ()],
            dispatch => $option{dispatch},
            body     => sub ($key, $state, $in, $out, $bytes) {
            _body($spec, $version, $key, state => $state, in => $in, out => $out, bytes => $bytes);
            },
    );
}

# One version of the stitch alone, such as 'encrypt_cached', for tools/search-schedules.
sub stitched_loop ($name, $target, $loop, $schedule) {
    my ($direction, $version) = split /_/xms, $loop;
    return _routine({target => $target, stitch => $direction, schedules => {$loop => $schedule}},
        $version, $name);
}

# Takes the `name` and the `target`. For GCM, `stitch` is the direction, and there are `schedules`.
# For CTR, the counter may be `is_little_endian`. With `caching_bytes`, the length from which the
# table pays, there is also an entry point NAME_public.
sub counting_routines (%spec) {
    my ($name, $caching_bytes) = @spec{qw(name caching_bytes)};
    my $if_long = sub ($bytes, $limit, $version) {
        (compare($bytes, $limit), jump_if('a', "${name}_$version"))
    };
    my $secret_entry = sub ($, $, $, $, $bytes) {
        return ($if_long->($bytes, short_bytes(), 'counting'),
            $spec{stitch} ? (compare($bytes, 16), jump_if('be', "${name}_block")) : ());
    };
    my $public_entry = sub (@arguments) {
        return ($if_long->($arguments[-1], $caching_bytes, 'cached'), $secret_entry->(@arguments));
    };
    return (
        $caching_bytes ? _routine(
            \%spec, 'short', "${name}_public",
            counter_is_public => 1,
            dispatch          => $public_entry
        ) : (),
        $spec{stitch} ? _routine(\%spec, 'block', "${name}_block") : (),
        _routine(\%spec, 'counting', "${name}_counting"),
        $caching_bytes ? _routine(\%spec, 'cached', "${name}_cached", counter_is_public => 1) : (),
        _routine(\%spec, 'short', $name, dispatch => $secret_entry),
    );
}

1;
