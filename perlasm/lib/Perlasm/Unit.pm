package Perlasm::Unit;

# One assembly file: its labels, its pool of constants, and its ELF trimmings.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Carp     qw(confess);
use Exporter qw(import);
use Perlasm::Instruction;
use Perlasm::Listing qw(listing);

our @EXPORT_OK = qw(
    read_input directive new_label place pooled_bytes pool_start pool_offset symbol_start symbol_end elf_note print_unit
    printed_unit attach_c attached_c
);

my $labels_made = 0;
my (@pool, %pooled, %printed, $c_text);

sub directive (@words) { return Perlasm::Instruction->directive(@words) }

# The text of a data file. Listing it in %INC makes the build depend on it, as on a module.
sub read_input ($path) {
    open my $file, '<', $path or confess "cannot read $path: $!";
    my $text = do { local $/ = undef; <$file> };
    close $file or confess "cannot read $path: $!";
    $INC{$path} = $path;    ## no critic (RequireLocalizedPunctuationVars)
    return $text;
}

sub new_label ($purpose) { return ".L${purpose}_" . ++$labels_made }

sub place ($label) { return Perlasm::Instruction->label($label) }

# The label of these read-only bytes. Equal constants are stored once.
sub pooled_bytes ($name, $bytes, $alignment) {
    return $pooled{$alignment}{$bytes} //= do {
        push @pool, {label => new_label($name), bytes => $bytes, alignment => $alignment};
        $pool[-1]{label};
    };
}

# For CPUs that address every constant by its distance from the first. All their constants must have
# the same alignment, or _pool would reorder them.
sub pool_start () { return $pool[0]{label} }

sub pool_offset ($label) {
    my $offset = 0;
    for my $constant (@pool) {
        $offset += -$offset % $constant->{alignment};
        return $offset if $constant->{label} eq $label;
        $offset += length $constant->{bytes};
    }
    confess "$label is not in the pool";
}

sub symbol_start ($name, $entry) {
    return (
        directive('.globl',  $name),
        directive('.hidden', $name),
        directive('.type',   $name, '%function'),
        directive('.balign', 32),
        Perlasm::Instruction->label($name, entry => $entry),
        directive('.cfi_startproc'),
    );
}

sub symbol_end ($name) {
    return (directive('.cfi_endproc'), directive('.size', $name, ".-$name"));
}

# A note whose descriptor is a list of 32-bit words.
sub elf_note (%note) {
    return (
        directive('.section', $note{section}, '"a"', '%note'),
        directive('.balign',  $note{alignment}),
        directive('.long',    1 + length $note{owner}, 4 * $note{words}->@*, $note{type}),
        directive('.asciz',   qq{"$note{owner}"}),
        directive('.balign',  4),
        map { directive('.long', $_) } $note{words}->@*,
    );
}

sub _pool () {
    my @lines = directive('.section', '.rodata');
    for my $constant (sort { $b->{alignment} <=> $a->{alignment} } @pool) {
        push @lines, directive('.balign', $constant->{alignment}), place($constant->{label}),
            map { directive('.byte', unpack 'C*', $_) } unpack '(a16)*', $constant->{bytes};
    }
    return @lines;
}

# The linker keeps a control-flow protection only if every object claims it.
my %PROTECTION_PROPERTY = (x86_64 => 0xc0000002, aarch64 => 0xc0000000);
my ($GNU_PROPERTY_NOTE, $BRANCHES_AND_RETURNS) = (5, 0b11);

sub _protection_note ($architecture) {
    my $property = $PROTECTION_PROPERTY{$architecture} // return;
    return elf_note(
        section   => '.note.gnu.property',
        alignment => 8,
        owner     => 'GNU',
        type      => $GNU_PROPERTY_NOTE,
        words     => [$property, 4, $BRANCHES_AND_RETURNS, 0],
    );
}

sub print_unit ($architecture, @code) {
    my @lines = (
        $architecture eq 'x86_64' ? directive('.intel_syntax', 'noprefix') : (),
        directive('.text'),
        @code,
        _pool(),
        _protection_note($architecture),
        directive('.section', '.note.GNU-stack', q{""}, '%progbits'),
    );
    %printed = (code => \@code, constants => \@pool, text => listing($architecture, @lines));
    print $printed{text} or confess "cannot write the assembly: $!";
    return 1;
}

# The `code`, the `constants` and the `text` of what print_unit was last given, for the secrecy check.
sub printed_unit () { return %printed }

# C that belongs with this unit, which the build writes to a file beside it.
sub attach_c ($text) { return $c_text = $text }
sub attached_c ()    { return $c_text }

1;
