#!/usr/bin/env perl

# The shape of the module, as the dynamic linker sees it.
# usage: module.t MODULE

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files   qw(scratch_folder write_file);
use Harness::Process qw(must_run);

# What the module takes from a program that has it. None of these prints, aborts or keeps a lock.
my %IS_BORROWED = map { $_ => 1 } qw(
    OSSL_PROVIDER_load getauxval gnu_get_libc_version program_invocation_short_name
    secure_getenv syscall __errno_location dladdr dlclose dlopen dlsym
);

sub shape_of ($path) {
    my $elf = must_run([qw(readelf --wide --dynamic --dyn-syms --segments), $path],
        env => {LC_ALL => 'C'});
    my @symbols = map { [(split)[4, -2, -1]] }
        map { s/[ ][(]\d+[)]\z//rxms } grep { /\A\s+\d+:.*(?:GLOBAL|WEAK)/xms } split /\n/xms, $elf;
    my @imports = grep { $_->[1] eq 'UND' } @symbols;
    return {
        libraries => [map { s/[.]so.*//rxms } $elf =~ /[(]NEEDED[)] [^\[]* \[ ([^\]]+)/gxms],
        exports   => [map { $_->[2] } grep { $_->[1] ne 'UND' } @symbols],
        needs     => [map { $_->[2] } grep { $_->[0] ne 'WEAK' } @imports],
        other_weak_imports =>
            [grep { !$IS_BORROWED{$_} } map { $_->[2] } grep { $_->[0] eq 'WEAK' } @imports],
        stack       => [$elf =~ /GNU_STACK (?:\s+0x\w+)+ \s+ (\w+)/xms],
        binds_early => [$elf =~ /(BIND_NOW)/xms],
    };
}

my %expected = (
    libraries          => [],
    exports            => ['OSSL_provider_init'],
    needs              => [],
    other_weak_imports => [],
    stack              => ['RW'],
    binds_early        => ['BIND_NOW'],
);

my $scratch = scratch_folder();
my $source  = write_file("$scratch/careless.c", <<'END');
void abort(void), RAND_poll(void);
void OSSL_provider_init(void) { RAND_poll(); }
void helper(void) { abort(); }
END
must_run(
    [
        qw(cc -shared -fPIC -z execstack -z lazy -o),
        "$scratch/careless.so", $source, '-Wl,--no-as-needed', '-lm'
    ]
);

my ($module, $careless) = map { shape_of($_) } $ARGV[0], "$scratch/careless.so";
for my $trait (sort keys %expected) {
    is_deeply $module->{$trait}, $expected{$trait}, "$trait: (@{$expected{$trait}})";
    isnt "@{$careless->{$trait}}", "@{$expected{$trait}}", "$trait: a careless module would show";
}

done_testing;
