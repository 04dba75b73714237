"""The device that a job was given. PyTorch is imported only once there is one."""

import dataclasses
import logging
import sys
from typing import Any

from dendria._errors import InputError
from dendria._messages import Argument, Message, message

_CARDS = ("cuda", "mps")


@dataclasses.dataclass
class Device:
    """A PyTorch device by its name, so that workers can look for their own."""

    name: str
    n_searches: int = 0
    has_told: bool = False

    def tell_unused(self) -> None:
        """Say, once, that a job has run on the CPU."""
        if not self.has_told:
            self.has_told = True
            logging.getLogger("dendria").warning(
                message(
                    "device_unused",
                    "This job ran on the CPU, not on {device}. A device builds the trees of many "
                    "rows with many columns: Ward, single and Genie linkage, average and weighted "
                    "linkage on squared or cosine distances, and trees up to a height.",
                    device=self.name,
                )
            )


def named_device(given: Any, is_for_workers: bool) -> Device | None:
    """The device asked for; None for plain "cpu". Workers may have what is lacking here."""
    if isinstance(given, str):
        given = given.strip().lower()
        if given == "cpu":
            return None
        is_known = given.partition(":")[0] in _CARDS
    else:
        is_known = "torch" in sys.modules and isinstance(given, sys.modules["torch"].device)
    if not is_known:
        raise _unknown(given)
    if not is_for_workers and (lack := _lack_of(str(given))) is not None:
        raise InputError(lack)
    return Device(str(given))


def card_of(data: object) -> Device | None:
    """The card that a tensor lies on. Nobody asked for it, so nobody is told if it goes unused."""
    tensor: Any = getattr(sys.modules.get("torch"), "Tensor", None)
    if tensor is None or not isinstance(data, tensor) or data.device.type not in _CARDS:
        return None
    return Device(str(data.device), has_told=True)


def device_if_present(device: Device | None) -> Any:
    """The ``torch.device``, or None if this process lacks it."""
    if device is None or _lack_of(device.name) is not None:
        return None
    return sys.modules["torch"].device(device.name)


def _unknown(given: Any) -> InputError:
    return InputError(
        "unknown_device",
        "device must be 'cpu', 'cuda', 'cuda:1' and so on, 'mps' or a torch.device, not {given!r}.",
        shell="--device must be cpu, cuda, cuda:1 and so on, or mps, not {given!r}.",
        given=given,
    )


def _lack_of(name: str) -> Message | None:
    """What is missing for this device, and how to get it."""
    option = Argument("device", name)
    try:
        import torch
    except ImportError:
        return message(
            "no_pytorch",
            "{option} needs PyTorch. Install it: pip install torch",
            option=option,
        )
    try:
        device = torch.device(name)
    except RuntimeError:
        raise _unknown(name) from None
    if device.type not in ("cpu", "cuda", "mps"):
        raise _unknown(name)
    if device.type == "cuda" and not torch.backends.cuda.is_built():
        return message(
            "no_cuda_build",
            "{option} needs a CUDA build of PyTorch, and this one has none. Install one as "
            "pytorch.org describes, or leave the option out.",
            option=option,
        )
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        return message(
            "no_card",
            "{option} needs an NVIDIA card that PyTorch does not find; it finds {found}. Install "
            "the card's driver and check CUDA_VISIBLE_DEVICES, or leave the option out.",
            option=option,
            found=torch.cuda.device_count(),
        )
    if device.type == "mps" and not torch.backends.mps.is_available():
        return message(
            "no_mps",
            "{option} needs a Mac with Apple silicon. Install PyTorch for macOS on one, or leave "
            "the option out.",
            option=option,
        )
    return None
