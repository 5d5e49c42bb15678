# All that building kickdrift needs, without root. The CUDA Toolkit is used if nvcc is on PATH.
name: kickdrift
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc=12 # Every release of CUDA 12 and 13 takes it as the host compiler.
  - gxx=12
  - gfortran=12
  - cmake>=3.31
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
  - zlib # Without it h5cc cannot link, and CMake would take the system's HDF5 headers.
  - python>=3.10,<3.14
  - pip
