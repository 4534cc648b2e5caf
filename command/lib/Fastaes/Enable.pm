package Fastaes::Enable;

# `fastaes enable`: merge, try the result, and only then write it.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter           qw(import);
use Fastaes::Blocks    qw(add_blocks remove_blocks);
use Fastaes::Diagnosis qw(
    fips_config fips_host harm module_problem module_risks serves_all why_not_chosen
);
use Fastaes::File    qw(has_hard_links lock_folder_of print_diff read_file replace_file resolve);
use Fastaes::Gain    qw(print_gain);
use Fastaes::Merge   qw(plan_merge);
use Fastaes::Restart qw(print_restarts);
use Fastaes::Settings;
use File::Spec;
use List::Util qw(first);

our @EXPORT_OK = qw(enable);

sub enable ($tree, $options) {
    my $probe  = $tree->{probe};
    my $config = resolve($options->{config}             // $tree->{probe}->facts->{config});
    my $target = resolve($options->{output}             // $config);
    my $module = File::Spec->rel2abs($options->{module} // $tree->{module});
    my $job    = {probe => $probe, config => $config, module => $module};
    die "$target is not a regular file\n"                             if -e $target && !-f _;
    die "a config cannot name a module whose path has a line break\n" if $module =~ /[\r\n]/x;

    my $lock = lock_folder_of($target);
    my $old  = read_file($target);
    my $new  = _merged_text($job, $target eq $config ? $old : read_file($config) // q{});

    my %section = $probe->settings($new)->fastaes_provider('openssl_conf')->{settings}->%*;
    _refuse($job, "a line of its own sets `module = $section{module}`, which overrides --module")
        if defined $options->{module} && ($section{module} // $module) ne $module;

    my $changes = !defined $old || $new ne $old;
    _refuse_with_lines($job, "$target has other hard links, which would keep the old text")
        if $changes && has_hard_links($target);
    if (!$changes) {
        say "Nothing changed: fastaes is already enabled in $target",
            $job->{by_hand} ? ', by hand.' : q{.};
    }
    elsif ($options->{'dry-run'}) {
        print_diff($target, $old, $new);
        say "Nothing changed: this is a dry run. The result passed its trial.";
    }
    else {
        eval { replace_file($target, $old, $new, $config); 1 } or _refuse_with_lines($job, $@);
        say "Changed $target: fastaes is enabled.";
    }
    undef $lock;

    say "Warning: the new lines hide an error in the config: $_." for $job->{old_error} // ();
    say "Warning: $_." for module_risks($section{module} // q{}, $target), _caveats($new);
    return 0 if $options->{'dry-run'};

    print_gain($tree->{bench}, %section) if $changes;
    print_restarts($probe, $target, 'enable');
    return 0;
}

sub _merged_text ($job, $text) {
    my $probe = $job->{probe};
    _refuse($job, "$_, and fastaes is not FIPS-validated") for fips_host();

    my $original;
    eval { $original = remove_blocks($text); 1 } or _refuse_with_lines($job, $@);
    _refuse_with_lines($job, 'it holds null bytes, as UTF-16 does, and OpenSSL reads only UTF-8')
        if ($text // q{}) =~ /\0/x;

    my ($current, $settings) = map { $probe->settings($_ // q{}) } $text, $original;
    _refuse_with_lines($job, 'OpenSSL cannot read it: ' . ($current->error // $settings->error))
        if $settings->error;
    _refuse($job, "$_, and fastaes is not FIPS-validated") for fips_config($settings);

    my %before = map { $_ => $probe->trial($original // q{}, $_) } Fastaes::Settings::entries();
    my $usual  = $before{openssl_conf};
    return $text if $job->{by_hand} = serves_all($usual) && $usual->{random} && !$usual->{error};
    $job->{old_error} = $usual->{error};

    my $load = $probe->load($job->{module}, $settings->section('fastaes_provider'));
    _refuse($job, $_) for module_problem($job->{module}, $load);

    $job->{plan} = eval { plan_merge($settings, $job->{module}) } // _refuse_with_lines($job, $@);
    my $merged = add_blocks($original, $job->{plan}->@{qw(top end)});

    # Blocks that still do their job stay where they are.
    $merged = $text if defined $text && !$current->differences($probe->settings($merged));

    my $cause = eval { _failure_of($job, $merged, $settings, \%before) // q{} } // $@;
    _refuse_with_lines($job, $cause) if $cause;
    return $merged;
}

sub _failure_of ($job, $merged, $old_settings, $before) {
    my $settings = $job->{probe}->settings($merged);
    return 'OpenSSL could not read the result: ' . $settings->error if $settings->error;

    my $disturbed = first { !$job->{plan}{assigns}{$_} } $settings->differences($old_settings);
    return "the value of $disturbed would change" if $disturbed;

    for my $entry (Fastaes::Settings::entries()) {
        my $after = $job->{probe}->trial($merged, $entry);
        my ($cause) = (
            why_not_chosen($job->{probe}, $settings, $entry, $after),
            harm($before->{$entry}, $after)
        );
        return "in a trial of $entry, $cause" if $cause;
    }
    return;
}

# Ways in which a service may see something other than what the trial saw.
sub _caveats ($text) {
    my $has_folder = $ENV{OPENSSL_CONF_INCLUDE} || $text =~ /^\s*[.]pragma\b.*includedir/xm;
    my ($relative) = $has_folder ? () : $text =~ m{^\s*[.]include[\s=]+["']?([\w.][^\s"']*)}xm;
    return (
        (
            map  { "$_ is set here and counted in the trial, but services will not have it" }
            grep { $ENV{$_} } qw(FASTAES_KERNEL FASTAES_GHASH)
        ),
        defined $relative
        ? "each program looks for the include \"$relative\" in its own working folder, "
            . 'and the trial looked only in this one'
        : (),
    );
}

sub _refuse ($job, $cause, @advice) {
    chomp $cause;
    die join("\n", "cannot enable fastaes in $job->{config}: $cause.", 'Nothing changed.', @advice),
        "\n";
}

sub _refuse_with_lines ($job, $cause) {
    my $plan = $job->{plan} // plan_merge(Fastaes::Settings->new({}), $job->{module});
    my @end  = map { "    $_" } $plan->{end}->@*;
    return _refuse(
        $job,
        $cause,
        q{},
        'Fix that, and then try again or add these lines by hand at the top of the file,',
        $job->{plan} ? () : 'with the names of your own sections where you have them,',
        (map { "    $_" } $plan->{top}->@*),
        @end ? ('and these at the end,', @end) : (),
        'and check the result with `fastaes status` before you restart anything.'
    );
}

1;
