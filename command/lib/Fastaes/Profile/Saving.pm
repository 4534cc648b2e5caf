package Fastaes::Profile::Saving;

# Predicts the CPU time that fastaes would save on a cipher, by timing it against OpenSSL's own code
# at the sizes that the program used.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter           qw(import);
use Fastaes::Benchmark qw(benchmark);
use List::Util         qw(max min sum0 uniq);

our @EXPORT_OK = qw(data_rows predict_saving);

my $SECONDS_A_CASE = 0.04;
my $LARGEST_CASE   = 1 << 20;

# The size at which a new context is timed: the shortest that every mode takes.
my $SHORT = 16;

# The benchmark keeps its quietest moments, and a program's calls are slower. So its difference is
# scaled to the time that the calls really took, but only this far. A busy core slows both sides'
# messages by up to twice; beyond that the cause is page faults or the like. Set-up often includes
# fetching the cipher, which is the same work with any provider.
my %MOST_SLOWDOWN = (messages => 2, 'set-up' => 1);

sub data_rows ($cipher) {
    return grep { $_->{operation} =~ /crypt\z/x } $cipher->{rows}->@*;
}

# Takes a cipher of Fastaes::Profile::Counts. Returns {mode, kernel, seconds, openssl}, where a loss
# is negative and `openssl` is the release that was timed, or dies.
sub predict_saving ($tree, $cipher) {
    my %work    = (messages => [_message_work($cipher)], 'set-up' => [_set_up_work($cipher)]);
    my @cases   = uniq map { "$cipher->{cipher}:$_->{case}" } map { $_->@* } values %work;
    my $report  = benchmark($tree->@{qw(bench module)}, $SECONDS_A_CASE, sort @cases);
    my @results = grep { $_->{default} } $report->{results}->@*
        or die "this machine's OpenSSL lacks the cipher\n";
    my %result = map { ("$_->{operation}:$_->{size}" => $_) } @results;

    my ($saved, %spent) = (0);
    $spent{$_->{operation} eq 'set-up' ? 'set-up' : 'messages'} += $_->{seconds}
        for $cipher->{rows}->@*;
    for my $part (keys %spent) {
        my ($default, $fastaes) = map { _seconds($_, \%result, $work{$part}) } qw(default fastaes);
        next if $default <= 0;
        $saved += ($default - $fastaes) * min($MOST_SLOWDOWN{$part}, $spent{$part} / $default);
    }
    return {$results[0]->%{qw(mode kernel)}, seconds => $saved, openssl => $report->{openssl}};
}

# What this work would take one of the two providers. The benchmark leaves out cases that a mode lacks.
sub _seconds ($side, $result, $work) {
    return sum0 map { $_->{times} * $result->{$_->{case}}{$side}{nanoseconds} / 1e9 }
        grep { $result->{$_->{case}} } $work->@*;
}

# These two give what the program did as so many times each of the benchmark's cases. A case of
# data is a whole message, so where several calls made one message, the extra IVs are taken off.
sub _message_work ($cipher) {
    my @rows  = data_rows($cipher);
    my $calls = sum0 map { $_->{calls} } @rows;
    return (map { _data_work($_) } @rows),
        {case => 'iv:0', times => min(0, $cipher->{messages} - $calls)};
}

# A fresh case is a context, a key and a message, and the message is taken off again.
sub _set_up_work ($cipher) {
    my $contexts = min($cipher->@{qw(contexts keys)});
    return (
        {case => 'key:0',          times => $cipher->{keys} - $contexts},
        {case => "fresh:$SHORT",   times => $contexts},
        {case => "encrypt:$SHORT", times => -$contexts},
    );
}

sub _data_work ($row) {
    my $size = max(1, int $row->{bytes} / $row->{calls});
    return {case => "$row->{operation}:$size", times => $row->{calls}} if $size <= $LARGEST_CASE;
    return {case => "$row->{operation}:$LARGEST_CASE", times => $row->{bytes} / $LARGEST_CASE};
}

1;
