"""Why a model could not be fetched from Hugging Face, and what would help."""

import errno
import socket
import ssl
from collections.abc import Iterator

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_NO_ROUTE = (errno.ENETUNREACH, errno.EHOSTUNREACH)
_NOT_WRITABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR)


def explain_failure(error: BaseException) -> tuple[str, str]:
    """The cause and the remedy, each as a part of a sentence.

    The hub's client wraps most faults in one error, so this goes by the innermost that it knows.
    """
    for fault in reversed(list(_chain(error))):
        if explained := _on_this_machine(fault) or _at_the_hub(fault):
            return explained
    return f"its client raised {type(error).__name__}", "Try again"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _on_this_machine(fault: BaseException) -> tuple[str, str] | None:
    from huggingface_hub.errors import HFValidationError, OfflineModeIsEnabled

    if isinstance(fault, OfflineModeIsEnabled):
        return "it is not on this machine, and HF_HUB_OFFLINE is set", "Unset HF_HUB_OFFLINE"
    if isinstance(fault, HFValidationError):
        return "that is neither a folder here nor a model's name", "Check the name"
    if isinstance(fault, OSError) and fault.errno in _NO_ROOM:
        return f"the disk is full ({fault.strerror})", "Make room, point HF_HOME at another disk"
    if isinstance(fault, OSError) and fault.errno in _NOT_WRITABLE:
        return f"it cannot be saved ({fault.strerror})", "Point HF_HOME at a writable folder"
    if isinstance(fault, ssl.SSLCertVerificationError):
        return (
            "the hub's certificate is not trusted",
            "Name your proxy's certificate in SSL_CERT_FILE",
        )
    if isinstance(fault, ConnectionError | TimeoutError | socket.gaierror) or (
        isinstance(fault, OSError) and fault.errno in _NO_ROUTE
    ):
        return "the hub could not be reached", "Check the network and any proxy"
    return None


def _at_the_hub(fault: BaseException) -> tuple[str, str] | None:
    from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

    status = getattr(getattr(fault, "response", None), "status_code", None)
    if status is None:
        return None
    # To someone with no token, the hub answers 401 for a model that does not exist.
    unknown = isinstance(fault, RepositoryNotFoundError) and not isinstance(fault, GatedRepoError)
    if unknown or status == 404:
        return (
            "there is no such folder here, and no such public model or revision there",
            "Check the name, give HF_TOKEN for a private model",
        )
    if status == 429:
        return (
            "the hub limits how often this machine may ask (429)",
            "Try again in a few minutes, give an account's token as HF_TOKEN",
        )
    if status in (401, 403):
        return (
            f"the hub refused access ({status})",
            "Give as HF_TOKEN a valid token that may read the model",
        )
    return f"the hub answered {status}", "Try again later"
