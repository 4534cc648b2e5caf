#!/usr/bin/env perl

# The assembly explains itself, and its comments change no code.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib map { "$FindBin::RealBin/$_" } qw(../lib ../../perlasm ../../perlasm/lib),
    '../../perlasm/cpu/x86_64';
use File::Basename qw(basename);
use File::Glob     qw(bsd_glob);
use Test::More;

use Harness::Files   qw(read_file);
use Harness::OpenSSL qw(build_folder);
use Harness::Perlasm qw(as_text);
use Machine          qw(:all);
use Machine::Target;
use Perlasm::Interleave qw(interleave);
use Perlasm::Listing    qw(listing);

sub routine ($body) {
    return function(
        name      => 'example',
        target    => Machine::Target->named('ssse3'),
        summary   => 'Adds blocks up.',
        arguments => [sum => 'block', in => 'uint8_t[bytes]', bytes => 'number'],
        writes    => ['sum'],
        length    => {of => 'bytes', from => 16, step => 16},
        body      => $body,
    );
}

sub adding ($explain) {
    return routine(
        sub ($sum, $in, $bytes) {
            my ($total, $term) = vectors('total', 'term');
            my @add  = $explain->('Add.', load($term, at($in)), xor_bytes($total, $total, $term));
            my @keep = $explain->('Keep.', mov(gpr('copy'), $sum));
            return repeat_while(
                'a', 'each_block',
                interleave('ab', \@add, \@keep),
                subtract($bytes, 16)
            );
        }
    );
}

my @explained = adding(\&explain);
is as_text(@explained) =~ s/_\d+//grxms,
    as_text(adding(sub ($, @code) { @code })) =~ s/_\d+//grxms,
    'comments move no instruction of a schedule';
is_deeply [explain('Nothing.')], [], 'no code gets no comment';

my $text = listing('x86_64', @explained) =~ s/_\d+//grxms =~ tr/\t\n / /sr;
like $text, qr/\Q$_->[0]\E/xms, $_->[1]
    for ['# example(sum, in, bytes) # # Adds blocks up.', 'a routine says what it does'],
    ['`bytes` is 16 or more, in steps of 16. # It writes only `sum`.', 'and its contract'],
    ['# rdx bytes # rcx copy # xmm0 total # xmm1 term',                'and its registers'],
    ['.Leach_block: # Add. movdqu',                                    'a loop has its name'],
    ['# Keep. mov rcx, rdi',                   'a comment follows its instruction'],
    ['pxor xmm0, xmm1 # total <- total, term', 'an instruction names its registers'];

# What ships: each routine of a kernel has a summary, and each label a name.
my @kernels = map { s/c\z/s/rxms } bsd_glob(build_folder() . '/perlasm/*.c');
for my $path (@kernels) {
    my ($assembly, $name) = (read_file($path), basename($path));
    is_deeply [$assembly =~ /^([.]L\w*unnamed\w*):/gxms], [], "$name: every label has a name";
    is_deeply [$assembly =~ /(fastaes_\w+)[(][^\n]*\n\S+\n\S+[ ]{2}/gxms], [],
        "$name: every routine says what it does";
}

done_testing;
