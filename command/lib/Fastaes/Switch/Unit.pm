package Fastaes::Switch::Unit;

# Reads systemd's unit files. It needs no running systemd, so it also works while an image is built.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd              qw(abs_path);
use Exporter         qw(import);
use Fastaes::File    qw(output_of read_file);
use File::Basename   qw(basename);
use File::Glob       qw(bsd_glob);
use List::Util       qw(first uniq);
use Text::ParseWords qw(shellwords);

our @EXPORT_OK = qw(find_unit unit_values variables_of);

# Returns {name, file, drop_ins}, under the unit's own name if $given is an alias. `file` is undef if
# there is no such unit.
sub find_unit ($given) {
    my $name = $given =~ /[.]service\z/x ? $given : "$given.service";
    die "\"$given\" is not the name of a service\n"
        if $name  !~ /\A [\w:\\] [\w:.\\-]* (?:[@][\w:.\\\@-]*)? [.]service \z/xa
        || $given =~ /[.](?:socket|target|timer|mount|path|slice|scope)\z/x;

    my @folders = split /\n/x, output_of(qw(systemd-analyze unit-paths));
    die "--service needs systemd, and systemd-analyze cannot be run\n" if $? != 0;

    my $found = first { -e } map { _in_each(\@folders, $_) } _with_template($name);
    my $file  = $found && abs_path($found);
    if ($file && basename($file) =~ /\A([^@]+)[@]?[.]service\z/x) {
        my $stem = $1;
        $name =~ s/\A[^@]+(?=[@]|[.]service\z)/$stem/x;
    }

    # Of two drop-ins with one name, the one found first counts.
    my @names = uniq map { (_with_template($_), _prefixes($_)) } $name, _aliases(\@folders, $file);
    my %drop_ins = map   { basename($_) => $_ } reverse map { bsd_glob(quotemeta($_) . '/*.conf') }
        map { _in_each(\@folders, "$_.d") } @names, 'service';
    return {name => $name, file => $file, drop_ins => [@drop_ins{sort keys %drop_ins}]};
}

sub _in_each ($folders, $name) {
    return map { "$_/$name" } $folders->@*;
}

sub _with_template ($name) {
    return uniq $name, $name =~ s/[@].*/\@.service/xr;
}

# A link with an "@" in its name is another instance of the template.
sub _aliases ($folders, $file) {
    return map { basename($_) }
        grep   { !m{[@][^/]*\z}x && -l && (abs_path($_) // q{}) eq ($file // q{/}) }
        map    { bsd_glob(quotemeta($_) . '/*.service') } $folders->@*;
}

# The drop-ins of a-b-.service and a-.service apply to a-b-c.service.
sub _prefixes ($name) {
    my @parts = $name =~ s/[@].*//xr =~ /([^-]*-)/gx;
    return reverse map { join(q{}, @parts[0 .. $_]) . '.service' } keys @parts;
}

# The values that these files give to a key. An empty one discards those before it.
sub unit_values ($key, @files) {
    my @values;
    for my $text (map { read_file($_) // q{} } @files) {
        my $joined = $text =~ s/\r\n?/\n/gxr =~ s/^\s*[#;].*\n//gxmr =~ s/\\\n/ /gxr;
        @values = length() ? (@values, $_) : () for $joined =~ /^\h*\Q$key\E\h*=\h*(.*?)\h*$/gxm;
    }
    return @values;
}

# The environment that these files set for the unit $name.
sub variables_of ($name, @files) {
    my @assignments = map { s/%%/%/gxr } map { shellwords($_) } unit_values('Environment', @files);
    my @paths = map { bsd_glob(_as_pattern($name, $_)) } unit_values('EnvironmentFile', @files);
    push @assignments, map { split /[\r\n]/x, read_file($_) } grep { -f && -r } @paths;
    return map { /\A \s* (\w+) \s*=\s* (.*)/xs } @assignments;
}

# A specifier other than the instance's name may stand for anything.
sub _as_pattern ($name, $path) {
    my ($instance) = $name =~ /[@](.+)[.]service\z/x;
    my %meaning = (q{%} => q{%}, i => $instance);
    return $path =~ s/\A-//xr =~ s{%(.)}{$meaning{$1} // q{*}}gexr;
}

1;
