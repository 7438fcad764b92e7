// A row-stationary dataflow. Run with six-pes.m.
Network eyeriss_like {
  // A cluster makes one output row; each of its PEs has one filter row and one input row.
  Layer conv2d {
    Type: CONV
    Dimensions { K: 4, C: 6, R: 3, S: 3, Y: 8, X: 8 }
    Dataflow {
      TemporalMap(2,2) K;
      TemporalMap(2,2) C;
      SpatialMap(Sz(R),1) Y;
      TemporalMap(Sz(S),1) X;
      Cluster(Sz(R));
      SpatialMap(1,1) Y;
      SpatialMap(1,1) R;
      TemporalMap(Sz(S),Sz(S)) S;
    }
  }
}
