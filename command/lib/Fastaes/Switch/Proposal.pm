package Fastaes::Switch::Proposal;

# Finds edits that add fastaes to a config and pass their trial. It writes nothing.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter                   qw(import);
use Fastaes::Switch::Blocks    qw(add_blocks);
use Fastaes::Switch::Diagnosis qw(fips_config fips_host module_problem serves_all);
use Fastaes::Switch::Edits     qw(new_texts overlay);
use Fastaes::File              qw(read_file);
use Fastaes::Switch::Gain;
use Fastaes::Switch::Includes qw(preview);
use Fastaes::Switch::Merge    qw(plan_merge);
use Fastaes::Switch::Modes    qw(choose_modes in_order);
use Fastaes::Switch::Settings;
use Fastaes::Switch::Syntax qw(quoted);
use Fastaes::Switch::Trial;
use File::Spec;
use List::Util qw(first);

our @EXPORT_OK = qw(propose);

# Takes a Fastaes::Switch::Site, and the options `module` and `modes`. `usual_modes` stands in for the
# measurement where `modes` is not given. With a Fastaes::Switch::Holder as `outer`, fastaes is added to that
# file, which copies or includes the config, and the site is left alone.
#
# Returns {edits, holder, module, modes, losses, failed, gain, ...}, and `check`, a sub that dies if
# the files do not work once they are written. If there is no way, it returns a `refusal`, with a
# `plan` if adding its lines by hand may help.
sub propose ($tree, $site, %options) {
    my $module = File::Spec->rel2abs($options{module} // $tree->{module});
    quoted($module);    # dies if no config can name it

    # Services will not have this variable.
    delete local $ENV{FASTAES_MODES};
    my $job = {tree => $tree, probe => $tree->{probe}, site => $site, options => \%options};
    $job->{module} = $module;
    eval { _examine($job); _choose_modes($job); _find_edits($job); 1 }
        or $job->{refusal} = $@ =~ s/\n\z//xr;
    return $job;
}

sub _examine ($job) {
    my ($probe, $site, $outer) = ($job->@{qw(probe site)}, $job->{options}{outer});
    die "$_, and fastaes is not FIPS-validated\n" for fips_host();

    $job->{removal} = [$site->removal];
    my $text    = $job->{clean} = $site->text_after($job->{removal});
    my $generic = plan_merge(Fastaes::Switch::Settings->new({}), module => $job->{module});
    $job->{plan} = {$generic->%*, is_generic => 1};
    die "it holds null bytes, as UTF-16 does, and OpenSSL reads only UTF-8\n" if $text =~ /\0/x;
    die "its lines end in carriage returns, so OpenSSL takes it for one line\n"
        if $text =~ /\r./x && $text !~ /\n./x;

    my $settings = $job->{settings} = $probe->settings($text);
    die 'OpenSSL cannot read it: ', $settings->error, "\n" if $settings->error;
    _give_up($job, "$_, and fastaes is not FIPS-validated") for fips_config($settings);

    $job->{trial}   = Fastaes::Switch::Trial->new($probe, $text);
    $job->{present} = $outer ? $outer->old // q{} : $site->text_after([]);
    my $before = $job->{trial}->before;
    $job->{by_hand} = serves_all($before) && $before->{random} && !$before->{error};
    return _examine_module($job);
}

# Lines added by hand would not help.
sub _give_up ($job, $cause) {
    delete $job->{plan};
    die "$cause\n";
}

sub _examine_module ($job) {
    my $listed = $job->{settings}->fastaes_provider;
    die "the config lists fastaes, but its section lacks \"activate = 1\"\n"
        if $listed && !$listed->{is_active};

    my %section = $listed ? $listed->{settings}->%* : $job->{settings}->section('fastaes_provider');
    my $module  = $section{module} // ($listed ? 'fastaes' : $job->{module});
    _give_up($job, "a line of its own sets `module = $section{module}`, which overrides --module")
        if defined $job->{options}{module}
        && ($section{module} // $job->{module}) ne $job->{module};

    $job->@{qw(module section)} = ($module, \%section);
    $job->{load}                = $job->{probe}->load($module, %section);
    $job->{gain}                = Fastaes::Switch::Gain->new($job->{tree}, $module, %section);
    _give_up($job, $_) for module_problem($module, $job->{load});
    return;
}

# Sets `modes`, and `judged` if the modes are to be written out.
sub _choose_modes ($job) {
    my ($options, $load) = $job->@{qw(options load)};
    my $own = $job->{section}{modes};
    $job->@{qw(modes optional losses failed)} = ($load->{modes}, [], [], []);
    return if !defined $options->{modes} && ($own || $job->{by_hand});

    my $list = $options->{modes} // $options->{usual_modes} // return _measure_modes($job);
    my $wish = $job->{probe}->load($job->{module}, $job->{section}->%*, modes => $list);
    _give_up($job, $wish->{error} =~ s/\A.*?fastaes:[ ]//xr) if $wish->{error};
    _give_up($job, "a line of its own sets `modes = $own`, which overrides --modes")
        if $own && !$options->{outer} && "$wish->{modes}->@*" ne "$load->{modes}->@*";
    $job->@{qw(modes judged)} = ($wish->{modes}, $load->{all_modes});
    return;
}

sub _measure_modes ($job) {
    my $present = $job->{probe}->settings($job->{present});
    my $judged  = $present->value('fastaes_enable', 'judged_modes');
    my %section = ($job->{section}->%*, modes => $present->value('fastaes_provider', 'modes'));
    my $was_on  = defined $judged || $present->fastaes_provider;
    my $choice  = choose_modes(
        all    => $job->{load}{all_modes},
        usual  => $job->{load}{modes},
        gain   => $job->{gain},
        on     => $was_on ? $job->{probe}->load($job->{module}, %section)->{modes} : [],
        judged => [split /,/x, $judged // q{}],
    );
    $job->@{keys $choice->%*} = values $choice->%*;
    return;
}

# If the modes fail together, the optional ones are added one by one, and those that fail stay off.
sub _find_edits ($job) {
    return _leave_as_it_is($job) if $job->{by_hand} && !$job->{judged};
    my $cause = _try_holders($job, $job->{modes}) or return;

    my %is_optional = map  { $_ => 1 } $job->{optional}->@*;
    my @passed      = grep { !$is_optional{$_} } $job->{modes}->@*;
    for my $mode ($job->{optional}->@*) {
        my $fails = _try_holders($job, in_order($job->{modes}, @passed, $mode));
        push @{$fails ? $job->{failed} : \@passed}, $mode;
        last if !@passed;    # then the config is at fault
    }
    die "$cause\n" if !@passed || !$job->{optional}->@*;
    $job->{modes} = in_order($job->{modes}, @passed);
    die "$_\n" for _try_holders($job, $job->{modes}) || ();
    return;
}

sub _leave_as_it_is ($job) {
    my $outer = $job->{options}{outer};
    $job->{holder} = $outer // $job->{site}->config;
    delete $job->{plan};
    $job->{edits} =
          $outer                          ? ($outer->additions({first => [], last => []}))[0]
        : $job->{holder}->holds_format(1) ? $job->{removal}
        :                                   [];
    $job->{check} = sub { };
    return;
}

# Returns why the last holder failed, or an empty string once one has passed.
sub _try_holders ($job, $modes) {
    my $cause;
    delete $job->{passed_over};
    for my $holder ($job->{options}{outer} // $job->{site}->holders) {
        $job->{passed_over} = "${\ $job->{holder}->path} would not do: $cause" if $cause;
        $job->{holder}      = $holder;
        my $plan = $job->{plan} = _plan($job, $holder, $modes);
        for my $addition ($holder->additions($plan)) {
            my $edits = $job->{options}{outer} ? $addition : [overlay($job->{removal}, $addition)];
            $cause = first { defined }
                map { $job->{trial}->failure(_text_after($job, $edits, $_), $plan) } 0, 1;
            next if $cause;

            $job->{edits}     = $edits;
            $job->{displaced} = [$job->{trial}->displaced(_text_after($job, $edits, 0))];
            $job->{check}     = sub { _check_written($job, $plan) };
            return q{};
        }
    }
    return $cause;
}

# The lines for the random generator overwrite a program's own query, so they are a last resort.
sub _plan ($job, $holder, $modes) {
    my %wishes = (
        module      => $job->{module},
        is_included => $holder->is_included,
        is_inline   => $holder->is_inline,
        overrides   => !!$job->{options}{outer},
        $job->{judged} ? (modes => $modes, judged => $job->{judged}) : (),
    );
    my @entries = Fastaes::Switch::Settings::entries();
    $wishes{needs_default}{$_} = _needs_default($job, $_) for @entries;

    my $text = add_blocks($job->{clean}, plan_merge($job->{settings}, %wishes)->@{qw(first last)});
    $wishes{moves_random}{$_} = $job->{trial}->moves_random($text, $_) for @entries;
    $job->{sets_random} = $wishes{moves_random}{openssl_conf};
    return plan_merge($job->{settings}, %wishes);
}

# An edit made since an earlier run may have left `default` to that run's lines.
sub _needs_default ($job, $entry) {
    my $before = $job->{trial}->before($entry);
    return 1 if exists $before->{providers}{default};
    return !$before->{random}
        && $job->{probe}->trial($job->{site}->text_after([]), $entry)->{random};
}

sub _text_after ($job, $edits, $order) {
    my $outer = $job->{options}{outer} or return $job->{site}->text_after($edits, $order);
    my $texts = new_texts($edits->@*);
    return preview(delete $texts->{$outer->path}, $texts);
}

sub _check_written ($job, $plan) {
    my $path = $job->{options}{outer} ? $job->{holder}->path : $job->{site}->entrance;
    delete local $ENV{FASTAES_MODES};
    my $trial = $job->{trial}->afresh;
    die "once written, it failed: $_\n" for $trial->failure(read_file($path), $plan);
    return;
}

1;
