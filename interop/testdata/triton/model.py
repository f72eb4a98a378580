"""The code of every model in repository/. A model's "kind" parameter picks its behaviour."""

# The backend adds its classes to pb only after it has imported this file.
from __future__ import annotations

import json
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import triton_python_backend_utils as pb  # type: ignore[import-not-found]

DELAY_S = 0.020  # of the model named delay, and before a first token
TOKEN_GAP_S = 0.005
DEFAULT_TOKENS = 16
TEXT = (
    "the time of day and our good way to work in this world is for people with one new year "
    "on that long road home"
)
WORDS = [b" " + word for word in TEXT.encode().split()]


def array(request: pb.InferenceRequest, name: str) -> np.ndarray[Any, Any]:
    values: np.ndarray[Any, Any] = pb.get_input_tensor_by_name(request, name).as_numpy()
    return values


def scalar(request: pb.InferenceRequest, name: str, default: object = None) -> object:
    if pb.get_input_tensor_by_name(request, name) is None:
        return default
    return array(request, name).item(0)


def add_subtract(request: pb.InferenceRequest) -> pb.InferenceResponse:
    a, b = array(request, "INPUT0"), array(request, "INPUT1")
    return pb.InferenceResponse([pb.Tensor("OUTPUT0", a + b), pb.Tensor("OUTPUT1", a - b)])


def identity(request: pb.InferenceRequest) -> pb.InferenceResponse:
    outputs = []
    for tensor in request.inputs():
        name = tensor.name().replace("INPUT", "OUTPUT")
        if name.endswith("BF16"):  # numpy has no such type
            outputs.append(pb.Tensor.from_dlpack(name, tensor.to_dlpack()))
        else:
            outputs.append(pb.Tensor(name, tensor.as_numpy()))
    return pb.InferenceResponse(outputs)


def refusal(message: str) -> pb.InferenceResponse:
    return pb.InferenceResponse(error=pb.TritonError(message, pb.TritonError.INVALID_ARG))


class Sequences:
    """Adds up each sequence's inputs, and refuses one that starts twice."""

    def __init__(self) -> None:
        self.sums: dict[int, np.ndarray[Any, Any]] = {}

    def __call__(self, request: pb.InferenceRequest) -> pb.InferenceResponse:
        key = request.correlation_id()
        if scalar(request, "START"):
            if self.sums.pop(key, None) is not None:
                return refusal(f"sequence {key} starts again before its end")
            self.sums[key] = np.zeros((1, 1), np.int32)
        elif key not in self.sums:
            return refusal(f"sequence {key} has not started")
        total = self.sums[key] = self.sums[key] + array(request, "INPUT0")
        if scalar(request, "END"):
            del self.sums[key]
        return pb.InferenceResponse([pb.Tensor("OUTPUT0", total)])


def generate(request: pb.InferenceRequest, vllm: bool) -> None:
    sender, final = request.get_response_sender(), pb.TRITONSERVER_RESPONSE_COMPLETE_FINAL
    stream = bool(scalar(request, "stream"))
    try:
        if vllm:
            sampling = scalar(request, "sampling_parameters") or request.parameters()
            assert isinstance(sampling, bytes | str)
            length = int(json.loads(sampling).get("max_tokens", DEFAULT_TOKENS))
        else:
            length = int(array(request, "max_tokens").item(0))
    except (ValueError, TypeError, AttributeError):
        sender.send(refusal("sampling_parameters is not a JSON object of numbers"), final)
        return
    if length < 1:
        sender.send(refusal(f"the cap on output tokens must be at least 1, got {length}"), final)
        return
    text = b"" if scalar(request, "exclude_input_in_output", stream) else scalar(request, "text_input")
    assert isinstance(text, bytes)
    start, unsent = time.monotonic(), 0
    for i in range(length):
        time.sleep(max(0, start + DELAY_S + i * TOKEN_GAP_S - time.monotonic()))
        text, unsent = text + WORDS[i % len(WORDS)], unsent + 1
        if stream or i == length - 1:
            outputs = [pb.Tensor("text_output", np.array([text] if vllm else [[text]], object))]
            if scalar(request, "return_num_output_tokens"):
                outputs.append(pb.Tensor("num_output_tokens", np.array([unsent], np.uint32)))
            # vLLM's backend marks its last token as final. An ensemble ends with an empty reply.
            sender.send(pb.InferenceResponse(outputs), final if vllm and i == length - 1 else 0)
            text, unsent = b"", 0
    if not vllm:
        sender.send(flags=final)


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        self.kind = json.loads(args["model_config"])["parameters"]["kind"]["string_value"]
        self.answer: dict[str, Callable[[pb.InferenceRequest], pb.InferenceResponse]] = {
            "add_subtract": add_subtract,
            "identity": identity,
            "delay": identity,
            "sequence": Sequences(),
        }

    def execute(self, requests: list[pb.InferenceRequest]) -> list[pb.InferenceResponse] | None:
        if self.kind not in self.answer:
            for request in requests:
                threading.Thread(target=generate, args=(request, self.kind == "vllm"), daemon=True).start()
            return None
        if self.kind == "delay":
            time.sleep(DELAY_S)
        return [self.answer[self.kind](request) for request in requests]
