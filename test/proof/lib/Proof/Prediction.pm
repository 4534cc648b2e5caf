package Proof::Prediction;

# A verify::Run on a state of Proof::Observer, with real addresses: what the rows of some instructions
# say that the CPU will make of that state.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent                 qw(verify::Run);
use List::Util             qw(first uniq);
use verify::Scalar         qw(from_word truncated);
use verify::Symbolic::Word qw(bytes_in known excerpt size unknown value_of zeros);

sub _named ($instruction) {
    return map { ($_->{places} // [])->@* } $instruction->{effects}{inputs}->@*;
}

# The $hidden places become unknown bytes, whose values are put in only at the end. That tests the algebra.
sub new ($class, $observer, $isa, $state, $instructions, @hidden) {
    my %is_hidden = map { $_ => 1 } @hidden;
    my $self      = bless {
        observer => $observer,
        isa      => $isa,
        program  => bless({isa => $isa}, $class),
        low      => 0,
        high     => 0,
        step     => 1,
        sp       => 'none',
        truth    => {}
    }, $class;
    my $word = sub ($place, $bytes) {
        my $plain = pack "a$bytes", $observer->bytes_at($state, $place, $bytes);
        return known($plain) if !$is_hidden{$place};
        $self->{truth}->@{bytes_in(unknown($place, $bytes))} = unpack 'C*', $plain;
        return $place =~ /\Agpr/xms ? \unknown($place, $bytes) : unknown($place, $bytes);
    };
    my @places =
        map { s/\Aupper/vector/rxms } map { ($_->reads, $_->writes, _named($_)) } $instructions->@*;
    for my $place (grep { $_ ne 'flags' } uniq @places) {
        $place =~ /\Avector/xms
            ? ($self->{vectors}{$place} = $word->($place, $isa->{vector_bytes} // 16))
            : (
            $self->{values}{$place} =
                $is_hidden{$place} ? $word->($place, $isa->{pointer_bytes})
            : truncated($observer->value($state, $place), $isa->{pointer_bytes})
            );
    }
    $self->{window} = $word->('memory', $observer->size_of('memory'));
    return $self;
}

# These stand in for verify::Program.
sub program ($self)     { return $self->{program} }
sub stack_pointer ($)   { return 'none' }
sub constant ($, $name) { return {name => $name, alignment => 1} }

sub require_pointer (@) { return }

sub _number ($self, $value) {
    return truncated($self->{observer}->accessed_address({constant => $value->[2]}),
        $self->{isa}{pointer_bytes})
        if ref $value eq 'ARRAY';
    return truncated(
        ref $value
        ? unpack 'q<',
        pack 'a8',
        value_of($value->$*, $self->{truth})
        : $value,
        $self->{isa}{pointer_bytes}
    );
}

sub _offset ($self, $pointer) {
    return $self->_number($pointer) - $self->{observer}->address_of('memory');
}

sub read_memory ($self, $pointer, $bytes) {
    return excerpt($self->{window}, $self->_offset($pointer), $bytes);
}

sub past_alignment ($self, $pointer) { return $self->_number($pointer) % 16 }

sub read_around ($self, $pointer) {
    return $self->read_memory($pointer - $self->past_alignment($pointer), 16);
}

sub write_memory ($self, $pointer, $word, @) {
    substr $self->{window}, length zeros($self->_offset($pointer)), length $word, $word;
    return;
}

sub load ($self, $pointer, $bytes) { return from_word($self->read_memory($pointer, $bytes)) }

# Undefined where the proofs would not know.
sub branches ($self, $branch) {
    my $is_taken = eval { $self->is_taken(bless {$branch->%*}, ref $branch) };
    return $is_taken // (ref $@ ? undef : die $@);    ## no critic (RequireCarping)
}

# The first of these places in which the CPU's state is not as predicted. A register may be left open.
sub first_difference ($self, $state, @places) {
    my $observer = $self->{observer};
    my $differs  = sub ($place) {
        if (my $word = $place eq 'memory' ? $self->{window} : $self->{vectors}{$place}) {
            my $real = $observer->bytes_at($state, $place, size($word));
            return value_of(excerpt($word, 0, length $real), $self->{truth}) ne $real;
        }
        my $value = $self->{values}{$place} // return 0;
        return $self->_number($value) !=
            truncated($observer->value($state, $place), $self->{isa}{pointer_bytes});
    };
    return first { $differs->($_) } map { s/\Aupper/vector/rxms } grep { $_ ne 'flags' } @places;
}

1;
