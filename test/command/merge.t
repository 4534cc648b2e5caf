#!/usr/bin/env perl

# `enable` and `disable` on configs as people keep them.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Test::More;

use Harness::Files   qw(read_file scratch_folder write_file);
use Harness::OpenSSL qw(build_folder source_folder);
use Harness::Process qw(find_program start);
use Tool             qw(
    command_with config_with enabled encrypting files_beside isolate loaded_providers new_config
    script state_of succeeds
);

isolate();

my $plain  = "HOME = .\nopenssl_conf = openssl_init\nconfig_diagnostics = 1\n[openssl_init]\n";
my %legacy = (providers => "default = on\nlegacy = on");
my $full   = config_with(
    %legacy,
    alg_section => 'default_properties = ?provider=legacy',
    random      => "random = CTR-DRBG\nproperties = ?provider=default",
);
my $included = scratch_folder();
write_file("$included/site.cnf", $full);

my %CONFIGS = (
    'an empty file'          => q{},
    'comments alone'         => "# openssl_conf = nothing\n# default_properties = fips=yes",
    'an empty init section'  => $plain,
    'a missing init section' => "openssl_conf = absent\n[req]\nprompt = no\n",
    'default, not activated' => config_with(providers => "default = off\n[off]\n# activate = 1"),
    'legacy'                 => config_with(%legacy),
    'legacy, listed first'   => config_with(providers => "legacy = on\nbase = on\ndefault = on"),
    'a provider that is missing' => config_with(providers => "default = on\nabsent = on"),
    'two provider sections'      => $plain
        . "providers.1 = a\nproviders.2 = b\n"
        . "[a]\ndefault = on\n[b]\nx.legacy = on\n[on]\nactivate = 1\n",
    'a query, and one for the generator' => $full,
    'fips=no'          => config_with(alg_section => qq{default_properties = "fips=no" # why}),
    'empty properties' =>
        config_with(alg_section => 'default_properties =', random => 'properties ='),
    'a generator of its own'      => config_with(random => "random = HASH-DRBG\ndigest = SHA2-256"),
    'an included file'            => ".include $included/site.cnf\n",
    'an included folder'          => ".pragma includedir:$included\n.include = .\n",
    'a missing include'           => "$plain.include /nonexistent/site.cnf\n",
    'CRLF'                        => $full =~ s/\n/\r\n/gxr,
    'a byte-order mark'           => "\xef\xbb\xbf$full",
    'no final newline'            => $full =~ s/\n\z//xr,
    'all three'                   => "\xef\xbb\xbf" . $full =~ s/\n\z//xr =~ s/\n/\r\n/gxr,
    'a backslash at the very end' => "$full\[req]\nprompt = no \\\n",
    'Latin-1'                     => "# Z\xfcrich\n$full",
    'odd spacing'     => $full =~ s/[ ]=[ ]/\t=   /gxr =~ s/^\[(\w+)\]/ \t[ $1 ] # note/gxmr,
    'continued lines' => $full                            =~ s/[ ]=[ ]/ = \\\n/gxr,
    'quotes'          => $full                            =~ s/[ ]=[ ](.*)/ = '$1'/gxr,
    'variables'       => "a = st\nb = \${a}art\n" . $full =~ s/=[ ]start/= \$b/xr,
    'dollar signs in names'   => ".pragma dollarid:on\n$full",
    'spaces in section names' => $full =~ s/\b(start|loaded|choice|dice)\b/my $1/gxr,
    'a section for Node'      => "nodejs_conf = node\n$full\[node]\nproviders = loaded\n",
    'abbreviated keys'        => $full =~ s/^providers/provider/xmr =~ s/^alg_section/alg.1/xmr,
    'a key in capitals'       => $full =~ s/^properties/Properties/xmr,
    'an idle list in an included file' => '.include '
        . new_config(config_with(providers => "default = off\n[off]")) . "\n",
    'one section for both' => "nodejs_conf = start\n$full",
);

sub check_works ($config) {
    return is state_of(encrypting($config)), 'used', 'a cipher runs on fastaes';
}

for my $name (sort keys %CONFIGS) {
    subtest $name => sub {
        my $config = new_config($CONFIGS{$name});
        like succeeds([enable => '--config', $config]), qr/\AChanged[ ]/x, 'it reports a change';
        check_works($config);
        is_deeply loaded_providers($config),
            [
            sort 'fastaes',
            $CONFIGS{$name} =~ /absent$/xm
            ? 'default'
            : loaded_providers(new_config($CONFIGS{$name}))->@*
            ],
            'every provider still loads';

        my $copy = scratch_folder() . '/copy.cnf';
        succeeds([enable => '--config', $config, '--output', $copy]);
        check_works($copy);

        my $once = read_file($config);
        unlike $once, qr/(?<!\r)\n/x, 'the line ends match' if $CONFIGS{$name} =~ /\r/x;
        like succeeds([enable => '--config', $config]), qr/\ANothing[ ]changed/x, 'no change';
        is read_file($config), $once, 'twice is the same as once';

        like succeeds([disable => '--config', $config]), qr/\AChanged[ ]/x, 'it reports a change';
        is read_file($config), $CONFIGS{$name}, 'disable restores every byte';
        is_deeply files_beside($config), [], 'and leaves no file behind';
    };
}

is state_of(encrypting(new_config($plain))), 'not-loaded', 'the checks fail without enable';

subtest 'after a new list of providers' => sub {
    my $config = enabled($plain);
    write_file($config,
        read_file($config) . "providers = p\n[p]\ndefault = on\nlegacy = on\n[on]\nactivate = 1\n");
    is_deeply loaded_providers($config), [qw(default legacy)], 'that list counts';
    succeeds([enable => '--config', $config]);
    is_deeply loaded_providers($config), [qw(default fastaes legacy)], 'enable adds fastaes to it';
};

subtest 'a list that activates nothing' => sub {
    like read_file(enabled($CONFIGS{'default, not activated'})),
        qr/^\[off\]\n[#][ ]fastaes[ ]keeps[ ].*[ ]active/xm,
        'says that default is active where an administrator will see it';
};

subtest 'the probe' => sub {
    my $log   = scratch_folder() . '/log';
    my $probe = script(qq{echo "\$1" >>$log; exec ${\ build_folder()}/command/fastaes-probe "\$@"});
    enabled($plain, [], command_with(probe => $probe));
    is join(q{ }, split /\n/x, read_file($log)), 'facts trial load trial trial',
        'starts five times';
};

subtest 'an error that the new lines hide' => sub {
    like succeeds([enable => '--config', new_config($CONFIGS{'a missing init section'})]),
        qr/^Warning:[^\n]*hide[^\n]*absent/xm, 'is reported';
};

subtest 'a config that was set up by hand' => sub {
    local $ENV{OPENSSL_MODULES} = Tool::built_module() =~ s{/[^/]*\z}{}xr;
    my $example = read_file(source_folder() . '/conf/openssl.cnf');
    is read_file(enabled($example)), $example, 'is left alone if it works';
    check_works(enabled(config_with(providers => "default = on\nfastaes = on")));
};

subtest 'Node' => sub {
    my $node = find_program('node') or plan skip_all => 'node is not installed';
    my $code =
          'const c = require("crypto"), b = Buffer.alloc(16);'
        . 'c.createCipheriv("aes-128-gcm", b, c.randomBytes(12)); console.log("keyed");'
        . 'setInterval(() => {}, 1000)';
    for my $name ('an empty init section', 'a section for Node') {
        my $text    = $CONFIGS{$name} =~ s/^legacy.*//xmr;
        my $process = start([$node, -e => $code], env => {OPENSSL_CONF => enabled($text)});
        $process->await_message(qr/keyed/x);
        is state_of($process), 'used', $name;
    }
};

done_testing;
