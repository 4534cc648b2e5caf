package kernels::HardwareCtr;

# The routines of a hardware kernel that run a counter: CTR, and GCM's stitch. Their versions are
#
#     block    only for the stitch. Its hash waits for no other lane, and a text in small pieces goes
#              at that latency
#     short    the entry point. It has no loop, and few registers to wipe
#     long     the loop over batches
#     cached   the same with counter caching, which only a public counter may have

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::HardwareRounds;
use Exporter qw(import);
use ghash::Carryless;
use ghash::CarrylessPowers qw(short_bytes);
use kernels::Versions      qw(by_length caching_bytes);
use Machine                qw(:all);
use modes::Batches;
use modes::CachedCtr;
use modes::Contracts qw(contract_of);
use modes::Ctr;
use modes::Gcm;
use Perlasm::Layout qw(field);

our @EXPORT_OK = qw(ctr_routines stitched_loop);

# A last batch is rounded up to one of these sizes. Eight vectors cover the latency of AES.
sub _sizes ($version) {
    my $short = short_bytes() / target->width;
    return {block => [1], short => [$short], long => [grep { $_ > $short } 2, 4, 8], cached => [8]}
        ->{$version};
}

sub _body ($spec, $key, %registers) {
    my ($version, $direction) = $spec->@{qw(version stitch)};
    my $is_short = $version eq 'short' || $version eq 'block';
    my $mode     = $version eq 'cached' ? 'modes::CachedCtr' : 'modes::Ctr';
    my $roomy    = target->registers == 32;
    my %common   = (%registers, registers_are_scarce => $direction && !$roomy && !$is_short);
    my $method   = aes::HardwareRounds->new(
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

sub _routine (%spec) {
    my $operation = $spec{operation} . ($spec{is_public} ? '_public' : q{});
    my $key_type  = $spec{stitch} ? 'hardware_gcm_key' : 'hardware_aes_key';
    return function(
        %spec{qw(name dispatch remark)},
        target => $spec{version} eq 'block' ? $spec{target}->one_lane : $spec{target},
        contract_of($operation, $key_type, ($spec{lengths} // {})->%*),
        body => sub ($key, $state, $in, $out, $bytes) {
            _body(\%spec, $key, state => $state, in => $in, out => $out, bytes => $bytes);
        },
    );
}

# One version of the stitch alone, such as 'encrypt_cached', for tools/search-schedules.
sub stitched_loop ($name, $target, $loop, $schedule) {
    my ($direction, $version) = split /_/xms, $loop;
    return _routine(
        name      => $name,
        target    => $target,
        operation => "gcm_$direction",
        stitch    => $direction,
        version   => $version,
        schedules => {$loop => $schedule}
    );
}

# Takes the `operation`, the `name` and the `target`. For GCM, `stitch` is the direction, and there
# are `schedules`. For CTR, the counter may be `is_little_endian`. With `has_public`, there is also an
# entry point NAME_public, which shares the versions `block` and `long`.
sub ctr_routines (%spec) {
    my $name   = $spec{name};
    my @block  = $spec{stitch} ? {version => 'block', name => "${name}_block"} : ();
    my %short  = (version => 'short',  name => $name, from => 17, is_entry => 1);
    my %long   = (version => 'long',   name => "${name}_long",   from => short_bytes() + 1);
    my %cached = (version => 'cached', name => "${name}_cached", from => caching_bytes());

    my %secret = map { $_->{version} => $_ } by_length(@block, \%short, \%long);
    my %public =
        map { $_->{version} => {$_->%*, is_public => 1} }
        $spec{has_public}
        ? by_length(@block, {%short, name => "${name}_public"}, \%long, \%cached)
        : ();

    # In the order of their use in TLS, to share pages and cache lines.
    return map { _routine(%spec, $_->%*) }
        grep { defined } $public{short}, @secret{qw(block long)}, $public{cached}, $secret{short};
}

1;
