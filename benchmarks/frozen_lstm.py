"""The loop that Keras makes of an LSTM layer."""

from benchmarks.graph_def import BOOL, FLOAT, INT32, VARIANT, DType, Function, GraphWriter, output

STATE: dict[str, DType] = {
    "time": INT32,
    "outputs": VARIANT,
    "h": FLOAT,
    "c": FLOAT,
    "steps": INT32,
    "inputs": VARIANT,
    "kernel": FLOAT,
    "recurrent_kernel": FLOAT,
    "bias": FLOAT,
}


def condition(graph: GraphWriter) -> Function:
    function = graph.function("while_cond", STATE)
    function.returns(function.node("Less", "time", "steps", T=INT32), BOOL)
    return function


def body(graph: GraphWriter, features: int) -> Function:
    function = graph.function("while_body", STATE)

    def apply(op: str, *operands: str) -> str:
        return function.node(op, *operands, T=FLOAT)

    x = function.node("TensorListGetItem", "inputs", "time", function.integers([-1, features]), element_dtype=FLOAT)
    z = apply("BiasAdd", apply("AddV2", apply("MatMul", x, "kernel"), apply("MatMul", "h", "recurrent_kernel")), "bias")
    gates = function.node("Split", function.integers(1), z, T=FLOAT, num_split=4)
    i, f, g, o = (apply(op, output(gates, k)) for k, op in enumerate(("Sigmoid", "Sigmoid", "Tanh", "Sigmoid")))
    c = apply("AddV2", apply("Mul", f, "c"), apply("Mul", i, g))
    h = apply("Mul", o, apply("Tanh", c))
    changed = {
        "time": function.node("AddV2", "time", function.integers(1), T=INT32),
        "outputs": function.node("TensorListSetItem", "outputs", "time", h, element_dtype=FLOAT),
        "h": h,
        "c": c,
    }
    for name, dtype in STATE.items():
        function.returns(changed.get(name, name), dtype)
    return function


def lstm_loop(graph: GraphWriter, x: str, zeros: str, weights: list[str], sizes: tuple[int, int, int]) -> str:
    """The output at every step. `sizes` are the steps, the features of `x` and the units."""
    steps, features, units = sizes
    swap, length, item = graph.integers([1, 0, 2]), graph.integers(steps), graph.integers([-1, units])
    x = graph.node("Transpose", x, swap, T=FLOAT)
    inputs = graph.node(
        "TensorListFromTensor", x, graph.integers([-1, features]), element_dtype=FLOAT, shape_type=INT32
    )
    outputs = graph.node("TensorListReserve", item, length, element_dtype=FLOAT, shape_type=INT32)
    state = [graph.integers(0), outputs, zeros, zeros, length, inputs, *weights]
    loop = graph.node("StatelessWhile", *state, T=[*STATE.values()], cond=condition(graph), body=body(graph, features))
    y = graph.node("TensorListStack", output(loop, 1), item, element_dtype=FLOAT, num_elements=steps)
    return graph.node("Transpose", y, swap, T=FLOAT)
