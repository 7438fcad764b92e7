num_pes: 6
l1_size_cstr: 64
l2_size_cstr: 256
