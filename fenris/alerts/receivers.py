"""The receivers of alerts that the settings name."""

from typing import NamedTuple

from fenris.core.settings import Settings


class Receiver(NamedTuple):
    number: int
    setting: str

    @property
    def id(self) -> str:
        return digest(self.setting)

    @property
    def name(self) -> str:
        return receiver_name(self.number)


def receiver_name(number: int) -> str:
    return f"alerts.notify, receiver {number}"


def receivers_of(settings: Settings) -> dict[str, Receiver]:
    """By id. One that the settings got wrong is blank."""
    numbered = (Receiver(*each) for each in enumerate(settings.alerts.notify, 1))
    return {receiver.id: receiver for receiver in numbered if receiver.setting}


def digest(text: str) -> str:
    """What can be stored in place of a URL, which holds a token."""
    import hashlib

    return hashlib.sha256(text.encode()).hexdigest()[:12]
