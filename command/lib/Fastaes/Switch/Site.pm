package Fastaes::Switch::Site;

# A config, and the files through which fastaes can be added to it: a drop-in for a folder that it
# includes, Debian's wrapper, and the config itself.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Fastaes::Switch::Diversion;
use Fastaes::Switch::Edits qw(new_texts);
use Fastaes::File          qw(is_same_file read_file resolve);
use Fastaes::Switch::Holder;
use Fastaes::Switch::Includes qw(included_folders preview);
use File::Basename            qw(basename dirname);
use File::Spec;
use List::Util qw(first);

# $name is the path that programs are given, and $system is the one that they open without it.
sub new ($class, $name, $system) {
    my $self = bless {name => File::Spec->rel2abs($name), system => $system}, $class;
    my $link = Fastaes::Switch::Diversion::link_path();
    $self->{is_named_by_link} =
        basename($name) eq basename($link) && is_same_file(dirname($name), dirname($link));
    $self->{name} = $link if $self->{is_named_by_link};
    $self->{path} =
        resolve($self->{is_named_by_link} && Fastaes::Switch::Diversion::target() || $name);
    return $self;
}

sub name ($self) {
    return $self->{name};
}

# The file that the administrator edits.
sub path ($self) {
    return $self->{path};
}

# The file that programs open, which may be the wrapper.
sub entrance ($self) {
    return $self->{is_named_by_link} && Fastaes::Switch::Diversion::is_in_force()
        ? $self->{name}
        : $self->{path};
}

sub config ($self) {
    return $self->{config} //= Fastaes::Switch::Holder->new($self->{path});
}

# Another config may include the system's folder too, and must not change the whole machine.
# A link with our name is someone's own, and writing would replace it.
sub _drop_ins ($self) {
    my @folders = included_folders($self->config->own) or return;
    my $system  = $self->{system};
    $system = Fastaes::Switch::Diversion::target() // $system
        if $system eq Fastaes::Switch::Diversion::link_path();
    my %is_shared =
        map { $_ => 1 } is_same_file($self->{path}, $system) || !-r $system
        ? ()
        : included_folders(read_file($system));
    return map { Fastaes::Switch::Holder->new($_, is_included => 1) }
        grep { !-l } map { "$_/fastaes.cnf" } grep { !$is_shared{$_} } reverse @folders;
}

sub _wrapper ($self) {
    return Fastaes::Switch::Holder->new(
        Fastaes::Switch::Diversion::link_path(),
        old   => Fastaes::Switch::Diversion::wrapper(),
        write => \&Fastaes::Switch::Diversion::write_wrapper,
        Fastaes::Switch::Diversion::is_in_force()
        ? ()
        : (own => Fastaes::Switch::Diversion::new_wrapper()),
    );
}

sub _is_wrapped ($self) {
    return Fastaes::Switch::Diversion::is_in_force()
        && is_same_file($self->{path}, Fastaes::Switch::Diversion::target());
}

# The holders that `enable` may use, best first. One that is in use stays so.
sub holders ($self) {
    my @holders = (
        (grep { -w dirname($_->path) } $self->_drop_ins),
        $self->{is_named_by_link}
            && Fastaes::Switch::Diversion::is_possible() ? $self->_wrapper : (),
        $self->config,
    );
    my $in_use = first { $_->holds_format(2) } @holders;
    return $in_use ? ($in_use, grep { $_ != $in_use } @holders) : @holders;
}

# The edits that take out all that `enable` has added.
sub removal ($self) {
    my @wrapper_edits;
    if ($self->_is_wrapped) {
        my $wrapper = $self->_wrapper;
        @wrapper_edits = $wrapper->removal($self->wrapper_additions ? $wrapper->own : undef);
    }
    return (@wrapper_edits, map { $_->removal } $self->_drop_ins, $self->config);
}

sub wrapper_additions ($self) {
    return $self->_is_wrapped ? Fastaes::Switch::Diversion::additions($self->_wrapper->own) : q{};
}

# The config in one text, without the blocks.
sub own_text ($self) {
    my $text = $self->config->own // q{};
    my $more = $self->{is_named_by_link} && $self->wrapper_additions or return $text;
    return "$text\n$more";
}

# What a program will read once the edits are made. The rest is as for Fastaes::Switch::Includes::preview.
sub text_after ($self, $edits, @order) {
    my $texts   = new_texts($edits->@*);
    my $text_of = sub ($path) { exists $texts->{$path} ? $texts->{$path} : read_file($path) };
    my $link    = Fastaes::Switch::Diversion::link_path();
    my $wrapper =
          !$self->{is_named_by_link} ? undef
        : exists $texts->{$link}     ? $texts->{$link}
        :                              Fastaes::Switch::Diversion::wrapper();

    # The config is written out in a wrapper, since the edits may concern a folder that it includes.
    return preview($wrapper, {$texts->%*, $self->{path} => scalar $text_of->($self->{path})},
        @order)
        if defined $wrapper;
    return preview(scalar $text_of->($self->{path}), $texts, @order);
}

1;
