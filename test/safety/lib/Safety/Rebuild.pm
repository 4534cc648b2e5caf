package Safety::Rebuild;

# Builds targets again with another compiler or other flags. It replays the build's own commands, so
# that it needs no list of sources, and keeps the generated assembly, which no flag changes.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter         qw(import);
use File::Basename   qw(dirname);
use File::Path       qw(make_path remove_tree);
use List::Util       qw(any first);
use Text::ParseWords qw(shellwords);

use Harness::OpenSSL qw(build_folder);
use Harness::Process qw(must_run);

our @EXPORT_OK = qw(rebuild);

# A sanitized module needs the start files, and takes its runtime from the program.
my %BARS_SANITIZERS = map { $_ => 1 } '-nostartfiles', '-Wl,-z,defs', '-Wl,--no-undefined';

sub _word_after ($flag, @words) {
    my $index = first { $words[$_] eq $flag } keys @words;
    return defined $index ? $words[$index + 1] : undef;
}

# Returns the output and the command that remakes it, or nothing if the build's own will do.
sub _translate ($line, $variant) {
    if (my ($archive, $command) = $line =~ /\Arm[ ]-f[ ](\S+)[ ]&&[ ](.*)/xms) {
        return ($archive, shellwords($command =~ s/[ ]csrD\KT//rxms));    # a thin one cannot move
    }
    my ($arguments) = $line =~ /[ ](-.*[ ]-o[ ].*|-o[ ].*)/xms or return;
    my @words       = shellwords($arguments =~ s/[ ]-MD[ ]-MQ[ ]\S+[ ]-MF[ ]\S+//rxms);
    my $source      = _word_after('-c', @words);
    return if defined $source && $source !~ /[.]c\z/xms;

    my @flags = $variant->{flags}->@*;
    @words = grep { !$BARS_SANITIZERS{$_} } @words if any { /-fsanitize/xms } @flags;
    push @flags, ($variant->{program_flags} // [])->@*
        if !defined $source && !any { $_ eq '-shared' } @words;
    return (_word_after('-o', @words), $variant->{compiler}, @words, @flags);
}

# Takes a `name`, a `compiler`, `flags`, `program_flags` for linking programs alone, and the
# `targets` as ninja names them. Returns the folder that then mirrors the build folder.
sub rebuild (%variant) {
    my $folder = build_folder() . "/test/safety/rebuilt/$variant{name}";
    my %moved;
    remove_tree($folder);
    chdir build_folder() or die "cannot enter the build folder: $!\n";
    for my $line (split /\n/xms, must_run([qw(ninja -t commands), $variant{targets}->@*])) {
        my ($output, @command) = _translate($line, \%variant) or next;
        $moved{$output} = "$folder/$output";
        make_path(dirname($moved{$output}));
        must_run([map { $moved{$_} // $_ } @command]);
    }
    return $folder;
}

1;
