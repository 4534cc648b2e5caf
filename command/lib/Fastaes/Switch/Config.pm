package Fastaes::Switch::Config;

# Switches on through a config: by a block in the config itself, a drop-in, or a copy. Like
# Fastaes::Switch::Service it takes four steps: inspect, plan, try and apply. Each dies to refuse.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Fastaes::File qw(has_hard_links is_same_file lock_folder_of output_of read_file resolve);
use Fastaes::Process::Restart qw(find_restarts);
use Fastaes::Switch::Block    qw(
    as_read block_lines hidden_file_edits with_block with_inline_block with_reminder
    without_block
);
use Fastaes::Switch::Copy      qw(existing_copy new_copy);
use Fastaes::Switch::Diagnosis qw(config_risks fips_config is_chosen unreadable);
use Fastaes::Switch::Edits     qw(apply_edits effective);
use Fastaes::Switch::Guard     qw(guard_of);
use Fastaes::Switch::Includes  qw(text_before);
use Fastaes::Switch::Legacy    qw(old_default_modes);
use Fastaes::Switch::Lines qw(activation_lines activation_of_default provider_lines setting_lines);
use Fastaes::Switch::Settings;
use Fastaes::Switch::Site  qw(own_text_of);
use Fastaes::Switch::Trial qw(displaced failure surprise);
use File::Basename         qw(dirname);
use List::Util             qw(first uniq);

