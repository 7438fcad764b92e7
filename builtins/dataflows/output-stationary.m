// Each PE keeps one output until it is complete.
Dataflow {
  TemporalMap(1,1) N;
  TemporalMap(1,1) G;
  SpatialMap(1,1) K;
  TemporalMap(Sz(R),1) Y;
  TemporalMap(Sz(S)+7,8) X;
  TemporalMap(1,1) C;
  Cluster(8);
  SpatialMap(Sz(S),1) X;
}
