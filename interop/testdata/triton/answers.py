"""Question a KServe server with the official tritonclient: answers.py HTTP GRPC.

Prints one JSON object of answers. Times are left out, so that two servers with
the same models can be compared.
"""

import json
import os
import queue
import sys
import time
from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
import tritonclient.grpc  # type: ignore[import-not-found]
import tritonclient.http  # type: ignore[import-not-found]
from tritonclient import utils
from tritonclient.utils import shared_memory  # type: ignore[import-not-found]

Array = np.ndarray[Any, Any]
Tensors = dict[str, Array]
MODELS = ["plain", "batched", "cached", "delay", "types", "sequence", "ensemble", "vllm", "tensorrtllm"]
TYPES = "BOOL UINT8 UINT16 UINT32 UINT64 INT8 INT16 INT32 INT64 FP16 BF16 FP32 FP64 BYTES"
SETTINGS = "name platform backend max_batch_size model_transaction_policy response_cache ensemble_scheduling"
SCHEDULERS = ["dynamic_batching", "sequence_batching"]

answers: dict[str, object] = {}


def note(question: str, ask: Callable[..., object], *args: object, **options: object) -> None:
    try:
        answers[question] = ask(*args, **options)
    except utils.InferenceServerException as error:
        answers[question] = {"status": error.status(), "error": error.message()}


def vectors(*shape: int) -> Tensors:
    values = np.arange(np.prod(shape), dtype=np.int32).reshape(shape)
    return {"INPUT0": values * 3, "INPUT1": values + 7}


def every_type(binary: bool) -> Tensors:
    tensors = {}
    for name in TYPES.split():
        dtype = utils.triton_to_np_dtype(name)
        if name == "BYTES":
            values = np.array([b"", "猫".encode(), b'a "b"'], object)
        elif "INT" in name:
            values = np.array([np.iinfo(dtype).min, 1, np.iinfo(dtype).max], dtype)
        else:
            values = np.array([0, 1.5, -0.25]).astype(dtype)
        if binary or name not in ("FP16", "BF16"):
            tensors["INPUT_" + name] = values
    return tensors


class Protocol:
    """One way to reach the server: "grpc", "binary" or "json"."""

    def __init__(self, name: str, address: str) -> None:
        self.name = name
        self.api: ModuleType = tritonclient.grpc if name == "grpc" else tritonclient.http
        self.client = self.api.InferenceServerClient(address)
        self.as_json = {"as_json": True} if name == "grpc" else {}
        self.format = {} if name == "grpc" else {"binary_data": name == "binary"}

    def note(self, question: str, ask: Callable[..., object], *args: object, **options: object) -> None:
        note(f"{self.name}: {question}", ask, *args, **options)

    def inputs(self, tensors: Tensors) -> list[object]:
        inputs = []
        for name, values in tensors.items():
            datatype = "BF16" if name.endswith("BF16") else utils.np_to_triton_dtype(values.dtype)
            inputs.append(self.api.InferInput(name, values.shape, datatype))
            inputs[-1].set_data_from_numpy(values, **self.format)
        return inputs

    def describe(self, result: tritonclient.grpc.InferResult) -> dict[str, Any]:
        reply: dict[str, Any] = result.get_response(**self.as_json)
        reply.pop("raw_output_contents", None)
        reply["outputs"] = {
            output["name"]: [output, repr(result.as_numpy(output["name"]).tolist())]
            for output in reply.get("outputs", [])
        }
        return reply

    def infer(self, model: str, tensors: Tensors, outputs: list[str] | None = None, **more: object) -> object:
        wanted = [self.api.InferRequestedOutput(name, **self.format) for name in outputs or []]
        return self.describe(self.client.infer(model, self.inputs(tensors), outputs=wanted or None, **more))

    def config(self, model: str) -> object:
        config = self.client.get_model_config(model, **self.as_json)
        config = config.get("config", config)
        keys = ["name", "data_type", "dims", "optional"]
        tensors = [{key: tensor.get(key) for key in keys} for tensor in config["input"] + config["output"]]
        return [
            {key: config.get(key) for key in SETTINGS.split()},
            [s in config for s in SCHEDULERS],
            tensors,
        ]

    def counts(self, model: str) -> object:
        (stats,) = self.client.get_inference_statistics(model, **self.as_json)["model_stats"]
        stages = {stage: total.get("count") for stage, total in stats["inference_stats"].items()}
        batches = [batch["batch_size"] for batch in stats.get("batch_stats", [])]
        return [stats["version"], stats.get("inference_count"), stats.get("execution_count"), stages, batches]


