"""One exception for each of the command's exit codes."""


class Error(Exception):
    """Anything that kickdrift refuses or fails to do."""


class InputError(Error, ValueError):
    """A scenario, a file or an argument breaks a rule. It is a ValueError too."""


class MachineError(Error):
    """A device, a disk or the memory failed."""


class AccuracyError(Error):
    """The run stopped because its result could no longer be trusted.

    Usually the energy error has passed `run.max_energy_error`.
    """


class StoppedEarly(Error):
    """The run met its wall limit or a signal. It wrote a checkpoint, and can be resumed."""


EXIT_CODES = {InputError: 2, AccuracyError: 3, StoppedEarly: 75}
