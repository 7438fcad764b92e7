// The convolutions and the classifier of ResNet-50 (He et al., CVPR 2016) for one 224 x 224 image,
// with each stage's stride on its first 3 x 3 convolution. Y and X are the inputs that the windows
// reach, padding included.
Network resnet50 {
  Layer conv1 {
    Type: CONV
    Stride { X: 2, Y: 2 }
    Dimensions { K: 64, C: 3, R: 7, S: 7, Y: 229, X: 229 }
  }
  Layer conv2_1a {
    Type: CONV
    Dimensions { K: 64, C: 64, R: 1, S: 1, Y: 56, X: 56 }
  }
  Layer conv2_1b {
    Type: CONV
    Dimensions { K: 64, C: 64, R: 3, S: 3, Y: 58, X: 58 }
  }
  Layer conv2_1c {
    Type: CONV
    Dimensions { K: 256, C: 64, R: 1, S: 1, Y: 56, X: 56 }
  }
  Layer conv2_1_shortcut {
    Type: CONV
    Dimensions { K: 256, C: 64, R: 1, S: 1, Y: 56, X: 56 }
  }
  Layer conv2_2a {
    Type: CONV
    Dimensions { K: 64, C: 256, R: 1, S: 1, Y: 56, X: 56 }
  }
  Layer conv2_2b {
    Type: CONV
    Dimensions { K: 64, C: 64, R: 3, S: 3, Y: 58, X: 58 }
  }
  Layer conv2_2c {
    Type: CONV
    Dimensions { K: 256, C: 64, R: 1, S: 1, Y: 56, X: 56 }
  }
  Layer conv2_3a {
    Type: CONV
    Dimensions { K: 64, C: 256, R: 1, S: 1, Y: 56, X: 56 }
  }
  Layer conv2_3b {
    Type: CONV
    Dimensions { K: 64, C: 64, R: 3, S: 3, Y: 58, X: 58 }
  }
  Layer conv2_3c {
    Type: CONV
    Dimensions { K: 256, C: 64, R: 1, S: 1, Y: 56, X: 56 }
  }
  Layer conv3_1a {
    Type: CONV
    Dimensions { K: 128, C: 256, R: 1, S: 1, Y: 56, X: 56 }
  }
  Layer conv3_1b {
    Type: CONV
    Stride { X: 2, Y: 2 }
    Dimensions { K: 128, C: 128, R: 3, S: 3, Y: 57, X: 57 }
  }
  Layer conv3_1c {
    Type: CONV
    Dimensions { K: 512, C: 128, R: 1, S: 1, Y: 28, X: 28 }
  }
  Layer conv3_1_shortcut {
    Type: CONV
    Stride { X: 2, Y: 2 }
    Dimensions { K: 512, C: 256, R: 1, S: 1, Y: 55, X: 55 }
  }
  Layer conv3_2a {
    Type: CONV
    Dimensions { K: 128, C: 512, R: 1, S: 1, Y: 28, X: 28 }
  }
  Layer conv3_2b {
    Type: CONV
    Dimensions { K: 128, C: 128, R: 3, S: 3, Y: 30, X: 30 }
  }
  Layer conv3_2c {
    Type: CONV
    Dimensions { K: 512, C: 128, R: 1, S: 1, Y: 28, X: 28 }
  }
  Layer conv3_3a {
    Type: CONV
    Dimensions { K: 128, C: 512, R: 1, S: 1, Y: 28, X: 28 }
  }
  Layer conv3_3b {
    Type: CONV
    Dimensions { K: 128, C: 128, R: 3, S: 3, Y: 30, X: 30 }
  }
  Layer conv3_3c {
    Type: CONV
    Dimensions { K: 512, C: 128, R: 1, S: 1, Y: 28, X: 28 }
  }
  Layer conv3_4a {
    Type: CONV
    Dimensions { K: 128, C: 512, R: 1, S: 1, Y: 28, X: 28 }
  }
  Layer conv3_4b {
    Type: CONV
    Dimensions { K: 128, C: 128, R: 3, S: 3, Y: 30, X: 30 }
  }
  Layer conv3_4c {
    Type: CONV
    Dimensions { K: 512, C: 128, R: 1, S: 1, Y: 28, X: 28 }
  }
  Layer conv4_1a {
    Type: CONV
    Dimensions { K: 256, C: 512, R: 1, S: 1, Y: 28, X: 28 }
  }
  Layer conv4_1b {
    Type: CONV
    Stride { X: 2, Y: 2 }
    Dimensions { K: 256, C: 256, R: 3, S: 3, Y: 29, X: 29 }
  }
  Layer conv4_1c {
    Type: CONV
    Dimensions { K: 1024, C: 256, R: 1, S: 1, Y: 14, X: 14 }
  }
  Layer conv4_1_shortcut {
    Type: CONV
    Stride { X: 2, Y: 2 }
    Dimensions { K: 1024, C: 512, R: 1, S: 1, Y: 27, X: 27 }
  }
  Layer conv4_2a {
    Type: CONV
    Dimensions { K: 256, C: 1024, R: 1, S: 1, Y: 14, X: 14 }
  }
  Layer conv4_2b {
    Type: CONV
    Dimensions { K: 256, C: 256, R: 3, S: 3, Y: 16, X: 16 }
  }
  Layer conv4_2c {
    Type: CONV
    Dimensions { K: 1024, C: 256, R: 1, S: 1, Y: 14, X: 14 }
  }
  Layer conv4_3a {
    Type: CONV
    Dimensions { K: 256, C: 1024, R: 1, S: 1, Y: 14, X: 14 }
  }
  Layer conv4_3b {
    Type: CONV
    Dimensions { K: 256, C: 256, R: 3, S: 3, Y: 16, X: 16 }
  }
  Layer conv4_3c {
    Type: CONV
    Dimensions { K: 1024, C: 256, R: 1, S: 1, Y: 14, X: 14 }
  }
  Layer conv4_4a {
    Type: CONV
    Dimensions { K: 256, C: 1024, R: 1, S: 1, Y: 14, X: 14 }
  }
  Layer conv4_4b {
    Type: CONV
    Dimensions { K: 256, C: 256, R: 3, S: 3, Y: 16, X: 16 }
  }
  Layer conv4_4c {
    Type: CONV
    Dimensions { K: 1024, C: 256, R: 1, S: 1, Y: 14, X: 14 }
  }
  Layer conv4_5a {
    Type: CONV
    Dimensions { K: 256, C: 1024, R: 1, S: 1, Y: 14, X: 14 }
  }
  Layer conv4_5b {
    Type: CONV
    Dimensions { K: 256, C: 256, R: 3, S: 3, Y: 16, X: 16 }
  }
  Layer conv4_5c {
    Type: CONV
    Dimensions { K: 1024, C: 256, R: 1, S: 1, Y: 14, X: 14 }
  }
  Layer conv4_6a {
    Type: CONV
    Dimensions { K: 256, C: 1024, R: 1, S: 1, Y: 14, X: 14 }
  }
  Layer conv4_6b {
    Type: CONV
    Dimensions { K: 256, C: 256, R: 3, S: 3, Y: 16, X: 16 }
  }
  Layer conv4_6c {
    Type: CONV
    Dimensions { K: 1024, C: 256, R: 1, S: 1, Y: 14, X: 14 }
  }
  Layer conv5_1a {
    Type: CONV
    Dimensions { K: 512, C: 1024, R: 1, S: 1, Y: 14, X: 14 }
  }
  Layer conv5_1b {
    Type: CONV
    Stride { X: 2, Y: 2 }
    Dimensions { K: 512, C: 512, R: 3, S: 3, Y: 15, X: 15 }
  }
  Layer conv5_1c {
    Type: CONV
    Dimensions { K: 2048, C: 512, R: 1, S: 1, Y: 7, X: 7 }
  }
  Layer conv5_1_shortcut {
    Type: CONV
    Stride { X: 2, Y: 2 }
    Dimensions { K: 2048, C: 1024, R: 1, S: 1, Y: 13, X: 13 }
  }
  Layer conv5_2a {
    Type: CONV
    Dimensions { K: 512, C: 2048, R: 1, S: 1, Y: 7, X: 7 }
  }
  Layer conv5_2b {
    Type: CONV
    Dimensions { K: 512, C: 512, R: 3, S: 3, Y: 9, X: 9 }
  }
  Layer conv5_2c {
    Type: CONV
    Dimensions { K: 2048, C: 512, R: 1, S: 1, Y: 7, X: 7 }
  }
  Layer conv5_3a {
    Type: CONV
    Dimensions { K: 512, C: 2048, R: 1, S: 1, Y: 7, X: 7 }
  }
  Layer conv5_3b {
    Type: CONV
    Dimensions { K: 512, C: 512, R: 3, S: 3, Y: 9, X: 9 }
  }
  Layer conv5_3c {
    Type: CONV
    Dimensions { K: 2048, C: 512, R: 1, S: 1, Y: 7, X: 7 }
  }
  Layer fc {
    Type: CONV
    Dimensions { K: 1000, C: 2048, R: 1, S: 1, Y: 1, X: 1 }
  }
}