def ask_about_models(p: Protocol) -> None:
    p.note("health", lambda: [p.client.is_server_live(), p.client.is_server_ready()])
    extensions = {"statistics", "model_configuration", "binary_tensor_data", "system_shared_memory"}
    p.note("extensions", lambda: extensions <= set(p.client.get_server_metadata(**p.as_json)["extensions"]))
    for model in MODELS:
        p.note(f"{model} ready", p.client.is_model_ready, model)
        p.note(f"{model} metadata", p.client.get_model_metadata, model, **p.as_json)
        p.note(f"{model} config", p.config, model)
    p.note("version 1", p.client.is_model_ready, "plain", "1")
    p.note("absent ready", p.client.is_model_ready, "absent")
    p.note("bad model's config", p.config, "absent")
    p.note("bad version's metadata", p.client.get_model_metadata, "plain", "2", **p.as_json)


def ask_for_tensors(p: Protocol) -> None:
    one, batch, both = vectors(16), vectors(3, 16), ["OUTPUT0", "OUTPUT1"]
    p.note("plain", p.infer, "plain", one, both, request_id="a")
    p.note("one output", p.infer, "plain", one, ["OUTPUT1"], model_version="1")
    p.note("batched", p.infer, "batched", batch)
    p.note("delay", p.infer, "delay", {"INPUT0": batch["INPUT0"]}, ["OUTPUT0"])
    p.note("ensemble", p.infer, "ensemble", batch, ["OUTPUT0"])
    p.note("cached", lambda: [p.infer("cached", batch, both) for _ in range(2)])
    tensors = every_type(p.name != "json")
    p.note("types", p.infer, "types", tensors, [name.replace("IN", "OUT", 1) for name in tensors])

    p.note("bad model", p.infer, "absent", one)
    p.note("bad version", p.infer, "plain", one, model_version="2")
    p.note("bad shape", p.infer, "plain", {**one, "INPUT1": vectors(15)["INPUT1"]})
    p.note("bad batched shape", p.infer, "delay", {"INPUT0": vectors(2, 15)["INPUT0"]})
    p.note("bad type", p.infer, "plain", {**one, "INPUT1": one["INPUT1"].astype(np.float32)})
    p.note("bad name", p.infer, "plain", {"INPUT0": one["INPUT0"], "X": one["INPUT1"]})
    p.note("bad output", p.infer, "plain", one, ["X"])
    p.note("bad count", p.infer, "plain", {"INPUT0": one["INPUT0"]})
    p.note("bad batch", p.infer, "batched", vectors(9, 16))
    p.note("bad mix of batches", p.infer, "batched", {**batch, "INPUT1": vectors(2, 16)["INPUT1"]})
    p.note("bad call for decoupled", p.infer, "vllm", {"text_input": np.array([b"hi"], object)})

    step = {"INPUT0": np.array([[5]], np.int32)}
    for question, key, start, end in [
        ("bad sequence with no ID", 0, False, False),
        ("bad sequence with no start", 7, False, False),
        ("sequence start", 7, True, False),
        ("sequence middle", 7, False, False),
        ("sequence end", 7, False, True),
        ("bad sequence after its end", 7, False, False),
    ]:
        flags = {"sequence_id": key, "sequence_start": start, "sequence_end": end}
        p.note(question, p.infer, "sequence", step, ["OUTPUT0"], **flags)


