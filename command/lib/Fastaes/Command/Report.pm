package Fastaes::Command::Report;

# What `enable`, `disable` and `migrate` tell a person, or a script.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                  qw(import);
use Fastaes::Switch::Edits    qw(diff_of effective);
use Fastaes::Json             qw(boolean print_json);
use Fastaes::Process::Restart qw(show_restarts);
use List::Util                qw(uniq);

our @EXPORT_OK = qw(each_of plain_error reporting);

# Calls $action, prints the outcome that it returns, and returns the exit status. An outcome has:
#   config, edits     the file that it concerns, and what was done or would be
#   summary           a sentence for the state that results
#   warnings, notes   sentences about what may need attention, and about limits
#   restarts          as Fastaes::Process::Restart::find_restarts gives them
#   modes, gains, kernel   for `enable`
#   services          for `disable`: the units that stay on
#   error             why the command fails after all
sub reporting ($options, $action) {
    my $outcome = eval { $action->() } // {error => plain_error($@), is_refused => 1};
    $outcome->{$_} //= [] for qw(edits warnings notes modes services);
    $outcome->{edits} = [effective($outcome->{edits}->@*)];

    if    ($options->{json})        { _print_json($outcome, $options->{'dry-run'}) }
    elsif (!$outcome->{is_refused}) { _print_text($outcome, $options->{'dry-run'}) }
    die $outcome->{error} =~ s/\n\z//xr, "\n" if $outcome->{error};
    return 0;
}

# Makes each call, given as [sub, argument...], even if another is refused. Returns one outcome.
sub each_of ($summary_if_none, @calls) {
    my @parts    = map  { _attempt($_->@*) } @calls;
    my @changed  = grep { effective(($_->{edits} // [])->@*) } @parts;
    my @restarts = map  { $_->{restarts} // () } @changed;
    my $errors   = join '; ', map { $_->{error} // () } @parts;
    return {
        (map { $_ => [_all_of($_, @parts)] } qw(edits warnings notes)),
        changed    => \@changed,
        summary    => $summary_if_none,
        error      => $errors || undef,
        is_refused => $errors && !@changed,
        restarts   => @restarts
        ? {
            programs => [_all_of(programs => @restarts)],
            hidden   => scalar grep { $_->{hidden} } @restarts
            }
        : undef,
    };
}

sub _attempt ($action, @arguments) {
    return eval { $action->(@arguments) } // {error => plain_error($@) =~ s/\n.*//sxr};
}

sub _all_of ($list, @records) {
    return uniq map { ($_->{$list} // [])->@* } @records;
}

# Without the place in our code that Perl and its libraries add to an error.
sub plain_error ($error) {
    return $error =~ s/[ ]at[ ].+?[ ]line[ ]\d+(?:,[ ]<\S*>[ ]\w+[ ]\d+)?[.]\n.*/\n/sxr;
}

sub _print_json ($outcome, $is_dry_run) {
    my $gains   = $outcome->{gains} // {};
    my ($error) = split /\n/x, $outcome->{error} // q{};
    return print_json(
        {
            changed => boolean(scalar $outcome->{edits}->@*),
            dry_run => boolean($is_dry_run),
            error   => $error,
            files   => [map { $_->{path} } $outcome->{edits}->@*],
            gains   => {map { $_ => $gains->{$_}{gain} } keys $gains->%*},
            restart =>
                [map { +{$_->%{qw(name pid unit)}} } ($outcome->{restarts}{programs} // [])->@*],
            $outcome->%{qw(config kernel modes notes services warnings)},
        }
    );
}

sub _print_text ($outcome, $is_dry_run) {
    if (!$outcome->{edits}->@*) {
        say "Nothing changed: $outcome->{summary}.";
    }
    elsif ($is_dry_run) {
        print diff_of($outcome->{edits}->@*);
        say 'Nothing changed: this is a dry run.';
    }
    else {
        say -e $_->{config} ? 'Changed' : 'Removed', " $_->{config}: $_->{summary}."
            for ($outcome->{changed} // [$outcome])->@*;
    }
    say 'Modes: ', join q{,}, $outcome->{modes}->@* if $outcome->{modes}->@*;
    _print_gains($outcome);
    say "Warning: $_." for $outcome->{warnings}->@*;
    say "Note: $_."    for $outcome->{notes}->@*;
    show_restarts($outcome->{restarts}) if $outcome->{restarts} && !$is_dry_run;
    return;
}

sub _print_gains ($outcome) {
    my %gains = ($outcome->{gains} // {})->%* or return;
    say "Measured here, with the kernel $outcome->{kernel} against OpenSSL's own code:";
    for my $mode (grep { $gains{$_} } $outcome->{modes}->@*) {
        printf "    %-8s %s\n", $mode,
            defined $gains{$mode}{gain}
            ? sprintf '%.2f times as fast (%.2f to %.2f)', $gains{$mode}->@{qw(gain least most)}
            : 'this OpenSSL has none of its own';
    }
    return;
}

1;
