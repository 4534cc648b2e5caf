#!/usr/bin/env perl

# Mixes shapes of config, later edits and missing files at random. Each mixture is made twice, once
# with `enable` first, and programs must get the same from both but for AES.
# usage: mixed.t [SEED [ROUNDS]]

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Harness::Files qw(read_file scratch_folder write_file);
use Observer       qw(accelerator_section observers);
use Tool           qw(built_module fastaes isolate);

isolate() if !@ARGV;
my ($seed, $rounds) = ($ARGV[0] // 1, $ARGV[1] // 60);
my @observers = observers();

my $SECTIONS = accelerator_section() . <<'END';
[on]
activate = 1
[empty]
[ssl]
system_default = policy
[policy]
CipherString = ECDHE+AESGCM
END

my %LISTS = (
    'no list'        => undef,
    'an empty list'  => q{},
    'an idle list'   => "default = idle\n[idle]\n# activate = 1",
    'default'        => 'default = on',
    'legacy first'   => "legacy = on\ndefault = on",
    'legacy last'    => "base = on\ndefault = on\nlegacy = on",
    'an accelerator' => "turbo = fast\ndefault = on",
);
my %QUERIES = (
    'no query'       => undef,
    'an empty query' => q{},
    'fips=no'        => 'fips=no',
    'a preference'   => '?provider=legacy'
);
my %FORMS = (
    plain              => sub { $_ },
    CRLF               => sub { s/\n/\r\n/gxr },
    'no final newline' => sub { s/\n\z//xr },
    'a folder'         => sub { "$_.include FOLDER/conf.d\n" },
    'a folder, first'  => sub { s{^(?=\[start\])}{.include FOLDER/conf.d\n}xmr },
    'dollarid'         => sub { ".pragma dollarid:on\n$_\[prices]\na = 5\$each\n" },
);

my %CHANGES = (
    nothing             => sub { $_ },
    'a stricter policy' => sub { s/ECDHE[+]/ECDHE+AES128+/xr },
    'no list'           => sub { s/^providers[ ]=.*//gxmr },
    'another list'      => sub { s/^providers[ ]=[ ]list/providers = empty/gxmr },
    'no activations'    => sub { s/^activate.*\n//gxmr },
    'no default'        => sub { s/^default[ ]=.*\n//gxmr },
    'fips too'          => sub { s/^\[list\].*\n\K/fips = fast\n/xmr },
    'no comments'       => sub { s/^[#].*\n//gxmr },
    'CRLF'              => sub { s/\r?\n/\r\n/gxr },
);
my $UP        = "[up]\nactivate = 1\n";
my %ADDITIONS = (
    nothing             => q{},
    'fips=yes'          => "[start]\nalg_section = query\n[query]\ndefault_properties = fips=yes\n",
    '?provider=default' =>
        "[start]\nalg_section = query\n[query]\ndefault_properties = ?provider=default\n",
    'a generator'  => "[start]\nrandom = dice\n[dice]\nrandom = HASH-DRBG\ndigest = SHA2-256\n",
    'legacy'       => "[start]\nproviders = list\n[list]\nlegacy = up\ndefault = up\n$UP",
    'base alone'   => "[start]\nproviders = few\n[few]\nbase = up\n$UP",
    'an idle list' => "[start]\nproviders = rest\n[rest]\ndefault = off\n[off]\n",
);
my %READERS = (
    directly                 => undef,
    'with a byte-order mark' => undef,
    'included'               => 'INCLUDE',
    'included, after a list' =>
        "[start]\nproviders = mine\n[mine]\nlegacy = on\ndefault = on\n[default]\nINCLUDE",
    'included, before a list' =>
        "INCLUDE\n[start]\nproviders = mine\n[mine]\nlegacy = on\ndefault = on",
    'included, after fips=yes' =>
        "[start]\nalg_section = mine\n[mine]\ndefault_properties = fips=yes\n[default]\nINCLUDE",
    'included, with dollarid on' => ".pragma dollarid:on\nINCLUDE\n[prices]\nb = 6\$each",
);
my %LOSSES = (
    nothing           => qr/(?!)/x,
    'the module'      => qr/[.]so\z/x,
    'the settings'    => qr/_cnf\z/x,
    'the guard'       => qr/[.]guard\z/x,
    'the activations' => qr/[.]if[+]/x,
    'the drop-in'     => qr/fastaes[.]cnf\z/x,
    'every file'      => qr/fastaes[^\/]*\z/x
);

sub pick ($table) {
    my @names = sort keys $table->%*;
    return $names[rand @names];
}

sub first_text ($case) {
    my ($list, $query) = ($LISTS{$case->{list}}, $QUERIES{$case->{query}});
    local $_ = join q{}, "openssl_conf = start\nconfig_diagnostics = 1\n[start]\nssl_conf = ssl\n",
        defined $list  ? "providers = list\n"                                          : (),
        defined $query ? "alg_section = query\n[query]\ndefault_properties = $query\n" : (),
        defined $list  ? "[list]\n$list\n"                                             : (),
        $SECTIONS;
    return $FORMS{$case->{form}}->();
}

# Returns the file that programs are given.
sub make ($case, $is_enabled) {
    my $folder = scratch_folder();
    mkdir "$folder/conf.d" or die "cannot create a folder: $!\n";
    my $config = write_file("$folder/openssl.cnf", first_text($case) =~ s/FOLDER/$folder/xr);
    if ($is_enabled) {
        symlink built_module(), "$folder/fastaes.so" or die "cannot link: $!\n";
        my $result = fastaes([enable => '--config', $config, '--module', "$folder/fastaes.so"]);
        die "enable failed: $result->{errors}\n" if $result->{exit} != 0;
    }
    local $_ = read_file($config);
    $_ = $CHANGES{$case->{change}}->() . "\n$ADDITIONS{$case->{addition}}";
    write_file($config, $case->{reader} =~ /byte-order/x ? "\xef\xbb\xbf$_" : $_);
    unlink grep { $_ =~ $LOSSES{$case->{loss}} } glob "$folder/* $folder/conf.d/*";

    my $around = $READERS{$case->{reader}} // return $config;
    return write_file("$folder/outer.cnf", $around =~ s/INCLUDE/.include $config/xr . "\n");
}

srand $seed;
my @cases;
while (@cases < $rounds) {
    my %case = (
        list     => pick(\%LISTS),
        query    => pick(\%QUERIES),
        form     => pick(\%FORMS),
        change   => pick(\%CHANGES),
        addition => pick(\%ADDITIONS),
        reader   => pick(\%READERS),
        loss     => rand() < 0.5 ? 'nothing' : pick(\%LOSSES),
    );

    # Two limits that the man page names: only a file can restore an includer's pragma, and a drop-in
    # cannot see a list that comes after it.
    next if $case{reader} =~ /dollarid/x && $case{loss} eq 'every file';
    next if $case{form} =~ /folder/x && $case{addition} =~ /idle/x;
    push @cases, \%case;
}

my %count;
for my $case (@cases) {
    my @configs = map { make($case, $_) } 0, 1;
    my @faults;
    for my $observer (@observers) {
        my ($without, $with) = map { $observer->sees($_) } @configs;
        push @faults,
            map { $observer->release . ": $_" } Observer::differences($without, $with) || ();
        $count{$with->{'AES-256-GCM'}}++;
    }
    is "@faults", q{}, join '; ', $case->@{qw(list query form)},
        "then $case->{change}, and $case->{addition} added",
        "read $case->{reader}", "$case->{loss} missing";
}
cmp_ok $count{$_} // 0, '>', 0, "in some mixtures AES comes from $_" for qw(FastAES default none);

done_testing;
