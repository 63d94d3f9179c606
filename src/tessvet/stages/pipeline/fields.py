"""What the three forms share: kinds of field, and the words in which a wrong value is refused."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from tessvet import storage
from tessvet.archive.settings import ArchiveSettings
from tessvet.core.limits import MAX_PODS_IN_A_LOOP
from tessvet.errors import TessvetError, UsageError
from tessvet.stages.pipeline.typed_lists import split_numbers, split_paths
from tessvet.training.settings import MODEL_NAME

DEFAULT_STORE = "s3://tessvet/store"
CHAMPION = f"models:/{MODEL_NAME}@champion"
VALUE_CHARACTERS_SHOWN = 200
_CREDENTIALS = re.compile(r"(?<=://)(?:[^/\s]*|[^/\s]*:\S*)@")


class FormError(UsageError):
    """Some fields of a form are wrong. `problems` says, for each, what it holds and what to type."""

    def __init__(self, problems: Mapping[str, str]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(f"The field {name} {problem}" for name, problem in self.problems.items())


class Form(BaseModel):
    """A pipeline's fields. Each one's description finishes the sentence "Type ..."."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    @classmethod
    def filled_in(cls, values: Mapping[str, object]) -> Self:
        """Check each value by itself, and the values against each other. Reads no file."""
        try:
            form = cls.model_validate(values)
        except ValidationError as error:
            # A range or a type needs no cause beside the description, which states it.
            causes = {str(found["loc"][0]): found.get("ctx", {}).get("error", "") for found in error.errors()}
            problems = {name: cls.problem(name, values.get(name, ""), str(cause)) for name, cause in causes.items()}
            raise FormError(problems) from None
        if causes := dict(form.contradictions()):
            raise FormError({name: cls.problem(name, getattr(form, name), cause) for name, cause in causes.items()})
        return form

    @classmethod
    def problem(cls, name: str, value: object, cause: str = "") -> str:
        """The rest of the sentence that refuses a field: its value, why that will not do, and what to type."""
        if name not in cls.model_fields:
            return f"does not exist. The fields are {', '.join(cls.model_fields)}."
        shown = _shown(value)
        cause = cause.removeprefix(shown.strip("'") + ": ").rstrip(".")
        text = _CREDENTIALS.sub("***@", f"is {shown}{': ' * bool(cause)}{cause}")
        return f"{text}. Type {cls.model_fields[name].description}."

    def contradictions(self) -> Iterator[tuple[str, str]]:
        """Each field that does not go with another, and why."""
        yield from ()


def _shown(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # KFP turns every number into a float
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    text = _CREDENTIALS.sub("***@", str(value)).strip()
    if len(text) > VALUE_CHARACTERS_SHOWN:
        text = f"{text[:VALUE_CHARACTERS_SHOWN]}..."
    return repr(text) if text and isinstance(value, str) else text or "empty"


def _as_validator(check: Callable[..., object]) -> Callable[[object], object]:
    """Turn tessvet's errors into the ValueError that pydantic collects."""

    def validate(value: object) -> object:
        try:
            return check(value)
        except TessvetError as error:
            raise ValueError(str(error)) from None

    return validate


def _no_credentials(text: str) -> str:
    if _CREDENTIALS.search(text):
        raise UsageError("everyone who sees a run sees its fields, so they must not hold credentials")
    return text


def _place(path: str) -> str:
    if path:
        storage.locate(_no_credentials(path))
        # KFP's backend sets this in every step's pod.
        if "KFP_POD_NAME" in os.environ and not path.startswith("s3://"):
            raise UsageError(f"{path} does not start with s3://, and a pod sees no folder of yours")
    return path


def _one_path(text: object) -> object:
    """Take off the quotes or brackets that come with a pasted path. A comma may be part of its name."""
    if not isinstance(text, str):
        return text
    paths = split_paths(text)
    if len(paths) > 1 and "://" in text:
        raise UsageError("it takes only one path")
    return paths[0] if len(paths) == 1 else text if paths else ""


def _model(reference: str) -> str:
    return reference if reference == "bundled" or reference.startswith("models:") else _place(reference)


def _url(url: str) -> str:
    try:
        ArchiveSettings(url=_no_credentials(url))
    except UsageError:
        raise UsageError("it must look like https://host:8080, and must not hold credentials or a query") from None
    return url


def _unless_split(split: Callable[[str], object]) -> BeforeValidator:
    return BeforeValidator(_as_validator(lambda value: split(value) if isinstance(value, str) else value))


_OnePath = BeforeValidator(_as_validator(_one_path))
Place = Annotated[str, _OnePath, AfterValidator(_as_validator(_place))]
Places = Annotated[list[Annotated[str, AfterValidator(_as_validator(_place))]], _unless_split(split_paths)]
Numbers = _unless_split(split_numbers)
ModelReference = Annotated[str, _OnePath, AfterValidator(_as_validator(_model))]
Url = Annotated[str, AfterValidator(_as_validator(_url))]

Store = Annotated[
    Place, Field(min_length=1, description="the s3://BUCKET/PREFIX for downloads, work files and results, with no keys")
]
ScoringModel = Annotated[
    ModelReference,
    Field(min_length=1, description=f"{CHAMPION}, a version such as models:/tessvet/3, an s3:// folder, or bundled"),
]
ShardCount = Annotated[
    int,
    Field(ge=1, le=MAX_PODS_IN_A_LOOP, description=f"how many pods share the stars, from 1 to {MAX_PODS_IN_A_LOOP}"),
]
Archive = Annotated[Url, Field(description="the URL of a mirror of the archive, or nothing for MAST")]
KnownLists = Annotated[
    Places, Field(description="the paths of TOI, community-candidate or eclipsing-binary lists, or nothing")
]
Candidates = Annotated[
    Place,
    Field(
        description="the path of a table of your signals (tic_id, period_days, epoch_btjd, duration_hours), or nothing"
    ),
]
