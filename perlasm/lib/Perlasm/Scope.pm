package Perlasm::Scope;

# Lends registers for the length of a block. Running out, or using one afterwards, stops the build.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp       qw(confess);
use Exporter   qw(import);
use List::Util qw(first uniq);
use Perlasm::Register;
use Perlasm::Target qw(target);

our @EXPORT_OK = qw(
    with_register_files scope allocate give_role vector vectors free_registers used_registers roles_of all_roles
);

my %state;

# Runs $body in a scope that lends from `file => [numbers, in order of preference]`.
sub with_register_files ($files, $body) {
    local @state{qw(files roles used loans)} = ($files, {}, {}, undef);
    return _scope($body);
}

sub _scope ($body) {
    local $state{loans} = [];
    my @code = $body->();
    for my $register ($state{loans}->@*) {
        delete $state{roles}{$register->file}{$register->number};
        $register->end_loan;
    }
    return @code;
}

# scope(sub { ... }) returns what the block returns, and releases what it allocated.
sub scope ($body) {
    confess 'a scope needs a function around it' if !$state{loans};
    return _scope($body);
}

sub allocate ($file, $role, $bytes) {
    confess "register '$role' is allocated outside any function" if !$state{loans};
    my $roles  = $state{roles}{$file} //= {};
    my $number = first { !exists $roles->{$_} } ($state{files}{$file} // [])->@*;
    confess "no $file register is left for '$role'; in use: " . join q{ }, sort values $roles->%*
        if !defined $number;

    $roles->{$number} = $role;
    push $state{used}{$file}{$number}->@*, $role;
    push $state{loans}->@*,
        Perlasm::Register->new(file => $file, number => $number, role => $role, bytes => $bytes);
    return $state{loans}[-1];
}

# For the listing: from here on the register holds something else.
sub give_role ($register, $role) {
    $state{roles}{$register->file}{$register->number} = $role;
    return;
}

sub vector ($role) { return allocate('vector', $role, target->width) }

sub vectors (@roles) {
    return map { vector($_) } @roles;
}

# How many more `allocate` can lend.
sub free_registers ($file) {
    return $state{files}{$file}->@* - keys(($state{roles}{$file} // {})->%*);
}

# The numbers of all that this function has borrowed so far, to be saved or wiped.
sub used_registers ($file) {
    my @numbers = sort { $a <=> $b } keys(($state{used}{$file} // {})->%*);
    return @numbers;
}

# The present roles of the registers with these ids. One that is not on loan has none.
sub roles_of (@ids) {
    my $roles = $state{roles} // return;
    return map { /\A(\D+)(\d+)\z/xms && $roles->{$1} && $roles->{$1}{$2} || () } uniq @ids;
}

# Every role that this function has given to a register so far.
sub all_roles ($file, $number) {
    my $roles = $state{used}{$file}{$number};
    return uniq $roles->@*;
}

1;
