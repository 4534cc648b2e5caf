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
use List::Util     qw(max);
use Storable       qw(retrieve);
use verify::Bounds;
use verify::Induction qw(prove_all_lengths);
use verify::Program;
use verify::Results qw(prove_results);

our @EXPORT_OK = qw(generate prove_routine);

# Every length up to this is proven in any case, which takes in the three sizes of a key.
my $SHORT_BYTES = 32;

# Runs a generator as the build does, and returns its verify::Program. It takes the `cpu`, a
# `command` whose script lies in perlasm/, and perhaps an `environment`.
sub generate (%unit) {
    my ($scratch, $folder)    = (tempdir(CLEANUP => 1), dirname(dirname(abs_path(__FILE__))));
    my ($script,  @arguments) = $unit{command}->@*;
    local %ENV = (%ENV, ($unit{environment} // {})->%*, FASTAES_UNIT_FILE => "$scratch/unit");
    system($^X, "$folder/generate.pl", "$scratch/s.s", "$scratch/d", $unit{cpu}, "$folder/$script",
        @arguments) == 0
        or die "$script failed\n";
    return verify::Program->new($unit{cpu}, retrieve("$scratch/unit")->%*);
}

# Dies, or returns what verify::Results does. Bounds are always proven, and for all lengths. The options:
#   results            proves them too, with verify::Results's `every_length_to`
#   all_lengths        and for all lengths, where induction applies
# The summary also says whether the results' proof `is_complete`, or up to which length it is `complete_to`.
sub prove_routine ($program, $routine, %option) {
    my $examples = verify::Bounds->prove($program, $routine);
    return {} if !$option{results};
    my $lengths = $routine->{entry}{signature}->lengths;
    my ($to, $is_in_bytes) = $lengths ? ($lengths->{to}, $lengths->{of} eq 'bytes') : 0;
    my $dense   = max $is_in_bytes ? $SHORT_BYTES : 0, $option{every_length_to} // ();
    my $summary = prove_results($program, $routine, $examples, every_length_to => $dense);
    return {$summary->%*, is_complete => 1} if defined $to && $to <= $dense;
    return $summary
        if defined $to
        || !$option{all_lengths}
        || !$is_in_bytes
        || ($summary->{shortest_steered} // 0) == $lengths->{from};

    my $up_to = $summary->{shortest_steered} && $summary->{shortest_steered} - 1;
    $summary->{cases} += prove_all_lengths($program, $routine, $up_to);
    return {$summary->%*, $up_to ? (complete_to => $up_to) : (is_complete => 1)};
}

1;
