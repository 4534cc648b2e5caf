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

use Carp            qw(confess);
use List::Util      qw(pairkeys pairmap);
use Perlasm::Layout qw(fields_of size_of);

sub _area ($role, $type) {
    return undef           if $type eq 'number';         ## no critic (ProhibitExplicitReturnUndef)
    return {name => $role} if $type eq 'secret bytes';
    my @fields =
        $type eq 'block'
        ? {name => $role, start => 0, end => size_of($type)}
        : map { +{$_->%*, name => "$role.$_->{name}"} } fields_of($type);
    return {name => $role, bytes => size_of($type), fields => \@fields};
}

sub new ($class, %spec) {
    my @list = $spec{arguments}->@*;
    confess "each argument of $spec{name} needs a role and a type" if @list % 2;

    my @areas  = pairmap { _area($a, $b) } @list;
    my @fields = map { $_ && $_->{fields} ? $_->{fields}->@* : () } @areas;
    for my $name (($spec{public} // [])->@*) {
        my @named = grep { $_->{name} =~ /\A\Q$name\E(?:[.]|\z)/xms } @fields
            or confess "$spec{name} has no field $name to make public";
        $_->{is_public} = 1 for @named;
    }
    return bless {roles => [pairkeys @list], areas => \@areas}, $class;
}

sub roles ($self) { return $self->{roles}->@* }

# What each argument points at, or undef for a number. An area has a `name` and, unless it is of
# any length, its size in `bytes` and its `fields` as Perlasm::Layout gives them.
sub areas ($self) { return $self->{areas}->@* }

1;
