package Machine::Target;

# The vector widths of x86-64, and the features that each kernel takes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent          qw(Perlasm::Target);
use Carp            qw(confess);
use Exporter        qw(import);
use Perlasm::Target qw(target with_target);

our @EXPORT_OK = qw(target with_target);

my %FEATURE_FOR_WIDTH = (16 => 'sse2', 32 => 'avx2', 64 => 'avx512');

# Features: ssse3 sse41 avx avx2 avx512 aes pclmul vaes vpclmul. Every target has sse2.
sub new ($class, $width = 16, @features) {
    my $self = $class->SUPER::new($width, 'sse2', @features);
    $self->need($FEATURE_FOR_WIDTH{$width} // confess("no vector has $width bytes"),
        "a width of $width");
    return $self;
}

my @SSE     = qw(ssse3 sse41 aes pclmul);
my @VAES    = (@SSE, qw(avx avx2 vaes vpclmul));
my %TARGETS = (
    ssse3     => [16, 'ssse3'],
    avx2      => [32, qw(ssse3 avx avx2)],
    aesni_sse => [16, @SSE],
    aesni_avx => [16, @SSE, 'avx'],
    vaes256   => [32, @VAES],
    vaes512   => [64, @VAES, 'avx512'],
);

# The target of a kernel.
sub named ($class, $kernel) {
    return $class->new(($TARGETS{$kernel} // die "no kernel '$kernel'\n")->@*);
}

sub registers ($self) { return $self->has('avx512') ? 32 : 16 }

1;
