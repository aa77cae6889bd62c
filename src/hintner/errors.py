"""The one exception that users' mistakes raise."""


class HintnerError(Exception):
    """Something the user can put right. The message gives the place, the value and the fix."""
