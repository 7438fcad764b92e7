// Each PE keeps one filter of one channel while all the windows pass it.
Dataflow {
  TemporalMap(1,1) G;
  SpatialMap(1,1) K;
  TemporalMap(16,16) C;
  TemporalMap(1,1) N;
  TemporalMap(Sz(R),1) Y;
  TemporalMap(Sz(S),1) X;
  Cluster(16);
  SpatialMap(1,1) C;
}
