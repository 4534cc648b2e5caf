package Perlasm::Target;

# What code is being generated for: a vector width and the CPU features that it may use.
# Each architecture has a subclass, which knows its features and counts its vector registers.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp     qw(confess);
use Exporter qw(import);

our @EXPORT_OK = qw(target with_target);

my %current;

sub new ($class, $width, @features) {
    return
        bless {width => $width, all_lanes => $width / 16, features => {map { $_ => 1 } @features}},
        $class;
}

sub width ($self)           { return $self->{width} }
sub lanes ($self)           { return $self->{width} / 16 }
sub has   ($self, $feature) { return $self->{features}{$feature} // 0 }

sub features ($self) {
    my @features = sort keys $self->{features}->%*;
    return @features;
}

sub need ($self, $feature, $purpose) {
    confess "$purpose needs $feature, which this target lacks" if !$self->has($feature);
    return;
}

# The same CPU, working on single blocks, or on half as many as before.
sub one_lane ($self) { return bless {$self->%*, width => 16}, ref $self }
sub halved ($self) { return bless {$self->%*, width => $self->{width} / 2}, ref $self }

# The lanes that it had before either of those.
sub all_lanes ($self) { return $self->{all_lanes} }

sub target () { return $current{target} // confess 'there is no target outside a function' }

sub with_target ($target, $body) {
    local $current{target} = $target;
    return $body->();
}

1;
