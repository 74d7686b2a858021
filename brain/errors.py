"""What can go wrong, in words meant for the user. Each door turns these into its own form in one place."""

LARGEST_REQUEST = 4 << 20


class BrainError(Exception):
    """The root error. Its message names the cause and, where there is one, the remedy."""

    status = 500


class Invalid(BrainError):
    status = 400


class Unauthenticated(BrainError):
    status = 401


class Forbidden(BrainError):
    status = 403


class NotFound(BrainError):
    """Also raised for what the caller may not read, in the same words."""

    status = 404


class Conflict(BrainError):
    status = 409


class TooLarge(BrainError):
    status = 413


class RateLimited(BrainError):
    status = 429

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(BrainError):
    status = 503
