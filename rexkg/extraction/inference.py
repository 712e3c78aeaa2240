"""What makes a small frozen transformer faster on a CPU, without changing what it computes."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from rexkg.extraction.hardware import has_fast_bf16

MAX_WORKERS = 4  # more would wait for the interpreter's lock
USUAL_ROWS, LEAST_WIDTH = 512, 128


def in_parallel[Batch, Result](
    work: Callable[[Batch], Result], batches: Sequence[Batch], on_cpu: bool = True
) -> list[Result]:
    """Cores take batches, not parts of each small operation, so none idles while another runs Python.

    The work runs in new threads, which a caller's mixed precision does not reach.
    """
    threads = torch.get_num_threads()
    workers = max(min(threads, MAX_WORKERS, len(batches)), 1) if on_cpu else 1
    workers = max(range(1, workers + 1), key=lambda count: (threads // count * count, count))  # with no core left over
    try:
        with ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(threads // workers,)) as pool:
            return list(pool.map(work, batches))
    finally:
        torch.set_num_threads(threads)


def packed[Model: nn.Module](model: Model) -> Model:
    """The model, frozen, with its wide linear layers on oneDNN."""
    for module in model.modules():
        if type(module) is nn.Linear and module.out_features >= LEAST_WIDTH:
            module.__class__ = _PackedLinear
    return model.requires_grad_(False)


class _PackedLinear(nn.Linear):
    """The operators that torch.compile emits for frozen weights, without the wait for a compiler.

    torch's own layer lays bf16 weights out anew in each call, and its fp32 leaves AVX-512 unused on AMD's processors.
    """

    @cached_property
    def laid_out(self) -> Tensor | None:
        is_x86 = self.weight.is_cpu and "AVX" in torch.backends.cpu.get_cpu_capability()
        has_kernel = self.weight.dtype == torch.float32 or has_fast_bf16(self.weight.device)
        if is_x86 and has_kernel and torch.backends.mkldnn.is_available():
            return torch.ops.mkldnn._reorder_linear_weight(self.weight, USUAL_ROWS)  # type: ignore[no-any-return]
        return None

    def forward(self, input: Tensor) -> Tensor:
        if self.laid_out is None or not input.numel():
            return super().forward(input)
        return torch.ops.mkldnn._linear_pointwise(input, self.laid_out, self.bias, "none", [], "")  # type: ignore[no-any-return]

    def __getstate__(self) -> dict[str, Any]:
        """oneDNN's tensors can be neither copied nor pickled."""
        return {name: value for name, value in vars(self).items() if name != "laid_out"}
