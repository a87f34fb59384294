"""The benchmark writes its models without TensorFlow. These tests have TensorFlow run them."""

import numpy as np
import pytest
import tensorflow as tf

from benchmarks.frozen_graph import frozen_graph
from benchmarks.nets import find_net

LAYERS = {"Conv2D", "Conv2DBackpropInput", "DepthwiseConv2dNative", "MatMul", "TensorListStack"}


@pytest.mark.parametrize(
    ("name", "output_shape", "layer_count"),
    [
        ("resnet50@64", (2, 1000), 54),
        ("vgg16@32", (2, 1000), 16),
        ("deeplabv3plus@65", (2, 65, 65), 114),
        ("mobilenet_v2@67", (2, 1000), 53),
        ("efficientnet_b0@160", (2, 1000), 82),
        ("inception_v3@75", (2, 1000), 95),
        ("unet@32", (2, 32, 32, 1), 23),
        ("bert_base@9", (2, 2), 74),
        ("vit_b16@48", (2, 1000), 74),
        ("lstm@7", (2, 1000), 3),
    ],
)
def test_tensorflow_runs_it_with_activations_that_suit_fp16(name, output_shape, layer_count):
    net = find_net(name)
    graph_def = tf.compat.v1.GraphDef.FromString(frozen_graph(net))
    layers = [f"{node.name}:0" for node in graph_def.node if node.op in LAYERS]
    unoptimized = {"graph_options": {"rewrite_options": {"disable_meta_optimizer": True}}}
    with tf.compat.v1.Session(graph=tf.Graph(), config=tf.compat.v1.ConfigProto(**unoptimized)) as session:
        tf.import_graph_def(graph_def, name="")
        output, activations = session.run(
            (f"{graph_def.node[-1].name}:0", layers), {f"{graph_def.node[0].name}:0": net.inputs(2)}
        )

    assert len(layers) == layer_count
    assert output.shape == output_shape
    assert not np.array_equal(output[0], output[1])
    assert min(layer.std() for layer in activations) > 0.05
    assert max(np.abs(layer).max() for layer in activations) < 200


@pytest.mark.parametrize("name", ["resnet", "resnet50@", "resnet50@0", "resnet50@large"])
def test_a_wrong_name_or_size_is_refused(name):
    with pytest.raises(ValueError, match="is not"):
        find_net(name)
