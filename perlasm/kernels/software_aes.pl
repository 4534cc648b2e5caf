#!/usr/bin/env perl

# AES for CPUs without the AES instructions: a part aes_METHOD_VARIANT for each method named. A variant
# is one vector instruction set. A sliced method takes whole batches, and vperm takes all else.
# usage: software_aes.pl ARCHITECTURE VARIANT METHOD...

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use aes::Bitsliced;
use aes::Bytesliced;
use aes::ClassicalVperm;
use aes::SerialVperm;
use aes::SoftwareKey qw(expand_key invert_key);
use aes::Vperm;
use aes::Wiring           qw(with_spill_slots);
use kernels::BlockRoutine qw(block_routine rounds_direction);
use kernels::Tables       qw(print_kernel cpu_needs aes_part);
use kernels::Versions     qw(by_length_in_c caching_bytes);
use Machine               qw(function);
use Machine::Target;
use modes::Batches;
use modes::Contracts qw(contract_of);
use modes::Ctr;
use modes::Operations qw(block_operations);
use modes::ReplayedCtr;
use Perlasm::Layout qw(field layout_constant);

my ($architecture, $variant, @methods) = @ARGV;
my ($prefix, $target) = ("fastaes_aes_$variant", Machine::Target->named($variant));

my @ON_BLOCKS = grep { !$_->{hardware_only} } block_operations();

# A CPU that shuffles 32 bytes slices bytes rather than bits, and only to encrypt, since double-triple
# mixing has no inverse as cheap. For decryption, the classical inversion has more tables than there
# are registers.
my ($SLICED, $FORWARDS) =
    $target->has('pair_shuffles') ? qw(bytesliced aes::ClassicalVperm) : qw(bitsliced aes::Vperm);
my %CLASS_OF = (
    vperm      => {encrypt => $FORWARDS,        decrypt => 'aes::Vperm'},
    bitsliced  => {encrypt => 'aes::Bitsliced', decrypt => 'aes::Bitsliced'},
    bytesliced => {encrypt => 'aes::Bytesliced'},
);

# One vector of vperm is a long chain of dependent steps, and four hide its latency. A sliced
# batch has one size, so its routines leave undone what does not fill a batch, except in CTR.
my %SIZES_OF =
    (vperm => [1, 2, 4], bitsliced => [layout_constant('BITSLICED_VECTORS')], bytesliced => [16]);

# In CTR, vperm is quicker than a sliced batch for up to so many vectors. NEON's is an estimate.
my %CROSSOVER = (avx2 => 6, ssse3 => 6, neon => 4, altivec => 16);

sub name_of ($method, $operation) { return "${prefix}_${method}_$operation" }

sub is_parallel_in ($method, $row) {
    return !$row->{is_serial} && $CLASS_OF{$method}{rounds_direction($row)};
}

# ---- The routines ----

sub on_key ($name, $body) {
    my %spec = (name => "${prefix}_$name", target => $target->one_lane, body => $body);
    return with_spill_slots(sub { function(%spec, contract_of($name, 'software_aes_key')) });
}

sub on_blocks ($method, $row, $classes = $CLASS_OF{$method}) {
    my $least = $SIZES_OF{$method}[0] == 1 ? 16 : $SIZES_OF{$method}[0] * $target->width;
    my %spec  = (
        name       => name_of($method, $row->{name}),
        target     => $target,
        key        => 'software_aes_key',
        sizes      => $SIZES_OF{$method},
        lengths    => {from => $least, step => $least},
        new_method => sub ($key, $direction) {
            $classes->{$direction}->new(key => $key, direction => $direction);
        },
    );
    return with_spill_slots(sub { block_routine($row->{name}, %spec) });
}

# With the cache of counters, a small stack has no room for these, so they lie in the state.
my %IN_SCRATCH = (bitsliced => 'sliced_keys', bytesliced => 'slices');

