#!/usr/bin/env perl

# Registers are lent by role, for the length of a scope.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(../lib ../../perlasm/lib);
use Test::More;

use Harness::Perlasm qw(refuses);
use Perlasm::Scope   qw(allocate scope used_registers with_register_files);

sub lend ($body) { return with_register_files({gpr => [7, 3, 5], vector => [3]}, $body) }
sub gpr  ($role) { return allocate('gpr', $role, 8) }

sub number_in_scope () {
    return scope(sub { gpr('inner')->number });
}

is_deeply [
    lend(
        sub {
            map { gpr($_)->number } qw(a b c);
        }
    )
    ],
    [7, 3, 5],
    'in order of preference';
is_deeply [lend(sub { (gpr('a')->number, number_in_scope(), number_in_scope(), gpr('b')->number) })
    ],
    [7, 3, 3, 3], 'a scope releases its own registers, and no others';
is_deeply [lend(sub { gpr('a'); number_in_scope(); used_registers('gpr') })], [3, 7],
    'released registers still count as used';
is_deeply [lend(sub { used_registers('gpr') })], [], 'each function starts afresh';

lend(
    sub {
        my ($one, $other, $vector) = (gpr('one'), gpr('other'), allocate('vector', 'v', 16));
        is $one->as(4)->bytes, 4, 'a view has its own width';
        is $one->bytes,        8, 'and leaves the original as it was';
        ok $one->is($one->as(4)), 'but is the same register';
        ok !$one->is($other),     'another register is not';
        ok !$other->is($vector),  'nor is one of the same number in another file';
        ok !$one->is(7),          'nor a number';
    }
);

refuses q{no gpr register is left for 'd'; in use: a b c}, sub {
    lend(sub { gpr($_) for qw(a b c d) });
};
refuses q{no mask register is left for 'tail'}, sub {
    lend(sub { allocate('mask', 'tail', 8) });
};
refuses q{'stray' is allocated outside any function}, sub { gpr('stray') };
refuses 'a scope needs a function around it',         sub {
    scope(sub { });
};

my ($leaked) = lend(sub { gpr('leaked') });
my ($view)   = lend(sub { gpr('viewed')->as(4) });
refuses q{'leaked' is used after its release}, sub { $leaked->number };
refuses q{'viewed' is used after its release}, sub { $view->id };
lend(
    sub {
        my ($old) = scope(sub { gpr('old') });
        my $new = gpr('new');
        refuses q{'old' is used after its release}, sub { $new->is($old) };
    }
);

done_testing;