# Takes the options of `enable`, and keeps other runs out for as long as the result lives.
sub inspect ($class, $tree, %options) {
    my $probe  = $tree->{probe}->afresh;
    my $site   = Fastaes::Switch::Site->new($probe, $options{config});
    my $output = defined $options{output} ? resolve($options{output}) : $site->{path};
    die "$output is not a regular file\n" if -e $output && !-f _;

    my $lock = lock_folder_of($output);
    $site->read_files;
    my $copy =
          is_same_file($output, $site->{path})
        ? existing_copy($site)
        : new_copy($probe, $site, $output);
    my $is_named = defined($options{config} // $options{output}) || !$site->{is_system};
    return bless {
        module          => $tree->{module},
        probe           => $probe,
        lock            => $lock,
        site            => $site,
        copy            => $copy,
        may_add_entries => !$options{is_migration} && ($is_named || !defined $site->{old}),

        # What programs would read without fastaes, and what they read now.
        clean   => $copy ? $copy->{own}        : $site->text_after($site->{removal}->@*),
        present => $copy ? $copy->{old} // q{} : $site->text_after,
    }, $class;
}

sub name ($self) {
    return $self->{site}{path};
}

# $wish has the `module` and the `settings` that the user gave, and perhaps `is_migration`. Returns
# {config, edits, module, settings, warnings, notes}, where `config` is the file that gets the block.
sub plan ($self, $wish) {
    my $before = $self->_trial('clean');
    my $own    = $before->{settings};
    die "$_\n"                                    for unreadable($self->{clean}, $own);
    die "$_, and fastaes is not FIPS-validated\n" for fips_config($own);

    my $by_hand  = is_chosen($before) && $before->{random} && $own->fastaes_provider;
    my $section  = $by_hand ? $by_hand->{section} : 'fastaes_provider';
    my %added    = $self->_added_settings($wish, $section, $by_hand);
    my %settings = ($own->section($section), %added);

    my $guard       = $self->_guard($own);
    my @activations = $by_hand ? () : $self->_activations($own, $guard);
    my $file        = $self->{copy} // $self->_file_for_block($own, $guard, scalar @activations);
    my @lines       = setting_lines($section, %added);
    my $content =
          $by_hand
        ? $self->_settings_alone(@lines)
        : $self->_content($own, $file, $guard, \@lines, @activations);
    return {
        $self->_edits($file, $content, uniq map { $_->{section} } @activations),
        config     => $file->{path},
        module     => delete $settings{module} // 'fastaes',
        settings   => \%settings,
        is_by_hand => !!$by_hand,
        warnings   => [config_risks($self->{site}{own} // q{}, $before), $self->{site}->warnings],
        notes      => [$content ? $self->_note($file->{path}) : ()],
    };
}

sub _trial ($self, $text, @entry) {
    return $self->{probe}->trial($self->{$text}, @entry);
}

# The module's settings that the block must supply: those wished for, those that it has supplied so
# far, and the defaults. The config's own lines count before them all.
sub _added_settings ($self, $wish, $section, $is_by_hand) {
    my $present = $self->_trial('present')->{settings};
    my %own     = $self->_trial('clean')->{settings}->section($section);
    my %kept    = $present->section(($present->fastaes_provider // {})->{section} // $section);
    my %wished  = ($wish->{settings}->%*, map { (module => $_) } $wish->{module}  // ());
    for my $name (grep { defined $own{$_} && !$self->{copy} } sort keys %wished) {
        my @values = uniq map { join q{,}, sort split /\s*,\s*/x, lc } $own{$name},
            delete $wished{$name};
        die "a line of its own sets `$name = $own{$name}`, which overrides --$name\n"
            if @values > 1;
    }

    my %defaults =
        (module => $self->{module}, modes => $kept{activate} ? old_default_modes() : 'auto');
    my @names =
        (Fastaes::Switch::Settings::module_settings(), $wish->{is_migration} ? 'module' : ());
    my %added = ($is_by_hand ? () : %defaults, %kept{grep { defined $kept{$_} } @names});
    delete @added{keys %own};
    return (%added, %wished);
}

# A copy must be one file. A guard would not see lines that were added to an earlier release's wrapper.
sub _guard ($self, $own) {
    my $site = $self->{site};
    return $self->{copy} || $site->entrance ne $site->{path} ? undef : scalar guard_of($own);
}

# What must now activate `default`. After an edit, the lines of an earlier run may be all that still
# loads it.
sub _activations ($self, $own, $guard) {
    my @activations;
    for my $entry (Fastaes::Switch::Settings::entries()) {
        my $activation = activation_of_default($own, $entry, !!$guard) or next;
        my $before     = $self->_trial(clean => $entry);
        $before = $self->_trial(present => $entry) if !$before->{random};
        push @activations, $activation if exists $before->{providers}{default};
    }
    return @activations;
}

# The file for the block, as {path, model, old, own}. A drop-in leaves the config untouched, so it is
# best wherever it can do the whole job.
sub _file_for_block ($self, $own, $guard, $must_edit_config) {
    my $site    = $self->{site};
    my @entries = Fastaes::Switch::Settings::entries();
    my @names   = (
        (map { $own->value(default => $_) // () } @entries),
        map { $_->key } map { $own->pairs_for($_, 'providers') } @entries
    );
    $must_edit_config ||= !defined $own->value(default => 'openssl_conf') || grep { /\W/xa } @names;
    $must_edit_config ||= ($site->{old} // q{}) =~ /dollarid/x;    # as a block that is there has

    # A guard sees only what has been read before it.
    my $suits = sub ($folder) {
        return -w $folder if !$guard;
        my $before = $self->{probe}->trial(text_before($site->{own}, $folder))->{settings};
        return -w $folder && ((guard_of($before) // {})->{values} // q{}) eq $guard->{values};
    };
    my $drop_in = $must_edit_config ? undef : first { $suits->(dirname($_)) } $site->{drop_ins}->@*;
    my $path    = $drop_in // $site->{path};
    my $old     = $drop_in ? read_file($path) : $site->{old};
    return {
        path       => $path,
        model      => $path,
        old        => $old,
        own        => own_text_of($old),
        is_drop_in => $drop_in
    };
}

# These two return the content of the block (Fastaes::Switch::Block).
sub _content ($self, $own, $file, $guard, $settings, @activations) {
    my ($heads, $new_lists) = $self->_provider_lines($own, $file);
    my @of_default = map { $_->{lines}->@* } @activations;

    # In a copy the new lists come last, since OpenSSL 1.x stops at them.
    return {
        settings => [$heads->@*,    @of_default],
        last     => [$settings->@*, $new_lists->@*, activation_lines()]
        }
        if $self->{copy};
    return {
        settings =>
            [$settings->@*, $guard ? $guard->{stand_ins}->@* : (), $heads->@*, $new_lists->@*],
        last  => [@of_default, activation_lines()],
        guard => $guard
    };
}

sub _settings_alone ($self, @lines) {
    return {settings => [], last => \@lines} if $self->{copy};
    return @lines ? {settings => \@lines, last => []} : undef;
}

# Nothing can test whether a config that includes this one has set `openssl_conf` or `nodejs_conf`
# already. So they are added only to a file that the user named, or where they have been ours before.
sub _provider_lines ($self, $own, $file) {
    my $present = $self->_trial('present')->{settings};
    my $may_add = $self->{may_add_entries} && !$file->{is_drop_in};
    my @entries = grep { $may_add || defined $present->value(default => $_) }
        Fastaes::Switch::Settings::entries();
    die "it has no `openssl_conf`, and ours would override that of any config that includes it: "
        . "name it with --config to add one all the same\n"
        if !defined $own->value(default => 'openssl_conf') && !grep { $_ eq 'openssl_conf' }
        @entries;
    return provider_lines($own, \@entries, $file->{is_drop_in});
}

# Returns `edits`, in which what is new comes before what goes, and a `preview` of their result.
sub _edits ($self, $file, $content, @sections_activating) {
    my ($path, $old, $own) = $file->@{qw(path old own)};
    my $new =
          $self->{copy} ? with_inline_block($own, $content, $file->{notes}->%*)
        : $content      ? with_block($own, $path, $content)
        :                 $own;
    $new = with_reminder($new, $_) for @sections_activating;

    # A block that works as it is stays where it is, with any lines that were added around it.
    my @hidden = $self->{copy} ? () : hidden_file_edits($path, $content);
    $new = $old
        if block_lines($old) eq block_lines($new)
        && (without_block($old) // q{}) eq ($own // q{})
        && !effective(@hidden)
        && is_chosen($self->_trial('present'));
    my $edit = {$file->%{qw(path model old)}, new => $new};
    return (edits => [effective($edit)], preview => $new) if $self->{copy};

    my @added    = (@hidden, $edit);
    my %is_added = map  { $_->{path} => 1 } @added;
    my @removed  = grep { !$is_added{$_->{path}} } $self->{site}{removal}->@*;
    my $as_read  = {path => $path, new => $content ? as_read($new, $content) : $new};
    return (
        edits   => [effective(@added, @removed)],
        preview => $self->{site}->text_after(@removed, $as_read)
    );
}

sub _note ($self, $path) {
    return 'OpenSSL 1.x finds an error in this file, and some programs then exit' if $self->{copy};
    my @query = qw(dpkg-query --show --showformat ${Conffiles} openssl);
    return if $path !~ m{\A/etc/}x || output_of(@query) !~ /^[ ]\Q$path\E[ ]/xm;
    return
        "unattended-upgrade now holds back an update of the package `openssl` that changes $path. "
        . 'Updates of libssl go on as before';
}

sub try ($self, $plan) {    ## no critic (ProhibitBuiltinHomonyms)
    my $linked = first { $_->{model} && has_hard_links($_->{path}) } $plan->{edits}->@*;
    die "$linked->{path} has other hard links, which would keep the old text\n" if $linked;

    my ($before, $present) = map { $self->_trial($_) } qw(clean present);
    my $after = $self->{probe}->trial($plan->{preview});
    die "$_\n"
        for failure($self->@{qw(probe clean probe)}, $plan->{preview}),
        surprise($before, $present, $after);
    push $plan->{warnings}->@*,
        map { "fastaes takes AES over from the provider \"$_\"" } displaced($before, $after);
    return;
}

# Tries the files again as written, and undoes them if that fails. Returns the programs to restart.
sub apply ($self, $plan) {
    my ($probe, @edits) = ($self->{probe}, $plan->{edits}->@*);
    my $path  = $self->{copy} ? $self->{copy}{path} : $self->{site}->entrance;
    my $check = sub {
        die "once written, it failed: $_\n"
            for failure($probe, $self->{clean}, $probe->afresh, read_file($path) // q{});
    };
    apply_edits([grep { !$_->{is_final} } @edits], $check) if @edits;
    apply_edits([grep { $_->{is_final} } @edits]);
    undef $self->{lock};

    # Where the config had fastaes before, the programs that have loaded it are out of date too.
    my $is_change = @edits && $self->_trial('present')->{settings}->fastaes_provider;
    return find_restarts($path, $probe->system_config, $is_change ? 'change' : 'enable');
}

1;
