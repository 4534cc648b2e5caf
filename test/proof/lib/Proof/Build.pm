package Proof::Build;

# The build for one CPU, native or emulated, and what its generators had checked.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cross;
use Exporter         qw(import);
use File::Basename   qw(basename);
use Harness::Files   qw(read_file);
use Harness::OpenSSL qw(build_folder);
use Harness::Process qw(must_run run);
use JSON::PP         qw(decode_json);
use POSIX            qw(uname);
use Proof::AArch64;
use Proof::Arm;
use Proof::Power;
use Proof::X86_64;
use Storable qw(retrieve);
use Test::More;

our @EXPORT_OK = qw(for_each_build);

my %CPUS = (
    x86_64  => 'Proof::X86_64',
    aarch64 => 'Proof::AArch64',
    arm     => 'Proof::Arm',
    ppc64le => 'Proof::Power'
);

# Reports a skip and returns nothing if this machine cannot build for that CPU.
sub _new ($name) {
    my %self = (name => $name, cpu => $CPUS{$name});
    return bless {%self, folder => build_folder()}, __PACKAGE__ if $name eq (uname)[4];

    my ($obstacle) = $name eq 'x86_64' ? 'x86-64 is never emulated' : Cross->obstacle($name);
    if ($obstacle) {
        Test::More->builder->skip("$name: $obstacle");
        return;
    }
    my $cross = Cross->new($name);
    $cross->build;
    return bless {%self, folder => $cross->folder, cross => $cross}, __PACKAGE__;
}

# Calls $test for each CPU that has generators, or for those named on the command line.
sub for_each_build ($test) {
    for my $name (@ARGV ? @ARGV : reverse sort keys %CPUS) {
        $test->($_) for _new($name);
    }
    return;
}

sub name   ($self) { return $self->{name} }
sub cpu    ($self) { return $self->{cpu} }
sub module ($self) { return "$self->{folder}/provider/fastaes.so" }

# The output of one of binutils, or of gcc.
sub tool ($self, $name, @arguments) {
    return must_run([$self->{cross} ? $self->{cross}->tool($name) : $name, @arguments]);
}

# Runs a program of this CPU. Returns { status, output, errors }.
sub execute ($self, @command) {
    return $self->{cross} ? $self->{cross}->emulate(\@command) : run(\@command);
}

# Every assembly file of perlasm/, each with its `name` and what verify::Secrecy has `checked`.
sub units ($self) {
    my $targets = decode_json(read_file("$self->{folder}/meson-info/intro-targets.json"));
    my @paths   = grep { m{/perlasm/\w+[.]s\z}xms } map { $_->{filename}->@* } $targets->@*;
    return map { +{name => basename($_, '.s'), checked => retrieve("$_.checked")} } @paths;
}

# The script in perlasm/ that makes this assembly file, and its arguments. One that takes none gets the CPU.
sub generator_of ($self, $file) {
    my ($cpu, $script, $arguments) = read_file("$self->{folder}/build.ninja") =~
        m{[ ]perlasm/$file[.]s[.]d[ ](\w+)[ ]\S*perlasm/(\S+)([^\n]*)}xms;
    return ($script, $arguments ? split q{ }, $arguments : $cpu);
}

sub c_objects ($self) { return glob "'$self->{folder}'/provider/*.p/*.c.o" }

1;
