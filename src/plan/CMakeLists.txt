hotgraph_layer(plan USES hotgraph_ir PRIVATE hotgraph_passes)
