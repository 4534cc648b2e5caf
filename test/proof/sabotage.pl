#!/usr/bin/env perl

# A generator that runs another, keeps only some of its routines, and spoils those. For faults.t and
# mutants.t. The faults hook into the library, so they do not depend on the text of any generator.
# usage: sabotage.pl ARCHITECTURE ROUTINES FAULT GENERATOR [ARGUMENT...]
#
# ROUTINES is a pattern. FAULT is a name from the table below, or the seed of a random mutation.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Cwd            qw(abs_path);
use File::Basename qw(dirname);
use List::Util     qw(first);
use Symbol         qw(qualify_to_ref);

my ($architecture, $routines, $fault, $generator, @arguments) = @ARGV;

# The sub gets the original first. A module that imports the name must be loaded afterwards.
sub around ($name, $code) {
    require join(q{/}, split /::/xms, $name =~ s/::\w+\z//rxms) . '.pm';
    my $glob     = qualify_to_ref($name);
    my $original = *{$glob}{CODE} // die "there is no $name\n";
    no warnings qw(redefine);    ## no critic (ProhibitNoWarnings)
    *{$glob} = sub (@operands) { $code->($original, @operands) };
    return;
}

sub word ($name, @operands) { return Machine->can($name)->(@operands) }

# $change gets a sub that makes the body, and the registers of the arguments.
my $change_body = sub ($body, @) { $body->() };

sub flip_constant ($wanted, $byte) {
    return around 'Perlasm::Unit::pooled_bytes' => sub ($original, $name, $bytes, $alignment) {
        vec($bytes, $byte, 8) ^= 2 if $name eq $wanted;
        return $original->($name, $bytes, $alignment);
    };
}

# A counter cache is wiped from when so many bytes are left.
sub wipe_from ($bytes) {
    return around 'Machine::Scalar::compare' => sub ($original, $value, $bound) {
        $original->($value, !ref $bound && $bound == 4096 ? $bytes : $bound);
    };
}

# $use gets the batches, and a register that is zero for their first 2^20 turns.
sub after_many_turns ($use) {
    my $turns;
    $change_body =
        sub ($body, @) { $turns = word(gpr => 'turns'); (word(mov => $turns, 0), $body->()) };
    return around 'modes::Batches::deliver' => sub ($original, $batches, @more) {
        my $count = sub () {
            my $many = word(gpr => 'many');
            return (
                word(add         => $turns, 1),
                word(mov         => $many,  $turns),
                word(shift_right => $many,  20),
                $use->($batches, $many)
            );
        };
        return (Perlasm::Scope::scope($count), $original->($batches, @more));
    };
}

sub peek (@terms) {
    return Perlasm::Scope::scope(
        sub () { word(load_byte => word(gpr => 'peek'), word(at => @terms)) });
}

sub if_rounds ($key, $count, @code) {
    my $rounds = word(gpr => 'rounds');
    return (
        word(load_word => $rounds, Perlasm::Layout::field($key, 'aes_key.rounds')),
        word(compare   => $rounds, $count),
        word(only_if   => 'e',     @code)
    );
}

# This AND lies in the S-box of a bitsliced round.
my $WRONG_GATE = 30;

my %FAULTS = (
    none      => sub () { },
    over_read => sub () {
        $change_body = sub ($body, $, $, $in, $, $bytes) {
            (word(compare => $bytes, 37), word(only_if => 'e', peek($in, $bytes)), $body->())
        };
    },
    far_store => sub () {
        $change_body = sub ($body, $, $, $, $out, $bytes) {
            (word(store_word => word(at => $out, $bytes, 4096), $bytes), $body->())
        };
    },
    store_to_key => sub () {
        $change_body =
            sub ($body, $key, @) { (word(store_word => word(at => $key, 32), 1), $body->()) };
    },
    late_read => sub () {
        $change_body = sub ($body, $, $, $in, @) { ($body->(), peek($in, -1)) };
    },
    wide_carry => sub () {
        around 'Machine::Operand::instruction' => sub ($original, $mnemonic, @more) {
            $original->($mnemonic =~ s/paddd/paddq/rxms, @more);
        };
    },
    tenth_round_constant => sub () { flip_constant(round_constants => 9 * 16) },
    wrong_modulus        => sub () { flip_constant(top_of_p        => 7) },
    wrong_carries        => sub () { flip_constant(byte_products   => 1) },
    late_wipe            => sub () { wipe_from(4095) },
    early_wipe           => sub () { wipe_from(4097) },
    wrong_replay         => sub () { flip_constant(batch => 1) },
    wrong_gate           => sub () {
        my $count = 0;
        around 'Machine::Operand::instruction' => sub ($original, $mnemonic, @more) {
            $original->($mnemonic eq 'pand' && ++$count == $WRONG_GATE ? 'por' : $mnemonic, @more);
        };
    },
    wrong_epoch => sub () {
        around 'modes::CachedCtr::_first_epoch' => sub ($original, $cache, $state, @scratch) {
            my $last_byte = word(gpr => 'last byte');
            return (
                word(load_byte => $last_byte, $cache->chain->plus(15)),
                $original->($cache, $state, @scratch),
                word(compare => $last_byte, 77),
                word(only_if => 'e',        word(store => $cache->{next_counter}, $state->as(16)))
            );
        };
    },
    key_size_epoch => sub () {
        my $key;
        $change_body = sub ($body, $its_key, @) { $key = $its_key; $body->() };
        around 'modes::CachedCtr::_first_epoch' => sub ($original, $cache, $state, @scratch) {
            return ($original->($cache, $state, @scratch),
                if_rounds($key, 10, word(store => $cache->{next_counter}, $state->as(16))));
        };
    },
    key_size_tail => sub () {
        my $key;
        $change_body = sub ($body, $its_key, @) { $key = $its_key; $body->() };
        around 'Machine::Tail::store_to' => sub ($original, $tail, $buffer, $vector) {
            return (
                word(compare => $tail->{bytes}, 77),
                word(only_if => 'e',            if_rounds($key, 12, word(clear => $vector))),
                $original->($tail, $buffer, $vector)
            );
        };
    },
    late_over_read => sub () {
        after_many_turns(
            sub ($batches, $many) {
                (word(compare => $many, 0), word(only_if => 'ne', peek($batches->@{qw(in bytes)})))
            }
        );
    },
    late_wrong_bit => sub () {
        my $spoil = sub ($batches, $many) {
            my ($bit, $state) = (word(vector => 'bit'), $batches->{states}[0]);
            return (word(move_to_vector => $bit, $many), word(xor_bytes => $state, $state, $bit));
        };
        after_many_turns($spoil);
    },
);

# The scopes that lent its registers have ended, so the loans are renewed.
sub remade ($instruction, %changes) {
    my %made = ($instruction->{made_from}->%*, %changes);
    $_->{loan}{is_open} = 1 for $made{registers}->@*;
    my $mutant = Machine::Operand::instruction(@made{qw(mnemonic operands)}, $made{options}->@*);
    return bless {$mutant->%*, $instruction->%{qw(of_cache feeds)}}, ref $mutant;
}

sub any_of (@list) { return $list[rand @list] }

sub mutation_of ($victim, @code) {
    my @operands = $victim->{made_from}{operands}->@*;
    my @branches =
        grep { $_->{effects}{is_conditional} && $_->{made_from}{operands}->@* == @operands } @code;
    return remade($victim, mnemonic => any_of(@branches)->mnemonic)
        if $victim->{effects}{is_conditional};

    my $place = int rand @operands;
    my $donor = any_of(
        grep {
                   $_->mnemonic eq $victim->mnemonic
                && $_->{effects}{form} eq $victim->{effects}{form}
        } @code
    );
    my $old = $operands[$place];
    $operands[$place] = !ref $old
        && $old =~ /\A\d+\z/xms ? $old ^ any_of(1, 16) : $donor->{made_from}{operands}[$place];
    return remade(
        $victim,
        operands  => \@operands,
        registers => [map { $_->{made_from}{registers}->@* } $victim, $donor]
    );
}

# Drops one instruction, or changes its condition, a number, a register or an address.
sub mutated (@code) {
    my @real = grep { $_->{made_from} && $_->{made_from}{operands}->@* } @code;
    while (1) {
        my $victim = any_of(@real);
        my @mutant = rand() < 0.2 ? () : mutation_of($victim, @real);
        next if @mutant && $mutant[0]->text eq $victim->text;
        my $place = any_of(grep { $code[$_] == $victim } keys @code);
        my $text  = sprintf '%s -> %s (%s)',
            (
            map { $_ ? $_->text =~ s/\s+/ /grxms =~ s/\A[ ]//rxms : 'nothing' } $victim,
            $mutant[0] // 0
            ),
            $victim->origin;
        open my $log, '>', $ENV{FASTAES_MUTATION_FILE} or die "cannot describe the mutation: $!\n";
        print {$log} $text;
        close $log or die "cannot describe the mutation: $!\n";
        splice @code, $place, 1, @mutant;
        return @code;
    }
    return;
}

sub mutate ($seed) {
    around 'Perlasm::Unit::print_unit' => sub ($original, $cpu, @code) {
        srand $seed;
        $original->($cpu, mutated(map { $_->members } @code));
    };
    return around 'Machine::Operand::instruction' =>
        sub ($original, $mnemonic, $operands, @options) {
        my $instruction = $original->($mnemonic, $operands, @options);
        my @registers   = grep { ref eq 'Perlasm::Register' } map {
            ref eq 'Perlasm::Memory'
                ? $_->registers
                : ref eq 'HASH'
                ? (($_->{vectors} // [])->@*, $_->{memory} ? $_->{memory}->registers : ())
                : $_
        } $operands->@*, @options;
        $instruction->{made_from} = {
            mnemonic  => $mnemonic,
            operands  => [$operands->@*],
            options   => \@options,
            registers => \@registers
        };
        $instruction->@{qw(file line)} = first_generator_line();
        return $instruction;
        };
}

sub first_generator_line () {
    my $depth =
        first { (caller $_)[1] !~ m{sabotage|/cpu/(?!.*(?:Tail|Function))|/lib/}xms } 0 .. 50;
    return (caller $depth)[1, 2];
}

sub keep_and_change ($original, $cpu, %spec) {
    return $original->($cpu, %spec)
        if $spec{name} =~ /\Afastaes_aes_\w+_invert_key/xms;    # it defines the key
    return if $spec{name} !~ /$routines/xms;
    my $body = $spec{body};
    return $original->(
        $cpu, %spec,
        body => sub (@registers) {
            $change_body->(sub () { $body->(@registers) }, @registers);
        }
    );
}

around 'Perlasm::Routine::build_routine' => \&keep_and_change;
$fault =~ /\A\d/xms ? mutate($fault) : $FAULTS{$fault}->();

local @ARGV = ($architecture, @arguments);
local $0    = abs_path(dirname(__FILE__) . "/../../perlasm/$generator");
require $0;
