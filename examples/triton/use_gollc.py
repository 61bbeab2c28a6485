"""Importing this makes gollc the stage of Triton that turns LLVM IR into PTX."""

import subprocess

from triton._C.libtriton import llvm


def translate(ir: str, triple: str, cpu: str, features: str, _flags: list[str], fuse: bool, _object: bool) -> str:
    command = ["gollc", f"-mtriple={triple}", f"-mcpu={cpu}", f"-mattr={features}", f"-fp-contract={'fast' if fuse else 'off'}"]
    return subprocess.run(command, input=ir, stdout=subprocess.PIPE, text=True, check=True).stdout


llvm.translate_to_asm = translate
