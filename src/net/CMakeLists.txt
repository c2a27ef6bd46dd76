# Downloads, and the Hugging Face hub.
fovea_folder(
  SOURCES crypto_module.h curl_module.h digest.cc digest.h download.cc download.h hub_client.cc
    hub_client.h transfer.cc transfer.h
  USES io)
fovea_table_module(crypto crypto_module.cc PkgConfig::CRYPTO)
fovea_table_module(curl curl_module.cc PkgConfig::CURL)
