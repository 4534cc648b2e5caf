# What run_forms.c does, for a CPU with no operating system: see Proof::Bochs.
.intel_syntax noprefix

.set STACK, 0x80000

# The CPU starts 16 bytes before the end of this section, in 16-bit mode.
.section .rom, "ax"
rom:
.code16
enter_64_bit_mode:
    mov eax, offset page_tables
    mov cr3, eax
    mov eax, 1 << 5 | 1 << 9 | 1 << 18                      # PAE, SSE and XSAVE
    mov cr4, eax
    mov ecx, 0xc0000080                                     # EFER
    mov eax, 1 << 8                                         # long mode
    xor edx, edx
    wrmsr
    lgdtd cs:[segment_table - rom]
    mov eax, 1 << 31 | 1                                    # paging and protection
    mov cr0, eax
.byte 0x66, 0xea                                            # a far jump, to segment 8
.long run_states
.word 8

segment_table:
.word 15
.long segments

.org 0xfff0
    jmp enter_64_bit_mode
.org 0x10000

.text
.code64
.globl run_states
run_states:
    mov esp, STACK
    xor ecx, ecx
    xor edx, edx
    mov eax, 0xe7                                           # all registers up to AVX-512's
    xsetbv
    mov ebx, offset states
    mov ebp, offset results
    mov r12, [rbx]
    add rbx, 8
next_state:
    mov rsi, rbx
    lea rdi, [machine_state]
    mov rcx, [machine_state_bytes]
    rep movsb
    mov rbx, rsi
    mov rax, [machine_state]
    mov rdi, [forms + 8 * rax]
    call run_form
    lea rsi, [machine_state]
    mov rdi, rbp
    mov rcx, [machine_state_bytes]
    rep movsb
    mov rbp, rdi
    dec r12
    jnz next_state
    xchg bx, bx                                             # stops in Bochs's debugger

# These map the first 4 GiB as they are, in pages of 1 GiB.
.data
.balign 4096
page_tables:
.quad pages + 3
.balign 4096
pages:
.quad 0x83, 0x40000083, 0x80000083, 0xc0000083

segments:
.quad 0, 0x00209a0000000000                                 # 64-bit code

.section .note.GNU-stack, "", %progbits
