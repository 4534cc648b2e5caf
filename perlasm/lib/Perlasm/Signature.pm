package Perlasm::Signature;

# A routine's contract. The proofs in perlasm/verify know a routine by nothing else.
#
#     arguments => [key => 'hardware_aes_key', state => 'chain_state',
#                   in => 'uint8_t[bytes]', out => 'uint8_t[bytes]', bytes => 'number'],
#     public    => ['state.chain'],
#     writes    => ['out', 'state.chain'],          all else is only read
#     length    => {of => 'bytes', from => 16, step => 16},     and `to`, if there is a limit
#     overlap   => {out => 'in'},                   `out` may equal `in`, or start before it
#     computes  => 'cbc_encrypt',                   as verify::Specification defines it
#     summary   => 'CBC encryption.',               the same for a reader
#     c_type    => 'aes_operation_fn',              the typedef that declares it in C
#
# A 'number' is public. All other types are pointers, which are public themselves, and aligned as
# their type is. They point at secrets, but for the fields that include/layout marks PUBLIC and those
# that the routine lists as `public`. A type is a 'block', a struct of include/layout, or an array:
# 'block[4]', 'uint8_t[16 * blocks + 16]', 'multiplier[blocks + 1, at most 4]'.
# 'secret bytes' have no stated length, so a routine that touches them fails the proof of bounds.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp            qw(confess);
use List::Util      qw(pairmap pairs);
use Perlasm::Layout qw(alignment_of fields_of size_of);

my $LINEAR = qr/(?:(\d+)[ ][*][ ])? (\w+) (?:[ ][+][ ](\d+))?/xms;

sub _array ($element, $count, $length) {
    my $size = size_of($element);
    return (bytes => $size * $count) if $count =~ /\A\d+\z/xms;
    my ($factor, $role, $more, $most) = $count =~ /\A$LINEAR (?:,[ ]at[ ]most[ ](\d+))?\z/xms
        or confess "an array cannot have '$count' elements";
    confess "an array's size depends on '$role', which is not the length"
        if $role ne ($length->{of} // q{});
    return (
        bytes      => $size * ($more   // 0),
        per_length => $size * ($factor // 1),
        most_bytes => $most && $size * $most
    );
}

sub _area ($role, $type, $length) {
    return undef if $type eq 'number';    ## no critic (ProhibitExplicitReturnUndef)
    return {name => $role, bytes => 0, alignment => 1} if $type eq 'secret bytes';
    my ($element, $count) = $type =~ /\A(\w+)(?:\[(.+)\])?\z/xms or confess "no type '$type'";
    my %area = (name => $role, type => $type, alignment => alignment_of($element));
    return {%area, _array($element, $count, $length)} if defined $count;
    my @fields =
        $type eq 'block'
        ? {name => $role, start => 0, end => size_of($type)}
        : map { +{$_->%*, name => "$role.$_->{name}"} } fields_of($type);
    return {%area, bytes => size_of($type), fields => \@fields};
}

# Marks the arguments and fields that the contract lists under $list.
sub _mark ($spec, $list, $mark, @areas) {
    my @markable = map { $_->{fields} ? $_->{fields}->@* : $_ } grep { defined } @areas;
    for my $name (($spec->{$list} // [])->@*) {
        my @named = grep { $_->{name} =~ /\A\Q$name\E(?:[.]|\z)/xms } @markable
            or confess "$spec->{name} has no field $name to make $list";
        $_->{$mark} = 1 for @named;
    }
    return;
}

sub new ($class, %spec) {
    my @list = $spec{arguments}->@*;
    confess "each argument of $spec{name} needs a role and a type" if @list % 2;

    my @areas = pairmap { _area($a, $b, $spec{length} // {}) } @list;
    _mark(\%spec, public => 'is_public',  @areas);
    _mark(\%spec, writes => 'is_written', @areas);
    return bless {
        %spec{qw(arguments public writes length overlap computes summary c_type)},
        areas => \@areas
        },
        $class;
}

sub roles ($self) {
    return map { $_->key } $self->arguments;
}

# These give back what was declared. Each argument is [role, type].
sub arguments ($self) { return pairs $self->{arguments}->@* }
sub public    ($self) { return ($self->{public}  // [])->@* }
sub writes    ($self) { return ($self->{writes}  // [])->@* }
sub overlap   ($self) { return ($self->{overlap} // {})->%* }
sub lengths   ($self) { return $self->{length} && {from => 0, step => 1, $self->{length}->%*} }
sub c_type    ($self) { return $self->{c_type} }
sub computes  ($self) { return $self->{computes} }

# What each argument points at, or undef for a number. An area has a `name`, a `type`, an `alignment`
# and a size: so many `bytes`, plus `per_length` times the length, but no more than `most_bytes`.
# A struct or a block has `fields` as Perlasm::Layout gives them. A field, or else the whole area,
# may say that it `is_written`.
sub areas ($self) { return $self->{areas}->@* }

sub _lengths_in_words ($self) {
    my $length = $self->lengths // return;
    return
          "`$length->{of}` is "
        . ($length->{to}       ? "$length->{from} to $length->{to}" : "$length->{from} or more")
        . ($length->{step} > 1 ? ", in steps of $length->{step}."   : q{.});
}

# The contract as lines of a comment.
sub in_words ($self) {
    my %overlap = $self->overlap;
    my $list    = sub (@names) {
        join ', ', map { "`$_`" } @names;
    };
    return (
        split(/\n/xms, $self->{summary} // q{}),
        (map { sprintf '    %-10s %s', $_->@* } $self->arguments),
        $self->_lengths_in_words,
        $self->writes ? 'It writes only ' . $list->($self->writes) . q{.} : (),
        (map { "`$_` may equal `$overlap{$_}`, or start before it." } sort keys %overlap),
        $self->public
        ? 'Branches and addresses may depend on ' . $list->($self->public) . q{.}
        : (),
    );
}

1;
