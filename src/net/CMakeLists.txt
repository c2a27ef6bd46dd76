# Downloads, and the Hugging Face hub.
fovea_folder(
  SOURCES digest.cc digest.h download.cc download.h hub_client.cc hub_client.h transfer.cc
    transfer.h
  USES io
  LINKS PkgConfig::NET)
