"""Engines on a Ray cluster: a predictor for Ray Data, and a deployment for Ray Serve. docs/serving.md has examples.

Ray places, scales and restarts the workers. Each opens the model once, from a path that every node can read.
"""

import asyncio
import base64
import json
import os
from collections.abc import Mapping, Sequence
from typing import Any

import hotgraph
from hotgraph._arrays import Array

__all__ = ["Predictor", "deployment"]


class Predictor:
    """For `Dataset.map_batches`. It puts the model's outputs in place of the columns that it reads.

    Those are the columns named like the inputs, or else the column `images`, which holds the contents of image files.
    `options` are those of `hotgraph.compile`.
    """

    def __init__(
        self,
        model: str | os.PathLike[str],
        *,
        images: str | None = None,
        preprocess: str | None = None,
        mean: Sequence[float] = (),
        scale: Sequence[float] = (),
        **options: Any,
    ) -> None:
        if images is None and (preprocess or mean or scale):
            raise ValueError("preprocess, mean and scale are for image files, so name their column in `images`")
        self._engine = hotgraph.compile(model, **options)
        self._images = images
        self._recipe = (preprocess, mean, scale)

    def __call__(self, batch: Mapping[str, Array]) -> dict[str, Array]:
        read = [self._images] if self._images else [spec.name for spec in self._engine.inputs]
        if missing := [name for name in read if name not in batch]:
            raise hotgraph.InputError(f"the batch has no column '{missing[0]}'; it has: {', '.join(batch)}")
        if self._images:
            inputs = self._engine.read_images(batch[self._images], *self._recipe)
        else:
            inputs = {name: batch[name] for name in read}

        rows, rows_fed = len(batch[read[0]]), len(next(iter(inputs.values())))
        outputs = self._engine.run(inputs)
        for name, output in outputs.items():
            if output.shape[:1] != (rows_fed,):
                raise hotgraph.Error(f"output '{name}' has shape {output.shape}, and not a row for each of {rows_fed}")
        kept = {name: column for name, column in batch.items() if name not in read}
        # A short batch of images is filled up for a model whose batch size is fixed.
        return kept | {name: output[:rows] for name, output in outputs.items()}


class _Replica:
    def __init__(self, model: str | os.PathLike[str], options: Mapping[str, Any]) -> None:
        self._engine = hotgraph.compile(model, **options)

    async def predict(self, inputs: Mapping[str, Any], signature: str | None = None) -> dict[str, Array]:
        return await asyncio.to_thread(self._engine.run, inputs, signature)

    async def __call__(self, request: Any) -> Any:
        try:
            body = await request.json()
            if not isinstance(body, dict) or not isinstance(body.get("inputs"), dict):
                raise hotgraph.InputError("the request must be a JSON object whose 'inputs' names each input")
            outputs = await self.predict(body["inputs"], body.get("signature_name") or None)
        except (ValueError, TypeError, OverflowError) as error:
            return _response(400, error=str(error))
        return _response(200, outputs={name: output.tolist() for name, output in outputs.items()})


def _response(status: int, **body: Any) -> Any:
    from starlette.responses import Response  # noqa: PLC0415

    return Response(json.dumps(body, default=_text_of), status, media_type="application/json")


def _text_of(string: bytes) -> Any:
    try:
        return string.decode()
    except UnicodeDecodeError:
        return {"b64": base64.b64encode(string).decode()}


def deployment(model: str | os.PathLike[str], engine: Mapping[str, Any] | None = None, **options: Any) -> Any:
    """An application for `ray.serve.run`.

    `engine` has the options of `hotgraph.compile`, and the others are those of `ray.serve.deployment`.
    """
    from ray import serve  # noqa: PLC0415

    return serve.deployment(**{"name": "hotgraph", **options})(_Replica).bind(model, engine or {})
