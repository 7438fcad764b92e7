// One 1-D convolution under four dataflows. Run with --pes 3.
Network conv1d {
  // A PE keeps its weight while the outputs pass.
  Layer weight_stationary {
    Type: CONV
    Dimensions { K: 1, C: 1, R: 1, Y: 1, S: 6, X': 6 }
    Dataflow {
      SpatialMap(1,1) S;
      TemporalMap(1,1) X';
    }
  }
  // The other order: it keeps its output.
  Layer output_stationary {
    Type: CONV
    Dimensions { K: 1, C: 1, R: 1, Y: 1, S: 6, X': 6 }
    Dataflow {
      TemporalMap(1,1) X';
      SpatialMap(1,1) S;
    }
  }
  // The PEs share a weight and take different outputs.
  Layer outputs_spread {
    Type: CONV
    Dimensions { K: 1, C: 1, R: 1, Y: 1, S: 6, X': 6 }
    Dataflow {
      TemporalMap(1,1) S;
      SpatialMap(1,1) X';
    }
  }
  // As the first, with three outputs at a time.
  Layer three_outputs {
    Type: CONV
    Dimensions { K: 1, C: 1, R: 1, Y: 1, S: 6, X': 6 }
    Dataflow {
      SpatialMap(1,1) S;
      TemporalMap(3,3) X';
    }
  }
}
