package Harness::Perlasm;

# For the tests of the perlasm library.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);
use Test::More;

use Perlasm::Scope  qw(with_register_files);
use Perlasm::Target qw(with_target);

our @EXPORT_OK = qw(as_text lend_on refuses);

# "mov rax, 1; ret"
sub as_text (@code) {
    return join '; ', map { $_->text =~ s/\A\t//rxms =~ tr/\t/ /r } @code;
}

# Runs $body as if inside a function, whose registers are lent in the order of their numbers.
sub lend_on ($target, $body) {
    my %files = (gpr => [0 .. 3], vector => [0 .. $target->registers - 1], mask => [1]);
    my $lend  = sub { with_register_files(\%files, $body) };
    return with_target($target, $lend);
}

# Passes if $misuse dies with a message that contains $complaint.
sub refuses ($complaint, $misuse) {
    my $error = eval { $misuse->(); 1 } ? 'it was accepted' : $@ =~ s/\n.*//rxms;
    return like $error, qr/\Q$complaint\E/xms, "refused: $complaint";
}

1;
