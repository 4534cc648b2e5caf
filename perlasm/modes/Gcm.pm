package modes::Gcm;

# The stitch: counter mode and GHASH in one pass, so that the AES units and the multiplier work at
# the same time. It drives modes::Batches itself, because the hash may run a batch behind.
#
# A schedule says how the two streams of instructions are merged; tools/search-schedules finds them.
#   head_start   so many AES instructions run before any hashing
#   late         so many of the multiplies come after the rounds
#   pattern      'even' spreads the hashing evenly, and 'paced' spreads its multiplies evenly

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Machine             qw(:all);
use Machine::Crypto     qw(is_aes is_multiply);
use Perlasm::Interleave qw(interleave even_pattern paced_pattern);

# Takes the `batches` of counter mode, the `ghash`, the `schedule`, the registers `in` and `out`,
# and whether `registers_are_scarce`.
sub new ($class, %self) { return bless \%self, $class }

# The main loop. Hashing runs one batch behind, since it needs the output.
sub encrypt ($self) {
    my ($batches, $ghash, $out) = $self->@{qw(batches ghash out)};
    my $turn = sub () {
        return ($batches->deliver($ghash->chunk_vectors),
            $self->_generate_and_hash(at($out, -$ghash->chunk_bytes)));
    };
    my $end = sub (@tail) {
        return ($batches->deliver_rest(@tail, keeps_output => 1), $ghash->finish($out, @tail));
    };
    return (
        $batches->start, $ghash->start,
        $batches->generate_as_needed(compactly => !$ghash->is_short),
        $ghash->for_each_chunk($turn),
        $batches->with_tail($end),
    );
}

# Each batch is hashed before the output can overwrite it.
sub decrypt ($self) {
    my ($batches, $ghash, $in) = $self->@{qw(batches ghash in)};
    my @turn = (
        sub () { $self->_generate_and_hash(at($in)) },
        sub () { $batches->deliver($ghash->chunk_vectors) }
    );
    my $end = sub (@tail) { ($ghash->finish($in, @tail), $batches->deliver_rest(@tail)) };
    return (
        $batches->start, $ghash->start,
        $ghash->for_each_chunk(@turn),
        $batches->generate_as_needed(compactly => !$ghash->is_short),
        $batches->with_tail($end),
    );
}

# Takes off $code, and returns, all up to and with the $count-th instruction that $matches.
sub _take_through ($code, $count, $matches) {
    my @places = grep { $matches->($code->[$_]) } keys $code->@*;
    return $count ? splice $code->@*, 0, $places[$count - 1] + 1 : ();
}

# Generates one batch of keystream while the multiplier hashes $ciphertext.
sub _generate_and_hash ($self, $ciphertext) {
    my $schedule = $self->{schedule};
    my @late     = $self->{ghash}->multiply_chunk($ciphertext);
    my $woven    = grep({ is_multiply($_) } @late) - $schedule->{late};
    my @hashing  = $schedule->{late} ? _take_through(\@late, $woven, \&is_multiply) : splice @late;
    my $weave    = sub ($feed, $rounds) {

        # Where registers are scarce, the feeding borrows one that the hashing needs too.
        my @alone = _take_through($rounds, $schedule->{head_start}, \&is_aes);
        unshift @{@alone || $self->{registers_are_scarce} ? \@alone : $rounds}, $feed->@*;
        my $pattern =
            $schedule->{pattern} eq 'paced'
            ? paced_pattern(scalar $rounds->@*, \@hashing, \&is_multiply)
            : even_pattern(scalar $rounds->@*, scalar @hashing);
        return (@alone, interleave($pattern, $rounds, \@hashing));
    };
    return ($self->{batches}->generate($self->{ghash}->chunk_vectors, weave => $weave), @late);
}

1;
