#!/usr/bin/env perl

# The examples of RFC 8452, and their like for 192 bits. Debian 12's vectors are too old for them.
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

if (my $prefix = conda_package('cryptography-vectors', '46')) {
    my ($folder) = glob "'$prefix'/lib/*/site-packages/cryptography_vectors/ciphers/AES/GCM-SIV";
    passes($_, [$ARGV[0], "$folder/$_"]) for qw(openssl.txt aes-192-gcm-siv.txt);
}

done_testing;
