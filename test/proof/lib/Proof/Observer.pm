package Proof::Observer;

# Runs single instructions on a CPU whose every register is set beforehand and read afterwards.
#
# A state of that machine is a string of bytes. It holds the places of Perlasm::Effects, a window
# of `memory`, and whether a branch was `taken`. The package of a CPU, such as Proof::X86_64, has
#   preamble, jump      for the assembler
#   pointer_bytes
#   places              the name and the size of each register, vectors first
#   flag_bits           where the flags are that the table speaks of
#   cannot_run          how those instructions start that no random state would suit, each with the reason
#   harness(offsets)    `run_form`, which loads the state and jumps to its argument. At `taken` it
#                       notes a branch, and at `finished` it stores the state and returns

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Harness::Files   qw(scratch_folder write_file);
use Harness::OpenSSL qw(source_folder);
use List::Util       qw(min pairs pairvalues reduce sum0);

my ($MARGIN_BYTES, $WIDEST_ACCESS) = (64, 64);

# run_forms.c knows the first two places.
sub new ($class, $build, $cpu = $build->cpu) {
    my @places = (
        form   => 8,
        signal => 8,
        flags  => 8,
        taken  => 40,                                   # so that what follows is aligned
        memory => 2 * $MARGIN_BYTES + $WIDEST_ACCESS,
        $cpu->places,
    );
    my %self = (build => $build, cpu => $cpu, bytes => 0, folder => scratch_folder());
    for my $place (pairs @places) {
        $self{offset}{$place->key} = $self{bytes};
        $self{size}{$place->key}   = $place->value;
        $self{bytes} += $place->value;
    }
    $self{registers} = ['flags', map { $_->key } grep { $_->value } pairs $cpu->places];
    $self{flag_bits} = sum0 pairvalues $cpu->flag_bits;
    return bless \%self, $class;
}

sub cpu       ($self)         { return $self->{cpu} }
sub bytes     ($self)         { return $self->{bytes} }
sub registers ($self)         { return $self->{registers}->@* }
sub has       ($self, $place) { return exists $self->{offset}{$place} }

sub size_of    ($self, $place) { return $self->{size}{$place} }
sub address_of ($self, $place) { return $self->{address} + $self->{offset}{$place} }

# Up to so many bytes of a place. A vector goes on into its upper part.
sub bytes_at ($self, $state, $place, $count) {
    my $upper = $place =~ /\Avector(\d+)/xms ? $self->{size}{"upper$1"} // 0 : 0;
    return substr $state, $self->{offset}{$place}, min $count, $self->{size}{$place} + $upper;
}

# The bits that a state may have before an instruction runs.
sub usable ($self) {
    return $self->{usable} //= reduce { $a | $b } map { $self->mask($_) } $self->registers,
        'memory';
}

# A state with ones in these bytes, and zeros elsewhere.
sub span ($self, $start, $bytes) {
    return "\0" x $start . "\xff" x $bytes . "\0" x ($self->{bytes} - $start - $bytes);
}

# The same for a place.
sub mask ($self, $place) {
    return $self->{mask}{$place} //=
          $place eq 'flags'
        ? $self->with($self->span(0, 0), flags => $self->{flag_bits})
        : $self->span($self->{offset}{$place}, $self->{size}{$place});
}

# These handle numbers that are as wide as a pointer.
sub _format ($self) { return $self->cpu->pointer_bytes == 4 ? 'l<' : 'q<' }

sub value ($self, $state, $place) {
    return unpack $self->_format, substr $state, $self->{offset}{$place}, 8;
}

sub with ($self, $state, $place, $value) {
    substr $state, $self->{offset}{$place}, $self->cpu->pointer_bytes, pack $self->_format, $value;
    return $state;
}

# Where in the state an instruction is made to find its memory, with the alignment that it expects.
sub accessed_offset ($self, $sum) {
    return $self->{offset}{memory} + $MARGIN_BYTES + $sum->{constant} % 16;
}

sub accessed_address ($self, $sum) { return $self->{address} + $self->accessed_offset($sum) }

sub _places (@registers) {
    return map { $_->{places}[0] } @registers;
}

# Of a sum as Perlasm::Effects has it.
sub total ($self, $sum, $state) {
    use integer;
    my $total = $sum->{symbol} ? $self->accessed_address($sum) : $sum->{constant};
    $total += $self->value($state, $_) for _places($sum->{plus}->@*);
    $total -= $self->value($state, $_) for _places($sum->{minus}->@*);
    return unpack $self->_format, pack 'q<', $total;
}

# Changes the first register of a sum so that the total is as wanted.
sub with_sum ($self, $state, $sum, $wanted) {
    use integer;
    my ($place) = _places($sum->{plus}->@*) or return $state;
    $state = $self->with($state, $place, 0);
    my $times = grep { $_ eq $place } _places($sum->{plus}->@*);
    return $self->with($state, $place, ($wanted - $self->total($sum, $state)) / $times);
}

sub _code ($self, $number, $form) {
    my ($text, $effects, @definition) = $form->@{qw(text effects)};
    my $sum = $effects->{address} // $effects->{sum} // {};
    $text =~ s/\Q$effects->{label}\E\z/taken/xms if $effects->{label};
    if ($sum->{symbol}) {
        $text =~ s/\Q$sum->{symbol}\E/constant_$number/xms;
        @definition = sprintf '.set constant_%d, machine_state%+d', $number,
            $self->accessed_offset($sum) - $sum->{constant};
    }
    return (@definition, "form_$number:", $text, $self->cpu->jump . ' finished');
}

sub build_program ($self, $source, $program) {
    return $self->{build}->tool(qw(gcc -O1 -no-pie -o),
        $program, source_folder() . '/test/proof/run_forms.c', $source);
}

# Builds the program that runs these forms, each of which has its `text` and its `effects`.
sub prepare ($self, @forms) {
    my ($build, $cpu, $folder) = $self->@{qw(build cpu folder)};
    my @lines = (
        $cpu->preamble,
        '.globl run_form, forms, machine_state, machine_state_bytes',
        '.data',
        '.balign 64',
        "machine_state: .zero $self->{bytes}",
        '.balign 16',
        'saved: .zero 16',
        "machine_state_bytes: .quad $self->{bytes}",
        'forms:',
        (map { ".dc.a form_$_" } keys @forms),
        '.text',
        $cpu->harness($self->{offset}),
        (map { $self->_code($_, $forms[$_]) } keys @forms),
        '.section .note.GNU-stack, "", %progbits',
    );
    $self->build_program(write_file("$folder/forms.s", join "\n", @lines, q{}),
        "$folder/run-forms");
    ($self->{address}) =
        map { hex } $build->tool('nm', "$folder/run-forms") =~ /^(\w+)[ ]D[ ]machine_state$/xms;
    return;
}

# Runs each state's `form` on it, and returns the states that result.
sub run ($self, @states) {
    my $path   = write_file("$self->{folder}/states", join q{}, @states);
    my $result = $self->{build}->execute("$self->{folder}/run-forms", $path);
    die "run-forms failed: $result->{errors}\n" if $result->{status} != 0;
    return unpack "(a$self->{bytes})*", $result->{output};
}

1;
