"""Writes TensorFlow's GraphDef without TensorFlow."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, message_factory
from numpy.typing import ArrayLike, NDArray

type DType = np.dtype[Any]
type Attribute = bool | int | float | str | list[int] | list[DType] | tuple[int, ...] | DType | NDArray[Any] | Function

FLOAT, INT32, INT64 = np.dtype(np.float32), np.dtype(np.int32), np.dtype(np.int64)
BOOL, VARIANT = np.dtype(bool), np.dtype(object)
DATA_TYPES: dict[DType, int] = {FLOAT: 1, INT32: 3, INT64: 9, BOOL: 10, VARIANT: 21}
PRODUCER_VERSION = 2129  # TensorFlow 2.19

# The part of TensorFlow's schema that is written here: each field's number and type, with "*" if it repeats.
SCHEMA = {
    "Dim": {"size": (1, "int64")},
    "Shape": {"dim": (2, "*Dim")},
    "Tensor": {"dtype": (1, "int32"), "tensor_shape": (2, "Shape"), "tensor_content": (4, "bytes")},
    "List": {"i": (3, "*int64"), "type": (6, "*int32")},
    "Name": {"name": (1, "string")},
    "AttrValue": {
        "list": (1, "List"),
        "s": (2, "string"),
        "i": (3, "int64"),
        "f": (4, "float"),
        "b": (5, "bool"),
        "type": (6, "int32"),
        "shape": (7, "Shape"),
        "tensor": (8, "Tensor"),
        "func": (10, "Name"),
    },
    "Attr": {"key": (1, "string"), "value": (2, "AttrValue")},
    "NodeDef": {"name": (1, "string"), "op": (2, "string"), "input": (3, "*string"), "attr": (5, "*Attr")},
    "ArgDef": {"name": (1, "string"), "type": (3, "int32")},
    "OpDef": {"name": (1, "string"), "input_arg": (2, "*ArgDef"), "output_arg": (3, "*ArgDef")},
    "Result": {"key": (1, "string"), "value": (2, "string")},
    "FunctionDef": {"signature": (1, "OpDef"), "node_def": (3, "*NodeDef"), "ret": (4, "*Result")},
    "Library": {"function": (1, "*FunctionDef")},
    "Versions": {"producer": (1, "int32")},
    "GraphDef": {"node": (1, "*NodeDef"), "library": (2, "Library"), "versions": (4, "Versions")},
}

# Inside a function, a node's output goes by the name that its op gives it, which is mostly "output".
OUTPUT_NAMES = {
    **dict.fromkeys(("AddV2", "Less", "Mul"), "z"),
    **dict.fromkeys(("Sigmoid", "Tanh"), "y"),
    "MatMul": "product",
    "TensorListGetItem": "item",
    "TensorListSetItem": "output_handle",
}


def graph_def_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="graph.proto", package="benchmarks")
    for message_name, fields in SCHEMA.items():
        message = file.message_type.add(name=message_name)
        for name, (number, declared) in fields.items():
            kind = declared.removeprefix("*")
            label = "LABEL_OPTIONAL" if kind == declared else "LABEL_REPEATED"
            typed = {"type_name": kind} if kind in SCHEMA else {"type": f"TYPE_{kind.upper()}"}
            message.field.add(name=name, number=number, label=label, **typed)
    return message_factory.GetMessages([file])["benchmarks.GraphDef"]


def shape_proto(dims: Sequence[int]) -> dict[str, Any]:
    return {"dim": [{"size": size} for size in dims]}


def attr_value(value: Attribute) -> dict[str, Any]:
    match value:
        case np.ndarray():
            header = {"dtype": DATA_TYPES[value.dtype], "tensor_shape": shape_proto(value.shape)}
            return {"tensor": {**header, "tensor_content": value.tobytes()}}
        case np.dtype():
            return {"type": DATA_TYPES[value]}
        case tuple():
            return {"shape": shape_proto(value)}
        case Function():
            return {"func": {"name": value.name}}
        case list():
            types = [DATA_TYPES[item] for item in value if isinstance(item, np.dtype)]
            return {"list": {"type": types} if types else {"i": value}}
        case _:
            return {{bool: "b", int: "i", float: "f", str: "s"}[type(value)]: value}


class NodeWriter:
    """Nodes under construction. Their outputs are known by name."""

    def __init__(self, nodes: Any) -> None:
        self._nodes = nodes

    def node(self, op: str, *inputs: str, **attributes: Attribute) -> str:
        """Adds a node, and returns its first output. A tuple stands for a shape."""
        name = f"{op}_{len(self._nodes)}"
        attr = [{"key": key, "value": attr_value(value)} for key, value in attributes.items()]
        return self._first_output(self._nodes.add(name=name, op=op, input=inputs, attr=attr))

    def constant(self, value: NDArray[Any]) -> str:
        return self.node("Const", dtype=value.dtype, value=value)

    def integers(self, values: ArrayLike) -> str:
        return self.constant(np.array(values, INT32))

    def _first_output(self, node: Any) -> str:
        return f"{node.name}:0"


def output(first: str, index: int) -> str:
    """Another output of the same node."""
    return f"{first.removesuffix('0')}{index}"


class Function(NodeWriter):
    def __init__(self, definition: Any, parameters: dict[str, DType]) -> None:
        super().__init__(definition.node_def)
        self._definition = definition
        self.name = definition.signature.name
        for name, dtype in parameters.items():
            definition.signature.input_arg.add(name=name, type=DATA_TYPES[dtype])

    def returns(self, value: str, dtype: DType) -> None:
        name = f"result_{len(self._definition.ret)}"
        self._definition.signature.output_arg.add(name=name, type=DATA_TYPES[dtype])
        self._definition.ret.add(key=name, value=value)

    def _first_output(self, node: Any) -> str:
        return f"{node.name}:{OUTPUT_NAMES.get(node.op, 'output')}:0"


class GraphWriter(NodeWriter):
    def __init__(self) -> None:
        self._graph = graph_def_class()(versions={"producer": PRODUCER_VERSION})
        super().__init__(self._graph.node)

    def function(self, name: str, parameters: dict[str, DType]) -> Function:
        functions = self._graph.library.function
        return Function(functions.add(signature={"name": f"{name}_{len(functions)}"}), parameters)

    def serialize(self) -> bytes:
        return bytes(self._graph.SerializeToString())
