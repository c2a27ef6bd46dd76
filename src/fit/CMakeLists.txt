# Adapting a model to a study, and fitting the classical methods.
fovea_folder(
  SOURCES adapt.cc aim_basis.cc centre_prior.cc classical_fit.cc classical_fit.h judd_svm.cc
    stage_fit.cc stage_fit.h training_pictures.h
  PUBLIC adapt.h models.h
  USES dataset)
