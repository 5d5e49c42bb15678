# All that building kickdrift needs, without root. The CUDA Toolkit is used if nvcc is on PATH.
name: kickdrift
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc=12 # Every release of CUDA 12 and 13 takes it as the host compiler.
  - gxx=12
  - cmake>=3.25
  - ninja
  - cli11
  - doctest
  - fmt
  - hdf5=1.14
  - libboost-devel
  - libhwy
  - nanoflann
  - nlohmann_json
  - tbb-devel
  - tomlplusplus
  - python>=3.10,<3.14
  - pip
