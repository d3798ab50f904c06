//! A call that can be cut short.
//!
//! Rust cannot call `setjmp` soundly, because it returns twice. Here the two ways out meet in
//! assembly: to its caller, [`enter`] is an ordinary function that returns once.

use std::arch::naked_asm;

#[cfg(not(all(unix, any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!("Tahr's runtime supports Unix on x86-64 and AArch64");

/// Saves the callee-saved registers on the stack, stores the stack pointer in `*stack_pointer`, and
/// calls `function(argument)`.
///
/// # Safety
///
/// The call must be safe, and `stack_pointer` writable.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn enter(
    argument: *mut u8,
    function: unsafe extern "C" fn(*mut u8),
    stack_pointer: *mut usize,
) {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        "push rbp",
        "mov rbp, rsp",
        "push rbx",
        "push r12",
        "push r13",
        "push r14",
        "push r15",
        "sub rsp, 8", // A call needs a multiple of 16.
        "mov [rdx], rsp",
        "call rsi",
        "mov rdi, rsp",
        "jmp {leave}",
        leave = sym leave,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "stp x29, x30, [sp, #-160]!",
        "mov x29, sp",
        "stp x19, x20, [sp, #16]",
        "stp x21, x22, [sp, #32]",
        "stp x23, x24, [sp, #48]",
        "stp x25, x26, [sp, #64]",
        "stp x27, x28, [sp, #80]",
        "stp d8, d9, [sp, #96]",
        "stp d10, d11, [sp, #112]",
        "stp d12, d13, [sp, #128]",
        "stp d14, d15, [sp, #144]",
        "str x29, [x2]",
        "blr x1",
        "mov x0, sp",
        "b {leave}",
        leave = sym leave,
    );
}

/// Returns from the call of [`enter`] that stored `stack_pointer`.
///
/// # Safety
///
/// That call must be running on this thread, and the frames above it must need no clean-up.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn leave(stack_pointer: usize) -> ! {
    #[cfg(target_arch = "x86_64")]
    naked_asm!("lea rsp, [rdi + 8]", "pop r15", "pop r14", "pop r13", "pop r12", "pop rbx", "pop rbp", "ret",);
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "mov sp, x0",
        "ldp x19, x20, [sp, #16]",
        "ldp x21, x22, [sp, #32]",
        "ldp x23, x24, [sp, #48]",
        "ldp x25, x26, [sp, #64]",
        "ldp x27, x28, [sp, #80]",
        "ldp d8, d9, [sp, #96]",
        "ldp d10, d11, [sp, #112]",
        "ldp d12, d13, [sp, #128]",
        "ldp d14, d15, [sp, #144]",
        "ldp x29, x30, [sp], #160",
        "ret",
    );
}

#[cfg(test)]
mod tests {
    use std::arch::asm;

    use super::*;

    /// Zeroes every callee-saved register, then leaves to the stack pointer stored at `slot`.
    #[unsafe(naked)]
    unsafe extern "C" fn clobber_and_leave(slot: *mut u8) {
        #[cfg(target_arch = "x86_64")]
        naked_asm!(
            ".irp register, rbx, rbp, r12, r13, r14, r15",
            "xor \\register, \\register",
            ".endr",
            "mov rdi, [rdi]",
            "jmp {leave}",
            leave = sym leave,
        );
        #[cfg(target_arch = "aarch64")]
        naked_asm!(
            ".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30",
            "mov x\\n, xzr",
            ".endr",
            ".irp n, 8, 9, 10, 11, 12, 13, 14, 15",
            "fmov d\\n, xzr",
            ".endr",
            "ldr x0, [x0]",
            "b {leave}",
            leave = sym leave,
        );
    }

    unsafe extern "C" fn just_return(_: *mut u8) {}

    /// Enters `function` with a known value in each callee-saved register, and counts the changed.
    fn changed_registers(function: unsafe extern "C" fn(*mut u8)) -> u64 {
        let mut slot = 0usize;
        let changed;
        #[cfg(target_arch = "x86_64")]
        // SAFETY: the block restores the stack and the registers that it does not list as clobbered.
        unsafe {
            asm!(
                "push rbx",
                "push rbp",
                "mov rbx, 10",
                "mov rbp, 11",
                ".irp n, 12, 13, 14, 15",
                "mov r\\n, \\n",
                ".endr",
                "call {enter}",
                "xor eax, eax",
                "sub rbx, 10",
                "sub rbp, 11",
                ".irp n, 12, 13, 14, 15",
                "sub r\\n, \\n",
                ".endr",
                ".irp register, rbx, rbp, r12, r13, r14, r15",
                "neg \\register", // Sets the carry unless it is zero.
                "adc rax, 0",
                ".endr",
                "pop rbp",
                "pop rbx",
                enter = sym enter,
                in("rdi") &raw mut slot, in("rsi") function, in("rdx") &raw mut slot,
                lateout("rax") changed,
                out("r12") _, out("r13") _, out("r14") _, out("r15") _,
                clobber_abi("C"),
            );
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: the block restores the stack and the registers that it does not list as clobbered.
        unsafe {
            asm!(
                "stp x19, x29, [sp, #-16]!",
                ".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29",
                "mov x\\n, #\\n",
                ".endr",
                ".irp n, 8, 9, 10, 11, 12, 13, 14, 15",
                "mov x3, #\\n",
                "fmov d\\n, x3",
                ".endr",
                "bl {enter}",
                "mov x0, xzr",
                ".irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29",
                "cmp x\\n, #\\n",
                "cinc x0, x0, ne",
                ".endr",
                ".irp n, 8, 9, 10, 11, 12, 13, 14, 15",
                "fmov x3, d\\n",
                "cmp x3, #\\n",
                "cinc x0, x0, ne",
                ".endr",
                "ldp x19, x29, [sp], #16",
                enter = sym enter,
                inout("x0") &raw mut slot => changed, in("x1") function, in("x2") &raw mut slot,
                out("x20") _, out("x21") _, out("x22") _, out("x23") _, out("x24") _,
                out("x25") _, out("x26") _, out("x27") _, out("x28") _,
                clobber_abi("C"),
            );
        }
        changed
    }

    #[test]
    fn callee_saved_registers_survive_both_ways_out() {
        assert_eq!(changed_registers(just_return), 0);
        assert_eq!(changed_registers(clobber_and_leave), 0);
    }
}
