#!/usr/bin/env perl

# tools/layers finds each kind of fault in a small tree, and passes a sound one.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use File::Basename qw(dirname);
use File::Path     qw(make_path);

use Harness::Files   qw(scratch_folder write_file);
use Harness::Process qw(run);

my $tool = "$FindBin::RealBin/../../tools/layers";

sub verdict_on (%files) {
    my $root = scratch_folder();
    make_path(dirname("$root/$_")) for keys %files;
    write_file("$root/$_", $files{$_}) for keys %files;

    my $result = run([$^X, $tool, $root]);
    return ($result->{status} == 0 ? 'passes' : 'fails') . "\n$result->{output}$result->{errors}";
}

sub including ($name) { return qq{#include "$name"\n} }

sub function ($head, $body) { return "$head(void)\n{\n    $body;\n}\n" }

sub module ($name, @used) {
    return join q{}, "package $name;\n", map { "use $_;\n" } @used;
}

is verdict_on(
    'provider/evp/a.c'   => including('modes/b.h') . function('void a', 'b()'),
    'provider/modes/b.h' => including('c.h'),
    'provider/modes/b.c' => function('static void a', 'return') . function('void b', 'a()'),
    'include/c.h'        => function('static void c', 'puts("a()") /* or b() */'),
    ),
    "passes\n", 'steps downward, a static namesake, a string and a comment are fine';

is verdict_on('provider/kernels/a.c' => including('../modes/b.h'), 'provider/modes/b.h' => "\n"),
    "fails\nprovider/kernels/a.c uses provider/modes/b.h, "
    . "but provider/modes/ is not below provider/kernels/\n", 'an upward include';

like verdict_on('provider/host/a.c' => including('modes/b.h'), 'provider/modes/b.h' => "\n"),
    qr/\Afails .* not[ ]below/xms, 'an include within one layer';

like verdict_on(
    'provider/modes/a.c' => function('void a', 'b()'),
    'provider/evp/b.c'   => function('void b', 'return')
    ),
    qr/\Afails .* not[ ]below/xms, 'an upward call that needs no include';

is verdict_on('include/a.h' => including('b.h'), 'include/b.h' => including('a.h')),
    "fails\na circle: include/a.h -> include/b.h -> include/a.h\n",
    'headers in a circle';

like verdict_on(
    'command/a.c' => including('b.h'),
    'command/b.c' => including('a.h'),
    map { ("command/$_.h" => "\n") } qw(a b)
    ),
    qr/\Afails .* circle/xms, q{two files that include each other's headers};

is verdict_on(
    'command/a.c' => function('static int helper', 'return b()') . function('int a', 'helper()'),
    'command/b.c' => function('int b',             'return table[0]()'),
    'command/c.c' => "const function table[] = {a};\n",
    ),
    "fails\na circle: command/a.c -> command/b.c -> command/c.c -> command/a.c\n",
    'three files that call each other, one through a table';

is verdict_on(
    'command/lib/A.pm' => module('A', 'B'),
    'command/lib/B.pm' => module('B', 'parent qw(A)')
    ),
    "fails\na circle: command/lib/A.pm -> command/lib/B.pm -> command/lib/A.pm\n",
    'Perl modules in a circle';

like verdict_on(
    'perlasm/aes/A.pm'           => module('aes::A', 'Machine'),
    'perlasm/cpu/one/Machine.pm' => module('Machine'),
    'perlasm/cpu/two/Machine.pm' => module('Machine', 'aes::A'),
    ),
    qr{\Afails .* circle .* cpu/two}xms, 'a circle on one CPU only';

like verdict_on(
    'perlasm/lib/A.pm' => module('A', 'aes::B'),
    'perlasm/aes/B.pm' => module('aes::B')
    ),
    qr/\Afails .* not[ ]below/xms, 'a library of the generators that knows AES';

for (
    [qw(perlasm/aes/ perlasm/kernels/)],
    [qw(perlasm/aes/ perlasm/ghash/)],
    [qw(perlasm/cpu/ perlasm/modes/)],
    [qw(perlasm/verify/ perlasm/kernels/)],
    [qw(command/lib/Fastaes/Switch/ command/lib/Fastaes/Command/)],
    [qw(command/lib/Fastaes/Process/ command/lib/Fastaes/Switch/)],
    [qw(command/lib/ command/lib/Fastaes/Process/)],
    )
{
    my ($from, $to) = $_->@*;
    is verdict_on("${from}A.pm" => module('A', 'B'), "${to}B.pm" => module('B')),
        "fails\n${from}A.pm uses ${to}B.pm, but $to is not below $from\n", "$from may not use $to";
}

done_testing;
