package verify::Step;

# Turns an instruction on general registers into a sub that runs it on a verify::Cpu.
#
# Perlasm::Effects says which operands are read and written, and names the operation. Where it
# names none, the results may be anything, which is sound.

use v5.26;
use strict;
use warnings;
use feature qw(signatures);
no warnings qw(experimental::signatures);

use Exporter       qw(import);
use List::Util     qw(any);
use verify::Scalar qw(linear operation sum);

our @EXPORT_OK =
    qw(is_vector address_reader scalar_reader scalar_step with_pointer_step condition_of);

sub is_vector ($instruction) {
    my $effects = $instruction->{effects};
    return any { /\A(?:vector|upper)/xms } $effects->{writes}->@*,
        map { ($_->{places} // [])->@* } $effects->{inputs}->@*;
}

sub _register_reader ($operand, $isa) {
    my ($place, $bytes, $slot) = ($operand->{places}[0], $operand->{bytes} // 8, $operand->{slot});
    return sub ($cpu) { scalar $cpu->narrowed($cpu->picked($cpu->{values}{$place}), $bytes) }
        if $bytes < $isa->{pointer_bytes};
    return sub ($cpu) {
        my $value = $cpu->{values}{$place};
        ref $value eq 'HASH' ? $cpu->picked($value) : $value;
        }
        if !$slot;
    return sub ($cpu) {
        my $sp = $cpu->{values}{$place};
        ref $sp eq 'ARRAY' ? linear($sp->@[0 .. 2], [map { $sp->[2] + $_ } $slot->@*]) : undef;
    };
}

# Of a sum as Perlasm::Effects has it, plus so many bytes.
sub address_reader ($address, $program, $more = 0) {
    my $bytes = $program->{isa}{pointer_bytes};
    my @terms = map { _register_reader($_, $program->{isa}) } $address->{plus}->@*;
    my $start = $address->{constant} + $more;
    $start = linear($program->constant($address->{symbol}), 0, $start) if $address->{symbol};
    return sub ($cpu) {
        my $total = $start;
        for my $term (@terms) {
            my $value = $term->($cpu);
            $total =
                   defined $total
                && defined $value
                && ref $value ne 'SCALAR' ? sum($value, $total, 1, $bytes) : undef;
        }
        return $total;
    };
}

# A CPU may walk one register from slot to slot, by known distances.
sub _leaves_slot ($effects, $isa) {
    return
           $effects->{sum}
        && $effects->{sources}->@* == 1
        && $effects->{results}[0] eq ($isa->{walking_register} // q{});
}

sub scalar_reader ($operand, $instruction, $program) {
    my $effects = $instruction->{effects};
    return sub ($) { $operand->{number} + 0 }
        if defined $operand->{number};
    return _register_reader(
        _leaves_slot($effects, $program->{isa}) ? {$operand->%*, slot => undef} : $operand,
        $program->{isa})
        if $operand->{places};
    return sub ($) { undef }
        if !$operand->{terms};
    return address_reader({$operand->%*, plus => $operand->{terms}, constant => $operand->{offset}},
        $program)
        if !$effects->{address};
    my $address = address_reader($effects->{address}, $program);
    return sub ($cpu) { scalar $cpu->load($address->($cpu), $effects->{bytes}) };
}

# A pointer that steps down does so before the access, which keeps a push inside the stack.
sub with_pointer_step ($effects, $access) {
    my $step  = $effects->{step} or return $access;
    my $place = $effects->{address}{plus}[0]{places}[0];
    return sub ($cpu) {
        my $before = $cpu->{values}{$place} = $cpu->picked($cpu->{values}{$place});
        $cpu->require_pointer($before);
        local $cpu->{pushed_bytes} = $step < 0 && $place eq $cpu->{sp} ? -$step : 0;
        $access->($cpu);
        $cpu->{values}{$place} = sum($before, $step, 1, 8);
    };
}

sub _one_by_one ($operand) {
    return $operand->{places}
        ? map { +{$operand->%*, places => [$_]} } $operand->{places}->@*
        : $operand;
}

# A load or a store of a list of registers.
sub _transfer ($instruction, $program) {
    my $effects = $instruction->{effects};
    my @registers =
        map { _one_by_one($_) } $effects->{$effects->{loads} ? 'outputs' : 'inputs'}->@*;
    my $each    = $effects->{bytes} / @registers;
    my $address = address_reader($effects->{address}, $program);
    my @readers = map { scalar_reader($_, $instruction, $program) } @registers;
    return sub ($cpu) {
        my $pointer = $address->($cpu);
        $cpu->require_pointer($pointer);
        for my $index (keys @registers) {
            my $at = sum($pointer, $each * $index, 1, 8);
            $effects->{loads}
                ? ($cpu->{values}{$registers[$index]{places}[0]} = $cpu->load($at, $each))
                : $cpu->store($at, $each, $readers[$index]->($cpu), $instruction);
        }
    };
}

sub _anything (@)                    { return }
sub _zero (@)                        { return 0 }
sub _aligned ($cpu, $pointer, $mask) { return $cpu->aligned_frame($pointer, -$mask) }

sub _operation ($name, $instruction, $bytes, $program) {
    my $effects      = $instruction->{effects};
    my $clears       = $name eq 'xor' && !$effects->{sources}->@* && !$effects->{loads};
    my $aligns_stack = $name eq 'and' && $effects->{results}[0] eq $program->stack_pointer;
    return \&_anything if !$name;
    return \&_zero     if $clears;
    return \&_aligned  if $aligns_stack;
    return operation($name, $bytes);
}

sub _computation ($name, $instruction, $program) {
    my $effects = $instruction->{effects};
    my ($output) = $effects->{outputs}->@*;
    my ($sized) =
        grep { $_->{places} || $_->{terms} } map { $_->@* } $effects->@{qw(outputs inputs)};
    my $bytes = $effects->{stores} ? $effects->{bytes} : $sized && $sized->{bytes}
        // $program->{isa}{pointer_bytes};
    my @readers    = map { scalar_reader($_, $instruction, $program) } $effects->{inputs}->@*;
    my $operation  = _operation($name, $instruction, $bytes, $program);
    my $place      = $output && $output->{places} && !$output->{is_partial} && $output->{places}[0];
    my $address    = $effects->{stores} && address_reader($effects->{address}, $program);
    my @unknown    = grep { !$place || $_ ne $place } $effects->{results}->@*;
    my $sets_flags = $name                         && any { $_ eq 'flags' } @unknown;
    my $may_guess  = $instruction->{feeds_address} && $name =~ /\A(?:and|copy)\z/xms;
    return sub ($cpu) {
        my @inputs = map { $_->($cpu) } @readers;
        my $result = $cpu->narrowed(scalar $operation->($cpu, @inputs), $bytes);
        $result //= $cpu->guess(_possible_bits($name, $effects, @inputs))       if $may_guess;
        $cpu->store($address->($cpu), $effects->{bytes}, $result, $instruction) if $address;
        my $values = $cpu->{values};
        delete $values->@{@unknown};
        $values->{$place} = $result                                 if $place;
        $values->{flags}  = _flags($name, $bytes, $result, @inputs) if $sets_flags;
    };
}

# After any other operation the flags are not known.
sub _flags ($name, $bytes, $result, @inputs) {
    my %flags_of = (
        subtract => {left => $inputs[0], right => $inputs[1], bytes => $bytes},
        and      => {left => $result,    right => 0, bytes => $bytes, is_result => 1},
    );
    return $flags_of{$name};
}

sub _possible_bits ($name, $effects, @inputs) {
    return $effects->{loads} && $effects->{bytes} == 1 ? 0xff : -1 if $name eq 'copy';
    return (grep({ defined && !ref } @inputs), -1)[0];
}

sub scalar_step ($instruction, $program) {
    my $effects = $instruction->{effects};
    my $name    = $effects->{operation};
    my $is_list = $name eq 'transfer';
    return with_pointer_step($effects,
        $is_list ? _transfer($instruction, $program) : _computation($name, $instruction, $program));
}

# A branch's condition, and a sub that gives the comparison that it tests. That is undefined if unknown.
sub condition_of ($instruction, $program) {
    my $condition = $instruction->{effects}{condition} // return ('e', sub ($) { undef });
    my ($tested)  = grep { $_->{places} } $instruction->{effects}{inputs}->@*;
    my $reader    = $tested && scalar_reader($tested, $instruction, $program);
    return (
        $condition,
        sub ($cpu) {
            my $flags =
                $reader
                ? {left => $reader->($cpu), right => 0, bytes => $tested->{bytes}}
                : $cpu->{values}{flags};
            my $is_known =
                   $flags
                && (!$flags->{is_result} || $condition =~ /\An?e\z/xms)
                && !grep { !defined || ref eq 'SCALAR' } $flags->@{qw(left right)};
            return $is_known ? $flags : undef;
        }
    );
}

1;
