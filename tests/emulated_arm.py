"""Runs the kernels' ARM machine code in Unicorn, an emulator, on this process's own memory."""

import ctypes
from contextlib import suppress

import unicorn
from llvmlite import binding
from unicorn import arm64_const as arm

from g2lc.models.kernels import compiler

PAGE = 4096
LIBC = ctypes.CDLL(None)
# What a kernel may call. The host does that for it.
CALLS = {ctypes.cast(LIBC[name], ctypes.c_void_p).value: LIBC[name] for name in ("malloc", "free", "memset", "memcpy")}
ARGUMENTS = (arm.UC_ARM64_REG_X0, arm.UC_ARM64_REG_X1, arm.UC_ARM64_REG_X2)
STACK, END = 0x10000, 0x80000


def machine(target):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    features = ",".join(f"+{feature}" for feature in target.features)
    return binding.Target.from_triple("aarch64-unknown-linux-gnu").create_target_machine(features=features, jit=True)


def lend_page(cpu, access, address, size, value, data):
    for page in {address // PAGE * PAGE, (address + size - 1) // PAGE * PAGE}:
        with suppress(unicorn.UcError):  # it has that one already
            cpu.mem_map_ptr(page, PAGE, unicorn.UC_PROT_ALL, page)
    return True


def parallel_for(first, stop, grain, function, arguments):
    cpu = unicorn.Uc(unicorn.UC_ARCH_ARM64, unicorn.UC_MODE_ARM)
    cpu.ctl_set_cpu_model(arm.UC_CPU_ARM64_MAX)
    cpu.mem_map(STACK, END - STACK + PAGE)
    cpu.hook_add(unicorn.UC_HOOK_MEM_UNMAPPED, lend_page)
    cpu.ctl_exits_enabled(True)
    cpu.ctl_set_exits([END, *CALLS])
    registers = (*ARGUMENTS, arm.UC_ARM64_REG_SP, arm.UC_ARM64_REG_LR)
    for register, value in zip(registers, (first, stop, ctypes.addressof(arguments), END, END), strict=True):
        cpu.reg_write(register, value)
    while True:
        cpu.emu_start(function, 0)
        if (stopped := cpu.reg_read(arm.UC_ARM64_REG_PC)) == END:
            return
        CALLS[stopped].restype = ctypes.c_uint64
        cpu.reg_write(ARGUMENTS[0], CALLS[stopped](*(ctypes.c_uint64(cpu.reg_read(one)) for one in ARGUMENTS)))
        function = cpu.reg_read(arm.UC_ARM64_REG_LR)


def emulate(monkeypatch):
    monkeypatch.setattr(compiler, "_machine", machine)
    monkeypatch.setattr(compiler, "_parallel_for", lambda: parallel_for)
