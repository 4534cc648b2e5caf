#!/usr/bin/env perl

# The examples of RFC 8452, and their like for 192 bits. Debian has them since release 13.
# usage: gcm_siv_vectors.t VECTORS-PROGRAM

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Build qw(passes);
use Harness::Conda qw(conda_package);

my $WITHIN = 'cryptography_vectors/ciphers/AES/GCM-SIV';

sub find_vectors () {
    my $debian = "/usr/lib/python3/dist-packages/$WITHIN";
    return $debian if -d $debian;
    my $prefix = conda_package('cryptography-vectors', '46') // return;
    return (glob "'$prefix'/lib/*/site-packages/$WITHIN")[0] // die "$prefix lacks $WITHIN\n";
}

if (my $folder = find_vectors()) {
    passes($_, [$ARGV[0], "$folder/$_"]) for qw(openssl.txt aes-192-gcm-siv.txt);
}

done_testing;
