#!/usr/bin/env perl

# Plants each kind of leak in a copy of the real generators, for each CPU. The build must refuse it,
# and say where it is and which secret it comes from.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin;
use lib "$FindBin::RealBin/../lib";
use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(source_folder);
use Harness::Process qw(must_run run);

my %GENERATORS = (
    x86_64 => {
        hardware => [qw(kernels/hardware.pl x86_64 vaes512)],
        table    => [qw(kernels/software_ghash.pl x86_64 ssse3 table)],
    },
    aarch64 => {
        hardware => [qw(kernels/hardware.pl aarch64 armv8)],
        table    => [qw(kernels/software_ghash.pl aarch64 neon table)],
    },
    ppc64 => {
        masked => [qw(kernels/software_ghash.pl ppc64 altivec masked)],
        table  => [qw(kernels/software_ghash.pl ppc64 altivec table)]
    },
    arm => {
        masked => [qw(kernels/software_ghash.pl arm neon masked)],
        table  => [qw(kernels/software_ghash.pl arm neon table)]
    },
);

# Code for the end of GCM's tag routine. $word holds a word of a round key, $length the text's
# length. $spare, $other, $vector and $slot are free.
my @ADDED = (
    {
        leak      => "a branch that only one value of a key's word takes",
        code      => 'mov($spare, 0xfeed), compare($word, $spare), only_if("e", mov($spare, 0))',
        complaint => 'a branch depends on a secret',
    },
    {
        leak => 'an index that only one length uses',
        code => 'mov($spare, 54_321), compare($length, $spare),'
            . 'only_if("e", load_byte($spare, at($tag, $word)))',
        complaint => 'an address depends on a secret',
    },
    {
        leak => 'an index that is secret from the third turn of a loop on',
        code => 'mov($spare, 0), mov($other, 0), repeat($length, $length,'
            . 'load_byte($spare, at($tag, $spare)), mov($spare, $other), mov($other, $word))',
        complaint => 'an address depends on a secret',
    },
    {
        leak => 'a branch on a secret that went through the stack and a vector',
        code => 'move_to_vector($vector, $word), store($slot, $vector), load_word($spare, $slot),'
            . 'test_bits($spare, 1), only_if("nz", mov($spare, 0))',
        complaint => 'a branch depends on a secret',
    },
    {
        leak      => 'an instruction of variable time',
        code      => {x86_64 => 'count_trailing_zeros($spare, $word)'},
        complaint => 'the time of an instruction depends on a secret',
    },
    {
        leak => 'the mask of a store',
        code => {
            x86_64 => 'map { my $mask = $_; instruction("kmovq", [$mask, $word]),'
                . 'instruction("vmovdqu8", [at($tag), "xmm0"], mask => $mask) } allocate("mask", "leak", 8)'
        },
        complaint => 'the mask of a load or store depends on a secret',
    },
    {
        leak      => 'a secret in a public field',
        code      => 'store_word(field($state, "gcm_state.aad_bytes"), $word)',
        complaint => 'a secret is stored to the public field state.aad_bytes',
    },
    {
        leak      => "a secret in an argument's register",
        code      => 'mov($tag, $word)',
        complaint => 'may still hold a secret at a return',
    },
);

# Changes to what is there.
my @CHANGED = (
    {
        leak      => 'a secret counter that is handed to the routine for public ones',
        generator => 'hardware',
        file      => 'kernels/HardwareCtr.pm',
        from      => 'by_length(@versions);',
        to        => 'by_length(@versions, $spec{has_public} ? $cached : ());',
        complaint => qr/branch[ ]depends.*CachedCtr.*state[.]counter/xms,
    },
    {
        leak      => 'a vector that is not wiped',
        file      => 'lib/Perlasm/Routine.pm',
        from      => q{[used_registers('vector')]},
        to        => q{[(used_registers('vector'))[0]]},
        complaint => qr/(?:vector|upper)\d+[ ]may[ ]still[ ]hold[ ]a[ ]secret/xms,
    },
    {
        leak      => 'a frame whose wiping starts too late',
        generator => 'table',
        file      => 'lib/Perlasm/Routine.pm',
        from      => '%frame{qw(bytes wiped)},',
        to        => '%frame{bytes}, wiped => $frame{wiped} + $frame{alignment},',
        complaint => qr/the[ ]stack,[^\n]*may[ ]still[ ]hold[ ]a[ ]secret/xms,
    },
    {
        leak      => "Kasper and Schwabe's tables, without their exemption",
        generator => 'table',
        file      => 'kernels/software_ghash.pl',
        from      => q{'addresses'},
        to        => 'undef',
        complaint => qr/address[ ]depends.*KasperSchwabe[.]pm[ ]line/xms,
    },
);

