package verify::Prover;

# Proves the bounds and the results of one generator's routines. docs/security.md says what that shows.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd            qw(abs_path);
use Exporter       qw(import);
use File::Basename qw(dirname);
use File::Temp     qw(tempdir);
use Storable       qw(retrieve);
use verify::Bounds;
use verify::Induction qw(prove_all_lengths);
use verify::Program;
use verify::Results    qw(prove_coverage prove_lengths);
use verify::Situations qw(field_named);

our @EXPORT_OK = qw(generate prove_routine);

# Runs a generator as the build does, and returns its verify::Program. It takes the `cpu`, a
# `command` whose script lies in perlasm/, and perhaps an `environment`.
sub generate (%unit) {
    my ($scratch, $folder)    = (tempdir(CLEANUP => 1), dirname(dirname(abs_path(__FILE__))));
    my ($script,  @arguments) = $unit{command}->@*;
    local %ENV = (%ENV, ($unit{environment} // {})->%*, FASTAES_UNIT_FILE => "$scratch/unit");
    system($^X, "$folder/generate.pl", "$scratch/s.s", "$scratch/d", $unit{cpu}, "$folder/$script",
        @arguments) == 0
        or die "$script failed\n";
    return verify::Program->new($unit{cpu}, retrieve("$scratch/unit")->%*, %unit{is_big_endian});
}

# Bounds are always proven, and for all lengths. Dies, or returns the number of `cases` of results, and
# whether those cover `all_lengths`. Otherwise they cover every instruction and both ways of every branch.
sub prove_routine ($program, $routine, %option) {
    my $examples  = verify::Bounds->prove($program, $routine);
    my $signature = $routine->{entry}{signature};
    delete $_->{run} for $program->{blocks}->@*;    # what earlier routines have remembered
    return {} if $option{only_bounds} || !$signature->computes;
    my $lengths = $signature->lengths // {to => 0};
    return {all_lengths => 1, cases => prove_lengths($program, $routine, $lengths->{to})}
        if defined $lengths->{to} && !field_named($routine, 'blocks_done');

    # A replayed counter cache counts its turns, and OCB its blocks, so no two turns are alike.
    return {cases => prove_coverage($program, $routine, $examples)}
        if $lengths->{of} ne 'bytes'
        || $routine->{has_cache} && !$routine->{marks_cache}
        || field_named($routine, 'blocks_done');
    return {all_lengths => 1, cases => prove_all_lengths($program, $routine)};
}

1;
