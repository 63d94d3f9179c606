"""Give a pipeline the parameters of its form."""

import inspect
from collections.abc import Callable
from typing import Any, Literal, get_args, get_origin

from kfp import dsl
from pydantic.fields import FieldInfo

from tessvet.stages.pipeline.fields import Form


def pipeline_of(
    form: type[Form], *, name: str, config: dsl.PipelineConfig | None = None
) -> Callable[[Callable[..., str]], Any]:
    """Like `dsl.pipeline`, for a function that takes the form's fields as keywords. Its docstring describes it."""

    def decorate(graph: Callable[..., str]) -> Any:
        def with_parameters(*values: object) -> str:
            return graph(**dict(zip(form.model_fields, values, strict=True)))

        parameters = [_parameter(field_name, field) for field_name, field in form.model_fields.items()]
        with_parameters.__signature__ = inspect.Signature(parameters, return_annotation=str)  # type: ignore[attr-defined]
        description = " ".join(str(graph.__doc__).split())
        pipeline = dsl.pipeline(with_parameters, name=name, description=description, pipeline_config=config)
        for field_name, field in form.model_fields.items():
            parameter = pipeline.pipeline_spec.root.input_definitions.parameters[field_name]
            parameter.description = f"Type {field.description}."
            if get_origin(field.annotation) is Literal:  # the UI makes a drop-down of it, but the SDK refuses the type
                for choice in get_args(field.annotation):
                    parameter.literals.add(string_value=choice)
        return pipeline

    return decorate


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    """A list is typed as text, since the UI would want a list parameter in JSON."""
    default = inspect.Parameter.empty if field.is_required() else "" if field.default == [] else field.default
    kind = str if field.is_required() else type(default)
    return inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default, annotation=kind)
