// Two parallel dimensions. Run with --pes 6.
Network clusters {
  // Two clusters split the outputs, and the three PEs of each split the filter.
  Layer conv1d {
    Type: CONV
    Dimensions { K: 1, C: 1, R: 1, Y: 1, S: 9, X': 6 }
    Dataflow {
      Temporal_Map(size=9, offset=9) S;
      Spatial_Map(size=3, offset=3) X';
      Cluster (size=3);
      Spatial_Map(size=3, offset=3) S;
      Temporal_Map(size=3, offset=3) X';
    }
  }
}
