package Fastaes::Json;

# The output of every --json.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Encode   qw(decode encode);
use Exporter qw(import);
use JSON::PP;

our @EXPORT_OK = qw(boolean print_json);

sub boolean ($value) {
    return $value ? JSON::PP::true : JSON::PP::false;
}

# Paths and names are bytes. Those that are not UTF-8 become U+FFFD, since JSON cannot hold them.
sub print_json ($data) {
    print encode('UTF-8', decode('UTF-8', JSON::PP->new->canonical->pretty->encode($data)));
    return;
}

1;
