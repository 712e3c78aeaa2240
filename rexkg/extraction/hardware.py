"""Where, and in which number format, a model runs fastest."""

import torch

from rexkg.errors import InputError


def choose_device(name: str) -> torch.device:
    """`auto` leaves out Apple's GPU, whose kernels have cut 64-bit indices short without an error."""
    try:
        if name == "auto":
            return torch.device("cuda" if torch.cuda.is_available() else "cpu")
        return torch.empty(0, device=name).device
    except RuntimeError, AssertionError, TypeError, ImportError:
        raise InputError(f"This machine has no device '{name}'. Use auto, cpu or cuda.") from None


def has_fast_bf16(device: torch.device) -> bool:
    """Without instructions for it, bf16 is emulated and slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())
