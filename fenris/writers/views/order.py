"""What the writers can be sorted by. Each is named as its column is."""

from enum import StrEnum


class Order(StrEnum):
    KEPT_UP = "kept up"
    NOW = "now"
    SINCE_BOOT = "since boot"
    NAME = "program"

    @property
    def following(self) -> "Order":
        orders = list(Order)
        return orders[(orders.index(self) + 1) % len(orders)]
