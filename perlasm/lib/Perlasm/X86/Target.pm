package Perlasm::X86::Target;

# What code is being generated for: a vector width and the CPU features that it may use.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp     qw(confess);
use Exporter qw(import);

our @EXPORT_OK = qw(target with_target);

my %FEATURE_FOR_WIDTH = (16 => 'sse2', 32 => 'avx2', 64 => 'avx512');
my %current;

# Features: ssse3 sse41 avx avx2 avx512 aes pclmul vaes vpclmul. Every target has sse2.
sub new ($class, $width, @features) {
    my $self = bless {width => $width, features => {map { $_ => 1 } 'sse2', @features}}, $class;
    $self->need($FEATURE_FOR_WIDTH{$width} // confess("no vector has $width bytes"),
        "a width of $width");
    return $self;
}

sub width     ($self)           { return $self->{width} }
sub lanes     ($self)           { return $self->{width} / 16 }
sub has       ($self, $feature) { return $self->{features}{$feature} // 0 }
sub registers ($self)           { return $self->has('avx512') ? 32 : 16 }

sub need ($self, $feature, $purpose) {
    confess "$purpose needs $feature, which this target lacks" if !$self->has($feature);
    return;
}

# The same CPU, working on single blocks.
sub one_lane ($self) { return ref($self)->new(16, keys $self->{features}->%*) }

sub target () { return $current{target} // confess 'there is no target outside a function' }

sub with_target ($target, $body) {
    local $current{target} = $target;
    return $body->();
}

1;
