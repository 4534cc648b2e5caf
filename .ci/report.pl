#!/usr/bin/env perl

# Sums up a run: the logs of failures, the reasons of skips, and the totals of TAP checks.
# usage: report.pl TESTLOG.JSON [FAILED_STEP...]

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use JSON::PP   qw(decode_json);
use List::Util qw(max uniq);

sub read_tests ($path) {
    open my $log, '<', $path or return;
    my @tests = map { decode_json($_) } <$log>;
    close $log or die "cannot read $path: $!\n";
    return @tests;
}

my ($log_path, @failed_steps) = @ARGV;
my ($passed, $failed, @skips) = (0, 0);

binmode STDOUT, ':encoding(UTF-8)';
for my $test (read_tests($log_path)) {
    my @lines   = split /\n/xms, $test->{stdout} // q{};
    my @reasons = map { /\A (?: ok\b [^#]* | 1[.][.]0 \s* ) [#] \s* skip \S* \s* (.*)/ixms } @lines;

    @reasons = ('no reason given') if !@reasons && $test->{result} eq 'SKIP';
    push @skips, map { "$test->{name}: $_" } @reasons;
    $passed += grep { /\A ok\b (?! [^#]* [#] \s* skip )/ixms } @lines;
    next if $test->{result} =~ /\A (?: OK | SKIP ) \z/xms;

    # A crash or a timeout leaves no "not ok".
    $failed += max 1, scalar grep { /\A not [ ] ok\b/xms } @lines;
    say "\n$test->{result}: $test->{name}";
    say for (grep { !/\A ok\b/xms } @lines), $test->{stderr} // ();
}

say "skipped in $_" for uniq @skips;
say "FAILED: $_"    for @failed_steps;
$failed = max $failed, scalar @failed_steps, $passed ? 0 : 1;
say "$passed passed, $failed failed";
exit($failed ? 1 : 0);