# The options are those of modes::Batches, which rounds the last batch up to one of the `sizes`.
sub ctr ($method, $operation, %option) {
    my $state_type = delete $option{state_type};
    my %spec       = contract_of($operation, 'software_aes_key', from => $option{least_bytes} // 1);
    if ($state_type) {
        $spec{arguments} =
            [map { $_ eq 'chain_state' ? $state_type : $_ } $spec{arguments}->@*];
        $spec{writes} = [$spec{writes}->@*, 'state.scratch'];
    }
    my $body = sub ($key, $state, $in, $out, $bytes) {
        my @room =
            $state_type ? ($IN_SCRATCH{$method} => field($state, "$state_type.scratch")) : ();
        return modes::Batches->new(
            state  => $state,
            in     => $in,
            out    => $out,
            bytes  => $bytes,
            method => $CLASS_OF{$method}{encrypt}->new(key => $key, direction => 'encrypt', @room),
            mode   => 'modes::Ctr',
            sizes  => $SIZES_OF{$method},
            registers_are_scarce => 1,
            %option,
        )->run_on_bytes;
    };
    my $name = name_of($method, $operation =~ s/_public/_cached/rxms);
    return with_spill_slots(sub { function(name => $name, target => $target, %spec, body => $body) }
    );
}

sub caching_state ($method) { return $IN_SCRATCH{$method} && 'caching_state_' . $target->width }

sub cached_ctr ($method) {
    return ctr(
        $method, 'ctr_public',
        mode        => 'modes::ReplayedCtr',
        sizes       => [$SIZES_OF{$method}[-1]],
        least_bytes => modes::ReplayedCtr->least_bytes,
        state_type  => caching_state($method),
    );
}

sub other_parallel_routines ($method) {
    return (ctr($method, 'ctr_little_endian', is_little_endian => 1),
        map { on_blocks($method, $_) } grep { is_parallel_in($method, $_) } @ON_BLOCKS);
}

my @routines = (
    on_key('expand_key', \&expand_key),
    on_key('invert_key', \&invert_key),
    ctr('vperm', 'ctr', sizes => [1 .. 4]),
    ctr($SLICED, 'ctr'),
    (map { cached_ctr($_) } @methods),
    (
        map  { on_blocks('vperm', $_, {encrypt => 'aes::SerialVperm'}) }
        grep { $_->{is_serial} } @ON_BLOCKS
    ),
    map { other_parallel_routines($_) } 'vperm',
    $SLICED,
);

# ---- The C that chooses among them ----

my $ARGUMENTS = 'key, state, in, out, bytes';
my @functions =
    map { "struct caching_key {\n    struct software_aes_key key;\n    struct $_ state;\n};\n" }
    grep { $_ } map { caching_state($_) } @methods;

sub define_in_c ($name, $statement) {
    my $parameters =
        'struct aes_key *key, void *state, const uint8_t *in, uint8_t *out, size_t bytes';
    push @functions, "static void $name(\n    $parameters)\n{\n    $statement;\n}\n";
    return $name;
}

# The method's own routine for an operation, as an expression.
sub version_for ($method, $operation) {
    return name_of($method, $operation) if $operation ne 'ctr_public';
    my $cached = name_of($method, 'ctr_cached');
    $cached = define_in_c('cached_behind_key',
        "aes_run_behind_key($cached, sizeof(struct caching_key),\n                       offsetof(struct caching_key, state), $ARGUMENTS)"
    ) if caching_state($method);
    return by_length_in_c({name => name_of($method, 'ctr')},
        {name => $cached, from => caching_bytes()});
}

sub routine_for ($method, $row) {
    my $operation = $row->{name};
    return if $row->{hardware_only};
    my $vperm = name_of('vperm', $operation =~ s/_public\z//rxms);
    return $vperm if !is_parallel_in($method, $row);

    my $own = version_for($method, $operation);
    return $own eq $vperm ? $own : define_in_c("vperm_$operation", "($own)(\n        $ARGUMENTS)")
        if $method eq 'vperm';
    my $batch      = $SIZES_OF{$method}[0];
    my $short_rest = $row->{mode} ? $batch : $CROSSOVER{$variant};
    my ($share, @sizes) =
        $operation =~ /\Axts/xms
        ? ('aes_share_out_xts', $batch)
        : ('aes_share_out', $batch, $short_rest);
    my @bytes = map { $_ * $target->width } @sizes;
    return define_in_c("${method}_$operation",
        "$share($own,\n                  " . join(', ', $vperm, @bytes, $ARGUMENTS) . ')');
}

sub part ($method) {
    return aes_part(
        "aes_${method}_$variant", caching_state($method) ? 'caching_key' : 'software_aes_key',
        sub ($row) { routine_for($method, $row) },
        needs => cpu_needs($architecture, $target),
        map { $_ => "${prefix}_$_" } qw(expand_key invert_key),
    );
}

my @parts = map { part($_) } @methods;
print_kernel(
    architecture => $architecture,
    routines     => \@routines,
    header       => 'kernels/simd/aes.h',
    definitions  => [@functions, @parts]
);
