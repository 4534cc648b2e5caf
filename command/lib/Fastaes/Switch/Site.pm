package Fastaes::Switch::Site;

# A config as it is now, and every file in which any release may have added fastaes to it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                  qw(import);
use Fastaes::File             qw(is_same_file read_file resolve);
use Fastaes::Switch::Block    qw(hidden_file_edits noted without_block);
use Fastaes::Switch::Edits    qw(effective);
use Fastaes::Switch::Includes qw(included_folders preview);
use Fastaes::Switch::Legacy   qw(old_file_removal old_format old_wrapper without_old_blocks);
use File::Spec;

our @EXPORT_OK = qw(own_text_of);

# Takes the name that the user gave, if any. The result has:
#   name        the config as programs know it
#   path        the file behind that name
#   is_system   whether programs read it unasked
sub new ($class, $probe, $given = undef) {
    my $system = $probe->system_config;
    my $name   = $given // $ENV{OPENSSL_CONF} // $system;
    die "the name of the config is empty\n" if $name eq q{};

    my ($path, $system_path) = map { (old_wrapper($_) // {})->{target} // $_ } $name, $system;
    return bless {
        name        => File::Spec->rel2abs($name),
        path        => resolve($path),
        is_system   => is_same_file($path, $system_path),
        system_path => $system_path,
    }, $class;
}

# Call this once the folder is locked. It adds:
#   old, own   the text, and the text without any line of fastaes; each undef for no file
#   drop_ins   the paths that a drop-in may have, best first
#   removal    the edits that take fastaes out
#   wrapper    the one that an earlier release put around it (Fastaes::Switch::Legacy)
sub read_files ($self) {
    my @removal = _removal($self->{path});
    $self->@{qw(old own)} = $removal[0]->@{qw(old new)};
    $self->{drop_ins}     = [$self->_drop_ins];
    $self->{wrapper}      = old_wrapper($self->{path});
    $self->{removal}      = [
        effective(
            @removal,
            (map { _removal($_) } $self->{drop_ins}->@*),
            $self->{wrapper} ? $self->{wrapper}{removal}->@* : ()
        )
    ];
    return $self;
}

sub warnings ($self) {
    my $wrapper = $self->{wrapper};
    return if !$wrapper || !$wrapper->{additions};
    return
        "lines were added to $wrapper->{path}, so it stays a file: move them to $self->{path}, and run this again";
}

# The file that programs open once the removal is made.
sub entrance ($self) {
    return $self->warnings ? $self->{wrapper}{path} : $self->{path};
}

sub has_old_format ($self) {
    return scalar grep { old_format($_->{old}) } $self->{removal}->@*;
}

sub own_text_of ($text) {
    return without_old_blocks(without_block($text));
}

sub _removal ($path) {
    my $old = read_file($path);
    my $new;
    eval { $new = own_text_of($old); 1 } or die "$path: ", $@ =~ s/\n\z//xr, "\n";
    return (
        {path => $path, model => $path, old => $old, new => $new},
        hidden_file_edits($path),
        old_file_removal($path)
    );
}

# Another config may include the system's folder too, and must not change the whole machine.
# Nor does a copy own the drop-in of its source.
# A link with our name is someone's own, and writing would replace it.
sub _drop_ins ($self) {
    return if defined noted($self->{old}, 'copy_of');
    my @folders  = included_folders($self->{own}) or return;
    my $is_other = !$self->{is_system} && -r $self->{system_path};
    my %is_shared =
        map { $_ => 1 } $is_other ? included_folders(read_file($self->{system_path})) : ();
    return grep { !-l } map { "$_/fastaes.cnf" } grep { !$is_shared{$_} } reverse @folders;
}

# One text that means what the config will mean after these edits.
sub text_after ($self, @edits) {
    my $wrapper = $self->{wrapper};
    my %texts   = (
        $self->{path} => $self->{old},
        $wrapper ? $wrapper->@{qw(path text)} : (),
        map { $_->@{qw(path new)} } @edits
    );
    return preview($wrapper && $texts{$wrapper->{path}} // $texts{$self->{path}}, \%texts);
}

1;
