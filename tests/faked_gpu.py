"""A GPU that is faked on the CPU. It shows where tensors lie and when the host would wait, but not its arithmetic."""

import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import torch
from torch.overrides import TorchFunctionMode

GB = 10**9
# These give the host a value, or a tensor whose shape depends on values.
_WAITING = {"item", "tolist", "__bool__", "__int__", "__float__", "__index__", "__contains__", "equal", "allclose"}
_WAITING |= {"nonzero", "masked_select", "unique", "unique_consecutive", "bincount"}
_INDEXING = {"__getitem__", "__setitem__"}
_MIXING = {"copy_", "__set__", "_has_compatible_shallow_copy_type", "_pack_padded_sequence"}  # take both devices


class FakedGpu(TorchFunctionMode):
    """While it is entered, tensors can be sent to a device of this `kind`, and must not meet the host's there.

    A tensor is on the device if its storage is marked. `waits` counts the times that the host would wait for a
    result, and `uploads` the copies to the device that wait for its queue, both by the line of g2lc that asks.
    """

    def __init__(self, kind="cuda"):
        super().__init__()
        self.device, self.waits, self.uploads = torch.device(kind, 0), Counter(), Counter()

    def __torch_function__(self, function, types, arguments=(), options=None):
        name, options = function.__name__, dict(options or {})
        if name == "__get__":
            return self._attribute(function, arguments[0])
        if name in ("to", "cpu"):
            return self._copy(name, *arguments, **options)
        tensors = _tensors([*arguments, *options.values()])
        there = any(map(_is_marked, tensors))
        if there:
            self._check(name, arguments, tensors)
        if options.get("device") is not None and name != "_parse_to":
            there = torch.device(options["device"]).type == self.device.type
            options["device"] = "cpu" if there else options["device"]
            if there and name in ("tensor", "as_tensor"):
                self.uploads[_caller()] += 1
        if there and name == "new_tensor":
            self.uploads[_caller()] += 1
        found = function(*arguments, **options)
        if there and name not in ("copy_", "__set__"):
            for tensor in _tensors([found]):
                self._mark(tensor)
        return found

    def _attribute(self, getter, tensor):
        if not _is_marked(tensor):
            return getter(tensor)
        faked = {"device": self.device, "is_cpu": False, f"is_{self.device.type}": True}
        name = getter.__self__.__name__
        found = faked[name] if name in faked else getter(tensor)
        return self._mark(found) if isinstance(found, torch.Tensor) else found  # such as its gradient

    def _copy(self, name, tensor, *arguments, copy=False, **options):
        device, dtype, non_blocking, layout = torch._C._nn._parse_to(*arguments, **options)
        was_there = _is_marked(tensor)
        if arguments and isinstance(arguments[0], torch.Tensor):
            there = _is_marked(arguments[0])
        else:
            there = name != "cpu" and (was_there if device is None else device.type == self.device.type)
        if was_there and not there:
            self.waits[_caller()] += 1
        if there and not was_there and not non_blocking:
            self.uploads[_caller()] += 1
        layout = layout or torch.preserve_format
        found = tensor.to(dtype or tensor.dtype, copy=copy or there != was_there, memory_format=layout)
        return self._mark(found) if there else found

    def _check(self, name, arguments, tensors):
        """Refuse what a GPU refuses, and count what it would wait for."""
        if name == "numpy":
            raise TypeError(f"can't convert a {self.device} tensor to numpy")
        if name in _INDEXING and _is_marked(arguments[0]):  # the host may give the indices
            indices = arguments[1] if isinstance(arguments[1], tuple) else arguments[1:2]
            given = [index for index in indices if isinstance(index, torch.Tensor)]
            if any(index.dtype == torch.bool and _is_marked(index) for index in given):
                self.waits[_caller()] += 1
            if any(isinstance(index, list) for index in indices) or not all(map(_is_marked, given)):
                self.uploads[_caller()] += 1
            tensors = [value for value in arguments[2:] if isinstance(value, torch.Tensor)]
        if name not in _MIXING and any(tensor.dim() and not _is_marked(tensor) for tensor in tensors):
            raise RuntimeError(f"{name} expected all tensors on one device, but found {self.device} and cpu")
        if name in _WAITING:
            self.waits[_caller()] += 1

    def _mark(self, tensor):
        if self.device.type == "mps" and tensor.dtype == torch.float64:
            raise TypeError("the MPS framework doesn't support float64")
        tensor.untyped_storage().is_faked = True
        return tensor


def _tensors(values):
    """Those among the values, or in their lists."""
    flat = (one for value in values for one in (value if isinstance(value, list | tuple) else [value]))
    return [one for one in flat if isinstance(one, torch.Tensor)]


def _is_marked(tensor):
    return hasattr(tensor.untyped_storage(), "is_faked")


def _caller():
    frame = sys._getframe()
    while frame.f_back and not frame.f_globals["__name__"].startswith("g2lc."):
        frame = frame.f_back
    return f"{Path(frame.f_code.co_filename).name}:{frame.f_lineno} {frame.f_code.co_name}"


def fake_cuda(monkeypatch, free=16 * GB, total=16 << 30, bfloat16=True, cards=1):
    """Make `torch.cuda` describe such cards. The result's `free` can be changed."""
    card = SimpleNamespace(free=free, total_memory=total)
    answers = {
        "is_available": True, "device_count": cards, "current_device": 0, "is_bf16_supported": bfloat16,
        "get_device_properties": card, "memory_reserved": 0, "memory_allocated": 0, "_lazy_init": None,
        "is_current_stream_capturing": False,
    }  # fmt: skip
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda *given, answer=answer, **options: answer)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda index: (card.free, total))
    monkeypatch.setattr(torch.backends.cudnn, "enabled", False)  # a CUDA build would hand it the CPU's tensors
    return card
