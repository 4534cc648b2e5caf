package modes::Gcm;

# GCM's stitch: counter mode and GHASH in one pass, so that the AES units and the carry-less
# multiplier work at the same time. modes::Batches makes the keystream, a batch of eight vectors at a
# time, and ghash::Carryless does the hashing. This file says in which order.
#
# GHASH takes the ciphertext. Decryption has that from the start, so it hashes a batch while it makes
# that batch's keystream. Encryption has it only afterwards, so it hashes each batch while it makes
# the keystream of the next. For two full batches and a shorter third:
#
#                      encrypt                                 decrypt
#     before the loop  keystream 1
#     turn 1           write 1; keystream 2 beside hash 1      keystream 1 beside hash 1; write 1
#     turn 2           write 2; keystream 3 beside hash 2      keystream 2 beside hash 2; write 2
#     after the loop   write 3; hash 3                         keystream 3; hash 3; write 3
#
# "Keystream" stops one round short. "Write" runs that round, with the text XORed into its key.
#
# The loop runs while more than a batch is left, so the last batch is never empty, and only it can
# end inside a block.
#
# "Beside" means that the two lists of instructions are merged into one. A schedule says how, and
# changes only the speed. tools/search-schedules finds those in kernels/schedules.txt.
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
use Perlasm::Listing    qw(in_strand);

# Takes the `batches` of counter mode, the `ghash`, the `schedule`, the registers `in` and `out`,
# and whether `registers_are_scarce`.
sub new ($class, %self) { return bless \%self, $class }

sub encrypt ($self) {
    my ($batches, $ghash, $out) = $self->@{qw(batches ghash out)};
    my $turn = sub () {
        my $just_written = at($out, -$ghash->batch_bytes);
        return (
            $batches->deliver($ghash->batch_vectors),
            explain(
                'Make the next keystream, and hash the ciphertext just written.',
                $self->_generate_and_hash($just_written)
            ),
        );
    };
    my $end = sub (@tail) {
        return ($batches->deliver_rest(@tail, keeps_output => 1), $ghash->finish($out, @tail));
    };
    return (
        $batches->start,
        $ghash->start,
        explain(
            'Make the keystream of the first batch.',
            $batches->generate_as_needed(compactly => !$ghash->is_short)
        ),
        $ghash->for_each_batch($turn),
        $batches->with_tail($end),
    );
}

# Each batch is hashed before the output can overwrite it.
sub decrypt ($self) {
    my ($batches, $ghash, $in) = $self->@{qw(batches ghash in)};
    my $turn = sub () {
        explain('Make the keystream of a batch, and hash its ciphertext.',
            $self->_generate_and_hash(at($in)));
    };
    my $rest_of_turn = sub () { $batches->deliver($ghash->batch_vectors) };
    my $end          = sub (@tail) { ($ghash->finish($in, @tail), $batches->deliver_rest(@tail)) };
    return (
        $batches->start,
        $ghash->start,
        $ghash->for_each_batch($turn, $rest_of_turn),
        explain(
            'Make the keystream of the last batch.',
            $batches->generate_as_needed(compactly => !$ghash->is_short)
        ),
        $batches->with_tail($end),
    );
}

# Splits $code in two, after the $count-th instruction that $matches.
sub _split_after ($code, $count, $matches) {
    my @places = grep { $matches->($code->[$_]) } keys $code->@*;
    my @after  = $code->@*;
    my @before = $count ? splice @after, 0, $places[$count - 1] + 1 : ();
    return (\@before, \@after);
}

# Generates one batch of keystream while the multiplier hashes $ciphertext, in three stretches:
# AES alone for its head start, then AES and hashing woven together, then the late hashing alone.
sub _generate_and_hash ($self, $ciphertext) {
    my $late       = $self->{schedule}{late};
    my @hashing    = in_strand('hash', $self->{ghash}->multiply_batch($ciphertext));
    my $multiplies = grep { is_multiply($_) } @hashing;
    my ($woven, $afterwards) =
        $late ? _split_after(\@hashing, $multiplies - $late, \&is_multiply) : (\@hashing, []);
    my $weave = sub ($feed, $rounds) { $self->_weave($feed, $rounds, $woven) };
    return ($self->{batches}->generate($self->{ghash}->batch_vectors, weave => $weave),
        $afterwards->@*);
}

# $feed fills the states with counters, and $rounds are those that every key size has.
sub _weave ($self, $feed, $rounds, $hashing) {
    my $schedule = $self->{schedule};
    my ($alone, $woven) = _split_after($rounds, $schedule->{head_start}, \&is_aes);

    # The feeding comes first. Where registers are scarce it borrows one that the hashing needs too.
    my $feeds_alone = $schedule->{head_start} || $self->{registers_are_scarce};
    my $first_list  = $feeds_alone ? $alone : $woven;
    unshift $first_list->@*, $feed->@*;

    my $pattern =
        $schedule->{pattern} eq 'paced'
        ? paced_pattern(scalar $woven->@*, $hashing, \&is_multiply)
        : even_pattern(scalar $woven->@*, scalar $hashing->@*);
    return ($alone->@*, interleave($pattern, $woven, $hashing));
}

1;
