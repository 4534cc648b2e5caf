#!/usr/bin/env perl

# With different secrets, each call into the module runs the same instructions on the same
# addresses, by the emulator's trace. The leaky GHASH and two planted leaks show that it can fail.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use List::Util qw(first sum0 uniq);
use Test::More;
use lib $FindBin::RealBin;
use CrossTest qw(cross_or_skip);

my $cross  = cross_or_skip();
my $result = $cross->trace([$cross->build('test/cross/traced-secrets')]);
my @lines  = grep { /\t/xms } split /\n/xms, $result->{output};

is scalar $result->{traces}->@*, scalar @lines, 'each call has its trace';
unlike $result->{output}, qr/SKIP/xms, 'the emulator runs every kernel';

# Rows may share a label, and then count as one.
my (%calls, @labels);
for my $line (@lines) {
    my ($label, $secrets, $call) = split /\t/xms, $line;
    push @labels, $label;
    push $calls{$label}[$secrets]->@*, {call => $call, (shift $result->{traces}->@*)->%*};
}

sub first_difference ($reference, @others) {
    return first {
        my $index = $_;
        grep { $_->[$index]{digest} ne $reference->[$index]{digest} } @others
    } keys $reference->@*;
}

for my $label (uniq @labels) {
    my ($reference, @others) = $calls{$label}->@*;
    my $difference   = first_difference($reference, @others);
    my $instructions = sum0 map { $_->{instructions} } $reference->@*;

    if ($label =~ /planted|with[ ]table/xms) {
        ok defined $difference, "the trace shows the leak of $label";
        next;
    }
    ok(@others && !defined $difference, "$label: the same $instructions instructions and addresses")
        or diag "the first to differ is $reference->[$difference]{call}";
}
ok scalar(grep { /with[ ]table/xms } keys %calls), 'the leaky GHASH was traced';

done_testing;
