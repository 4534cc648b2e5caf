#!/usr/bin/env perl

# Fills in a shell's completion script from the table of commands, so that the two cannot differ.
# usage: generate.pl TEMPLATE FASTAES BENCH-OPTIONS.C > SCRIPT

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin qw($RealBin);
use lib "$RealBin/../lib";
use Fastaes::Command;
use List::Util qw(pairmap);

my ($template, $fastaes, $bench_source) = @ARGV;

my %ZSH_VALUE   = (FILE => '_files', UNIT => '_fastaes_units');
my %ZSH_OPERAND = (
    pid     => ['1:process:_fastaes_processes'],
    command => ['(-)1:command:_command_names -e', '*::argument:_normal'],
);

sub read_from ($mode, @source) {
    open my $input, $mode, $source[0], @source[1 .. $#source] or die "cannot read @source: $!\n";
    my $text = do { local $/ = undef; <$input> };
    close $input or die "cannot read @source\n";
    return $text;
}

# The lines of a help text like "  --config FILE   what it does", each as {name, value, meaning}.
sub options_in ($help) {
    my @options;
    while ($help =~ /^[ ]{2}(--[\w-]+) (?:[ ]([A-Z]+)\b)? \s+ (.+)/gmx) {
        push @options, {name => $1, value => $2, meaning => $3};
    }
    return @options;
}

my %described = map { $_->{name} => $_ } options_in(read_from(q{-|}, $^X, $fastaes, '--help'));

# The benchmark's help is read from its source, since a cross build cannot run it.
sub options_of ($row) {
    return options_in(join "\n", read_from('<', $bench_source) =~ /^\s*"(.*)\\n"/gmx)
        if !$row->{options};
    return map { option_from_specification($_) } $row->{options}->@*;
}

sub option_from_specification ($specification) {
    my ($name, $takes_value) = $specification =~ /\A([\w-]+) [^=]* (=)?/x;
    my $help = $described{"--$name"} // {meaning => q{}};
    return {$help->%*, name => "--$name", value => $takes_value && ($help->{value} // 'VALUE')};
}

my $HELP     = {name => '--help', meaning => 'list the options'};
my @commands = pairmap {
    +{$b->%*, name => $a, options => [options_of($b), $HELP]}
}
Fastaes::Command::commands();

sub quoted ($text) { return q{'} . ($text =~ s/'/'\\''/grx) . q{'} }

sub bash_entry ($key, $value) {
    return defined $value ? sprintf '        [%s]=%s', quoted($key), quoted($value) : ();
}

sub bash_options ($command) {
    return bash_entry($command->{name}, join q{ }, map { $_->{name} } $command->{options}->@*);
}

sub bash_values ($command) {
    return map { bash_entry("$command->{name} $_->{name}", $_->{value}) } $command->{options}->@*;
}

sub zsh_option ($option) {
    my $meaning = $option->{meaning} =~ s/;[ ]default.*//rx =~ s/([][\\:])/\\$1/grx;
    my $value   = $option->{value} or return "$option->{name}\[$meaning]";
    return "$option->{name}=[$meaning]:\L$value\E:" . ($ZSH_VALUE{$value} // q{ });
}

sub zsh_case ($command) {
    my @specifications = (
        (map { zsh_option($_) } $command->{options}->@*),
        ($ZSH_OPERAND{$command->{operands} // 'none'} // [])->@*
    );
    return join(" \\\n        ",
        "$command->{name})\n    _arguments -S",
        map { quoted($_) } @specifications)
        . "\n    ;;";
}

my %lines_for = (
    options  => \&bash_options,
    values   => \&bash_values,
    operands => sub ($command) { bash_entry($command->{name}, $command->{operands}) },
    commands => sub ($command) { q{    } . quoted("$command->{name}:$command->{summary}") },
    cases    => \&zsh_case,
);

sub lines ($placeholder) {
    return join "\n", map { $lines_for{$placeholder}->($_) } @commands;
}

print read_from('<', $template) =~ s/^[@](\w+)[@]$/lines($1)/gemrx or die "cannot write: $!\n";
