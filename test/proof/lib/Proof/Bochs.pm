package Proof::Bochs;

# A Proof::Observer on the Ice Lake that Bochs emulates, for machines that lack AVX-512.
#
# There is no operating system. Bochs starts with the program in its memory, and with a ROM that holds
# the states and test/proof/bochs_rom.s. Its debugger saves the results at the end. Any fault stops it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use parent           qw(Proof::Observer);
use Harness::Files   qw(read_file write_file);
use Harness::OpenSSL qw(source_folder);
use Harness::Process qw(must_run);
use Proof::X86_64;

# Bochs 2.7 loads only 128 KiB of a file into RAM, which is why the states come in the ROM.
my ($PROGRAM_AT, $RESULTS_AT, $ROM_BYTES, $ROM_CODE_BYTES) = (1 << 20, 2 << 20, 2 << 20, 1 << 16);

# Without the display for terminals, Bochs might take its other one, which listens on the network.
sub new ($class, $build) {
    my @displays = glob '/usr/lib/*/bochs/plugins/libbx_term_gui.so';
    die "Bochs is missing; try tools/setup on-request/bochs\n" if !@displays;
    return $class->SUPER::new($build, Proof::X86_64->with_avx512);
}

sub build_program ($self, $source, $program) {
    my @layout = (
        sprintf('-Ttext=%#x',               $PROGRAM_AT),
        sprintf('--section-start=.rom=%#x', 2**32 - $ROM_CODE_BYTES),
        sprintf('--defsym=states=%#x',      2**32 - $ROM_BYTES),
        "--defsym=results=$RESULTS_AT",
        '--entry=run_states',
    );
    my @sources = ($source, source_folder() . '/test/proof/bochs_rom.s');
    must_run([qw(gcc -nostdlib -static -o), $program, @sources, map { "-Wl,$_" } @layout]);
    must_run([qw(objcopy -O binary -j .rom),           $program, "$program.rom"]);
    must_run([qw(objcopy -O binary -j .text -j .data), $program, "$program.ram"]);
    write_file("$self->{folder}/bochsrc", <<~"END");
        display_library: term
        cpu: model=corei7_icelake_u, reset_on_triple_fault=0
        romimage: file="$self->{folder}/rom"
        optramimage1: file="$program.ram", address=$PROGRAM_AT
        magic_break: enabled=1
        speaker: enabled=0
        sound: driver=dummy
        panic: action=fatal
        END
    return;
}

# The ROM starts with the number of states.
sub _boot ($self, @states) {
    my ($folder, $bytes) = ($self->{folder}, @states * $self->bytes);
    my $data = pack 'a' . ($ROM_BYTES - $ROM_CODE_BYTES), join q{}, pack('Q<', scalar @states),
        @states;
    write_file("$folder/rom", $data . read_file("$folder/run-forms.rom"));
    write_file("$folder/commands",
        qq{continue\nwritemem "$folder/results" $RESULTS_AT $bytes\nquit\n});
    unlink "$folder/results";
    must_run([qw(bochs -f), "$folder/bochsrc", '-rc', "$folder/commands"],
        env => {TERM => 'vt100'});
    my $results = read_file("$folder/results");
    die "Bochs saved no results\n" if length $results != $bytes;
    return unpack "(a$self->{bytes})*", $results;
}

sub run ($self, @states) {
    my ($per_boot, @results) = int(($ROM_BYTES - $ROM_CODE_BYTES - 8) / $self->bytes);
    push @results, $self->_boot(splice @states, 0, $per_boot) while @states;
    return @results;
}

1;
