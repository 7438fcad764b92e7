// Each PE keeps one input while all the filters pass it.
Dataflow {
  TemporalMap(1,1) N;
  TemporalMap(1,1) G;
  SpatialMap(1,1) C;
  TemporalMap(1,1) Y;
  TemporalMap(8,8) X;
  TemporalMap(1,1) K;
  Cluster(8);
  SpatialMap(1,1) X;
}
