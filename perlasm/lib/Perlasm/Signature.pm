package Perlasm::Signature;

# What a routine declares about its arguments:
#
#     arguments => [key => 'hardware_aes_key', state => 'gcm_state', in => 'secret bytes',
#                   tag => 'block', bytes => 'number'],
#     public    => ['state.counter'],
#
# A 'number' is public. All other types are pointers, which are public themselves. 'secret bytes'
# and a 'block' point at secrets. So does a struct of include/layout, but for the fields that are
# marked PUBLIC there, and those that this routine lists as `public`.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use List::Util      qw(any pairkeys pairvalues);
use Perlasm::Layout qw(is_struct);

my %PLAIN_TYPE = map { $_ => 1 } 'number', 'block', 'secret bytes';

sub _lacks_types (@list) {
    return
           @list % 2
        || (any { !$PLAIN_TYPE{$_} && !is_struct($_) } pairvalues @list)
        || @list && $list[-1] eq 'hash_key';
}

sub new ($class, %spec) {
    my @list = $spec{arguments}->@*;
    return bless {roles => [_lacks_types(@list) ? @list : pairkeys @list]}, $class;
}

sub roles ($self) { return $self->{roles}->@* }

1;
