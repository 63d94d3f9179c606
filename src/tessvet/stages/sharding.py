"""How many shards a job may be split into."""

from tessvet.core.limits import MAX_PODS_IN_A_LOOP
from tessvet.errors import UsageError


def check_shard_count(count: int, *, limit: int = MAX_PODS_IN_A_LOOP, name: str = "shard_count") -> None:
    """Refuse a number of shards that is out of range. `name` is what the message calls the setting."""
    if not 1 <= count <= limit:
        raise UsageError(f"{name} must be from 1 to {limit}")


def shard_names(count: int) -> list[str]:
    """The shards' numbers as strings, for a pipeline to loop over."""
    return [str(shard) for shard in range(count)]
