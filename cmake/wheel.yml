# What scripts/wheel builds with. Nothing here may need more than the glibc and the libstdc++ of
# RHEL 8, which is why some libraries are old.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - sysroot_linux-64=2.28
  - gcc=12
  - gxx=12
  - gfortran=12
  - cuda-version=12.9 # Runs on drivers from 525 on, and knows Blackwell. CUDA 13 needs 580.
  - cuda-nvcc
  - cuda-cudart-static
  - cuda-cuobjdump
  - cuda-sanitizer-api # For scripts/gpu-check.
  - cmake>=3.31,<4
  - ninja
  - cli11
  - doctest
  - fmt=9
  - hdf5-static=1.12.2=nompi* # The shared one would bring curl, OpenSSL and Kerberos along.
  - libboost-devel
  - libhwy=1.1
  - nanoflann
  - nlohmann_json
  - tbb-devel=2021.6
  - tomlplusplus
  - zlib
  - auditwheel
  - patchelf
  - nanobind>=2.5
  - scikit-build-core>=0.10
  - pip
  - wheel
