package Fastaes::Switch::Legacy;

# Finds and takes out what earlier releases stored. Nothing here writes those formats.
#
# Format 1   Settings in the config itself, between "# BEGIN fastaes (format 1)" and "# END fastaes".
# Format 2   Blocks with the same marks, at the top and perhaps the end. Their lines assign to
#            [fastaes_enable] or end in "# fastaes enable", and include files beside them. They stand in
#            a config, a drop-in, a copy, Debian's wrapper, or a config that one service is pointed at.
#
# ", created the file" or ", added a newline" may follow a format's number.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd                     qw(abs_path);
use Exporter                qw(import);
use Fastaes::File           qw(is_same_file output_of read_file replace_file);
use Fastaes::Process        qw(all_processes environment_value service_of);
use Fastaes::Switch::Syntax qw(assigned_value included_path);
use File::Basename          qw(basename dirname);
use File::Glob              qw(bsd_glob);
use File::Spec;
use List::Util qw(any max);

our @EXPORT_OK = qw(
    old_default_modes old_file_removal old_format old_note old_sections old_service_removal
    old_service_settings old_services old_wrapper without_old_blocks
);

my $NUMBER = qr/[(] format[ ] ([12])\b ([^)]*) [)]/x;
my $BEGIN  = qr/\A \s* [#] [ ]BEGIN[ ]fastaes[ ] $NUMBER/x;
my $END    = qr/\A \s* [#] [ ]END[ ]fastaes \s* \z/x;

my $FORMAT_2_TAG   = qr/[#][ ]fastaes[ ]enable \s* \z/x;
my $FORMAT_2_LINE  = qr/\A \s* (?: fastaes_enable:: | [^#\s] .* $FORMAT_2_TAG )/x;
my $FORMAT_1_PROOF = qr/^ [^#\n]* properties \s*= [^#\n]* fastaes[.]preferred=no \s* $/xm;

# Only format 2 assigns like this. Without their tags, its lines count as written by hand.
my $UNTAGGED_FORMAT_2 = qr/^ \s* default:: [^#\n]* fastaes [^#\n]* $/xm;

my %IS_OUR_COMMENT = map { $_ => 1 }
    '# Written by `fastaes enable`. Whatever the rest of this file sets overrides these lines.',
    '# Run `fastaes disable` before you change the providers or turn on FIPS mode.',
    '# Written by `fastaes enable`, to extend what is set above.',
    '# Written by `fastaes enable`, to extend values that are set above.';

# On Debian, format 2 had dpkg move this link aside, and put a file there that includes its target.
my $LINK     = '/usr/lib/ssl/openssl.cnf';
my $DIVERTED = "$LINK.fastaes-diverted";

# The line of a service's drop-in, and the lines of a config that only the module reads.
my $OUR_VARIABLE   = qr/^Environment="OPENSSL_CONF=(.*)"/xm;
my $MODULE_KEY     = qr/ (?:modes|kernel|ghash|counters) \s*= /x;
my $MODULE_SETTING = qr/\A \s* (?: \[? \s* fastaes_provider\b | $MODULE_KEY )/x;

# What a block without `modes` meant.
sub old_default_modes () {
    return 'gcm,ctr';
}

# The sections that only the old formats lead to.
sub old_sections () {
    return qw(fastaes_algorithms fastaes_random);
}

sub old_note ($text, $name) {
    return assigned_value($text, "fastaes_enable::$name");
}

# 1 or 2, or 0 if it has neither.
sub old_format ($text) {
    return max 0, map { $_->{format} }
        grep { $_->{text} !~ /\A(?:\xef\xbb\xbf)?\s*[#]/x } _classified_lines($text // q{});
}

# $text is undef for a file that does not exist, and so is the result if the block created it.
sub without_old_blocks ($text) {
    return $text if !defined $text;
    my ($kept, $was_created, $added_newline) = $text =~ /\A(\xef\xbb\xbf|)/x;
    for my $line (_classified_lines($text)) {
        if (!$line->{format}) {
            $kept .= $line->{text};
            undef $added_newline;    # the line above now needs it
        }
        elsif (my (undef, $remark) = $line->{text} =~ $BEGIN) {
            $was_created ||= $remark eq ', created the file';
            ($added_newline) = $line->{text} =~ /(\r?\n)\z/x if $remark eq ', added a newline';
        }
    }
    $kept =~ s/\Q$added_newline\E\z//x if $added_newline;
    return $was_created && $kept eq q{} ? undef : $kept;
}

# {text, format} for each line. It is 0 if `enable` did not write it, and 2 for all of its comments.
sub _classified_lines ($text) {
    my $body           = $text =~ s/\A\xef\xbb\xbf//xr;
    my @lines          = split /^/xm, $body;
    my $marks          = join q{}, map { /$BEGIN/x ? 'B' : /$END/x ? 'E' : () } @lines;
    my $has_lost_marks = $marks !~ /\A(?:BE)+\z/x;
    my $has_loose_format_1 =
        $has_lost_marks && $body =~ $FORMAT_1_PROOF && $body !~ $UNTAGGED_FORMAT_2;

    my ($block, $is_in_our_section, @classified) = (0, 0);
    for my $line (@lines) {
        ($block) = $line =~ $BEGIN if $line =~ $BEGIN;
        my $is_format_1 =
              $has_loose_format_1 ? _is_loose_format_1($line, $is_in_our_section)
            : $has_lost_marks     ? 0
            :                       $block == 1 && _is_marked_format_1($line);
        my $is_format_2 =
            $IS_OUR_COMMENT{$line =~ s/\A\s+|\s+\z//gxr} || any { $line =~ $_ } $FORMAT_2_LINE,
            $BEGIN, $END;

        $block = 0 if $line =~ $END;
        $is_in_our_section = $is_format_1 && $line !~ /\[default\]/x if $line =~ /\A\s*\[/x;
        push @classified, {text => $line, format => $is_format_2 ? 2 : $is_format_1 ? 1 : 0};
    }
    return @classified;
}

# Administrators add to our sections too, so the name of the section does not count.
sub _is_marked_format_1 ($line) {
    return 0 if $line =~ /\A \s* [#]/x;
    return $line =~ /\A \s* fastaes_(?:provider|default)::(?:module|activate)\b/x
        || $line =~ s/\A \s* fastaes_\w+:://xr =~ /fastaes/x;
}

# Without marks, only the very lines that format 1 had. Those for a section with an unusual name
# stood under a header of their own, and all others named their section.
sub _is_loose_format_1 ($line, $is_in_our_section) {
    return 1 if $line =~ /\A \s* \[ [^\]]* \] \s* [#][ ]fastaes \s* \z/x;
    return 1 if $line =~ /\A \s* (?:openssl|nodejs)_conf \s*=\s* fastaes_init \s* \z/x;
    my ($section, $name, $value) = $line =~ /\A \s* (?:([\w.-]+)::)? ([\w.]+) \s*=\s* (.*?) \s* \z/x
        or return 0;
    return 0 if !defined $section && !$is_in_our_section;
    return $value =~ /fastaes[.](?:preferred|placeholder)=/x if $name =~ /properties\z/x;
    return $value =~ /\Afastaes_(?:providers?|default|algorithms|random)\z/x
        || ($section // q{}) . "::$name" =~
        /\Afastaes_(?:provider|default)::(?:module|activate)\z/x;
}

# The edits that remove the files which the blocks of $path include.
sub old_file_removal ($path) {
    my $name = basename($path) =~ s/([^.a-zA-Z0-9])/sprintf '__%02x', ord $1/gexr =~ tr/./_/r;
    return map { {path => $_, old => scalar read_file($_), new => undef} }
        map { File::Spec->catfile(dirname($path), "\$fastaes_enable::${name}_$_") } qw(first last);
}

# If $path is Debian's wrapper or the config that it includes: {path, text, target, removal}. With
# lines that someone has added to it, its `additions`, it stays a file.
sub old_wrapper ($path) {
    my $target = !-l $LINK && -f _ && readlink $DIVERTED or return;
    $target = File::Spec->rel2abs($target, dirname($LINK));
    return if !is_same_file($path, $LINK) && !is_same_file($path, $target);

    my $text      = read_file($LINK);
    my $own       = without_old_blocks($text);
    my $additions = join q{}, grep { (included_path($_) // q{}) ne $target } _settings_in($own);
    my @removal   = ({path => $LINK, old => $text, new => $own}, old_file_removal($LINK));
    if (!$additions) {
        $removal[0]->@{qw(new write)} = (undef, \&_restore_link);
        $_->{is_final} = 1 for @removal;
    }
    return {
        path      => $LINK,
        text      => $text,
        target    => $target,
        additions => $additions,
        removal   => \@removal
    };
}

sub _settings_in ($text) {
    return grep { /\A\s*[^#\s]/x } split /^/xm, $text // q{};
}

# With the link in its place, a diversion that stays listed harms no program.
sub _restore_link (@) {
    rename $DIVERTED, $LINK or die "cannot restore the link $LINK: $!\n";
    my $output =
        output_of(qw(dpkg-divert --local --no-rename --divert), $DIVERTED, '--remove', $LINK);
    print {*STDERR} "fastaes: dpkg-divert failed: $output" if $? != 0;
    return;
}

# Each service as {unit, drop_in, config, is_on}. The drop-in sets OPENSSL_CONF to the config, which
# includes the system's. A config that has outlasted its drop-in is listed too.
sub old_services ($system_config) {
    my ($units) =
        ((grep { length } split /:/x, $ENV{SYSTEMD_UNIT_PATH} // q{}), '/etc/systemd/system');
    my $configs =
        dirname(abs_path((old_wrapper($system_config) // {})->{target} // $system_config) // q{/});
    my %services;
    for my $config (grep { -r } bsd_glob(quotemeta($configs) . '/fastaes-*.service.cnf')) {
        my $unit = old_note(scalar read_file($config), 'service') // next;
        $services{$unit} = {unit => $unit, config => $config};
    }
    for my $drop_in (grep { -r } bsd_glob(quotemeta($units) . '/*.service.d/fastaes.conf')) {
        my $unit    = basename(dirname($drop_in)) =~ s/[.]d\z//xr;
        my ($value) = read_file($drop_in) =~ $OUR_VARIABLE or next;
        my $config  = $value =~ s/%%/%/gxr =~ s/\\(.)/$1/gxr;
        next if basename($config) ne "fastaes-$unit.cnf";    # someone's own
        my $is_on = !-r $config || read_file($config) =~ /BEGIN[ ]fastaes|::[.]pragma/x;
        $services{$unit} = {unit => $unit, config => $config, drop_in => $drop_in, is_on => $is_on};
    }
    return @services{sort keys %services};
}

# The provider's section, as the service reads it.
sub old_service_settings ($probe, $service) {
    my $provider =
        $probe->trial(read_file($service->{config}) // q{})->{settings}->fastaes_provider;
    return $provider ? (modes => old_default_modes(), $provider->{settings}->%*) : ();
}

# Returns {edits, notes, warnings}. A program whose config is missing has no policy, so the config
# stays, without fastaes, while the service runs. If it has settings that the service would otherwise
# lose, the drop-in stays too. With $usual_config, including any other config counts as such.
sub old_service_removal ($service, $usual_config = undef) {
    my ($config, $drop_in) = $service->@{qw(config drop_in)};
    my $text = read_file($config);
    my $own  = without_old_blocks($text);
    my $base = old_note($text, 'includes') // q{};
    my $is_needed =
        grep { !/$MODULE_SETTING/x && (included_path($_) // "\0") ne $base } _settings_in($own);
    $is_needed ||=
           defined $usual_config
        && length $base
        && !is_same_file($base, $usual_config)
        && !old_wrapper($base);
    my $stays = defined $text && ($is_needed || _is_running($service));

    my $bare = join q{}, ($text // q{}) =~ /^(fastaes_enable::(?:service|includes)\h.*\n)/gxm,
        $own // ();
    return {
        edits => [
            $drop_in && !$is_needed ? _drop_in_removal($drop_in) : (),
            {path => $config, model => $config, old => $text, new => $stays ? $bare : undef},
            old_file_removal($config),
        ],
        warnings => [
            $is_needed && $drop_in
            ? "$config has settings of its own, so $drop_in still points the service at it"
            : ()
        ],
        notes => [
            $stays && !$is_needed
            ? "$config stays, since the running service reads it: delete it after the restart"
            : ()
        ],
    };
}

sub _is_running ($service) {
    return any {
        ((environment_value($_, 'OPENSSL_CONF'))[1] // q{}) eq $service->{config}
            || $service->{drop_in} && (service_of($_) // q{}) eq $service->{unit}
    } map { $_->{pid} } all_processes();
}

sub _drop_in_removal ($path) {
    my $old  = read_file($path);
    my $rest = $old =~ s/$OUR_VARIABLE\n?//xr =~ s/^[#][ ]Written[ ]by[ ]`fastaes.*\n//xmr;
    return {
        path  => $path,
        old   => $old,
        new   => $rest =~ /=/x ? $rest : undef,
        write => \&_write_drop_in
    };
}

sub _write_drop_in ($path, $text) {
    mkdir dirname($path);    # if this undoes the removal
    return replace_file($path, $text) if defined $text;
    unlink $path or die "cannot remove $path: $!\n";
    rmdir dirname($path);    # if it is empty
    return;
}

1;
