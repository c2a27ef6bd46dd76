# Itti, GBVS, AIM, Judd, spectral residual and the centre prior.
fovea_folder(
  SOURCES aim.cc centre.cc gbvs.cc itti.cc judd.cc judd_features.cc judd_features.h methods.cc
    methods.h operations.cc operations.h spectral_residual.cc
  USES backends
  LINKS Eigen3::Eigen)
