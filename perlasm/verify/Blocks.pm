package verify::Blocks;

# Cuts the code of one assembly file into routines, and those into blocks that run straight through.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter qw(import);

our @EXPORT_OK = qw(routines_of);

# Any other directive could put bytes into a routine that nobody has checked.
my $HARMLESS = qr/\A\t(?:[.]cfi_.*|[.](?:balign|p2align)\t\d+)\z/xms;

sub _split ($routine, $count, @lines) {
    my @blocks;
    my $begin = sub () { push @blocks, {steps => [], number => $count->$*++} };
    for my $line (@lines) {
        if (defined $line->{label}) {
            $begin->() if !@blocks || $blocks[-1]{steps}->@*;
            push $blocks[-1]{labels}->@*, $line->{label};
        }
        elsif ($line->{effects} || $line->{assumed_wiped}) {
            push $blocks[-1]{steps}->@*, $line;
            $begin->() if $line->{effects} && $line->{effects}{ends_block};
        }
        elsif ($line->text !~ $HARMLESS) {
            die "$routine->{name} holds a directive that cannot be checked:@{[$line->text]}\n";
        }
    }
    $blocks[$_ - 1]{next} = $blocks[$_] for 1 .. $#blocks;
    return @blocks;
}

sub _link (@blocks) {
    my %labelled;
    for my $block (@blocks) {
        $labelled{$_} = $block for ($block->{labels} // [])->@*;
    }
    for my $block (grep { $_->{steps}->@* } @blocks) {
        my $branch = $block->{steps}[-1];
        my $label  = ($branch->{effects} // next)->{label} // next;
        $block->{target} = $labelled{$label}
            // die "@{[$branch->origin]} jumps to $label, which is no code of this file\n";
    }
    return;
}

# Each routine has its `name`, its `entry` (see Perlasm::Routine), its `lines` and its `first` block.
# A block has its `steps`, a `number` that rises through the file, the `next` block of its routine,
# and the `target` of the branch that ends it.
sub routines_of (@code) {
    my (@routines, $open);
    for my $line (map { $_->members } @code) {
        push @routines, $open = {name => $line->{label}, entry => $line->{entry}} if $line->{entry};
        die "@{[$line->origin]} makes an instruction outside any routine\n"
            if !$open && $line->{effects};
        push $open->{lines}->@*, $line if $open;
        undef $open if $line->mnemonic eq '.cfi_endproc';
    }
    my ($count, @blocks) = (0);
    for my $routine (@routines) {
        my @own = _split($routine, \$count, $routine->{lines}->@*);
        $routine->{first} = $own[0];
        push @blocks, @own;
    }
    _link(@blocks);
    return @routines;
}

1;
