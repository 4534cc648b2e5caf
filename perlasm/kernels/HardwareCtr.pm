package kernels::HardwareCtr;

# The routines of a hardware kernel that run a counter: CTR, and GCM's stitch. Their versions are
#
#     block    only for the stitch. Its hash waits for no other lane, and a text in small pieces goes
#              at that latency
#     short    the entry point. It has no loop, and few registers to wipe
#     few      only for the stitch in four lanes: one each for two, three and four vectors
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
use ghash::CarrylessFewVectors;
use ghash::CarrylessPowers qw(gcm_key_type hash_key_in short_bytes);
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
sub _sizes ($spec) {
    return [$spec->{vectors}] if $spec->{vectors};
    return [grep { $_ * target->width > short_bytes() } $spec->{version} eq 'long' ? (2, 4) : (),
        8];
}

sub _ghash ($spec, $batches, $key, %registers) {
    my %common = (
        key      => hash_key_in($key),
        hash     => field($registers{state}, 'gcm_state.hash'),
        bytes    => $registers{bytes},
        is_short => defined $spec->{vectors},
    );
    return ghash::Carryless->new(%common, pairs_batches => $spec->{version} eq 'cached')
        if $spec->{version} ne 'few';

    my @ciphertext = $batches->whole_states;
    @ciphertext = map { at($registers{in}, $_ * target->width) } keys @ciphertext
        if $spec->{stitch} eq 'decrypt';
    return ghash::CarrylessFewVectors->new(%common, whole_vectors => \@ciphertext);
}

sub _body ($spec, $key, %registers) {
    my ($version, $direction) = $spec->@{qw(version stitch)};
    my $loops  = !$spec->{vectors};
    my $mode   = $version eq 'cached' ? 'modes::CachedCtr' : 'modes::Ctr';
    my $roomy  = target->registers == 32;
    my %common = (%registers, registers_are_scarce => $direction && $loops && !$roomy);
    my $method = aes::HardwareRounds->new(
        key => $key,
        $roomy && $loops ? (keeps_keys_from => $mode->first_round) : ()
    );
    my $batches = modes::Batches->new(
        %common,
        method           => $method,
        mode             => $mode,
        sizes            => _sizes($spec),
        is_one_batch     => !$loops,
        fills_batch      => $version eq 'few',
        is_little_endian => $spec->{is_little_endian},
        keystream        => $direction && field($registers{state}, 'gcm_state.keystream'),
    );
    return $batches->run_on_bytes if !$direction;

    return modes::Gcm->new(
        %common,
        batches  => $batches,
        ghash    => _ghash($spec, $batches, $key, %registers),
        schedule => $spec->{schedules}{"${direction}_$version"}
    )->$direction;
}

sub _routine (%spec) {
    my $operation = $spec{operation} . ($spec{is_public} ? '_public' : q{});
    my $key_type  = $spec{stitch} ? gcm_key_type($spec{target}) : 'hardware_aes_key';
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

# The versions that any counter may have, shortest first. One without a loop takes so many `vectors`.
sub _versions (%spec) {
    my ($name, $width) = ($spec{name}, $spec{target}->width);
    my @versions = (
        $spec{stitch} ? {version => 'block', name => "${name}_block", vectors => 1} : (),
        {
            version  => 'short',
            name     => $name,
            vectors  => short_bytes() / $width,
            from     => 17,
            is_entry => 1
        },
    );
    my $add =
        sub (%version) { push @versions, {%version, from => $versions[-1]{vectors} * $width + 1} };
    $add->(version => 'few', name => "${name}_${_}_vectors", vectors => $_)
        for $spec{stitch} && $spec{target}->lanes == 4 ? 2 .. 4 : ();
    $add->(version => 'long', name => "${name}_long");
    return @versions;
}

# Takes the `operation`, the `name` and the `target`. For GCM, `stitch` is the direction, and there
# are `schedules`. For CTR, the counter may be `is_little_endian`. With `has_public`, there is also an
# entry point NAME_public, which shares the versions that are not entry points.
sub ctr_routines (%spec) {
    my @versions = _versions(%spec);
    my $cached   = {version => 'cached', name => "$spec{name}_cached", from => caching_bytes()};
    my @secret   = by_length(@versions);
    my @renamed  = map { $_->{is_entry} ? {$_->%*, name => "$spec{name}_public"} : $_ } @versions;
    my %public   = map { $_->{version} => {$_->%*, is_public => 1} }
        $spec{has_public} ? by_length(@renamed, $cached) : ();

    # In the order of their use in TLS, to share pages and cache lines.
    return map { _routine(%spec, $_->%*) } grep { defined } $public{short},
        (grep { !$_->{is_entry} } @secret), $public{cached}, grep { $_->{is_entry} } @secret;
}

1;
