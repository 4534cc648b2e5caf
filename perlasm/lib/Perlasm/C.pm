package Perlasm::C;

# Spells the C that goes with a file of assembly.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter   qw(import);
use List::Util qw(pairmap);

our @EXPORT_OK = qw(c_comment c_struct c_prototypes);

sub c_comment (@lines) {
    @lines = map { split /\n/xms } @lines;
    return "/* @lines */\n" if @lines == 1;
    return join q{}, "/*\n", (map { " * $_\n" } @lines), " */\n";
}

# c_struct('const struct point origin', x => 0, y => 0)
sub c_struct ($declaration, @fields) {
    return join q{}, "$declaration = {\n", (pairmap { "    .$a = $b,\n" } @fields), "};\n";
}

# Declares each routine of @code that $users mentions, under its contract. The others are only named,
# since the proofs do not cover a call that bypasses an entry point.
sub c_prototypes ($users, @code) {
    my $declare = sub ($label) {

        # POWER's older ABI keeps a function's own name for its descriptor.
        my ($name, $signature) = ($label->{label} =~ s/_code\z//rxms, $label->{entry}{signature});
        return c_comment("$name is reached only by a jump from an entry point.")
            if $users !~ /\b$name\b/xms;
        return c_comment($signature->in_words) . $signature->c_type . " $name;\n";
    };
    return map { $declare->($_) } grep { $_->{entry} } @code;
}

1;
