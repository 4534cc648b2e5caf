#!/usr/bin/env perl

# Fills in a shell's completion script from the table of commands, so that the two cannot differ.
# usage: generate.pl TEMPLATE BENCH-OPTIONS.C > SCRIPT

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use FindBin qw($RealBin);
use lib "$RealBin/../lib";
use Fastaes::Command;
use List::Util qw(pairmap);

my ($template, $bench_source) = @ARGV;

my %ZSH_VALUE   = (FILE => '_files', UNIT => '_fastaes_units');
my %ZSH_OPERAND = (
    pid     => ['1:process:_fastaes_processes'],
    command => ['(-)1:command:_command_names -e', '*::argument:_normal'],
);

sub read_file ($path) {
    open my $input, '<', $path or die "cannot read $path: $!\n";
    my $text = do { local $/ = undef; <$input> };
    close $input or die "cannot read $path: $!\n";
    return $text;
}

# The benchmark's help is read from its source, since a cross build cannot run it.
sub options_of ($row) {
    my $help = $row->{options} // join "\n", read_file($bench_source) =~ /^\s*"(.*)\\n"/gmx;
    return map { +{$_->%*, name => "--$_->{name}"} } Fastaes::Command::options_in($help);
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

print read_file($template) =~ s/^[@](\w+)[@]$/lines($1)/gemrx or die "cannot write: $!\n";