my $copy = scratch_folder();
must_run([qw(cp -R), (map { source_folder() . "/$_" } qw(perlasm include)), $copy]);

# Runs a generator with one piece of one file replaced. Returns { status, errors }.
sub build_with ($cpu, %change) {
    my $generator = $change{generator} // ($GENERATORS{$cpu}{hardware} ? 'hardware' : 'masked');
    my ($script, @arguments) = $GENERATORS{$cpu}{$generator}->@*;
    my $path     = "$copy/perlasm/$change{file}";
    my $original = read_file($path);
    my $start    = index $original, $change{from};
    die "$change{file} no longer has the text $change{from}\n" if $start < 0;

    my $changed = $original;
    substr $changed, $start, length $change{from}, $change{to};
    write_file($path, $changed);
    my $result = run(
        [
            $^X,           "$copy/perlasm/generate.pl",
            "$copy/out.s", "$copy/out.d",
            $cpu,          "$copy/perlasm/$script",
            @arguments
        ]
    );
    write_file($path, $original);
    return $result;
}

sub refused ($name, $result, $complaint) {
    return ok($result->{status} != 0 && !-e "$copy/out.s" && $result->{errors} =~ $complaint, $name)
        || diag $result->{errors};
}

# The planted code gets a file and a line of its own, which the complaint must name. A CPU with no
# hardware kernel gets it as a routine instead of its GHASH.
sub build_with_added ($cpu, $code) {
    my $tag = <<~"END";
        use Machine qw(:all); use Machine::Operand qw(instruction);
        use Perlasm::Layout qw(field); use Perlasm::Scope qw(allocate);
        sub tag (\$key, \$state, \$tag) {
            my \@code = defined &unplanted ? unplanted(\$key, \$state, \$tag) : ();
            my (\$word, \$length, \$spare, \$other) = map { gpr(\$_) } 1 .. 4;
            my (\$vector, \$slot) = (vector('spare'), stack_slot(16));
            push \@code, mov(\$length, field(\$state, 'gcm_state.text_bytes')),
                load_word(\$word, field(\$key, 'hardware_aes_key.round_keys'));
        #line 77 Planted.pm
            return (\@code, $code);
        }
        #line 1 Unplanted.pm
        END
    return build_with(
        $cpu,
        file => 'kernels/HardwareHashing.pm',
        from => 'sub tag (',
        to   => "$tag sub unplanted ("
    ) if $GENERATORS{$cpu}{hardware};

    my $routine =
        q{routine('tag', body => \&tag, arguments => [key => 'hardware_gcm_key', state => 'gcm_state', tag => 'block']),};
    return build_with(
        $cpu,
        file => 'kernels/software_ghash.pl',
        from => "\nprint_kernel(",
        to   => "\n$tag Perlasm::Unit::print_unit(\$architecture, $routine) or print_kernel("
    );
}

for my $cpu (@ARGV ? @ARGV : sort keys %GENERATORS) {
    my $harmless = build_with_added($cpu, 'add($word, $length), store_word(at($tag), $word)');
    is $harmless->{errors}, q{}, "$cpu: code that only computes with a secret is accepted";
    ok -s "$copy/out.s", 'and written out';

    for my $plant (@ADDED) {
        my $code = ref $plant->{code} ? $plant->{code}{$cpu} // next : $plant->{code};
        refused(
            "$cpu: $plant->{leak}",
            build_with_added($cpu, $code),
            qr/\Q$plant->{complaint}\E.*Planted[.]pm[ ]line[ ]77.*the[ ]secret[ ]key[.]/xms
        );
    }
    refused("$cpu: $_->{leak}", build_with($cpu, $_->%*), $_->{complaint})
        for grep { !$_->{generator} || $GENERATORS{$cpu}{$_->{generator}} } @CHANGED;
    refused(
        "$cpu: an instruction that the table lacks",
        build_with_added($cpu, 'instruction("crc32", [$word, $length])'),
        qr{'crc32'[ ]has[ ]no[ ]row.*cpu/$cpu/Instructions[.]pm}xms
    );
}

done_testing;
