hotgraph_test(serve hotgraph_serve)
