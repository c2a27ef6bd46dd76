# A file for each backbone and network, and their registry.
fovea_folder(
  SOURCES architectures.cc architectures.h backbone.h decoder_blocks.cc decoder_blocks.h deepnet.cc dinov2.cc dva.cc mobilenet_v3.cc mobilenet_v4.cc
    mr_cnn.cc network.cc network.h published.h pyramid.cc pyramid.h readout.cc readout.h resnet.cc
    segnet.cc shallownet.cc vgg16.cc vgg16.h vgg16_fusion.cc
  USES model
  TESTS architectures_test.cc
  TESTS_USE backends/cpu)
