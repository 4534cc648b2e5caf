package Proof::Power;

# What the tests of the proof need to know of little-endian 64-bit POWER. Proof::Observer explains
# the methods.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

sub preamble      ($class) { return ('.abiversion 2') }
sub jump          ($class) { return 'b' }
sub pointer_bytes ($class) { return 8 }

sub cannot_run ($class) {
    return (
        sc  => 'it would call Linux at random',
        blr => 'a return would leave the harness',
        map { $_ => "it finds the constants, which is binary.t's to check" }
            qw(mflr mtlr bcl addis),
        "addi\t%r11, %r11, (",
    );
}

sub flag_bits ($class) {
    return (less => 1 << 31, greater => 1 << 30, zero => 1 << 29, overflow => 1 << 28);
}

# r2 and r13 belong to the C library, and no routine uses them.
my @GPRS = (0, 1, 3 .. 12, 14 .. 31);

sub places ($class) {
    return ((map { ("vector$_" => 16) } 0 .. 31), map { ("gpr$_" => 8) } @GPRS);
}

# r2 points at the state throughout. The caller's registers are kept in `callers_state`.
sub harness ($class, $offset) {
    my $point = sub ($symbol) { ("lis 2, $symbol\@ha", "addi 2, 2, $symbol\@l") };
    my $gprs  = sub ($mnemonic) {
        map { "$mnemonic $_, $offset->{qq(gpr$_)}(2)" } @GPRS;
    };
    my $vectors = sub ($mnemonic) {
        map { ("li 3, $offset->{qq(vector$_)}", "$mnemonic $_, 2, 3") } 0 .. 31;
    };
    return (
        '.lcomm callers_state, ' . ($offset->{gpr31} + 8) . ', 16', '.type run_form, @function',
        'run_form:',                                                'std 2, -8(1)',
        'mtctr 3',                                                  $point->('callers_state'),
        $gprs->('std'),                                             $vectors->('stvx'),
        $point->('machine_state'),                                  'li 3, 0',
        'mtxer 3',                                                  "ld 3, $offset->{flags}(2)",
        'mtcrf 0x80, 3',                                            $vectors->('lvx'),
        $gprs->('ld'),                                              'bctr',
        "taken: std 2, $offset->{taken}(2)",                        'finished:',
        $gprs->('std'),                                             $vectors->('stvx'),
        'mfcr 3',                                                   'andis. 3, 3, 0xf000',
        "std 3, $offset->{flags}(2)",                               $point->('callers_state'),
        $vectors->('lvx'),                                          $gprs->('ld'),
        'ld 2, -8(1)',                                              'blr',
    );
}

# A routine computes the address of the first constant once, and reaches the others from there.
sub has_one_pool ($class) { return 1 }

sub resolve_constants ($class, @code) {
    for my $index (grep { $code[$_]{text} =~ /\Abcl\b/xms } keys @code) {
        my @halves = @code[$index + 3, $index + 4];
        my ($high, $low) = map { $_->{text} =~ s/,(-?\d+)\z//xms ? $1 : 0 } @halves;
        $_->{refers_to} = $code[$index + 1]{address} + $high * 2**16 + $low for @halves;
    }
    return;
}

1;
