package Perlasm::Instruction;

# One line of assembly as a value, so that lists of them can be counted, checked and reordered.
# It is an instruction with its effects (Perlasm::Effects), a label, a directive or a bundle.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp           qw(confess);
use List::Util     qw(uniq);
use Perlasm::Scope qw(roles_of);

# Errors name the line of the generator that asked for an instruction, never a line of these.
my %IS_PLUMBING = map { $_ => 1 } qw(
    Machine Machine::Crypto Machine::Operand Machine::Scalar Machine::Transfer Machine::Vector
    cpu::ArmCommon cpu::Flow cpu::OneLane Perlasm::Instruction Perlasm::Scope
);

sub _roles ($effects) {
    return join ' <- ', uniq grep { length } map { join ', ', roles_of($_->@*) }
        grep { defined } $effects->@{qw(writes reads)};
}

sub new ($class, $mnemonic, $text, $effects) {
    my $depth = 1;
    $depth++ while $IS_PLUMBING{caller($depth) // q{}};
    my (undef, $file, $line) = caller $depth;
    return bless {
        mnemonic => $mnemonic,
        text     => $text,
        effects  => $effects,
        roles    => _roles($effects),
        file     => $file,
        line     => $line
    }, $class;
}

# The same, but $find_effects runs only once for each text. A text that matches $stack_pointer
# is the exception, since it does not say which slot it addresses.
sub cached ($class, $mnemonic, $text, $stack_pointer, $find_effects) {
    state %known;
    return $class->new($mnemonic, $text, $find_effects->()) if $text =~ $stack_pointer;
    return $class->new($mnemonic, $text, $known{$text} //= $find_effects->());
}

# The label of a routine carries its `entry`: see Perlasm::Routine.
sub label ($class, $name, %more) {
    return bless {mnemonic => "$name:", text => "$name:", label => $name, %more}, $class;
}

sub directive ($class, $name, @operands) {
    confess "'$name' is no directive; make it with `instruction`" if $name !~ /\A[.]/xms;
    return bless {mnemonic => $name, text => $class->spell($name, @operands)}, $class;
}

# Has the secrecy check take it on trust that this part of the stack holds no secret here.
sub assumed_wiped ($class, $stack_pointer, $offset, $bytes) {
    return bless {
        mnemonic      => '.assumed_wiped',
        text          => q{},
        assumed_wiped => {place => $stack_pointer->id, offset => $offset, bytes => $bytes},
    }, $class;
}

# Instructions that move as one. Others may use the $scratch register between two bundles.
sub bundle ($class, $scratch, @members) {
    return bless {
        mnemonic => $members[0]{mnemonic},
        text     => join("\n", map { $_->text } @members),
        members  => [map { $_->members } @members],
        reads    => [grep { $_ ne $scratch } map { $_->reads } @members],
        writes   => [grep { $_ ne $scratch } map { $_->writes } @members],
    }, $class;
}

sub spell ($class, $mnemonic, @operands) {
    return @operands ? "\t$mnemonic\t" . join(', ', @operands) : "\t$mnemonic";
}

sub mnemonic ($self) { return $self->{mnemonic} }
sub text     ($self) { return $self->{text} }
sub members  ($self) { return $self->{members} ? $self->{members}->@* : $self }

# For Perlasm::Listing. In a bundle the last member carries the comment, since the others only compute
# an address and may be dropped.
sub with_comment ($self, $comment) {
    return bless {$self->%*, comments => [$comment, $self->comments]}, ref $self
        if !$self->{members};
    my @members = $self->members;
    $members[-1] = $members[-1]->with_comment($comment);
    return bless {$self->%*, members => \@members}, ref $self;
}

# The same, with other words beside it: what $rewrite returns for those that it has.
sub with_roles ($self, $rewrite) {
    return bless {$self->%*, members => [map { $_->with_roles($rewrite) } $self->members]},
        ref $self
        if $self->{members};
    return bless {$self->%*, roles => $rewrite->($self->{roles} // q{})}, ref $self;
}
sub comments ($self) { return ($self->{comments} // [])->@* }
sub roles    ($self) { return $self->{roles} }

# The statement of a generator that made it.
sub origin ($self) { return "$self->{file} line $self->{line}" =~ s{\A.*/(?=perlasm/)}{}rxms }

# The ids of registers, and 'flags'.
sub reads  ($self) { return (($self->{effects} // $self)->{reads}  // [])->@* }
sub writes ($self) { return (($self->{effects} // $self)->{writes} // [])->@* }

# Labels, directives and branches must keep their place.
sub is_fixed ($self) {
    return scalar grep { !$_->{effects} || $_->{effects}{ends_block} } $self->members;
}

1;