def ask_through_shared_memory(p: Protocol) -> None:
    key = f"/airgauge-answers-{os.getpid()}"
    region = shared_memory.create_shared_memory_region("r", key, 256)
    try:
        shared_memory.set_shared_memory_region(region, list(vectors(16).values()))
        p.client.register_system_shared_memory("r", key, 256)
        p.note("bad second region", p.client.register_system_shared_memory, "r", key, 256)
        p.note("region listed", lambda: key in str(p.client.get_system_shared_memory_status()))

        def infer(name: str, room: int) -> object:
            inputs = [p.api.InferInput(f"INPUT{i}", [16], "INT32") for i in range(2)]
            for i, tensor in enumerate(inputs):
                tensor.set_shared_memory(name, 64, 64 * i)
            output = p.api.InferRequestedOutput("OUTPUT0")
            output.set_shared_memory(name, room, 128)
            reply = p.client.infer("plain", inputs, outputs=[output]).get_response(**p.as_json)
            return [reply, shared_memory.get_contents_as_numpy(region, np.int32, [16], 128).tolist()]

        p.note("shared memory", infer, "r", 64)
        p.note("bad region", infer, "absent", 64)
        p.client.unregister_system_shared_memory("r")
        p.note("bad region after unregistering", infer, "r", 64)
    finally:
        shared_memory.destroy_shared_memory_region(region)


def ask_on_a_stream(p: Protocol) -> None:
    replies: queue.Queue[Any] = queue.Queue()
    p.client.start_stream(lambda result, error: replies.put(error or result))

    def stream(model: str, tensors: Tensors) -> object:
        p.client.async_stream_infer(
            model, p.inputs(tensors), request_id="s", enable_empty_final_response=True
        )
        seen: list[Any] = []
        while not seen or not seen[-1]["parameters"]["triton_final_response"]["bool_param"]:
            reply = replies.get(timeout=60)
            if isinstance(reply, utils.InferenceServerException):
                raise reply
            seen.append(p.describe(reply))
        return seen

    def vllm(sampling: bytes, **flags: bool) -> Tensors:
        texts = {"text_input": b"one two", "sampling_parameters": sampling}
        tensors = {name: np.array([text], object) for name, text in texts.items()}
        return tensors | {name: np.array([flag]) for name, flag in flags.items()}

    three = b'{"max_tokens": "3"}'
    p.note("stream of plain", stream, "plain", vectors(16))
    p.note("bad model on a stream", stream, "absent", vectors(16))
    p.note("bad count on a stream", stream, "plain", {"INPUT0": vectors(16)["INPUT0"]})
    p.note("vllm streamed", stream, "vllm", vllm(three, stream=True, return_num_output_tokens=True))
    p.note("vllm whole", stream, "vllm", vllm(three))
    p.note("vllm without the prompt", stream, "vllm", vllm(b"{}", exclude_input_in_output=True))
    prompt = {"text_input": np.array([[b"one two"]], object), "max_tokens": np.array([[2]], np.int32)}
    p.note("tensorrtllm streamed", stream, "tensorrtllm", prompt | {"stream": np.array([[True]])})
    p.note("tensorrtllm whole", stream, "tensorrtllm", prompt)
    p.client.stop_stream()


def main(http: str, grpc: str) -> None:
    protocols = [Protocol("json", http), Protocol("binary", http), Protocol("grpc", grpc)]
    for p in protocols:
        ask_for_tensors(p)
    ask_on_a_stream(protocols[-1])
    for p in protocols[1:]:
        ask_about_models(p)
        ask_through_shared_memory(p)
    time.sleep(1)  # Triton counts a request after it has replied
    for p in protocols[1:]:
        for model in MODELS:
            p.note(f"{model} counts", p.counts, model)
    print(json.dumps(answers))


if __name__ == "__main__":
    main(*sys.argv[1:])
