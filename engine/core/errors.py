"""What can go wrong, in words a user can act on."""


class InputError(ValueError):
    """The data or a setting cannot be used. The message is one sentence that names the cause."""


class AmbiguityError(InputError):
    """A file can be read in several ways, and only the user knows which is right.

    `answers` maps each value of the reading option `option` to what it would mean.
    """

    def __init__(self, question: str, option: str, answers: dict[str, str]) -> None:
        flags = " or ".join(f"--{option.replace('_', '-')} {answer}" for answer in answers)
        super().__init__(f"{question}: say which with {flags}.")
        self.question = question
        self.option = option
        self.answers = answers


class Cancelled(Exception):
    """Unwinds a run that the user has cancelled."""


def explain(error: BaseException) -> str:
    """Any error as a sentence."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory: use fewer candidates, or a shorter period."
    return f"VarSieve met an unexpected fault ({type(error).__name__}: {error})."
